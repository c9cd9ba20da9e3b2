/** Where each chunk goes in the merged array. It is the same for every format. */
import { type Axis, axisLength, membersOf, partBounds, positionsOf } from '../model/run/axes';
import type { Box } from '../model/boxes';
import { badInput } from '../model/errors';
import { commonest, groupBy, sum } from '../model/lists';

/** Why each chunk cannot be used. */
export type Faults = Map<number, string>;

export interface Placement {
  /** The chunks' own dimensions, and then one for each axis that becomes a new one. */
  shape: number[];
  added: Axis[];
  /** The dimension that each axis of the run lies along. */
  dimensionOf: number[];
  boxes: Map<number, Box>;
}

export interface Placing {
  axes: readonly Axis[];
  along: Record<string, string>;
  /** The names of the chunks' dimensions, where they have any. */
  names: readonly (string | null)[];
  shapes: ReadonlyMap<number, readonly number[]>;
  /** Chunks may differ along a dimension that is not joined; the shorter ones are padded. */
  ragged?: boolean;
  /** For a preview: the size of a slice that has no chunk yet is guessed. */
  guess?: boolean;
}

function joinedDimension(axis: Axis, { along, names }: Placing): number | null {
  const members = membersOf(axis);
  const given = members.map(({ name }) => (Object.hasOwn(along, name) ? along[name] : undefined)).find(Boolean);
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

export function place(placing: Placing, faults: Faults): Placement {
  const { axes, names, shapes, ragged, guess } = placing;
  const added: Axis[] = [];
  const dimensionOf = axes.map((axis) => joinedDimension(axis, placing) ?? names.length + added.push(axis) - 1);
  const chunks = [...shapes].map(([chunk, own]) => ({
    chunk,
    positions: positionsOf(axes, chunk),
    start: [] as number[],
    count: [...own, ...added.map(() => 1)],
  }));

  const shape = [...names, ...added].map((_, dimension) => {
    const joined = axes.flatMap((axis, i) => (dimensionOf[i] === dimension ? { axis, i } : []));
    const label = names[dimension] ? `"${names[dimension]}"` : `dimension ${dimension}`;
    const lengthOf = ({ count }: (typeof chunks)[number]) => count[dimension] ?? 1;
    // Several axes along one dimension go as the chunks do: the first varies fastest.
    const slotOf = ({ positions }: (typeof chunks)[number]) =>
      joined.reduceRight((slot, { axis, i }) => slot * axisLength(axis) + (positions[i] ?? 0), 0);
    const slots = groupBy(chunks, slotOf);
    const part = partLengths(joined.map(({ axis }) => axis));
    const fitting = (at: number) =>
      part ? chunks.filter((chunk) => chunk.count[at] === part(slotOf(chunk))).length : 0;
    const expected = 2 * fitting(dimension) > chunks.length ? part : null;
    const better = names.findIndex((_, at) => !dimensionOf.includes(at) && fitting(at) === chunks.length);
    if (part && !names[dimension] && fitting(dimension) === 0 && better >= 0) {
      throw badInput(
        `the parts of "${joined[0]?.axis.name}" have the lengths of dimension ${better}, and "along" says ${dimension}. Dimensions count from 0.`,
      );
    }
    const seen = [...new Set(chunks.map(lengthOf))];

    const lengths = Array.from(
      { length: joined.reduce((count, { axis }) => count * axisLength(axis), 1) },
      (_, slot) => {
        const members = slots.get(slot) ?? [];
        if (ragged && joined.length === 0) return Math.max(...seen);
        const length =
          expected?.(slot) ?? commonest(members.map(lengthOf)) ?? (seen.length === 1 || guess ? seen[0] : undefined);
        if (length === undefined)
          throw badInput(
            `every chunk of slice ${slot + 1} along ${label} is missing, and the others differ in length, so its size cannot be known. Run one of them again.`,
          );
        for (const member of members) {
          if (lengthOf(member) !== length)
            faults.set(member.chunk, `has ${lengthOf(member)} along ${label}, where ${length} would fit the others`);
        }
        return length;
      },
    );
    let end = 0;
    const starts = lengths.map((length) => (end += length) - length);
    for (const chunk of chunks) chunk.start.push(starts[slotOf(chunk)] ?? 0);
    return sum(lengths);
  });
  const boxes = new Map(
    chunks.filter(({ chunk }) => !faults.has(chunk)).map(({ chunk, start, count }) => [chunk, { start, count }]),
  );
  return { shape, added, dimensionOf, boxes };
}

/** Takes out the chunks that differ from most, and gives one of the rest. */
export function keepAlike<Chunk>(
  chunks: Map<number, Chunk>,
  faults: Faults,
  describe: (chunk: Chunk) => string,
): Chunk | undefined {
  const described = [...chunks].map(([index, chunk]) => ({ index, chunk, text: describe(chunk) }));
  const usual = commonest(described, ({ text }) => text);
  for (const { index, text } of described) {
    if (text === usual?.text) continue;
    faults.set(index, `has ${text.slice(0, 200)}, where most have ${usual?.text.slice(0, 200)}`);
    chunks.delete(index);
  }
  return usual?.chunk;
}

/** From Fortran's order of dimensions to C's. */
export const reversed = ({ start, count }: Box): Box => ({ start: start.toReversed(), count: count.toReversed() });
