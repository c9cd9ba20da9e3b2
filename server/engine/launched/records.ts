/** What a run wants to know from the scheduler besides its listing. */
import type { LiveAttempt } from '../../model/attempt/attempt';
import { isAlive, type Job } from '../../model/cluster/job';
import type { Scheduler } from '../../schedulers/scheduler';
import { keyOf, type Listing, type RecentListings } from '../clusters/listing';
import type { TrackedRun } from '../runs/tracked-run';
import type { LastTold } from './last-told';

/** Has accounting asked about the jobs that have left the queue. Gives those that are in error for an unknown reason. */
export function wantRecords(tracked: TrackedRun, listing: Listing, told: LastTold, recent: RecentListings): Job[] {
  const unexplained: Job[] = [];
  const want = (attempt: LiveAttempt, job: Job | null) => {
    const { watch, startedAt, submittedAt, endedAt } = attempt;
    const vanished = job ? undefined : keyOf(tracked.arrayOf(attempt), attempt.task);
    const startedAfter = startedAt ?? submittedAt ?? tracked.run.createdAt;
    const window = { startedAfter, endedAfter: endedAt ?? startedAfter };
    listing.wantRecord(job, window, watch.absences, recent.aliveAt(watch.absences), vanished);
    // The starts before a requeue have records of their own, further back.
    if (submittedAt && (job?.restarts || (watch.report?.entries ?? 0) > 1))
      listing.wantRecord(null, { startedAfter: submittedAt, endedAfter: submittedAt }, watch.absences, undefined);
  };
  for (const attempt of tracked.live.values()) {
    const { watch } = attempt;
    const array = tracked.arrayOf(attempt);
    if (array.jobId === null || watch.report?.revoked || !told.coversArray(listing, array.number)) continue;
    const job = listing.find(array, attempt.task);
    if (job?.state === 'error' && !job.reason && !watch.stop) unexplained.push(job);
    if (!watch.accounted && !isAlive(job) && !listing.isFinal(job)) want(attempt, job);
  }
  return unexplained;
}

/** Asks, once per array, why its jobs are in error: they are about to be deleted, and the reason with them. */
export async function explainErrors(jobs: readonly Job[], scheduler: Scheduler): Promise<void> {
  const reasons = new Map<string, string | null>();
  for (const job of jobs) {
    if (!reasons.has(job.id)) reasons.set(job.id, (await scheduler.inspect(job)).reason);
    job.reason = reasons.get(job.id) ?? null;
  }
}
