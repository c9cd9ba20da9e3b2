/** How long a gap is, where every chunk of a slice is missing. A wrong length shifts all that follows it. */
import { commonest, sum } from '../model/lists';
import { type Axis, axisLabel, positionsOf } from '../model/run/axes';
import { firstFew } from '../model/text';
import type { Findings } from './findings';

/** The chunks that lie at one place along a dimension. */
export interface Slice {
  /** Any one of them. */
  chunk: number | undefined;
  length: number | undefined;
}

export interface SliceHints {
  /** Slices differ by one at most, and the longer ones come first. */
  isEvenSplit?: boolean;
  /** How many elements lie between two chunks, if their coordinates show it. */
  lengthBetween?(dimension: number, before: number, after: number): number | null;
}

interface Along {
  dimension: number;
  label: string;
  axes: readonly Axis[];
}

/** The runs of slices that have no length, each from its first to after its last. */
function* missingRuns(slices: readonly Slice[]): Generator<[from: number, to: number]> {
  for (let from = 0, to = 0; from < slices.length; from = to + 1) {
    for (to = from; to < slices.length && slices[to]?.length === undefined; ) to++;
    if (to > from) yield [from, to];
  }
}

export function fillInLengths(slices: readonly Slice[], along: Along, hints: SliceHints, findings: Findings): number[] {
  const lengths = slices.map(({ length }) => length ?? 0);
  const seen = slices.flatMap(({ length }) => length ?? []);
  const shortest = seen.reduce((a, b) => Math.min(a, b), Infinity);
  const longest = seen.reduce((a, b) => Math.max(a, b), 0);
  const usual = commonest(seen) ?? 0;

  function knownLength(count: number, before: Slice | undefined, after: Slice | undefined): number | null {
    if (hints.isEvenSplit) {
      const most = before?.length ?? shortest + 1;
      const least = after?.length ?? Math.max(1, longest - 1);
      return most === least ? count * most : null;
    }
    const between = before?.chunk && after?.chunk && hints.lengthBetween?.(along.dimension, before.chunk, after.chunk);
    // Chunks may leave out stretches, as summers leave out winters, and the distance then says nothing.
    return between && between >= count * (0.9 * shortest - 1) && between <= count * (1.1 * longest + 1)
      ? between
      : null;
  }

  const assumed: number[] = [];
  for (const [from, to] of missingRuns(slices)) {
    const known = knownLength(to - from, slices[from - 1], slices[to]);
    for (let at = from; at < to; at++) {
      if (known === null) assumed.push(at);
      else lengths[at] = Math.floor((known + to - 1 - at) / (to - from));
    }
  }
  for (const at of assumed) lengths[at] = usual;
  const [first] = assumed;
  if (first === undefined) return lengths;
  const nameOf = (slice: number) =>
    positionsOf(along.axes, slice + 1)
      .flatMap((position, i) => (along.axes[i] ? `${along.axes[i].name} ${axisLabel(along.axes[i], position)}` : []))
      .join(' ');
  const isAtEnd = first + assumed.length === slices.length;
  findings.hasAssumedLength ||= !isAtEnd;
  const shifts = isAtEnd
    ? 'the result has another length than the whole would'
    : `all that follows the first ${sum(lengths.slice(0, first))} lies shifted along it`;
  findings.warnings.add(
    `No chunk shows how long the gap at ${firstFew(assumed.map(nameOf), 5).join(', ')} is along ${along.label}, so ${usual} is assumed${assumed.length > 1 ? ' for each' : ''}. If that is wrong, ${shifts}.`,
  );
  return lengths;
}
