/** Every value that a run's chunks have given, a page at a time. */
import { toMetricValue } from '../../model/analysis/metrics';
import type { PointPage, PointView } from '../../model/api/series-views';
import { type ChunkChoice, chooseChunks } from '../../model/run/where';
import { didYouMean } from '../../model/text';
import { iso } from '../../model/units';
import type { Named } from '../runs/registry';
import type { TrackedRun } from '../runs/tracked-run';
import { type Part, partsOf } from '../series/parts';
import type { SeriesLoops } from '../series/registry';
import { chosenSteps } from '../steps/choice';
import { figuresOf } from './figures';

const page = { points: 10_000, chunks: 1000 };

/** Where a page begins: after so many chosen chunks, at a point of a part. It stays right while series grow. */
type Cursor = [chunks: number, attempt: number, part: number, point: number];

function pointsOfPart({ store }: TrackedRun, part: Part, from: number, most: number): PointView[] {
  const { chunk, attempt, name, stepsBefore } = part;
  const points = store.series.pointsOf(part, from, Math.min(part.count, from + most));
  return Array.from({ length: points.length / 2 }, (_, i) => ({
    chunk,
    attempt,
    name,
    step: stepsBefore + from + i + 1,
    at: iso(points[2 * i + 1] as number),
    value: toMetricValue(points[2 * i] as number),
  }));
}

/** What is known only as a last value, such as the figures of a known report. */
function lastValues({ store }: TrackedRun, chunk: number, parts: readonly Part[], only?: string): PointView[] {
  return store.attempts.ofChunk(chunk).flatMap(({ number: attempt, metrics, endedAt }) =>
    Object.entries(metrics)
      .filter(([name]) => (only ?? name) === name && !parts.some((one) => one.attempt === attempt && one.name === name))
      .map(([name, value]) => ({ chunk, attempt, name, step: 1, at: iso(endedAt), value })),
  );
}

/** Up to `most` of a chunk's points, and where the rest begin. */
function pointsOfChunk(tracked: TrackedRun, chunk: number, name: string | undefined, cursor: Cursor, most: number) {
  const [position, attempt, id, point] = cursor;
  const parts = partsOf(tracked, [chunk], name);
  const points: PointView[] = [];
  for (const part of parts.filter((one) => (one.attempt - attempt || one.id - id) >= 0)) {
    const from = part.id === id ? point : 0;
    const some = pointsOfPart(tracked, part, from, most - points.length);
    points.push(...some);
    if (from + some.length < part.count) return { points, next: [position, part.attempt, part.id, from + some.length] };
  }
  return { points: [...points, ...lastValues(tracked, chunk, parts, name)], next: null };
}

async function catchUp(loops: SeriesLoops, tracked: TrackedRun): Promise<string[]> {
  const loop = loops.of(tracked);
  await loop?.catchUp();
  const problem = loop?.problem ? [`Values may be missing. ${loop.problem}`] : [];
  return [...problem, ...Object.values(tracked.run.series.omissions)];
}

/** It is no error, since a chunk may yet give that name. */
async function doubtAbout(name: string, steps: readonly TrackedRun[]): Promise<string[]> {
  const figures = await Promise.all(steps.map(figuresOf));
  const names = [
    ...figures.flatMap(({ metrics }) => [...metrics.keys()]),
    ...steps.flatMap(({ run }) => run.series.curves),
  ];
  const guess = names.includes(name) ? '' : didYouMean(name, names);
  return guess ? [`No chunk has given ${JSON.stringify(name)}.${guess}`] : [];
}

export async function pointsOf(
  named: Named,
  loops: SeriesLoops,
  query: ChunkChoice & { name?: string; from?: string },
): Promise<PointPage> {
  const chosen = [...chosenSteps(named, query)];
  const warnings: string[] = [];
  if (!query.from) for (const [tracked] of chosen) warnings.push(...(await catchUp(loops, tracked)));

  const start = (query.from ?? '0.0.0.0').split('.').map(Number) as Cursor;
  const points: PointView[] = [];
  let passed = 0;
  for (const [tracked, only] of chosen) {
    const { axes, name: run } = tracked.run.spec;
    const chunks = chooseChunks(axes, { only });
    for (let at = Math.max(0, start[0] - passed); at < chunks.length; at++) {
      const cursor: Cursor = passed + at === start[0] ? start : [passed + at, 0, 0, 0];
      const room = page.points - points.length;
      if (room <= 0 || cursor[0] - start[0] >= page.chunks) return { points, next: cursor.join('.'), warnings };
      const own = pointsOfChunk(tracked, chunks[at] as number, query.name, cursor, room);
      points.push(...(named.isWhole ? own.points.map((point) => ({ ...point, run })) : own.points));
      if (own.next) return { points, next: own.next.join('.'), warnings };
    }
    passed += chunks.length;
  }
  if (query.name && !query.from && points.length === 0) warnings.push(...(await doubtAbout(query.name, named.steps)));
  return { points, next: null, warnings };
}
