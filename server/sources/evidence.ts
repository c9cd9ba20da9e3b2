/** What the sources of adopted folders share: joining a tool's files with the scheduler's word. */
import { type Attempt, failure, type Found, type Outcome, outcome } from '../model/attempt/attempt';
import type { JobRef } from '../model/cluster/job';
import { isInQueue, type KnownJob, outcomeOfJob } from '../model/cluster/known-job';
import { readLogSigns } from '../model/attempt/log-signs';
import { noRequest } from '../model/run/resources';
import type { Action } from '../model/attempt/states';
import type { ActionResult } from '../model/api/views';
import type { FolderOrigin, Jobs, Sight, Surroundings } from './follower';

export const notSubmitted: Sight = { ...outcome('waiting'), found: null };

export const foundAs = (key: string, known: Partial<Found>): Found => ({
  key,
  job: null,
  log: null,
  script: null,
  memoryBytes: null,
  timeSeconds: null,
  ...known,
});

/** Ids are reused, so a job counts only if it was submitted about when the tool says. */
export function jobNear(jobs: Jobs, ref: JobRef, submittedAt: number): KnownJob | undefined {
  const job = jobs.find(ref);
  return job && Math.abs((job.submittedAt ?? submittedAt) - submittedAt) < 86_400_000 ? job : undefined;
}

export function figuresOf(job: KnownJob | undefined) {
  const { node = null, submittedAt = null, startedAt = null, endedAt = null, peakBytes = null } = job ?? {};
  return { node, submittedAt, startedAt, endedAt, peakBytes };
}

/** The state of a chunk that was submitted and has left no result. */
export function withoutResult(
  job: KnownJob | undefined,
  submittedAt: number,
  { jobs, host, config }: Surroundings,
  { isForeign }: FolderOrigin,
): Outcome {
  if (!job && isForeign)
    return outcome('running', "It was submitted and has no result yet. Other users' jobs are not listed.");
  if (!job && submittedAt > jobs.listedAt - 5000) return outcome('queued', 'It was submitted since the last poll.');
  if (!job)
    return failure('lost', 'Its job is not in the queue, the scheduler has no record of it, and it left no result.');
  const seen = outcomeOfJob(job);
  if (seen.state !== 'done') return seen;
  const isFresh = host.now() - (job.endedAt ?? 0) < config.fileLatencyMs;
  return isFresh
    ? outcome('finishing', 'Its job has ended, and its files are not visible yet.')
    : failure('exit', 'Its job ended without a result.');
}

/** Adds what the end of its log says to a failure. */
export function explained(sight: Sight, logEnd: string): Sight {
  if (sight.state !== 'failed') return sight;
  const { errorLine, memoryLine, memoryFatal } = readLogSigns(logEnd);
  return {
    ...sight,
    errorLine,
    ...(memoryFatal && sight.cause === 'exit' && failure('memory', `Its log ends with: ${memoryLine}`)),
  };
}

export type Chosen = ReadonlyMap<number, Attempt | undefined>;

export function liveJobOf(jobs: Jobs, attempt: Attempt | undefined): KnownJob | undefined {
  const ref = attempt?.found?.job;
  const job = ref ? jobs.find(ref, ref.name ?? undefined) : undefined;
  return job && isInQueue(job) ? job : undefined;
}

/** Passes the action to the scheduler for the chunks whose jobs are in the queue, and gives the other chunks. */
export async function actOnLive(
  jobs: Jobs,
  action: Action,
  chunks: Chosen,
): Promise<{ result: ActionResult; others: number[] }> {
  const live = new Map<string, KnownJob>();
  const others: number[] = [];
  for (const [chunk, attempt] of chunks) {
    const job = liveJobOf(jobs, attempt);
    if (job) live.set(`${job.id} ${job.task}`, job);
    else others.push(chunk);
  }
  if (live.size === 0) return { result: { reached: 0, skipped: 0 }, others };
  const result = await jobs.act(action, [...live.values()], noRequest);
  // Chunks may share a job.
  return {
    result: { ...result, reached: result.reached === live.size ? chunks.size - others.length : result.reached },
    others,
  };
}
