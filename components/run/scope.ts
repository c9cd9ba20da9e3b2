import { formatRanges } from '@/server/model/ranges';
import { cellAtRest, countCells, stateOfCell } from '@/server/model/attempt/states';
import type { RunView } from '@/server/model/api/views';
import type { Target } from '../actions/useAction';
import type { Grid } from '../data/grid';
import type { Filter } from './filter';

/** What the parts of a run's page share. */
export interface RunScope {
  whole: RunView;
  /** The step that the tabs show, which all of the following is about. Without steps, it is the whole. */
  run: RunView;
  grid: Grid;
  filter: Filter;
  /** The grid's cells, with a hole for each chunk that the filter hides. Every view, key and button goes by these. */
  shown: Uint8Array;
  /** The chunk whose panel is open. */
  opened: number | null;
  selection: ReadonlySet<number>;
  select: (chunks: Iterable<number>) => void;
}

const skippedByHand = cellAtRest('skipped');

/** For chunks whose cells are at hand, and whose numbers are worth working out only on a click. */
export function chunksAmong(grid: Grid, cells: Uint8Array, chunks: () => number[]): Omit<Target, 'run'> {
  const those = (holds: (cell: number) => boolean) => () =>
    formatRanges(chunks().filter((chunk) => holds(grid.cells[chunk - 1] ?? 0)));
  return {
    counts: countCells(cells),
    // A resume brings back each skipped chunk that it names.
    only: those((cell) => stateOfCell(cell) !== 'skipped'),
    skipped: {
      count: cells.filter((cell) => cell === skippedByHand).length,
      only: those((cell) => cell === skippedByHand),
    },
  };
}

export function targetOf({ run, grid }: Pick<RunScope, 'run' | 'grid'>, chunks: number[]): Target {
  const cells = Uint8Array.from(chunks, (chunk) => grid.cells[chunk - 1] ?? 0);
  return { run, ...chunksAmong(grid, cells, () => chunks) };
}

export function toggled(set: ReadonlySet<number>, member: number): Set<number> {
  const copy = new Set(set);
  if (!copy.delete(member)) copy.add(member);
  return copy;
}
