import { badInput } from './errors';

export type Range = [from: number, to: number];

/** Takes numbers in any order. */
export function toRanges(numbers: Iterable<number>): Range[] {
  const ranges: Range[] = [];
  for (const number of Uint32Array.from(numbers).sort()) {
    const last = ranges.at(-1);
    if (last && number <= last[1] + 1) last[1] = number;
    else ranges.push([number, number]);
  }
  return ranges;
}

export function* numbersIn(ranges: readonly Range[]): Generator<number> {
  for (const [from, to] of ranges) for (let number = from; number <= to; number++) yield number;
}

export const countIn = (ranges: readonly Range[]) => ranges.reduce((count, [from, to]) => count + to - from + 1, 0);

export const isInRanges = (ranges: readonly Range[], number: number) =>
  ranges.some(([from, to]) => from <= number && number <= to);

/** The ranges are in ascending order. */
export function isIn(ranges: readonly Range[], number: number): boolean {
  let [low, high] = [0, ranges.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    const range = ranges[middle] as Range;
    if (number < range[0]) high = middle;
    else if (number > range[1]) low = middle + 1;
    else return true;
  }
  return false;
}

/** The numbers of `ranges` that are not in `others`. Both are in ascending order. */
export function without(ranges: readonly Range[], others: readonly Range[]): Range[] {
  const left: Range[] = [];
  let next = 0;
  for (const [first, last] of ranges) {
    let from = first;
    for (let other = others[next]; other && other[0] <= last; other = others[++next]) {
      if (other[0] > from) left.push([from, other[0] - 1]);
      from = Math.max(from, other[1] + 1);
      if (other[1] > last) break;
    }
    if (from <= last) left.push([from, last]);
  }
  return left;
}

/** `1-4,7` */
export function formatRanges(numbers: Iterable<number>): string {
  return toRanges(numbers)
    .map(([from, to]) => (from === to ? `${from}` : `${from}-${to}`))
    .join(',');
}

/** Reads back what `formatRanges` wrote. */
export const rangesIn = (text: string): Range[] =>
  [...text.matchAll(/(\d+)(?:-(\d+))?/g)].map(([, from, to = from]) => [Number(from), Number(to)]);

/** Reads a user's `1-4,7` into ascending chunk numbers, each once. */
export function parseChunkList(text: string, total: number): number[] {
  const chosen = new Uint8Array(total + 1);
  for (const part of text.split(',')) {
    const match = /^\s*(\d+)\s*(?:[-–]\s*(\d+)\s*)?$/.exec(part);
    const from = Number(match?.[1]);
    const to = Number(match?.[2] ?? from);
    if (!match || from > to) throw badInput(`"${part.slice(0, 40)}" is not a chunk or a range. Example: 1-4,7`);
    if (from < 1 || to > total) throw badInput(`This run has chunks 1 to ${total}, so "${part.trim()}" is outside it.`);
    chosen.fill(1, from, to + 1);
  }
  const chunks: number[] = [];
  chosen.forEach((isChosen, chunk) => isChosen && chunks.push(chunk));
  return chunks;
}
