/** One long word, such as a sample's name, cut down to the letters that tell it from the others. */
import { shortened } from '../text';

/** Of the start that both have. */
export function sharedLength(a: string, b: string): number {
  let length = 0;
  while (length < a.length && a[length] === b[length]) length++;
  return length;
}

/** A fork is where the text first differs from another. Lower is kept first: the rest of that number, then of that word. */
function distance(text: string, at: number, fork: number): number {
  const between = text.slice(Math.min(at, fork), Math.max(at, fork) + 1);
  if (at >= fork && /^.\d*$/.test(between)) return (at - fork) / 1000;
  return /^[\p{L}\d]+$/u.test(between) ? between.length / 10 : 10 + between.length;
}

function withGaps(text: string, kept: ReadonlySet<number>): string {
  const letters = text.split('').map((letter, at) => (kept.has(at) ? letter : '\0'));
  return letters.join('').replace(/\0+/g, (gap, at: number) => (gap.length === 1 ? text.charAt(at) : '…'));
}

/** At most `most` characters, as in `…345601`, where cutting the end would make them all `SRR123…`. */
export function tellingPart(text: string, others: readonly string[], most: number): string {
  const shared = others.filter((other) => other !== text).map((other) => sharedLength(text, other));
  const forks = [...new Set(shared.map((length) => Math.min(length, text.length - 1)))];
  if (text.length <= most || forks.every((fork) => fork < most - 1)) return shortened(text, most);
  const near = new Set(forks.flatMap((fork) => Array.from({ length: 2 * most }, (_, i) => fork - most + i)));
  const ranked = [...near]
    .filter((at) => at >= 0 && at < text.length)
    .map((at) => ({ at, rank: Math.min(...forks.map((fork) => distance(text, at, fork))) }))
    .sort((a, b) => a.rank - b.rank || b.at - a.at);
  const kept = new Set<number>();
  for (const { at } of ranked) {
    if (withGaps(text, kept.add(at)).length <= most) continue;
    kept.delete(at);
    break;
  }
  return withGaps(text, kept);
}
