import { useMemo, useState } from 'react';
import type { RunView } from '@/server/model/api/views';
import { useFailures } from '../data/details';
import type { LiveGrid } from '../data/useLiveGrid';
import { membersOf } from '../steps/members';
import { type Filter, filtered } from './filter';
import type { RunScope } from './scope';

const none: ReadonlySet<number> = new Set();

/** While the next step's grid loads, the scope stays with the last step, so that the page keeps its height. */
export function useScope(
  whole: RunView,
  step: RunView,
  grid: LiveGrid | undefined,
  { filter, chunk }: { filter: Filter; chunk: number | null },
): RunScope | undefined {
  const [selected, setSelected] = useState({ run: step.id, chunks: none });
  const run = membersOf(whole).find(({ id }) => id === grid?.run);
  const failures = useFailures(run?.id ?? step.id, filter.group !== null);
  const among =
    filter.group === null ? undefined : (failures.data?.find(({ key }) => key === filter.group)?.chunks ?? '');
  const cells = grid?.cells;
  const shown = useMemo(() => cells && filtered(filter, cells, among), [filter, cells, among]);
  if (!grid || !run || !shown || (filter.group !== null && failures.isPending)) return undefined;
  return {
    whole,
    run,
    grid,
    filter,
    shown,
    opened: run === step && chunk !== null && chunk <= grid.cells.length ? chunk : null,
    // The same numbers are other chunks in another step.
    selection: selected.run === run.id ? selected.chunks : none,
    select: (chunks) => setSelected({ run: run.id, chunks: new Set(chunks) }),
  };
}
