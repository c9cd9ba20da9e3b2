import { useSearchParams } from 'next/navigation';
import { useMemo } from 'react';
import { type ChunkQuery, useProfile } from '../../data/details';
import { setParameters } from '../../ui/address';
import type { Filter } from '../filter';
import type { RunScope } from '../scope';
import { columnsOf } from './columns';

export const filterQuery = ({ state, cause, group }: Filter) => ({ states: state, cause, group });

/** Any other sign may be part of a name. */
const separator = '\n';

export const hideColumns = (keys: string[]) => setParameters({ hide: keys.join(separator) || null });

/** The table's columns, the keys of the hidden ones, and the query for its rows, as the address has them. */
export function useTable({ run, grid, filter }: RunScope) {
  const profile = useProfile(run.id).data;
  const columns = useMemo(() => columnsOf(grid.axes, run.columns, profile), [grid.axes, run.columns, profile]);
  const parameters = useSearchParams();
  const hide = parameters.get('hide');
  const hidden = useMemo(() => hide?.split(separator) ?? [], [hide]);
  const query: ChunkQuery = {
    ...filterQuery(filter),
    sort: columns.find(({ key }) => key === parameters.get('sort'))?.key ?? 'index',
    order: parameters.get('order') === 'desc' ? 'desc' : 'asc',
  };
  return { columns, hidden, query };
}
