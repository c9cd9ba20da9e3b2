/**
 * The file and the name of a figure that E3SM-IO gives for one file, as in `2 h0.nc/flush max`. Those are shown only with
 * their chunk. A slash alone means nothing: `val/loss` and `MiB/s` are ordinary names.
 */
export const detailOf = (metric: string) =>
  /^(\d+ [^/]*)\/(\w+ (?:min|max)|MiB|MiB per s|requests|flushes)$/.exec(metric)?.slice(1) ?? null;

/** JSON has no way to write these as numbers. `Number()` reads them, as do Python's `float` and R's `as.numeric`. */
export const nonFinite = ['NaN', 'Infinity', '-Infinity'] as const;

export type MetricValue = number | (typeof nonFinite)[number];
export type Metrics = Record<string, MetricValue>;

export const toMetricValue = (value: number) => (Number.isFinite(value) ? value : String(value)) as MetricValue;

export function formatMetric(metric: MetricValue): string {
  const value = Number(metric);
  if (Math.abs(value) < 1000) return String(Number(value.toPrecision(4)));
  return Number.isFinite(value) && Math.abs(value) >= 1e12
    ? value.toExponential(2)
    : Math.round(value).toLocaleString('en');
}
