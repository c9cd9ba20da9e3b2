/** One poll of the scheduler: a listing for all runs, and an accounting query if a job has left it. */
import type { Absence, Observation } from '../../model/attempt/reconcile';
import { type Job, type JobKey, listingsToBelieve } from '../../model/cluster/job';
import { type JobArray, taskOf } from '../../model/run/job-array';
import type { Scheduler, Window } from '../../schedulers/scheduler';
import { JobIndex } from '../jobs/job-index';
import { ListedJobs } from './listed-jobs';

// Covers a node whose clock differs from the scheduler's.
export const slackMs = 120_000;

export const keyOf = (array: JobArray, task: number) => ({
  name: array.name,
  id: array.jobId ?? '',
  task: taskOf(array, task),
});

/** When a listing was asked for. */
export interface Asked {
  /** On this machine's steady clock. */
  askedAt: number;
  /** On the cluster's clock. */
  listedAt: number;
}

export class Listing implements Asked {
  readonly askedAt: number;
  readonly listedAt: number;
  readonly index: ListedJobs;
  /** The stretch of time in which accounting has the jobs that left the queue; null if none did. */
  window: Window | null = null;
  private wantedFrom = Infinity;
  private readonly vanished: { key: JobKey; from: number }[] = [];
  private records = new JobIndex();
  private accountingWorks = true;

  constructor(
    asked: Asked,
    /** One may stand for many waiting tasks, and `index` has each. */
    readonly jobs: readonly Job[],
    /** How many polls in a row have gone well, with this one. */
    readonly inARow: number,
    private readonly scheduler: Pick<Scheduler, 'listsEndings' | 'peakCountsCache'>,
  ) {
    this.askedAt = asked.askedAt;
    this.listedAt = asked.listedAt;
    this.index = new ListedJobs(jobs);
  }

  find(array: JobArray, task: number): Job | null {
    return this.index.get(keyOf(array, task)) ?? null;
  }

  /**
   * A job cannot have ended long before the last listing that had it alive, which keeps the query small in a long run.
   * Where `aliveAt` is not known, all of its window is asked for. `vanished` names a job that this listing lacks.
   */
  wantRecord(
    job: Job | null,
    { startedAfter, endedAfter }: Window,
    absences: number,
    aliveAt: number | undefined,
    vanished?: JobKey,
  ): void {
    const lately = absences === 0 && job?.endedAt ? job.endedAt - 5000 : (aliveAt ?? 0) - slackMs;
    const from = Math.max(endedAfter - slackMs, lately);
    if (vanished) this.vanished.push({ key: vanished, from });
    else this.wantedFrom = Math.min(this.wantedFrom, from);
    this.window = {
      startedAfter: Math.min(this.window?.startedAfter ?? Infinity, startedAfter - slackMs),
      endedAfter: Math.min(this.window?.endedAfter ?? Infinity, from),
    };
  }

  /**
   * From when on the records that an earlier poll gave are wanted again. A job that is deleted while it waits has none,
   * and must not bring back those of all others.
   */
  wantedAgainFrom(mayHaveCome: (key: JobKey) => boolean): number {
    let earliest = this.wantedFrom;
    for (const { key, from } of this.vanished) if (from < earliest && mayHaveCome(key)) earliest = from;
    return earliest;
  }

  addAccounting(records: readonly Job[] | null): void {
    this.accountingWorks = records !== null;
    this.records = JobIndex.of(records ?? []);
  }

  observation(array: JobArray, task: number, absence: Absence): Observation['queue'] {
    const { askedAt, accountingWorks } = this;
    const job = this.find(array, task);
    return {
      askedAt,
      accountingWorks,
      peakCountsCache: this.scheduler.peakCountsCache,
      job,
      absence,
      record: this.isFinal(job) ? job : (this.records.get(keyOf(array, task)) ?? null),
    };
  }

  /** Accounting could add nothing to what the listing says of how this job ended. */
  isFinal(job: Job | null): boolean {
    return this.scheduler.listsEndings === true && Boolean(job?.ending);
  }
}

/** When the last few listings that someone has taken in were asked for, on the cluster's clock. */
export class RecentListings {
  private times: number[] = [];

  add({ listedAt, inARow }: Listing): void {
    this.times = [listedAt, ...this.times].slice(0, Math.min(inARow, listingsToBelieve));
  }

  /** For a job that this many of them have lacked. */
  aliveAt(absences: number): number | undefined {
    return this.times[absences];
  }
}
