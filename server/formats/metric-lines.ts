/** The lines of `$CHUNK_METRICS`, and numbers as programs print them. */

/** Some locales write a comma, and BSD's `date` leaves an N where the fraction would be. */
export function readEpoch(text: string): number | null {
  return Math.round(1000 * Number.parseFloat(text.replace(',', '.'))) || null;
}

/** Fortran writes its exponents with a D, C has a `-nan`, and R an `NA`. Null for what is no number. */
export function readNumber(text: string): number | null {
  if (/^[-+]?(?:\d+\.?\d*|\.\d+)(?:[ed][-+]?\d+)?$/i.test(text)) return Number(text.replace(/d/i, 'e'));
  if (/^[-+]?inf(?:inity)?$/i.test(text)) return text.startsWith('-') ? -Infinity : Infinity;
  return /^(?:[-+]?nan|na)$/i.test(text) ? Number.NaN : null;
}

interface MetricLine {
  kind: 'metric' | 'phase';
  /** A metric's has its unit in brackets. */
  name: string;
  value: number;
  /** The shell function `metric` says when it was called. */
  at: number | null;
}

const metricLine = /^\s*(?:at (\S+) )?(phase|metric)\s+(\S{1,60})\s+(\S{1,100})(?:\s+(\S{1,20}))?\s*$/;

export function readMetricLine(line: string): MetricLine | null {
  const [, time, kind, name = '', amount = '', unit] = metricLine.exec(line) ?? [];
  const value = readNumber(amount);
  if (value === null) return null;
  const at = time ? readEpoch(time) : null;
  if (kind === 'metric') return { kind, name: unit ? `${name} (${unit})` : name, value, at };
  return Number.isFinite(value) && value >= 0 ? { kind: 'phase', name, value, at } : null;
}
