/**
 * Keeps how each job was submitted by hand, and where it writes, since schedulers forget both soon after its end.
 * Listings and accounting tell what they can for free. Files come next, and last one call for each poll.
 */
import { isDeepStrictEqual } from 'node:util';
import type { JobFiles } from '../../hosts/job-files';
import { isPending, type Job } from '../../model/cluster/job';
import { outcomeOfJob } from '../../model/cluster/known-job';
import type { Origin } from '../../model/cluster/origin';
import { batches } from '../../model/lists';
import type { JobDetails, Scheduler } from '../../schedulers/scheduler';
import type { OriginStore } from '../../store/origins';
import { inSlices } from '../../system/timing';
import { lookAtFiles, variablesOf, wantsFolderCheck, wantsScriptFile, wantsSearch } from './origin-files';

const jobsPerLook = 200;
/** The login node is shared, so a great many jobs take several polls. */
const looksPerPoll = 10;

const keyOf = ({ id, name }: Job) => `${id} ${name}`;

const hasFailed = (job: Job) =>
  job.state === 'error' || (job.state === 'ended' && outcomeOfJob({ ...job, absences: 0 }).state !== 'done');

/** Those that have failed come first, then those that may end at any moment, and last those that went well. */
function rankOf(job: Job): number {
  if (job.state === 'ended' || job.state === 'error') return hasFailed(job) ? 0 : 3;
  return isPending(job.state) ? 2 : 1;
}

/** One task of each job or array, the most urgent first. */
function mostUrgent(jobs: Iterable<Job>, most: number): Job[] {
  const best = new Map<string, { job: Job; rank: number }>();
  for (const job of jobs) {
    const rank = rankOf(job);
    if (rank < (best.get(keyOf(job))?.rank ?? Infinity)) best.set(keyOf(job), { job, rank });
  }
  const number = (job: Job) => Number.parseInt(job.id, 10);
  const sorted = [...best.values()].sort((a, b) => a.rank - b.rank || number(a.job) - number(b.job));
  return sorted.slice(0, most).map(({ job }) => job);
}

const wantsLook = (origin: Origin) => wantsScriptFile(origin) || wantsFolderCheck(origin) || wantsSearch(origin);

const wantsInspection = ({ inspection }: Scheduler, { wasInspected, script }: Origin) =>
  inspection !== undefined && !wasInspected && !(inspection.isForScripts && script);

export class Capture {
  private readonly toLookAt = new Map<string, Job>();
  private readonly toInspect = new Set<string>();
  /** Those in error for an unknown reason. Only an inspection that begins in that state tells it. */
  private readonly toExplain = new Set<string>();
  /** Whole environments, which stay in memory until the script shows which of their variables matter. */
  private readonly environments = new Map<string, NonNullable<Origin['environment']>>();
  private looking: Promise<void> | null = null;
  private isInspecting = false;

  constructor(
    private readonly store: OriginStore,
    private readonly files: JobFiles,
    private readonly onDetails: (job: Job, details: JobDetails) => void,
  ) {}

  get isWaiting(): boolean {
    return this.toInspect.size + this.toExplain.size > 0;
  }

  /** For jobs of which a listing or accounting has news. */
  note(scheduler: Scheduler, jobs: readonly Job[]): Promise<void> {
    return inSlices(mostUrgent(jobs, Infinity), (slice) =>
      this.store.together(() => {
        for (const job of slice) this.add(scheduler, job, job.origin ?? {});
      }),
    );
  }

  /** The job is to be inspected, even if it has been before. */
  wantReason(job: Job): void {
    this.toExplain.add(keyOf(job));
  }

  /** A poll must not wait for it, since a file may lie on a disk that hangs. It never fails. */
  async afterPoll(scheduler: Scheduler, listed: readonly Job[], mayCall: boolean): Promise<void> {
    this.keepOnlyListed(listed);
    const isStuck = this.looking !== null;
    // A script that its file gives costs the scheduler nothing.
    if (!isStuck) await this.look(scheduler);
    if (!mayCall || this.isInspecting || !scheduler.inspection || !this.isWaiting) return;
    const waiting = listed.filter((job) => this.isWanted(job));
    const mayBeInFile = (job: Job) => !isStuck && scheduler.inspection?.isForScripts && this.toLookAt.has(keyOf(job));
    const chosen = mostUrgent(
      waiting.filter((job) => !mayBeInFile(job)),
      scheduler.inspection.limit,
    );
    this.isInspecting = true;
    await this.inspect(scheduler, chosen).catch(() => {});
    this.isInspecting = false;
    await this.look(scheduler);
  }

  /** Whether `complete` could learn more of where the job writes. */
  mayFindLogs(job: Job): boolean {
    return this.store.logs(job) === null && !this.store.get(job)?.wasSearched;
  }

  /** For one job, on the user's request: whatever the polls have not got to. */
  async complete(scheduler: Scheduler, job: Job): Promise<Origin> {
    const known = () => this.store.get(job) ?? {};
    if (wantsInspection(scheduler, known())) await this.inspect(scheduler, [job]);
    await this.lookAt(scheduler, [job]);
    this.add(scheduler, job, (await scheduler.recall?.(job, known())) ?? {});
    await this.lookAt(scheduler, [job]);
    // That look may have found a script that names the logs.
    await this.lookAt(scheduler, [job]);
    return known();
  }

  private isWanted(job: Job): boolean {
    return this.toInspect.has(keyOf(job)) || (job.state === 'error' && this.toExplain.has(keyOf(job)));
  }

  /** The scheduler has forgotten the others. No wait may come before this, or a later poll's jobs would be among them. */
  private keepOnlyListed(listed: readonly Job[]): void {
    if (!this.isWaiting) return;
    const keys = new Set(listed.filter((job) => this.isWanted(job)).map(keyOf));
    for (const wanted of [this.toInspect, this.toExplain]) {
      for (const key of wanted) if (!keys.has(key)) wanted.delete(key);
    }
  }

  private add(scheduler: Scheduler, job: Job, news: Origin): void {
    const key = keyOf(job);
    const before = this.store.get(job);
    const { environment, isSecondBest, ...told } = news;
    // A later answer must not undo what the files have shown.
    const isLookedAt = before?.logs && !before.wasSearched && !wantsFolderCheck(before) && wantsFolderCheck(told);
    const merged = { ...before, ...told, ...(isSecondBest && before), ...(isLookedAt && { logs: before.logs }) };
    const origin = scheduler.infer?.(job, merged) ?? merged;
    if (environment && !before?.fileWas) Object.assign(origin, variablesOf(origin, environment));
    if (environment && wantsScriptFile(origin)) this.environments.set(key, environment);
    if (!isDeepStrictEqual(before ?? {}, origin)) {
      this.store.save(job, origin);
      if (origin.logs && !wantsFolderCheck(origin))
        this.store.saveLogs(job, [...new Set(origin.logs.map(({ path }) => path))]);
    }
    // Of a job that went well, the log is looked for only when someone wants to read it.
    const isWorthLook = wantsScriptFile(origin) || wantsFolderCheck(origin) || (wantsSearch(origin) && hasFailed(job));
    if (isWorthLook) this.toLookAt.set(key, job);
    if (wantsInspection(scheduler, origin)) this.toInspect.add(key);
    else this.toInspect.delete(key);
  }

  private async inspect(scheduler: Scheduler, jobs: readonly Job[]): Promise<void> {
    if (jobs.length === 0 || !scheduler.inspection) return;
    const answers = await scheduler.inspection.of(jobs);
    this.store.together(() => {
      for (const job of jobs) this.add(scheduler, job, { ...answers.get(job.id)?.origin, wasInspected: true });
    });
    for (const job of jobs) {
      if (job.state === 'error') this.toExplain.delete(keyOf(job));
      this.onDetails(job, answers.get(job.id) ?? { reason: null });
    }
  }

  /** A batch that fails is left until its jobs change or are asked for, so that one bad disk does not stop the rest. */
  private look(scheduler: Scheduler): Promise<void> {
    if (this.looking || this.toLookAt.size === 0) return Promise.resolve();
    const due = mostUrgent(this.toLookAt.values(), jobsPerLook * looksPerPoll);
    const lookAtAll = async () => {
      for (const batch of batches(due, jobsPerLook)) await this.lookAt(scheduler, batch);
    };
    this.looking = lookAtAll()
      .catch(() => {})
      .finally(() => (this.looking = null));
    return this.looking;
  }

  private async lookAt(scheduler: Scheduler, jobs: readonly Job[]): Promise<void> {
    const toRead = jobs.flatMap((job) => {
      const environment = this.environments.get(keyOf(job));
      const origin = { ...this.store.get(job), ...(environment && { environment }) };
      this.toLookAt.delete(keyOf(job));
      return wantsLook(origin) ? { job, origin } : [];
    });
    const workFolders = toRead.flatMap(({ origin }) => origin.workFolder ?? []);
    const news = await lookAtFiles(this.files, toRead, () => [
      ...new Set([...workFolders, ...this.store.recentFolders(30)]),
    ]);
    this.store.together(() => {
      for (const [i, { job }] of toRead.entries()) {
        this.environments.delete(keyOf(job));
        this.add(scheduler, job, news[i] ?? {});
      }
    });
  }
}
