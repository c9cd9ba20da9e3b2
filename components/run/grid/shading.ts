/** A figure for each chunk, which colours the cells in place of their states. */
import { numbersIn, rangesIn } from '@/server/model/ranges';
import { rampColour } from '../../ui/ramp';
import { formatAmong } from '../figures';

export interface Shading {
  values: Float32Array;
  /** The chunks whose figure is NaN or infinite. In `values`, NaN also stands for none. */
  odd: ReadonlySet<number>;
  low: number;
  high: number;
  /** Some values lie beyond that end of the ramp. */
  isCutLow: boolean;
  isCutHigh: boolean;
  format: (value: number) => string;
}

const maxSample = 500;
/** In widths of the middle half of the values. */
const farOut = 20;

/** The ramp leaves out what is far out, such as a loss on its way to infinity, or all the rest would have one colour. */
export function shadingOf(figure: string, { values, nan }: { values: Float32Array; nan: string }): Shading {
  const finite = values.filter(Number.isFinite);
  const step = Math.ceil(finite.length / maxSample);
  const sample = finite.filter((_, i) => i % step === 0).sort();
  const quartile = (which: number) => sample[Math.round((which * (sample.length - 1)) / 4)] ?? 0;
  const reach = farOut * (quartile(3) - quartile(1)) || Infinity;
  const [floor, ceiling] = [quartile(1) - reach, quartile(3) + reach];
  const range = { low: Infinity, high: -Infinity, isCutLow: false, isCutHigh: false };
  const odd = new Set(numbersIn(rangesIn(nan)));
  values.forEach((value, i) => {
    if (Math.abs(value) === Infinity) odd.add(i + 1);
    else if (value < floor) range.isCutLow = true;
    else if (value > ceiling) range.isCutHigh = true;
    if (!Number.isFinite(value) || value < floor || value > ceiling) return;
    range.low = Math.min(range.low, value);
    range.high = Math.max(range.high, value);
  });
  return { values, odd, ...range, format: formatAmong(figure, [...sample, range.low, range.high]) };
}

/** Null for a chunk without the figure. */
export function shadeOf({ values, low, high }: Shading, chunk: number): string | null {
  const value = values[chunk - 1] ?? Number.NaN;
  return Number.isNaN(value) ? null : `rgb(${rampColour((value - low) / (high - low || 1)).join()})`;
}
