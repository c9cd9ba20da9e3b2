/** Every value that a run's chunks have given, a page at a time. */
import { toMetricValue } from '../../model/analysis/metrics';
import { stepsBefore } from '../../model/analysis/series';
import type { PointPage, PointView } from '../../model/api/series-views';
import { groupBy } from '../../model/lists';
import { type ChunkChoice, chooseChunks } from '../../model/run/where';
import { iso } from '../../model/units';
import type { Named } from '../runs/registry';
import type { TrackedRun } from '../runs/tracked-run';
import type { Followers } from '../series/registry';
import { chosenSteps } from '../steps/choice';

// A page has whole chunks, and ends once it has so many of either.
const page = { points: 20_000, chunks: 2000 };

function* pointsOfChunk({ run, store }: TrackedRun, chunk: number, only: string | undefined): Generator<PointView> {
  const tries = store.series.triesOf(only ?? null, [chunk]);
  for (const [name, own] of groupBy(tries, (one) => one.name)) {
    const before = stepsBefore(own, Boolean(run.spec.retry.continue));
    for (const [i, one] of own.entries()) {
      const points = store.series.pointsOf(one);
      for (let at = 0; at < points.length; at += 2) {
        const step = (before[i] as number) + at / 2 + 1;
        const value = toMetricValue(points[at] as number);
        yield { chunk, attempt: one.number, name, step, at: iso(points[at + 1] as number), value };
      }
    }
  }
  // What is known only as a last value, such as the figures of a known report.
  for (const { number, metrics, endedAt } of store.attempts.ofChunk(chunk)) {
    for (const [name, value] of Object.entries(metrics)) {
      if ((only ?? name) === name && !tries.some((one) => one.number === number && one.name === name))
        yield { chunk, attempt: number, name, step: 1, at: iso(endedAt), value };
    }
  }
}

async function catchUp(followers: Followers, tracked: TrackedRun): Promise<string[]> {
  const follower = followers.of(tracked);
  await follower?.catchUp();
  const problem = follower?.problem ? [`Values may be missing. ${follower.problem}`] : [];
  return [...problem, ...Object.values(tracked.run.series.omissions)];
}

export async function pointsOf(
  named: Named,
  followers: Followers,
  query: ChunkChoice & { name?: string; from: number },
): Promise<PointPage> {
  const chosen = [...chosenSteps(named, query)];
  const warnings: string[] = [];
  if (query.from === 0) for (const [tracked] of chosen) warnings.push(...(await catchUp(followers, tracked)));

  const points: PointView[] = [];
  let passed = 0;
  for (const [tracked, only] of chosen) {
    const { axes, name: run } = tracked.run.spec;
    const chunks = chooseChunks(axes, { only });
    for (let at = Math.max(0, query.from - passed); at < chunks.length; at++) {
      const isFull = points.length >= page.points || passed + at - query.from >= page.chunks;
      if (isFull) return { points, next: passed + at, warnings };
      for (const point of pointsOfChunk(tracked, chunks[at] as number, query.name))
        points.push(named.isWhole ? { ...point, run } : point);
    }
    passed += chunks.length;
  }
  return { points, next: null, warnings };
}
