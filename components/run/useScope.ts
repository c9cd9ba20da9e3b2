import { useState } from 'react';
import type { RunView } from '@/server/model/api/views';
import type { LiveGrid } from '../data/useLiveGrid';
import { membersOf } from '../steps/members';
import type { Filter } from './filter';
import type { RunScope } from './scope';

const none: ReadonlySet<number> = new Set();

/** While the next step's grid loads, the scope stays with the last step, so that the page keeps its height. */
export function useScope(
  whole: RunView,
  shown: RunView,
  grid: LiveGrid | undefined,
  { filter, chunk }: { filter: Filter; chunk: number | null },
): RunScope | undefined {
  const [selected, setSelected] = useState({ run: shown.id, chunks: none });
  const run = membersOf(whole).find(({ id }) => id === grid?.run);
  if (!grid || !run) return undefined;
  return {
    whole,
    run,
    grid,
    filter,
    opened: run === shown && chunk !== null && chunk <= grid.cells.length ? chunk : null,
    // The same numbers are other chunks in another step.
    selection: selected.run === run.id ? selected.chunks : none,
    select: (chunks) => setSelected({ run: run.id, chunks: new Set(chunks) }),
  };
}
