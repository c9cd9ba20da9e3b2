/** A metric named `FILE/NAME` is a detail of one file, and is shown only with its chunk. Units may have a slash too. */
export const detailOf = (metric: string) => /^([^/(]+)\/(.+)$/.exec(metric)?.slice(1) ?? null;

export const formatMetric = (value: number) =>
  Math.abs(value) < 1000 ? String(Number(value.toPrecision(4))) : Math.round(value).toLocaleString('en');
