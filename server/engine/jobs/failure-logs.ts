/** Reads the logs of failed jobs for their error line. Where a limit only makes an allocation fail, they alone tell the cause. */
import { posix } from 'node:path';
import { type LogSigns, readLogSigns, soundsLikeError } from '../../model/attempt/log-signs';
import { ruleLogsIn, withoutWildcards } from '../../model/attempt/tool-errors';
import type { JobKey } from '../../model/cluster/job';
import { isSettled, type KnownJob, outcomeOfJob } from '../../model/cluster/known-job';
import { batches } from '../../model/lists';
import { withoutNotices } from '../../schedulers/notices';
import type { JobStore } from '../../store/jobs';

const jobsPerRequest = 50;
/** The login node is shared, so a great many failures take several polls. */
const jobsPerReading = 1000;
/** PBS copies a log after its job has ended, and a shared disk may be slow to show one. */
const arrivalMs = 10 * 60_000;

interface Unread {
  key: JobKey;
  /** When it was first tried. Each wait is as long as all before it. */
  since: number | null;
  dueAt: number;
}

interface LogReader {
  readEnds(paths: readonly string[]): Promise<string[]>;
  /** Its output and then its errors, without any that another job writes to. Null while they are not known. */
  ownLogs(job: KnownJob): string[] | null;
  /** Where it started. */
  folderOf(job: KnownJob): string | null;
  launcherOf(jobName: string): string | null;
  onChange(): void;
}

type Signs = Pick<LogSigns, 'errorLine' | 'memoryLine'>;

const labelOf = ({ id, task, name }: JobKey) => `${id} ${task} ${name}`;

function hasFailed(job: KnownJob): boolean {
  const { state, cause } = outcomeOfJob(job);
  return isSettled(job) && state === 'failed' && cause !== 'start';
}

/** `ends` are of the output and then the errors, or of one file for both. */
export function signsOfJob(ends: readonly string[]): Signs {
  const [errors, output] = ends.map((end) => readLogSigns(withoutNotices(end))).reverse();
  // MATLAB and many Fortran programs report to their output, while the errors hold only what `module load` said.
  const isInOutput =
    /^(?:error|fatal)\b/i.test(output?.errorLine ?? '') && !soundsLikeError.test(errors?.errorLine ?? '');
  return {
    errorLine: (isInOutput ? null : errors?.errorLine) ?? output?.errorLine ?? null,
    memoryLine: errors?.memoryLine ?? output?.memoryLine ?? null,
  };
}

/** `ends` are of the logs that the job's own error line points to. */
function withRuleLogs(signs: Signs, ends: readonly string[]): Signs {
  const { errorLine, memoryLine } = signsOfJob(ends);
  if (errorLine === null || signs.errorLine === null) return signs;
  const wildcards = signs.errorLine.slice(withoutWildcards(signs.errorLine).text.length);
  return { errorLine: errorLine + wildcards, memoryLine: signs.memoryLine ?? memoryLine };
}

export class FailureLogs {
  private readonly unread = new Map<string, Unread>();
  private reading: Promise<void> | null = null;
  private hasBegun = false;

  constructor(
    private readonly store: Pick<JobStore, 'get' | 'save' | 'unreadFailures'>,
    private readonly cluster: LogReader,
  ) {}

  note(job: KnownJob): void {
    const { id, task, name } = job;
    if (job.errorLine === undefined && !this.cluster.launcherOf(name) && hasFailed(job))
      this.unread.set(labelOf(job), { key: { id, task, name }, since: null, dueAt: 0 });
  }

  /**
   * A poll must not wait for it, since a log may lie on a disk that hangs. It never fails: what could not be read is
   * tried the next time. `now` is on the cluster's clock.
   */
  read(now: number): Promise<void> {
    this.reading ??= this.readDue(now)
      .catch(() => {})
      .finally(() => (this.reading = null));
    return this.reading;
  }

  /** The latest failures come first. */
  private async readDue(now: number): Promise<void> {
    if (!this.hasBegun) for (const job of this.store.unreadFailures()) this.note(job);
    this.hasBegun = true;
    const due = [...this.unread.values()].filter(({ dueAt }) => dueAt <= now).slice(-jobsPerReading);
    for (const batch of batches(due.reverse(), jobsPerRequest)) {
      const wanted = batch.map((unread) => {
        const job = this.store.get(unread.key);
        return { unread, job, endedAt: job?.endedAt, paths: job ? this.cluster.ownLogs(job) : [] };
      });
      const ends = await this.readEach(wanted.map(({ paths }) => paths ?? []));
      const read = wanted.map((one, i) => ({ ...one, own: ends[i] ?? [], signs: signsOfJob(ends[i] ?? []) }));
      const ruleEnds = await this.readEach(read.map(({ job, signs }) => this.ruleLogsOf(job, signs)));
      const told = read.flatMap(({ unread, endedAt, paths, own, signs }, i) => {
        const job = this.store.get(unread.key);
        // It has been requeued meanwhile, and is noted anew if it fails again.
        if (job?.endedAt !== endedAt && job && hasFailed(job)) return [];
        unread.since ??= now;
        unread.dueAt = 2 * now - unread.since + 1;
        const mayArrive = own.includes('') && now - (endedAt ?? unread.since) < arrivalMs;
        const isOver = !job || !hasFailed(job);
        if (isOver || (paths && !mayArrive)) this.unread.delete(labelOf(unread.key));
        return isOver || !paths ? [] : withSigns(job, withRuleLogs(signs, ruleEnds[i] ?? []), mayArrive);
      });
      this.store.save(told);
      if (told.length > 0) this.cluster.onChange();
    }
  }

  private async readEach(lists: readonly string[][]): Promise<string[][]> {
    const ends = await this.cluster.readEnds(lists.flat());
    return lists.map(({ length }) => ends.splice(0, length));
  }

  private ruleLogsOf(job: KnownJob | undefined, { errorLine }: Signs): string[] {
    const paths = ruleLogsIn(errorLine);
    const folder = job && paths.length > 0 && this.cluster.folderOf(job);
    return folder ? paths.map((path) => posix.resolve(folder, path)) : [];
  }
}

/** Nothing, if that is no news. */
function withSigns(job: KnownJob, { errorLine, memoryLine }: Signs, mayArrive: boolean): KnownJob[] {
  if (errorLine === job.errorLine || (errorLine === null && mayArrive)) return [];
  return [{ ...job, errorLine, ...(memoryLine && { memoryLine }) }];
}
