/** What the sources of other tools' runs share: finding a chunk's job, and acting on it. */
import type { ChunkEvidence } from '../model/attempt/adopted';
import type { AdoptedAttempt, JobInfo } from '../model/attempt/attempt';
import type { Action } from '../model/attempt/states';
import { type JobRef, jobLabel } from '../model/cluster/job';
import { isInQueue, type KnownJob } from '../model/cluster/known-job';
import { noRequest } from '../model/run/resources';
import type { Chosen, Jobs, Reached, Wish } from './source';

export const notSubmitted: ChunkEvidence = { info: null, stage: 'waiting' };

export const jobInfo = (key: string, known: Partial<JobInfo>): JobInfo => ({
  key,
  job: null,
  log: null,
  script: null,
  memoryBytes: null,
  timeSeconds: null,
  ...known,
});

/** Ids are reused, so a job counts only if it was submitted about when the tool says. */
export function jobNear(jobs: Pick<Jobs, 'find'>, ref: JobRef, submittedAt: number): KnownJob | undefined {
  const job = jobs.find(ref);
  return job && Math.abs((job.submittedAt ?? submittedAt) - submittedAt) < 86_400_000 ? job : undefined;
}

export function measuredByScheduler(job: KnownJob | undefined) {
  const { node = null, submittedAt = null, startedAt = null, endedAt = null, peakBytes = null } = job ?? {};
  return { node, submittedAt, startedAt, endedAt, peakBytes };
}

export function jobOf(jobs: Jobs, attempt: AdoptedAttempt | undefined): KnownJob | undefined {
  const ref = attempt?.info.job;
  return ref ? jobs.find(ref, ref.name ?? undefined) : undefined;
}

/** Passes an action to the scheduler, and gives the chunks that it reached. Chunks may share a job. */
export async function actOnChunks(
  jobs: Jobs,
  action: Action,
  chosen: readonly [chunk: number, job: KnownJob][],
  wish: Wish = noRequest,
): Promise<Reached<number>> {
  if (chosen.length === 0) return { reached: [] };
  const keyOf = (job: KnownJob) => `${jobLabel(job)} ${job.name}`;
  const distinct = new Map(chosen.map(([, job]) => [keyOf(job), job]));
  const result = await jobs.act(action, [...distinct.values()], wish);
  const reached = new Set(result.reached.map(keyOf));
  return { ...result, reached: [...new Set(chosen.flatMap(([chunk, job]) => (reached.has(keyOf(job)) ? chunk : [])))] };
}

/** As `actOnChunks`, for the chunks whose jobs are in the queue. It also gives the other chunks. */
export async function actOnLive(jobs: Jobs, action: Action, chunks: Chosen) {
  const live: [number, KnownJob][] = [];
  const others: number[] = [];
  for (const [chunk, attempt] of chunks) {
    const job = jobOf(jobs, attempt);
    if (job && isInQueue(job)) live.push([chunk, job]);
    else others.push(chunk);
  }
  return { result: await actOnChunks(jobs, action, live), others };
}
