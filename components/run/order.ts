/** The order of the chunks on the screen, which "Next chunk" and the key for the next failure follow. */
import { useQuery } from '@tanstack/react-query';
import { useMemo } from 'react';
import { varyingAxes } from '@/server/model/run/coordinates';
import { queryClient } from '../data/client';
import { neighboursQuery } from '../data/details';
import { useAddress } from './address';
import { filtered, isShown, onlyState } from './filter';
import { useArrangement } from './grid/Arranging';
import type { RunScope } from './scope';
import { filterQuery, useTable } from './table/useTable';
import { neighboursAlong } from './walk';

/** The tree goes by the run's own order of axes, and a grid row by row. A table is sorted by the server. */
function useOrder(scope: RunScope) {
  const { tab } = useAddress(scope.run.total);
  const { across, down, further, spread } = useArrangement(scope.grid.axes);
  const { query } = useTable(scope);
  const axes = useMemo(
    () =>
      tab === 'tree' || tab === 'timing' ? varyingAxes(spread.axes) : [across, ...(down ? [down] : []), ...further],
    [tab, across, down, further, spread],
  );
  return { sorted: tab === 'table' ? query : null, query, axes, spread };
}

/** For each side of a chunk: null at the end, or else a way to get the chunk there, which may be on its way. */
export function useNeighbours(scope: RunScope, chunk: number) {
  const { run, shown } = scope;
  const { sorted, query, axes, spread } = useOrder(scope);
  const options = neighboursQuery(run.id, chunk, query);
  const asked = useQuery({ ...options, enabled: sorted !== null }).data;
  const known = sorted ? asked : neighboursAlong(axes, spread, chunk, (other) => isShown(shown, other));
  const wayTo = (side: 'previous' | 'next') =>
    known?.[side] === null ? null : async () => (known ?? (await queryClient.fetchQuery(options)))[side];
  return { previous: wayTo('previous'), next: wayTo('next') };
}

/** Gives a way to find the failure after a chunk, or after 0 the first. A filter on failures narrows them. */
export function useNextFailure(scope: RunScope): (chunk: number) => Promise<number | null> {
  const { run, grid, filter } = scope;
  const { sorted, axes, spread } = useOrder(scope);
  const failures = filter.state === 'failed' ? filter : onlyState('failed');
  return async (chunk) => {
    if (sorted) {
      const options = neighboursQuery(run.id, chunk, { ...sorted, ...filterQuery(failures) });
      return (await queryClient.fetchQuery({ ...options, staleTime: 0 })).next;
    }
    const shown = failures === filter ? scope.shown : filtered(failures, grid.cells);
    return neighboursAlong(axes, spread, chunk, (other) => isShown(shown, other)).next;
  };
}
