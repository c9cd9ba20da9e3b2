/** Each chunk's figures: for the grid's colours, comparisons and the table. */
import { coordinatesOf } from '../../model/run/axes';
import type { AgainstView, FigureView } from '../../model/api/chart-views';
import { badInput } from '../../model/errors';
import { formatRanges } from '../../model/ranges';
import { toCell } from '../../model/attempt/states';
import { column, type Figures } from '../../store/figure-cache';
import type { TrackedRun } from '../runs/tracked-run';

export const figuresOf = (tracked: TrackedRun) => tracked.figures.read(tracked.cells.length);

export const known = (value: number | undefined) => (value === undefined || Number.isNaN(value) ? null : value);

/** The positions in the columns at which this holds. */
export function positions({ state }: Figures, holds: (at: number) => boolean): Uint32Array {
  const found = new Uint32Array(state.length);
  let count = 0;
  for (let at = 0; at < state.length; at++) if (holds(at)) found[count++] = at;
  return found.subarray(0, count);
}

export function successful(figures: Figures): Uint32Array {
  const done = toCell('done');
  return positions(figures, (at) => figures.state[at] === done);
}

/** Leaves out those that are not known, or not finite. */
export function valuesAt(values: Float64Array, places: ArrayLike<number>): Float64Array {
  const picked = new Float64Array(places.length);
  let count = 0;
  for (let i = 0; i < places.length; i++) {
    const value = values[places[i] as number] as number;
    if (Number.isFinite(value)) picked[count++] = value;
  }
  return picked.subarray(0, count);
}

export const durationsOf = ({ startedAt, endedAt }: Figures) =>
  endedAt.map((ended, at) => Math.max(0, ended - (startedAt[at] as number)) / 1000);

/** The columns that have a value at one of these places. `queue` and `setup` come first. */
export function namedAt(columns: Map<string, Float64Array>, places: Uint32Array): [string, Float64Array][] {
  const rank = (name: string) => ['setup', 'queue'].indexOf(name);
  return [...columns]
    .filter(([, values]) => places.some((at) => !Number.isNaN(values[at])))
    .sort(([a], [b]) => rank(b) - rank(a));
}

export function columnOf(figures: Figures, figure: string): Float64Array {
  const [kind, name = ''] = figure.split(/:(.*)/s);
  if (kind === 'duration') return durationsOf(figures);
  if (kind === 'memory') return figures.peakBytes;
  if (kind === 'attempts') return figures.number;
  if (kind === 'phase' || kind === 'metric') return figures[`${kind}s`].get(name) ?? column(figures.state.length);
  throw badInput(`"${figure}" is no figure. Example: duration, memory, attempts, phase:load or metric:loss`);
}

/** 1 for each chunk that gave this figure as NaN, which in its column looks like none. */
export const nansOf = (figures: Figures, figure: string) => figures.nans.get(/^metric:(.*)/s.exec(figure)?.[1] ?? '');

/** Those that some chunk has, whatever its state. */
export const metricNames = ({ metrics, nans }: Figures) =>
  [...metrics].flatMap(([name, values]) =>
    values.some((value) => !Number.isNaN(value)) || nans.get(name)?.includes(1) ? name : [],
  );

export async function figureOfChunks(tracked: TrackedRun, figure: string): Promise<FigureView> {
  const figures = await figuresOf(tracked);
  const values = new Float32Array(columnOf(figures, figure));
  const marks = nansOf(figures, figure);
  const nan = marks
    ? Array.from(
        positions(figures, (at) => marks[at] === 1),
        (at) => at + 1,
      )
    : [];
  return { values: Buffer.from(values.buffer).toString('base64'), nan: formatRanges(nan) };
}

const maxPoints = 5000;
const maxChunksNamed = 20;

export async function against(tracked: TrackedRun, figure: string, axis: string, seriesAxis: string | undefined) {
  const figures = await figuresOf(tracked);
  const values = columnOf(figures, figure);
  const points = new Map<string, AgainstView[number]>();
  for (const at of successful(figures)) {
    const place = coordinatesOf(tracked.run.spec.axes, at + 1);
    const value = known(values[at]);
    if (value === null || !Number.isFinite(value) || !Object.hasOwn(place, axis)) continue;
    const x = place[axis] ?? '';
    const series = (seriesAxis && place[seriesAxis]) ?? '';
    const key = JSON.stringify([x, series]);
    const point = points.get(key) ?? { x, series, chunk: at + 1, chunks: [], count: 0, mean: 0 };
    if (point.count < maxChunksNamed) point.chunks.push(at + 1);
    points.set(key, { ...point, count: point.count + 1, mean: point.mean + value });
    if (points.size > maxPoints) throw badInput('That would be more than 5,000 points. Choose axes with fewer values.');
  }
  return [...points.values()].map((point) => ({ ...point, mean: point.mean / point.count }));
}
