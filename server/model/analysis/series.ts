/** A series: the values that one chunk gives under one name, in their order. Steps count from 1. */
import { mebibyte } from '../units';

/** Of one attempt. docs/curves.md states them. */
export const seriesLimits = { names: 50, points: 1_000_000, fileBytes: 64 * mebibyte };

/** What is known of all of a run's series. */
export interface SeriesProgress {
  /** The names that some chunk has given more than once. */
  curves: string[];
  /** Grows whenever points arrive. */
  revision: number;
  /** What was left out, in words: the first case of each kind. */
  omissions: Partial<Record<Omission, string>>;
}

export type Omission = 'line' | 'match' | 'names' | 'size' | 'pattern';

/** Some points of a series, as step, value, step, value… */
type Outline = ArrayLike<number>;

/**
 * Of each stretch of `width` steps, the lowest and the highest point and the first that is not finite, so no spike is lost.
 * The first point and the last stay too. An outline can be thinned again, and loses no more for it if the widths are powers of 2.
 */
export function thin(points: Outline, width: number): number[] {
  const kept: number[] = [];
  const last = points.length - 2;
  for (let from = 0, to = 0; from <= last; from = to) {
    const end = width * Math.ceil((points[from] as number) / width);
    let low = -1;
    let high = -1;
    let odd = -1;
    for (; to <= last && (points[to] as number) <= end; to += 2) {
      const value = points[to + 1] as number;
      if (!Number.isFinite(value)) odd = odd < 0 ? to : odd;
      else if (low < 0) low = high = to;
      else if (value < (points[low + 1] as number)) low = to;
      else if (value > (points[high + 1] as number)) high = to;
    }
    for (let at = from; at < to; at += 2) {
      if (at === low || at === high || at === odd || at === 0 || at === last)
        kept.push(points[at] as number, points[at + 1] as number);
    }
  }
  return kept;
}

/** The finest outline that is kept of a series: more would not show on a screen. */
export const maxStretches = 512;

export const storedWidth = (count: number) => 2 ** Math.max(0, Math.ceil(Math.log2(count / maxStretches)));
