/** Every job of the user on one cluster, from the same listing and accounting query that serve the runs. */
import { isDeepStrictEqual } from 'node:util';
import type { Request } from '../model/resources';
import type { Job, JobRef, Order } from '../model/job';
import { absencesToBelieve, isSettled, type KnownJob, updated } from '../model/job-outcome';
import type { Action } from '../model/states';
import type { ActionResult } from '../model/views';
import type { Scheduler, Window } from '../schedulers/scheduler';
import type { Jobs } from '../sources/follower';
import type { JobStore } from '../store/jobs';
import { actOnJobs } from './job-actions';
import { type QueueView, slackMs } from './queue-view';
import { runIdIn } from './submitter';

const keyOf = ({ id, task, name }: Job) => `${id} ${task} ${name}`;
const inspectionsPerPoll = 50;

export class JobBoard implements Jobs {
  listedAt = 0;
  /** The jobs that are listed, or whose end is not known yet. */
  private current: Map<string, KnownJob>;
  /** Those that have just ended, and of which accounting may know more than the listing did. */
  private unaccounted: KnownJob[] = [];

  constructor(
    readonly store: JobStore,
    /** Gives the scheduler once a listing is recent enough to vouch for the ids. */
    private readonly schedulerForOrders: () => Promise<Scheduler>,
    private readonly onChange: () => void,
    private readonly onAction: () => void,
  ) {
    store.forgetOld();
    this.current = new Map(store.unsettled().map((job) => [keyOf(job), job]));
  }

  noteListing(view: QueueView, listedAt: number): void {
    const next = new Map<string, KnownJob>();
    const changed: KnownJob[] = [];
    this.unaccounted = [];
    const note = (before: KnownJob | undefined, job: KnownJob) => {
      const isOver = job.state === 'ended' || job.absences > 0;
      if (isOver && !(before && isSettled(before)) && !view.isFinal(job)) this.unaccounted.push(job);
      const isSame = before !== undefined && isDeepStrictEqual(before, job);
      if (!isSame) changed.push(job);
      next.set(keyOf(job), isSame ? before : job);
    };
    const missed = (job: KnownJob) => ({ ...job, absences: Math.min(absencesToBelieve, job.absences + 1) });
    for (const seen of view.jobs) {
      const before = this.current.get(keyOf(seen)) ?? this.store.get(seen);
      // Slurm goes on listing an array whose waiting tasks were all cancelled, as one job with no task.
      if (
        !before &&
        seen.task === null &&
        seen.state === 'ended' &&
        this.store.withId(seen.id).some(({ name }) => name === seen.name)
      )
        continue;
      const job = updated(before, seen);
      note(before, job.state === 'ended' && !job.ending ? missed(job) : job);
    }
    for (const [key, before] of this.current) if (!next.has(key) && !isSettled(before)) note(before, missed(before));
    this.store.save(changed);
    this.current = next;
    this.listedAt = listedAt;
    if (changed.length > 0) this.onChange();
  }

  /** Widens the runs' own window to the jobs that have just ended. */
  widen(window: Window | null): Window | null {
    let since = Infinity;
    for (const job of this.unaccounted) since = Math.min(since, job.startedAt ?? job.submittedAt ?? this.listedAt);
    if (since === Infinity) return window;
    const [startedAfter, endedAfter] = [window?.startedAfter, window?.endedAfter].map((own) =>
      Math.min(own ?? Infinity, since - slackMs),
    );
    return { startedAfter: startedAfter ?? since, endedAfter: endedAfter ?? since };
  }

  /** Ids are reused, so a record from before `since` is of some other job. */
  noteRecords(records: readonly Job[], since: number): void {
    const changed = records.flatMap((record) => {
      if ((record.endedAt ?? since) < since) return [];
      const before = this.current.get(keyOf(record)) ?? this.store.get(record);
      // The record of an earlier start says nothing of a job that is in the queue again.
      if (!record.ending || (before?.state !== 'ended' && before?.absences === 0)) return [];
      const job = updated(before, record);
      return isDeepStrictEqual(before, job) ? [] : job;
    });
    this.store.save(changed);
    for (const job of changed) if (this.current.has(keyOf(job))) this.current.set(keyOf(job), job);
    if (changed.length > 0) this.onChange();
  }

  /** Asks once for each new job where its log is, since the scheduler forgets that soon after the job ends. */
  async inspectNew(scheduler: Scheduler): Promise<void> {
    const byId = new Map([...this.current.values()].filter(({ name }) => !runIdIn(name)).map((job) => [job.id, job]));
    const isNew = (job: KnownJob) => this.store.logs(job) === null || (job.state === 'error' && !job.reason);
    for (const job of [...byId.values()].filter(isNew).slice(0, inspectionsPerPoll)) {
      const { logs, reason } = await scheduler.inspect(job);
      this.store.saveLogs(job, logs);
      if (job.state !== 'error') continue;
      job.reason = reason ?? 'The scheduler put the job in an error state.';
      this.store.save([job]);
      this.onChange();
    }
  }

  knownLogs(job: KnownJob): string[] | null {
    return this.store.logs(job);
  }

  async logsOf(job: KnownJob): Promise<string[]> {
    const paths = this.store.logs(job) ?? (await (await this.schedulerForOrders()).inspect(job)).logs;
    return paths.map((path) => path.replaceAll('{task}', String(job.task)));
  }

  find({ id, task }: JobRef, name?: string): KnownJob | undefined {
    return name === undefined ? this.store.latest(id, task) : this.store.get({ id, task, name });
  }

  matching(pattern: string, since: number): KnownJob[] {
    return this.store.matching(pattern, since);
  }

  async act(action: Action, jobs: readonly KnownJob[], request: Request): Promise<ActionResult> {
    const scheduler = await this.schedulerForOrders();
    const fresh = jobs.flatMap((job) => this.store.get(job) ?? []);
    return actOnJobs(scheduler, this.store, action, fresh, request, (done, order) => this.assume(done, order)).finally(
      this.onAction,
    );
  }

  /** Until the next listing, so that a resume which follows a hold at once finds the jobs held. */
  private assume(jobs: readonly KnownJob[], order: Order): void {
    if (order !== 'hold' && order !== 'release') return;
    const changed = jobs.map(
      (job): KnownJob => ({ ...job, state: order === 'hold' ? 'held' : 'queued', reason: null }),
    );
    this.store.save(changed);
    for (const job of changed) this.current.set(keyOf(job), job);
    this.onChange();
  }
}
