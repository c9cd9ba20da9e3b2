/** One poll of the scheduler: a listing for all runs, and an accounting query if a job has left it. */
import type { LiveAttempt } from '../../model/attempt/attempt';
import type { Job } from '../../model/cluster/job';
import type { Sighting } from '../../model/attempt/reconcile';
import { type JobArray, taskOf } from '../../model/run/run';
import type { Scheduler, Window } from '../../schedulers/scheduler';
import { JobIndex } from '../jobs/job-index';
import type { TrackedRun } from '../runs/tracked-run';

// Covers a node whose clock differs from the scheduler's.
export const slackMs = 120_000;

const keyOf = (array: JobArray, task: number) => ({
  name: array.name,
  id: array.jobId ?? '',
  task: taskOf(array, task),
});

export class QueueView {
  readonly listing: JobIndex;
  /** The stretch of time in which accounting has the jobs that left the queue; null if none did. */
  window: Window | null = null;
  private records = new JobIndex();
  private accountingWorks = true;

  constructor(
    readonly askedAt: number,
    readonly jobs: readonly Job[],
    /** When the few listings before this one were asked for, on the cluster's clock; the latest first. */
    private readonly earlierListings: readonly number[],
    private readonly scheduler: Pick<Scheduler, 'listsEndings' | 'peakCountsCache'>,
  ) {
    this.listing = JobIndex.of(jobs);
  }

  find(array: JobArray, task: number): Job | null {
    return this.listing.get(keyOf(array, task)) ?? null;
  }

  /**
   * A job cannot have ended long before the last listing that had it alive, which keeps the query small in a long run.
   * With more `absences` than there are earlier listings, all of its window is asked for.
   */
  wantRecord(job: Job | null, { startedAfter, endedAfter }: Window, absences: number): void {
    const lately =
      absences === 0 && job?.endedAt ? job.endedAt - 5000 : (this.earlierListings[absences] ?? 0) - slackMs;
    this.window = {
      startedAfter: Math.min(this.window?.startedAfter ?? Infinity, startedAfter - slackMs),
      endedAfter: Math.min(this.window?.endedAfter ?? Infinity, Math.max(endedAfter - slackMs, lately)),
    };
  }

  addAccounting(records: readonly Job[] | null): void {
    this.accountingWorks = records !== null;
    this.records = JobIndex.of(records ?? []);
  }

  sighting(array: JobArray, task: number): Sighting['queue'] {
    const { askedAt, accountingWorks } = this;
    const job = this.find(array, task);
    return {
      askedAt,
      accountingWorks,
      peakCountsCache: this.scheduler.peakCountsCache,
      job,
      record: this.isFinal(job) ? job : (this.records.get(keyOf(array, task)) ?? null),
    };
  }

  /** Accounting could add nothing to what the listing says of how this job ended. */
  isFinal(job: Job | null): boolean {
    return this.scheduler.listsEndings === true && Boolean(job?.ending);
  }
}

function* withJobs(runs: readonly TrackedRun[], view: QueueView): Generator<[LiveAttempt, Job | null, TrackedRun]> {
  for (const tracked of runs) {
    for (const attempt of tracked.live.values()) {
      const array = tracked.arrayOf(attempt);
      if (array.jobId !== null && !attempt.watch.report?.revoked)
        yield [attempt, view.find(array, attempt.task), tracked];
    }
  }
}

export function wantRecords(runs: readonly TrackedRun[], view: QueueView): void {
  for (const [{ watch, startedAt, submittedAt, endedAt }, job, { run }] of withJobs(runs, view)) {
    if (watch.accounted || (job && job.state !== 'ended') || view.isFinal(job)) continue;
    const startedAfter = startedAt ?? submittedAt ?? run.createdAt;
    view.wantRecord(job, { startedAfter, endedAfter: endedAt ?? startedAfter }, watch.absences);
  }
}

/** Asks, once per array, why its jobs are in error: they are about to be deleted, and the reason with them. */
export async function explainErrors(runs: readonly TrackedRun[], view: QueueView, scheduler: Scheduler): Promise<void> {
  const reasons = new Map<string, string | null>();
  for (const [{ watch }, job] of withJobs(runs, view)) {
    if (job?.state !== 'error' || job.reason || watch.stop) continue;
    if (!reasons.has(job.id)) reasons.set(job.id, (await scheduler.inspect(job)).reason);
    job.reason = reasons.get(job.id) ?? null;
  }
}
