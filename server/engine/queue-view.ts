/** One poll of the scheduler: a listing for all runs, and an accounting query if a job has left it. */
import type { LiveAttempt } from '../model/attempt';
import type { Job } from '../model/job';
import type { Sighting } from '../model/reconcile';
import { type JobArray, taskOf } from '../model/run';
import type { Scheduler, Window } from '../schedulers/scheduler';
import type { TrackedRun } from './tracked-run';

/** Ids are reused, so a job is found by its unique name as well. */
class JobIndex {
  private readonly byName = new Map<string, Map<string, Job>>();

  constructor(jobs: readonly Job[]) {
    for (const job of jobs) {
      const named = this.byName.get(job.name) ?? new Map<string, Job>();
      this.byName.set(job.name, named.set(`${job.id} ${job.task}`, job));
    }
  }

  named(name: string): Job[] {
    return [...(this.byName.get(name)?.values() ?? [])];
  }

  find(array: JobArray, task: number): Job | null {
    return this.byName.get(array.name)?.get(`${array.jobId} ${taskOf(array, task)}`) ?? null;
  }
}

export class QueueView {
  readonly listing: JobIndex;
  private records = new JobIndex([]);
  private accountingWorks = true;

  constructor(
    readonly askedAt: number,
    readonly jobs: readonly Job[],
    private readonly scheduler: Pick<Scheduler, 'listsEndings' | 'peakCountsCache'>,
  ) {
    this.listing = new JobIndex(jobs);
  }

  addAccounting(records: readonly Job[] | null): void {
    this.accountingWorks = records !== null;
    this.records = new JobIndex(records ?? []);
  }

  sighting(array: JobArray, task: number): Sighting['queue'] {
    const { askedAt, accountingWorks } = this;
    const job = this.listing.find(array, task);
    return {
      askedAt,
      accountingWorks,
      peakCountsCache: this.scheduler.peakCountsCache,
      job,
      record: this.isFinal(job) ? job : this.records.find(array, task),
    };
  }

  /** Accounting could add nothing to what the listing says of how this job ended. */
  isFinal(job: Job | null): boolean {
    return this.scheduler.listsEndings === true && Boolean(job?.ending);
  }
}

// Covers a node whose clock differs from the scheduler's.
export const slackMs = 120_000;

function* withJobs(runs: readonly TrackedRun[], view: QueueView): Generator<[LiveAttempt, Job | null, TrackedRun]> {
  for (const tracked of runs) {
    for (const attempt of tracked.live.values()) {
      const array = tracked.arrayOf(attempt);
      if (array.jobId !== null && !attempt.watch.report?.revoked)
        yield [attempt, view.listing.find(array, attempt.task), tracked];
    }
  }
}

/** The stretch of time in which accounting would have the jobs that left the queue; null if none did. */
export function accountingWindow(runs: readonly TrackedRun[], view: QueueView): Window | null {
  const window = { startedAfter: Infinity, endedAfter: Infinity };
  for (const [attempt, job, { run }] of withJobs(runs, view)) {
    if (attempt.watch.accounted || (job && job.state !== 'ended') || view.isFinal(job)) continue;
    const started = attempt.startedAt ?? attempt.submittedAt ?? run.createdAt;
    window.startedAfter = Math.min(window.startedAfter, started - slackMs);
    window.endedAfter = Math.min(window.endedAfter, (attempt.endedAt ?? started) - slackMs);
  }
  return window.startedAfter === Infinity ? null : window;
}

/** Asks, once per array, why its jobs are in error: they are about to be deleted, and the reason with them. */
export async function explainErrors(runs: readonly TrackedRun[], view: QueueView, scheduler: Scheduler): Promise<void> {
  const unexplained = [...withJobs(runs, view)].flatMap(([{ watch }, job]) =>
    job?.state === 'error' && !job.reason && !watch.stop ? job : [],
  );
  const reasons = new Map<string, string | null>();
  for (const job of unexplained) {
    if (!reasons.has(job.id)) reasons.set(job.id, (await scheduler.inspect(job)).reason);
    job.reason = reasons.get(job.id) ?? null;
  }
}
