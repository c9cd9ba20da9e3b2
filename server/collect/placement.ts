/** Where each chunk goes in the merged array. It is the same for every format. */
import type { Box } from '../model/boxes';
import { badInput } from '../model/errors';
import { commonest, groupBy, sum } from '../model/lists';
import { type Axis, axisLength, membersOf, partBounds, positionsOf } from '../model/run/axes';
import type { Findings } from './findings';
import { fillInLengths, type Slice, type SliceHints } from './missing-slices';

export interface Placement {
  /** The chunks' own dimensions, and then one for each axis that becomes a new one. */
  shape: number[];
  added: Axis[];
  /** The dimension that each axis of the run lies along. */
  dimensionOf: number[];
  boxes: Map<number, Box>;
  /** The indices, along an axis's dimension, of the chunk at these positions, even if it has not been read. */
  spanOf(this: void, axis: number, positions: readonly number[]): [from: number, to: number];
}

interface Placing extends SliceHints {
  axes: readonly Axis[];
  along: Record<string, string>;
  /** The names of the chunks' dimensions, where they have any. */
  names: readonly (string | null)[];
  shapes: ReadonlyMap<number, readonly number[]>;
  /** Chunks that found nothing, and so have no shape. They take up no room that others do not need. */
  empty: readonly number[];
  /** Chunks may differ along a dimension that is not joined; the shorter ones are padded. */
  ragged?: boolean;
}

interface Member {
  chunk: number;
  positions: number[];
  start: number[];
  count: number[];
}

/** What `along` says of an axis, under the name of any of its members. */
export function givenFor(axis: Axis, along: Record<string, string>): string | undefined {
  return membersOf(axis)
    .map(({ name }) => (Object.hasOwn(along, name) ? along[name] : undefined))
    .find(Boolean);
}

/** The dimension that an axis lies along; null if it becomes a new one. */
export function joinedDimension(axis: Axis, { along, names }: Pick<Placing, 'along' | 'names'>): number | null {
  const members = membersOf(axis);
  const given = givenFor(axis, along);
  const known = names.some(Boolean)
    ? `Its dimensions are: ${names.map((name, i) => name ?? i).join(', ')}.`
    : `It has ${names.length} dimensions, with no names, counted from 0.`;
  if (given === undefined) {
    const index = names.findIndex((name) => members.some((member) => member.name === name));
    if (index >= 0 || !members.some(({ kind }) => kind === 'parts')) return index < 0 ? null : index;
    throw badInput(
      `the axis "${axis.name}" is cut into parts, and no dimension has its name. ${known} Example: along: {${axis.name}: ${names[0] ?? 0}}`,
    );
  }
  const index = names.includes(given)
    ? names.indexOf(given)
    : /^-?\d+$/.test(given)
      ? (Number(given) < 0 ? names.length : 0) + Number(given)
      : -1;
  if (index >= 0 && index < names.length) return index;
  throw badInput(`"along" joins ${axis.name} along "${given}", which the chunks lack. ${known}`);
}

/** How long each chunk would be along its dimension if it held exactly its part of the range. */
function partLengths(axes: readonly Axis[]): ((position: number) => number) | null {
  const cut = axes.length === 1 ? axes.flatMap(membersOf).find(({ kind }) => kind === 'parts') : undefined;
  if (cut?.kind !== 'parts') return null;
  return (position) => {
    const { start, end } = partBounds(cut.size, cut.parts, position);
    return end - start + 1;
  };
}

export function place(placing: Placing, findings: Findings): Placement {
  const { axes, names, shapes, empty, ragged } = placing;
  const added: Axis[] = [];
  const dimensionOf = axes.map((axis) => joinedDimension(axis, placing) ?? names.length + added.push(axis) - 1);
  const members = [...shapes].map(
    ([chunk, own]): Member => ({
      chunk,
      positions: positionsOf(axes, chunk),
      start: [],
      count: [...own, ...added.map(() => 1)],
    }),
  );
  const emptyPositions = empty.map((chunk) => positionsOf(axes, chunk));
  findings.noteEmpty(empty);
  const spans: ((positions: readonly number[]) => [from: number, to: number])[] = [];

  /** Gives the dimension's length, and notes each member's start along it. */
  function layOut(dimension: number): number {
    const joined = axes.flatMap((axis, i) => (dimensionOf[i] === dimension ? { axis, i } : []));
    const label = names[dimension] ? `"${names[dimension]}"` : `dimension ${dimension}`;
    const lengthOf = ({ count }: Member) => count[dimension] ?? 1;
    // Several axes along one dimension go as the chunks do: the first varies fastest.
    const sliceAt = (positions: readonly number[]) =>
      joined.reduceRight((slice, { axis, i }) => slice * axisLength(axis) + (positions[i] ?? 0), 0);
    const bySlice = groupBy(members, ({ positions }) => sliceAt(positions));
    const emptySlices = new Set(emptyPositions.map(sliceAt));
    const part = partLengths(joined.map(({ axis }) => axis));
    const fitting = (at: number) =>
      part ? members.filter(({ count, positions }) => count[at] === part(sliceAt(positions))).length : 0;
    const expected = 2 * fitting(dimension) > members.length ? part : null;
    const better = names.findIndex((_, at) => !dimensionOf.includes(at) && fitting(at) === members.length);
    if (part && !names[dimension] && fitting(dimension) === 0 && better >= 0) {
      throw badInput(
        `the parts of "${joined[0]?.axis.name}" have the lengths of dimension ${better}, and "along" says ${dimension}. Dimensions count from 0.`,
      );
    }
    const advice =
      joined.length === 0 && added[0]
        ? `To join them end to end there, give the output along: {${added[0].name}: ${names[dimension] ?? dimension}}`
        : 'Make the chunks alike there';

    function sliceOf(at: number): Slice {
      const within = bySlice.get(at) ?? [];
      const chunk = within[0]?.chunk;
      if (dimension >= names.length) return { chunk, length: 1 };
      if (ragged && joined.length === 0) {
        const length = within.reduce((most, member) => Math.max(most, lengthOf(member)), 0);
        if (within.some((member) => lengthOf(member) < length))
          findings.notes.add(`Chunks that are shorter than ${length} along ${label} are padded with NA at the end.`);
        return { chunk, length };
      }
      const length = expected?.(at) ?? commonest(within.map(lengthOf)) ?? (emptySlices.has(at) ? 0 : undefined);
      for (const member of within.filter((one) => lengthOf(one) !== length))
        findings.misfit(
          member.chunk,
          `has ${lengthOf(member)} along ${label}, where ${length} would fit the others. ${advice}`,
        );
      return { chunk, length };
    }
    const count = joined.reduce((all, { axis }) => all * axisLength(axis), 1);
    const slices = Array.from({ length: count }, (_, at) => sliceOf(at));
    const lengths = fillInLengths(
      slices,
      { dimension, label, axes: joined.map(({ axis }) => axis) },
      placing,
      findings,
    );
    let end = 0;
    const starts = lengths.map((length) => (end += length) - length);
    for (const member of members) member.start.push(starts[sliceAt(member.positions)] ?? 0);
    spans[dimension] = (positions) => [starts[sliceAt(positions)] ?? 0, starts[sliceAt(positions) + 1] ?? end];
    return sum(lengths);
  }

  const shape = [...names, ...added].map((_, dimension) => layOut(dimension));
  const boxes = new Map(members.map(({ chunk, start, count }) => [chunk, { start, count }]));
  findings.prune(boxes);
  const spanOf: Placement['spanOf'] = (axis, positions) => spans[dimensionOf[axis] ?? 0]?.(positions) ?? [0, 0];
  return { shape, added, dimensionOf, boxes, spanOf };
}

/** Takes out the chunks that found nothing, and gives their numbers. If all did, they stay, to give the result its form. */
export function takeEmpty<Chunk>(chunks: Map<number, Chunk>, isEmpty: (chunk: Chunk) => boolean): number[] {
  const empty = [...chunks].flatMap(([index, chunk]) => (isEmpty(chunk) ? index : []));
  if (empty.length === chunks.size) return [];
  for (const index of empty) chunks.delete(index);
  return empty;
}

/** From Fortran's order of dimensions to C's. */
export const reversed = ({ start, count }: Box): Box => ({ start: start.toReversed(), count: count.toReversed() });
