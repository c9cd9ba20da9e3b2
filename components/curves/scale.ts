/** Where a chart's steps and values lie, and its ticks. */
import type { Line } from '@/server/model/api/series-views';

const margin = { left: 52, right: 10, top: 8, bottom: 22 };
/** What is not finite is drawn in a lane above the scale. */
const laneHeight = 20;
export const laneY = margin.top + 5;

export const heightFor = (width: number) => Math.round(Math.min(480, Math.max(220, 0.52 * width)));

interface Tick {
  at: number;
  label: string;
}

export interface Scale {
  x: (step: number) => number;
  y: (value: number) => number;
  xTicks: Tick[];
  yTicks: Tick[];
  box: { left: number; right: number; top: number; bottom: number };
  hasLane: boolean;
}

export interface Range {
  /** In decades, on a log scale. */
  low: number;
  high: number;
  lastStep: number;
  isLog: boolean;
  hasNonFinite: boolean;
  /** Lines that go so far that the others would be flat. */
  farOut: number;
  /** On a log scale: some values have no place. */
  hasNonPositive: boolean;
}

/** How many times the usual line's span a line may go beyond it, and still set the scale. */
const reach = 5;

export function rangeOf(lines: readonly Line[], isLog: boolean, isWhole: boolean): Range {
  const found = { lastStep: 1, hasNonFinite: false, hasNonPositive: false };
  const spans = lines.flatMap(({ steps, values }) => {
    found.lastStep = Math.max(found.lastStep, steps.at(-1) ?? 1);
    const finite = values.filter((value) => typeof value === 'number');
    const placed = isLog ? finite.filter((value) => value > 0).map(Math.log10) : finite;
    found.hasNonFinite ||= finite.length < values.length;
    found.hasNonPositive ||= placed.length < finite.length;
    return placed.length > 0 ? { low: Math.min(...placed), high: Math.max(...placed) } : [];
  });
  const lows = spans.map(({ low }) => low).sort((a, b) => b - a);
  const highs = spans.map(({ high }) => high).sort((a, b) => a - b);
  const middle = Math.floor((spans.length - 1) / 2);
  const usualLow = lows[middle] ?? 0;
  const usualHigh = highs[middle] ?? 1;
  const room = usualHigh > usualLow ? reach * (usualHigh - usualLow) : Infinity;
  const farOut = spans.filter(({ low, high }) => low < usualLow - room || high > usualHigh + room).length;
  const low = lows.findLast((one) => isWhole || one >= usualLow - room) ?? 0;
  const high = highs.findLast((one) => isWhole || one <= usualHigh + room) ?? 1;
  // Halves, since the difference of two huge values may itself be infinite.
  const pad = 0.08 * (high / 2 - low / 2) || Math.abs(high) / 10 || 1;
  return { ...found, isLog, farOut, low: low - pad, high: Math.min(Number.MAX_VALUE, high + pad) };
}

/** Multiples of 1, 2 or 5 times a power of ten. */
function roundNumbers(low: number, high: number, count: number, least = 0): number[] {
  const rough = Math.max(least, high / count - low / count);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 5].find((one) => one * power >= rough) ?? 10);
  const first = Math.ceil(low / step);
  const length = Math.min(2 * count, Math.floor(high / step) - first + 1);
  return Array.from({ length }, (_, i) => Number(((first + i) * step).toPrecision(12)));
}

function valuesOfTicks({ low, high, isLog }: Range, count: number): number[] {
  if (!isLog) return roundNumbers(low, high, count);
  if (high - low < 1) return roundNumbers(10 ** low, 10 ** high, count);
  if (3 * (high - low) > count + 1) return roundNumbers(low, high, count, 1).map((power) => Number(`1e${power}`));
  return roundNumbers(low - 1, high, count, 1)
    .flatMap((power) => [1, 2, 5].map((digit) => Number(`${digit}e${power}`)))
    .filter((value) => Math.log10(value) >= low && Math.log10(value) <= high);
}

function labelOf(value: number): string {
  const size = Math.abs(value);
  return size !== 0 && (size < 1e-4 || size >= 1e6)
    ? value.toExponential().replace('+', '')
    : value.toLocaleString('en', { maximumSignificantDigits: 12 });
}

export function scaleOf(range: Range, width: number, height: number): Scale {
  const { low, high, lastStep, isLog, hasNonFinite } = range;
  const top = margin.top + (hasNonFinite ? laneHeight : 0);
  const bottom = height - margin.bottom;
  const values = valuesOfTicks(range, Math.max(3, Math.round((bottom - top) / 40)));
  const left = Math.max(margin.left, 12 + 6.5 * Math.max(...values.map((value) => labelOf(value).length)));
  const right = width - margin.right;
  const x = (step: number) => left + ((right - left) * (step - 1)) / Math.max(1, lastStep - 1);
  const y = (value: number) => {
    if (!Number.isFinite(value)) return laneY;
    const share = ((isLog ? Math.log10(Math.max(0, value)) : value) / 2 - low / 2) / (high / 2 - low / 2);
    // What lies beyond the scale is put on its edge.
    return bottom - (bottom - top) * Math.min(1, Math.max(0, share));
  };
  const steps = roundNumbers(1, lastStep, Math.max(2, Math.floor((right - left) / 70)), 1);
  return {
    x,
    y,
    box: { left, right, top, bottom },
    hasLane: hasNonFinite,
    xTicks: steps.map((step) => ({ at: x(step), label: labelOf(step) })),
    yTicks: values.map((value) => ({ at: y(value), label: labelOf(value) })),
  };
}
