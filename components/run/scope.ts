import { formatRanges } from '@/server/model/ranges';
import { countCells } from '@/server/model/attempt/states';
import type { RunView } from '@/server/model/api/views';
import type { Target } from '../actions/useAction';
import type { Grid } from '../data/grid';
import type { Filter } from './filter';

/** What the parts of a run's page share. */
export interface RunScope {
  run: RunView;
  grid: Grid;
  filter: Filter;
  /** The chunk whose panel is open. */
  opened: number | null;
  selection: ReadonlySet<number>;
  select: (chunks: Iterable<number>) => void;
}

export function targetOf({ run, grid }: Pick<RunScope, 'run' | 'grid'>, chunks: number[]): Target {
  return {
    run,
    counts: countCells(chunks.map((chunk) => grid.cells[chunk - 1] ?? 0)),
    only: () => formatRanges(chunks),
  };
}

export function toggled(set: ReadonlySet<number>, member: number): Set<number> {
  const copy = new Set(set);
  if (!copy.delete(member)) copy.add(member);
  return copy;
}
