/**
 * A grid in which only some combinations exist, as among jobs that were submitted by hand. Its chunks are the rows of a
 * joined axis, so a hole is no chunk at all, and a new value on any axis renumbers nothing.
 */
import { naturally } from '../text';
import {
  type Axis,
  axisLabels,
  chunkAt,
  hasGrown,
  type Numbering,
  numberingOf,
  type PlainAxis,
  totalChunks,
  withoutGrowth,
} from './axes';

type Joined = Extract<Axis, { kind: 'joined' }>;

export const isSparse = (axis: Axis): axis is Joined & { sparse: true } => axis.kind === 'joined' && !!axis.sparse;

/** The members that say more of a chunk than its place along the axis does. */
export const columnsOf = (axis: Joined) => (axis.sparse ? axis.members : axis.members.slice(1));

/** A run's chunks on their grid. At a hole, the chunk is 0. */
export interface Spread extends Numbering {
  axes: Axis[];
}

function spreadOver(members: readonly PlainAxis[]): Spread {
  const columns = members.map(axisLabels);
  const sorted = columns.map((column) => [...new Set(column)].sort(naturally));
  const axes = members.map(({ name }, i): Axis => ({ kind: 'values', name, values: sorted[i] ?? [] }));
  const positions = sorted.map((values) => new Map(values.map((value, position) => [value, position])));
  const places = (columns[0] ?? []).map((_, row) =>
    chunkAt(
      axes,
      columns.map((column, i) => positions[i]?.get(column[row] ?? '') ?? 0),
    ),
  );
  const chunks = new Map(places.map((place, row) => [place, row + 1]));
  return { axes, chunkAt: (place) => chunks.get(place) ?? 0, placeOf: (chunk) => places[chunk - 1] ?? 0 };
}

const found = new WeakMap<Axis, Spread>();

/** The last member varies fastest, so a tree begins with the first. */
export function spreadOf(axes: readonly Axis[]): Spread {
  const sparse = axes.find(isSparse);
  if (!sparse) return { axes: withoutGrowth(axes), ...numberingOf(axes) };
  const spread = found.get(sparse) ?? spreadOver(sparse.members.toReversed());
  found.set(sparse, spread);
  return spread;
}

/** The axes of the grid, in the order in which a chunk's name has them. */
export const axesAsNamed = (axes: readonly Axis[]) => (axes.some(isSparse) ? spreadOf(axes).axes.toReversed() : axes);

/** What `cellsOnGrid` has at a hole. No state has it. */
export const hole = 255;

/** A cell for each place. */
export function cellsOnGrid({ axes, cells }: { axes: readonly Axis[]; cells: Uint8Array }): Uint8Array {
  if (!axes.some(isSparse) && !hasGrown(axes)) return cells;
  const spread = spreadOf(axes);
  const placed = new Uint8Array(totalChunks(spread.axes)).fill(hole);
  for (const [i, cell] of cells.entries()) placed[spread.placeOf(i + 1) - 1] = cell;
  return placed;
}
