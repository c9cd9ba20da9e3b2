import { formatMetric } from '@/server/model/analysis/metrics';
import { formatDuration, formatSize } from '@/server/model/units';

export const formatOf = (figure: string) =>
  figure === 'memory' ? formatSize : /^(?:duration|phase:)/.test(figure) ? formatDuration : formatMetric;

/** The last is what a float32, as the grid has them, can hold. */
const digitChoices = [4, 5, 6, 7];

const withDigits = (digits: number) => (value: number) => {
  if (!Number.isFinite(value) || Math.abs(value) >= 1e12) return formatMetric(value);
  if (Math.abs(value) < 1000) return String(Number(value.toPrecision(digits)));
  const decimals = Math.max(0, digits - 1 - Math.floor(Math.log10(Math.abs(value))));
  return value.toLocaleString('en', { maximumFractionDigits: decimals });
};

export const formatFully = withDigits(Math.max(...digitChoices));

/** As `formatOf`, but a metric gets the digits that it takes to tell these values apart. */
export function formatAmong(figure: string, values: readonly number[]): (value: number) => string {
  if (!figure.startsWith('metric:')) return formatOf(figure);
  const finite = values.filter(Number.isFinite);
  const counts = digitChoices.map((digits) => new Set(finite.map((value) => value.toPrecision(digits))).size);
  return withDigits(digitChoices[counts.indexOf(Math.max(...counts))] ?? 4);
}
