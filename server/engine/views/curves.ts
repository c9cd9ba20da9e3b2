/** One name's series, thinned to what a chart can show. */
import { maxLines } from '../../model/analysis/curves';
import { toMetricValue } from '../../model/analysis/metrics';
import { maxStretches, thin } from '../../model/analysis/series';
import type { CurveView, Line } from '../../model/api/series-views';
import { type Cause, type ChunkState, causeOfCell, stateOfCell } from '../../model/attempt/states';
import { groupBy } from '../../model/lists';
import { parseChunkList } from '../../model/ranges';
import { inSlices } from '../../system/timing';
import type { TrackedRun } from '../runs/tracked-run';
import { type Part, partsOf } from '../series/parts';

interface CurveQuery {
  name: string;
  points: number;
  only?: string;
  state?: ChunkState;
  cause?: Cause;
}

function spread(chunks: readonly number[], most: number): number[] {
  const count = Math.min(most, chunks.length);
  return Array.from({ length: count }, (_, i) => chunks[Math.floor((i * chunks.length) / count)] as number);
}

function chunksToDraw(tracked: TrackedRun, { name, only, state, cause }: CurveQuery) {
  const named = only === undefined ? null : new Set(parseChunkList(only, tracked.cells.length));
  const stateOf = (chunk: number) => stateOfCell(tracked.cellOf(chunk));
  const passing = tracked.store.series.chunksWith(name).filter(([chunk]) => {
    if (named && !named.has(chunk)) return false;
    if (cause && causeOfCell(tracked.cellOf(chunk)) !== cause) return false;
    // A trial is often skipped because it has diverged, and would then still set the scale.
    return state ? stateOf(chunk) === state : named !== null || stateOf(chunk) !== 'skipped';
  });
  // Of too many, those come first that the user can still do something about.
  const kinds = groupBy(passing, ([chunk, isFinite]) => !isFinite || stateOf(chunk) === 'running');
  const [news = [], others = []] = [true, false].map((kind) => kinds.get(kind)?.map(([chunk]) => chunk));
  const first = spread(news, Math.max(maxLines / 2, maxLines - others.length));
  return { total: passing.length, chunks: [...first, ...spread(others, maxLines - first.length)] };
}

function outlineOf({ store }: TrackedRun, parts: readonly Part[]): Float64Array {
  const [first, ...later] = parts.map((part) => {
    const outline = store.series.outlineOf(part);
    for (let at = 0; at < outline.length; at += 2) outline[at] = (outline[at] as number) + part.stepsBefore;
    return outline;
  }) as [Float64Array, ...Float64Array[]];
  return later.length === 0 ? first : Float64Array.from([first, ...later].flatMap((outline) => [...outline]));
}

function lineOf(chunk: number, outline: Float64Array, stretches: number): Line {
  const points = thin(outline, Math.ceil((outline.at(-2) ?? 1) / stretches));
  const values = points.filter((_, at) => at % 2 === 1);
  return {
    chunk,
    steps: points.filter((_, at) => at % 2 === 0),
    values: values.map((value, i) => toMetricValue(i === values.length - 1 ? value : Number(value.toPrecision(6)))),
  };
}

export async function curveOf(tracked: TrackedRun, query: CurveQuery): Promise<Omit<CurveView, 'problem'>> {
  const { total, chunks } = chunksToDraw(tracked, query);
  // Two points for each stretch, and the line's two ends.
  const stretches = Math.min(maxStretches, Math.max(2, Math.floor(query.points / chunks.length / 2) - 1));
  const lines: Line[] = [];
  await inSlices(
    chunks.sort((a, b) => a - b),
    (some) => {
      const current = partsOf(tracked, some, query.name).filter(({ isCurrent }) => isCurrent);
      for (const [chunk, parts] of groupBy(current, (part) => part.chunk))
        lines.push(lineOf(chunk, outlineOf(tracked, parts), stretches));
    },
  );
  return {
    lines,
    total: total - (chunks.length - lines.length),
    isThinned: lines.some(({ steps }) => steps.length < (steps.at(-1) ?? 0)),
  };
}
