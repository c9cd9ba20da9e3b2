/**
 * Keeps what each try has used. A try ends before the scheduler has counted its job, and several may share one, so the
 * figures are kept beside the attempts: first as the try's own, and then as its share of the scheduler's.
 */
import { isDeepStrictEqual } from 'node:util';
import { type Attempt, isLive, isWithdrawn, jobKey } from '../../model/attempt/attempt';
import { jobLabel } from '../../model/cluster/job';
import { isInQueue, type KnownJob } from '../../model/cluster/known-job';
import { staysOf } from '../../model/cluster/stay';
import { type JobArray, type Run, taskOf } from '../../model/run/run';
import type { Entry, Try } from '../../model/usage/entry';
import { shareOut } from '../../model/usage/shares';
import { noTotals, type Totals, totalled } from '../../model/usage/totals';
import { fateOf, hasRun, heldAsAsked, reportsAllCpu, unknownHeld } from '../../model/usage/tries';
import { jobNear } from '../../sources/tool-jobs';
import type { JobStore } from '../../store/jobs';
import type { UsageStore } from '../../store/usage';
import type { Clock } from '../../system/clock';
import { inSlices } from '../../system/timing';
import type { Resolved } from './change';

/** For how long a job that has left the queue is watched for its record. */
const patienceMs = 300_000;
const agedMs = 60_000;

type ArrayOf = (number: number) => JobArray | undefined;

function tryOf(attempt: Attempt, { spec }: Run, arrayOf: ArrayOf): Try {
  const { chunk, number, startedAt, endedAt } = attempt;
  const common = { chunk, number, startedAt, endedAt, fate: fateOf(attempt, spec), cpuSeconds: null };
  if (attempt.kind === 'adopted') {
    const { job, memoryBytes, timeSeconds } = attempt.info;
    return {
      ...common,
      job: job && { ...job, key: jobLabel(job) },
      asked: { ...unknownHeld, memoryBytes, timeSeconds },
    };
  }
  const array = arrayOf(attempt.array);
  if (!array) throw new Error(`Chunk ${chunk} has an attempt in array ${attempt.array}, which is not known.`);
  const { resources, jobId, name } = array;
  return {
    ...common,
    number: isWithdrawn(attempt) ? -attempt.array : number,
    job: jobId === null ? null : { key: jobKey(attempt), id: jobId, task: taskOf(array, attempt.task), name },
    cpuSeconds: reportsAllCpu(resources, spec) ? attempt.cpuSeconds : null,
    asked: { ...heldAsAsked(resources), memoryBytes: resources.memoryBytes, timeSeconds: resources.timeSeconds },
  };
}

const isFinal = (job: KnownJob | undefined) => job?.stay?.isFinal === true;

export class Ledger {
  /** Of each open job: its stays as they were last shared out, and since when it has been out of the queue. */
  private watched = new Map<string, { mark: string; goneAt: number | null }>();
  private toldAt: number | undefined;

  constructor(
    private readonly store: UsageStore,
    private readonly jobs: JobStore,
    private readonly clock: Clock,
  ) {}

  /** Within a commit. Gives the run's totals with these changes, and with what is now known of the jobs of `reviewed`. */
  record(run: Run, changes: Resolved['attempts'], reviewed: readonly Try[], arrayOf: ArrayOf): Totals {
    let totals = run.tally.usage ?? noTotals;
    const replace = (before: Entry | undefined, after: Entry, isOpen: boolean) => {
      totals = totalled(before ? totalled(totals, before, -1) : totals, after, 1);
      this.store.save(after, isOpen);
    };
    const due = new Map(reviewed.map((one) => [one.job?.key, one]));
    const put = (before: Entry | undefined, one: Try, isInTurn: boolean) => {
      const job = this.jobOf(one);
      if (before && before.number !== one.number) this.store.delete(before);
      // Chunks that take turns in a job have their own clocks, so the job's others need not be read until it has ended.
      const waits = one.job === null || (isInTurn && (job?.stay?.seconds ?? null) === null);
      const [entry] = waits ? shareOut([one], { stay: job?.stay }) : [];
      const cutShort = before?.shares.filter(({ fate }) => fate === 'requeued') ?? [];
      const counted = job ? [] : (before?.shares.filter(({ isCounted }) => isCounted) ?? []);
      const kept = counted.map((share) => (share.fate === 'requeued' ? share : { ...share, fate: one.fate }));
      const shares = kept.length === 0 && entry ? [...cutShort, ...entry.shares] : kept;
      replace(before, { ...one, shares }, one.job !== null);
      if (!waits) due.set(one.job?.key, one);
    };

    for (const { before, after } of changes) {
      // Another tool may begin a further try with no word on how the last one ended.
      const last = !before && after.number > 1 ? this.store.get(after.chunk, after.number - 1) : undefined;
      if (last?.fate === 'going') put(last, { ...last, fate: 'unknown' }, false);
      if (!hasRun(after) && !(before && hasRun(before))) continue;
      const one = tryOf(after, run, arrayOf);
      const isSame = before && hasRun(before) && isDeepStrictEqual(tryOf(before, run, arrayOf), one);
      if (isSame && isLive(before) === isLive(after)) continue;
      const isInTurn = after.kind === 'launched' && arrayOf(after.array)?.grouped === true;
      put(this.store.get(after.chunk, after.number), one, isInTurn);
    }

    for (const [key, one] of due) {
      const job = this.jobOf(one);
      const entries = this.store.ofJob(key ?? '');
      for (const [i, entry] of shareOut(entries, job ?? {}).entries()) {
        const stored = entries[i] as Entry;
        // Old jobs are forgotten, and what they were counted as then stands.
        if (!job && stored.shares.some(({ isCounted }) => isCounted)) continue;
        if (!isDeepStrictEqual(entry, stored)) replace(stored, entry, !isFinal(job));
      }
    }
    return totals;
  }

  /** After a poll. `take` is to commit the tries whose jobs the scheduler has said more of. */
  async review(take: (tries: Try[]) => void): Promise<void> {
    const watched: Ledger['watched'] = new Map();
    const now = this.clock.steady();
    const recordedUntil = (this.jobs.completeUntil() ?? 0) - patienceMs;
    await inSlices(this.store.open(), (tries) => {
      const closed: string[] = [];
      const news = tries.filter((one) => {
        const key = one.job?.key ?? '';
        const job = this.jobOf(one);
        const last = this.watched.get(key);
        const mark = JSON.stringify(staysOf(job ?? {}));
        const goneAt = job && isInQueue(job) ? null : (last?.goneAt ?? now);
        const isOld =
          goneAt !== null && (now - goneAt > patienceMs || ((job ?? one).endedAt ?? Infinity) < recordedUntil);
        if (isFinal(job) || isOld) closed.push(key);
        else watched.set(key, { mark, goneAt });
        return mark !== (last?.mark ?? '[]');
      });
      if (news.length > 0) take(news);
      if (closed.length > 0) this.store.close(closed);
    });
    this.watched = watched;
  }

  /** A running try's usage grows with no change to tell of. This holds once a minute while there is one. */
  hasAged({ tally }: Run): boolean {
    const now = this.clock.steady();
    const isDue = now - (this.toldAt ??= now) >= agedMs;
    if (isDue) this.toldAt = now;
    return isDue && tally.usage?.byFate.going !== undefined;
  }

  private jobOf({ job, startedAt, endedAt }: Try): KnownJob | undefined {
    if (!job) return undefined;
    const { id, task, name } = job;
    if (name !== null) return this.jobs.get({ id, task, name });
    return jobNear({ find: () => this.jobs.latest(id, task) }, job, startedAt ?? endedAt ?? 0);
  }
}
