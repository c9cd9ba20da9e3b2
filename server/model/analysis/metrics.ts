/**
 * The file and the name of a figure that E3SM-IO gives for one file, as in `2 h0.nc/flush max`. Those are shown only with
 * their chunk. A slash alone means nothing: `val/loss` and `MiB/s` are ordinary names.
 */
export const detailOf = (metric: string) =>
  /^(\d+ [^/]*)\/(\w+ (?:min|max)|MiB|MiB per s|requests|flushes)$/.exec(metric)?.slice(1) ?? null;

export const formatMetric = (value: number) =>
  Math.abs(value) < 1000 ? String(Number(value.toPrecision(4))) : Math.round(value).toLocaleString('en');
