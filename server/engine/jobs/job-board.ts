/** Every job of the user on one cluster, from the same listing and accounting query that serve the runs. */
import { setImmediate as breathe } from 'node:timers/promises';
import type { JobFiles } from '../../hosts/job-files';
import { namesRawId, namesTask, pathsOf } from '../../model/cluster/log-paths';
import { submissionIn } from '../../model/cluster/origin';
import type { Submission } from '../../model/cluster/submission';
import type { AgainPlan } from '../../model/api/again-views';
import { type Job, type JobKey, type JobRef, type Order, oneMoreAbsence } from '../../model/cluster/job';
import { hasTakenIdOf, isAlike, isSettled, type KnownJob, updated } from '../../model/cluster/known-job';
import { inErrorState } from '../../model/attempt/judge';
import type { Action } from '../../model/attempt/states';
import { isSame } from '../../model/objects';
import type { JobDetails, Scheduler } from '../../schedulers/scheduler';
import type { Jobs, Reached, Wish } from '../../sources/source';
import type { JobStore } from '../../store/jobs';
import { inSlices } from '../../system/timing';
import type { Listing } from '../clusters/listing';
import { Reruns } from './again/reruns';
import type { Site } from './again/site';
import { Capture } from './capture';
import { FailureLogs } from './failure-logs';
import { actOnJobs } from './job-actions';
import { JobIndex } from './job-index';
import { WantedRecords } from './wanted-records';

/** What the board needs of its cluster. */
interface BoardCluster extends Pick<Site, 'name' | 'host' | 'workFolder'> {
  /** The id of the run that submitted a job of this name. */
  launcherOf(jobName: string): string | null;
  /** Gives the scheduler once a listing is recent enough to vouch for the ids. */
  scheduler(): Promise<Scheduler>;
  /** The end of each file. */
  readEnds(paths: readonly string[]): Promise<string[]>;
  files: JobFiles;
  onChange(): void;
  onOrder(): void;
}

export class JobBoard implements Jobs {
  listedAt = 0;
  readonly capture: Capture;
  readonly reruns: Reruns;
  readonly wanted: WantedRecords;
  /**
   * The jobs that are listed, or whose end is not known yet. Each is as the last listing had it, so that one with no
   * news costs nothing, or null. The waiting tasks of an array share one.
   */
  private readonly current = new JobIndex<Job | null>();
  private readonly failureLogs: FailureLogs;

  constructor(
    readonly store: JobStore,
    private readonly cluster: BoardCluster,
  ) {
    this.wanted = new WantedRecords(store);
    this.failureLogs = new FailureLogs(store, {
      ...cluster,
      ownLogs: (job) => this.ownLogs(job),
      folderOf: (job) => store.origins.get(job)?.workFolder ?? store.origins.get(job)?.folder ?? null,
    });
    this.capture = new Capture(store.origins, cluster.files, (job, details) => this.noteDetails(job, details));
    store.forgetOld();
    this.reruns = new Reruns({
      ...cluster,
      store,
      submissionOf: (job) => this.submissionOf(job),
      isListed: (job) => this.current.get(job) !== undefined,
      noteStored: (jobs) => this.noteStored(jobs),
    });
    for (const key of store.unsettled()) this.current.set(key, null);
  }

  async noteListing(listing: Listing, scheduler: Scheduler): Promise<void> {
    const { current } = this;
    const { listedAt, inARow } = listing;
    this.wanted.askAgain(listing);
    const missed = (job: KnownJob) => ({ ...job, absences: oneMoreAbsence(job.absences, inARow) });
    // Of a job that has just ended, accounting may know more than the listing did.
    const wantingRecord = (before: KnownJob | undefined, job: KnownJob) => {
      const isOver = job.state === 'ended' || job.absences > 0;
      if (!isOver || (before && isSettled(before)) || listing.isFinal(job)) return job;
      this.wanted.add(listing, job, before?.absences ?? 0);
      return job;
    };
    const isNews = (seen: Job) => {
      const last = current.get(seen);
      return !last || !isAlike(last, seen);
    };
    let shared: Job | undefined;
    const takeIn = (seen: Job, before: KnownJob | undefined) => {
      const isOutcomeUnknown = seen.state === 'ended' && !seen.ending;
      shared = shared && isAlike(shared, seen) ? shared : seen;
      current.set(seen, isOutcomeUnknown ? null : shared);
      if (!before && this.isEmptyArray(seen)) return undefined;
      if (before && hasTakenIdOf(seen, before)) this.store.origins.forget(seen);
      const job = updated(before, seen);
      if (before?.ending && !job.ending) this.wanted.noteTakenBack(job);
      if (job.state === 'error' && !job.reason && !this.launcherOf(job.name)) this.capture.wantReason(job);
      return wantingRecord(before, job.state === 'ended' && !job.ending ? missed(job) : job);
    };
    const byHand: Job[][] = [];
    for (const jobs of listing.index.inBatches()) {
      if (byHand.length > 0) await breathe();
      const news = jobs.filter(isNews);
      await this.revise(news, takeIn);
      byHand.push(this.byHand(news));
    }
    await this.capture.note(scheduler, byHand.flat());
    const unlisted: JobKey[] = [];
    for (const key of current.keys()) {
      if (listing.index.has(key)) continue;
      // Its end was stored from the listing that showed it.
      if (current.get(key)?.ending) current.delete(key);
      else unlisted.push(key);
    }
    await this.revise(unlisted, (key, before) => {
      if (!before || isSettled(before)) return void current.delete(key);
      current.set(key, null);
      // It was submitted again while this listing was under way.
      if (before.earlierIds && (before.submittedAt ?? 0) > listedAt) return undefined;
      return wantingRecord(before, missed(before));
    });
    this.listedAt = listedAt;
    this.wanted.recent.add(listing);
  }

  /** Ids are reused, so a record from before `since` is of some other job. */
  async noteRecords(records: readonly Job[], since: number, scheduler: Scheduler): Promise<void> {
    const ended = records.filter(({ ending, endedAt }) => ending && (endedAt ?? since) >= since);
    await this.revise(ended, (record, before) => {
      // The record of an earlier start says nothing of a job that is in the queue again.
      const isAlive = before?.state !== 'ended' && before?.absences === 0;
      this.wanted.noteCome(record, isAlive);
      return isAlive ? before : updated(before, record);
    });
    await this.capture.note(scheduler, this.byHand(ended));
  }

  /** Begins what a poll must not wait for. `mayCall`: it has left room for a call to the scheduler. */
  afterPoll(scheduler: Scheduler, { jobs }: Listing, mayCall: boolean): void {
    const { listedAt } = this;
    void this.capture.afterPoll(scheduler, jobs, mayCall).then(() => {
      void this.reruns.afterPoll(scheduler, listedAt);
      return this.failureLogs.read(this.listedAt);
    });
  }

  /** Its output and then its errors. Null until the scheduler has told. */
  knownLogs(job: KnownJob): string[] | null {
    const patterns = this.store.origins.logs(job);
    return patterns && pathsOf(patterns, job);
  }

  /** Those of `knownLogs` that no other task or job writes to, so that what they hold is of this one. */
  ownLogs(job: KnownJob): string[] | null {
    const { origins } = this.store;
    const isOwn = (pattern: string) =>
      namesRawId(pattern) || ((job.task === null || namesTask(pattern)) && !origins.isShared(job, pattern));
    const patterns = origins.logs(job);
    return patterns && pathsOf(patterns.filter(isOwn), job);
  }

  /** As `knownLogs`, but it may ask. Empty where the path is not known. */
  async logsOf(job: KnownJob): Promise<string[]> {
    if (this.capture.mayFindLogs(job)) await this.capture.complete(await this.cluster.scheduler(), job);
    return this.knownLogs(job) ?? [];
  }

  /** How a job was submitted by hand. Null if nothing of that is known. It may ask for what is not stored yet. */
  async submissionOf(job: KnownJob): Promise<Submission | null> {
    const stored = this.store.origins.get(job);
    const isWhole = stored?.options && (stored.script ?? stored.command);
    return submissionIn(isWhole ? stored : await this.capture.complete(await this.cluster.scheduler(), job));
  }

  async wordsOf(job: KnownJob): Promise<Partial<Submission>> {
    const stored = this.store.origins.get(job) ?? {};
    return isSettled(job) || stored.line || stored.options ? stored : ((await this.submissionOf(job)) ?? stored);
  }

  find({ id, task }: JobRef, name?: string): KnownJob | undefined {
    return name === undefined ? this.store.latest(id, task) : this.store.get({ id, task, name });
  }

  matching(pattern: string, since: number): KnownJob[] {
    // A run decides only once which chunk a job is a try of.
    return this.store.matching(pattern, since).filter((job) => !this.reruns.outbox.mayHaveMade(job));
  }

  launcherOf(jobName: string): string | null {
    return this.cluster.launcherOf(jobName);
  }

  async planAgain(jobs: readonly KnownJob[], wish: Wish): Promise<AgainPlan> {
    return this.reruns.plan(await this.cluster.scheduler(), jobs, wish);
  }

  async act(action: Action, jobs: readonly KnownJob[], wish: Wish): Promise<Reached<KnownJob>> {
    const scheduler = await this.cluster.scheduler();
    const fresh = jobs.flatMap((job) => this.store.get(job) ?? []);
    try {
      return await actOnJobs(scheduler, this, action, fresh, wish);
    } finally {
      this.cluster.onOrder();
    }
  }

  private byHand(jobs: readonly Job[]): Job[] {
    return jobs.filter(({ name }) => !this.launcherOf(name));
  }

  /** What an inspection tells holds for all tasks of an array. */
  private noteDetails({ id, name, state }: Job, { reason, memoryBytes }: JobDetails): void {
    if (state !== 'error' && !memoryBytes) return;
    const changed = this.store.withId(id).flatMap((job) => {
      const news = {
        ...(job.state === 'error' && !job.reason && { reason: inErrorState(reason).detail }),
        ...(memoryBytes && !job.memoryBytes && { memoryBytes }),
      };
      return job.name === name && Object.keys(news).length > 0 ? { ...job, ...news } : [];
    });
    this.store.save(changed);
    if (changed.length > 0) this.cluster.onChange();
  }

  /**
   * A hold is assumed until the next listing, so that a resume which follows at once finds the jobs held. A kill is
   * remembered, since not every scheduler's record tells it from a crash.
   */
  assume(jobs: readonly KnownJob[], order: Order): void {
    if (order === 'cancel') this.store.save(jobs.map((job) => ({ ...(this.store.get(job) ?? job), wasOrdered: true })));
    if (order !== 'hold' && order !== 'release') return;
    const changed = jobs.map(
      (job): KnownJob => ({ ...job, state: order === 'hold' ? 'held' : 'queued', reason: null }),
    );
    this.store.save(changed);
    this.noteStored(changed);
  }

  /** The next listing has the last word on them. */
  private noteStored(jobs: readonly KnownJob[]): void {
    for (const job of jobs) this.current.set(job, null);
    this.cluster.onChange();
  }

  /** Slurm goes on listing an array whose waiting tasks were all cancelled, as one job with no task. */
  private isEmptyArray({ id, name, task, state }: Job): boolean {
    return task === null && state === 'ended' && this.store.withId(id).some((job) => job.name === name);
  }

  /** Stores what `change` makes of each job, where that is news. */
  private revise<Key extends JobKey>(
    keys: readonly Key[],
    change: (key: Key, before: KnownJob | undefined) => KnownJob | undefined,
  ): Promise<void> {
    return inSlices(keys, (slice) => {
      const known = this.store.getEach(slice);
      const changed = slice.flatMap((key, i) => {
        const before = known[i];
        const job = change(key, before);
        return job && !isSame(before, job) ? job : [];
      });
      try {
        this.store.save(changed);
      } catch (error) {
        for (const job of changed) this.current.set(job, null);
        throw error;
      }
      for (const job of changed) this.failureLogs.note(job);
      if (changed.length > 0) this.cluster.onChange();
    });
  }
}
