/** Long values, such as commands and paths, cut down to what tells them from the others of their axis. */
import { sum } from '../lists';
import { axisLabel, axisLength, type PlainAxis } from './axes';
import { tellingPart } from './telling';

const maxSamples = 500;
const maxLength = 2000;
export const goldenRatio = (Math.sqrt(5) - 1) / 2;

/** Each word or folder, with the spaces or slashes after it. */
const piecesOf = (text: string) => text.slice(0, maxLength).match(/[^\s/]+[\s/]*|[\s/]+/g) ?? [];

/** A value counts with its option, since the 4 of `--seed 4` is not that of `--threads 4`. */
const keysOf = (pieces: readonly string[]) =>
  pieces.map((piece, i) => (pieces[i - 1]?.startsWith('-') ? `${pieces[i - 1]}${piece}` : piece));

const sampled = new WeakMap<PlainAxis, readonly string[]>();

/** Some of an axis's values. Even steps could meet the same value of a repeating pattern each time. */
export function sampleOf(axis: PlainAxis): readonly string[] {
  const length = axisLength(axis);
  const positionOf = (i: number) => (length <= maxSamples ? i : Math.floor(length * ((i * goldenRatio) % 1)));
  const sample =
    sampled.get(axis) ?? Array.from({ length: Math.min(length, maxSamples) }, (_, i) => axisLabel(axis, positionOf(i)));
  sampled.set(axis, sample);
  return sample;
}

const counted = new WeakMap<PlainAxis, Map<string, number>>();

/** How many of the sampled values have each piece. */
function pieceCounts(axis: PlainAxis): Map<string, number> {
  const known = counted.get(axis);
  if (known) return known;
  const counts = new Map<string, number>();
  for (const value of sampleOf(axis))
    for (const key of new Set(keysOf(piecesOf(value)))) counts.set(key, (counts.get(key) ?? 0) + 1);
  counted.set(axis, counts);
  return counts;
}

/** One `…` stands for each stretch of pieces that is left out. */
function withGaps(pieces: readonly string[], dropped: ReadonlySet<number>): string[] {
  return pieces.map((piece, i) => {
    if (!dropped.has(i)) return piece;
    return dropped.has(i + 1) ? '' : `…${/[\s/]$/.exec(piece)?.[0] ?? ''}`;
  });
}

/** At most `most` characters, as in `python … --lr 0.1 …`. The words that most values share go first. */
export function briefLabel(axis: PlainAxis, position: number, most: number): string {
  const text = axisLabel(axis, position);
  if (text.length <= most) return text;
  const counts = pieceCounts(axis);
  const pieces = piecesOf(text);
  const keys = keysOf(pieces);
  const commonness = (i: number) => counts.get(keys[i] ?? '') ?? 0;
  // An option goes just before its value, which would mean nothing alone.
  const rank = (i: number) =>
    pieces[i]?.startsWith('-') && i + 1 < pieces.length
      ? Math.min(commonness(i), commonness(i + 1) + 0.5)
      : commonness(i);
  const keepsProgram = /^[^/]+\s$/.test(pieces[0] ?? '') && 3 * (pieces[0]?.length ?? 0) < most;
  const order = [...pieces.keys()].slice(keepsProgram ? 1 : 0).sort((a, b) => rank(b) - rank(a) || b - a);
  const dropped = new Set<number>();
  for (const i of order.slice(0, -1)) {
    dropped.add(i);
    if (sum(withGaps(pieces, dropped).map(({ length }) => length)) <= most) break;
  }
  const brief = withGaps(pieces, dropped).join('');
  if (brief.length <= most) return brief;
  // A sample of a long axis lacks the nearest values, which differ last.
  const beside = [position - 1, position + 1].filter((at) => at >= 0 && at < axisLength(axis));
  return tellingPart(text.slice(0, maxLength), [...sampleOf(axis), ...beside.map((at) => axisLabel(axis, at))], most);
}
