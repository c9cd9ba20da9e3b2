/**
 * Keeps what each try has used. A try ends before the scheduler has counted its job, and several may share one, so the
 * figures are kept beside the attempts: first as the try's own, and then as its share of the scheduler's.
 */
import { setImmediate as breathe } from 'node:timers/promises';
import { type Attempt, isLive, isWithdrawn, jobKey } from '../../model/attempt/attempt';
import { jobLabel } from '../../model/cluster/job';
import { isInQueue, type KnownJob } from '../../model/cluster/known-job';
import { staysOf } from '../../model/cluster/stay';
import { groupBy } from '../../model/lists';
import { isSame, joined } from '../../model/objects';
import { type JobArray, taskOf } from '../../model/run/job-array';
import type { Run } from '../../model/run/run';
import type { Entry, Try } from '../../model/usage/entry';
import { shareOut } from '../../model/usage/shares';
import { noTotals, type Totals, totalled } from '../../model/usage/totals';
import { fateOf, hasRun, heldAsAsked, reportsAllCpu, unknownHeld } from '../../model/usage/tries';
import { jobNear } from '../../sources/tool-jobs';
import type { JobStore } from '../../store/jobs';
import type { RunStore } from '../../store/run-store';
import { pageLength, type UsageStore } from '../../store/usage';
import type { Clock } from '../../system/clock';
import type { Present, Resolved } from './change';

/** For how long a job that has left the queue is watched for its record. */
const patienceMs = 300_000;
const agedMs = 60_000;
/** A job with more tries is shared out anew once a poll, and not at each change. */
const manyTries = 100;

type ArrayOf = (number: number) => JobArray | undefined;

type Stored = Pick<Present, 'run' | 'arrays'> & { cells: Uint8Array; store: RunStore };

function tryOf(attempt: Attempt, { spec }: Run, arrayOf: ArrayOf): Try {
  const { chunk, number, startedAt, endedAt } = attempt;
  const fate = fateOf(attempt, spec);
  if (attempt.kind === 'adopted') {
    const { job, memoryBytes, timeSeconds } = attempt.info;
    return {
      chunk,
      number,
      startedAt,
      endedAt,
      fate,
      cpuSeconds: null,
      job: job && joined(job, { key: jobLabel(job) }),
      asked: joined(unknownHeld, { memoryBytes, timeSeconds }),
    };
  }
  const array = arrayOf(attempt.array);
  if (!array) throw new Error(`Chunk ${chunk} has an attempt in array ${attempt.array}, which is not known.`);
  const { resources, jobId, name } = array;
  const { memoryBytes, timeSeconds, atOnce } = resources;
  return {
    chunk,
    number: isWithdrawn(attempt) ? -attempt.array : number,
    startedAt,
    endedAt,
    fate,
    job: jobId === null ? null : { key: jobKey(attempt), id: jobId, task: taskOf(array, attempt.task), name },
    cpuSeconds: attempt.cpuSeconds !== null && reportsAllCpu(resources, spec) ? attempt.cpuSeconds : null,
    asked: joined(heldAsAsked(resources), { memoryBytes, timeSeconds, ...(atOnce && { atOnce }) }),
  };
}

/** A try as it now is, and as it is stored. */
interface News {
  one: Try;
  stored: Entry | undefined;
  /** Whether its job runs several chunks. Null if only the job's other tries can tell. */
  isShared: boolean | null;
}

const unchanged = (entry: Entry): News => ({ one: entry, stored: entry, isShared: null });

/** All of an attempt that its entry follows from. Most changes, such as a new metric, touch none of it. */
function factsOf(attempt: Attempt) {
  const { state, cause, startedAt, endedAt, cpuSeconds } = attempt;
  return [state, cause, startedAt, endedAt, cpuSeconds, attempt.kind === 'adopted' ? attempt.info : isLive(attempt)];
}

/** Old jobs are forgotten, and what they were counted as then stands. */
function asCountedBefore(entry: Entry, stored: Entry | undefined): Entry {
  if (!stored?.shares.some(({ isCounted }) => isCounted)) return entry;
  const shares = stored.shares.map((share) => (share.fate === 'requeued' ? share : { ...share, fate: entry.fate }));
  return { ...entry, shares };
}

const isFinal = (job: KnownJob | undefined) => job?.stay?.isFinal === true;

export class Meter {
  /** Of each open job: its stays as they were last shared out, and since when it has been out of the queue. */
  private watched = new Map<string, { mark: string; goneAt: number | null }>();
  /** The jobs that are to be shared out anew at the next review. */
  private readonly putOff = new Set<string>();
  private toldAt: number | undefined;

  constructor(
    private readonly store: UsageStore,
    private readonly jobs: JobStore,
    private readonly clock: Clock,
  ) {}

  /** Within a commit. Gives the run's totals with these changes, and with what is now known of the jobs of `reviewed`. */
  record(run: Run, changes: Resolved['attempts'], reviewed: readonly Entry[], arrayOf: ArrayOf): Totals {
    const news = [...this.newsIn(changes, run, arrayOf), ...reviewed.map(unchanged)];
    let totals = run.tally.usage ?? noTotals;
    for (const ofJob of groupBy(news, ({ one }) => one.job?.key ?? one).values()) {
      const { all, job } = this.toShareOut(ofJob);
      const entries = shareOut(
        all.map(({ one }) => one),
        job ?? {},
      );
      for (const [i, shared] of entries.entries()) {
        const { stored } = all[i] as News;
        const entry = job ? shared : asCountedBefore(shared, stored);
        if (isSame(entry, stored)) continue;
        totals = totalled(stored ? totalled(totals, stored, -1) : totals, entry, 1);
        if (stored && stored.number !== entry.number) this.store.delete(stored);
        this.store.save(entry, entry.job !== null && !isFinal(job));
      }
    }
    return totals;
  }

  /** Once, for a run that an earlier version stored. Gives it with its totals, and stores those. */
  withStoredTries({ run: stored, cells, arrays, store }: Stored): Run {
    let run = stored;
    for (let first = 1; first <= cells.length; first += 1000) {
      const added = store.attempts.ofChunks(first, first + 999).map((after) => ({ before: undefined, after }));
      run = { ...run, tally: { ...run.tally, usage: this.record(run, added, [], (number) => arrays.get(number)) } };
    }
    store.saveProgress(run);
    return run;
  }

  /** After a poll. `take` is to commit the tries whose jobs the scheduler has said more of. */
  async review(take: (entries: Entry[]) => void): Promise<void> {
    const watched: Meter['watched'] = new Map();
    const now = this.clock.steady();
    const recordedUntil = (this.jobs.completeUntil() ?? 0) - patienceMs;
    const reviewSome = (tries: readonly Entry[]) => {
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
        return this.putOff.has(key) || mark !== (last?.mark ?? '[]');
      });
      if (news.length > 0) take(news);
      if (closed.length > 0) this.store.close(closed);
      for (const { job } of news) this.putOff.delete(job?.key ?? '');
    };
    for (const tries of this.store.open()) {
      reviewSome(tries);
      if (tries.length === pageLength) await breathe();
    }
    this.watched = watched;
  }

  /** A running try's usage grows with no change to tell of. This holds once a minute while there is one. */
  hasAged({ tally }: Run): boolean {
    const now = this.clock.steady();
    const isDue = now - (this.toldAt ??= now) >= agedMs;
    if (isDue) this.toldAt = now;
    return isDue && tally.usage?.byFate.going !== undefined;
  }

  private newsIn(changes: Resolved['attempts'], run: Run, arrayOf: ArrayOf): Iterable<News> {
    const news = new Map<string, News>();
    for (const { before, after } of changes) {
      const { chunk, number } = after;
      // Another tool may begin a further try with no word on how the last one ended.
      const isFurther = !before && number > 1 && !news.has(`${chunk} ${number - 1}`);
      const last = isFurther ? this.store.get(chunk, number - 1) : undefined;
      if (last?.fate === 'going')
        news.set(`${chunk} ${last.number}`, { ...unchanged(last), one: { ...last, fate: 'unknown' } });
      if (!hasRun(after) && !(before && hasRun(before))) continue;
      if (before && isSame(factsOf(before), factsOf(after))) continue;
      const isShared = after.kind === 'launched' ? arrayOf(after.array)?.grouped === true : null;
      news.set(`${chunk} ${number}`, {
        one: tryOf(after, run, arrayOf),
        stored: this.store.get(chunk, number),
        isShared,
      });
    }
    return news.values();
  }

  /** Of the news of one job: the tries whose shares it may change, and the job's figures, if those are to count now. */
  private toShareOut(news: readonly News[]): { all: readonly News[]; job: KnownJob | undefined } {
    const { one } = news[0] as News;
    const job = this.jobOf(one);
    const key = one.job?.key;
    if (key === undefined || news.every(({ isShared }) => isShared === false)) return { all: news, job };
    // Chunks that share a job have their own clocks, so its thousands need not be read for each that ends.
    if (news.every(({ isShared }) => isShared)) {
      if ((job?.stay?.seconds ?? null) === null && !job?.earlierStays) return { all: news, job };
      if (this.store.hasMoreThan(key, manyTries)) {
        this.putOff.add(key);
        return { all: news, job: undefined };
      }
    }
    return { all: this.withOthers(news, key), job };
  }

  private withOthers(news: readonly News[], key: string): readonly News[] {
    const place = (entry: Entry | undefined) => `${entry?.chunk} ${entry?.number}`;
    const changed = new Set(news.map(({ stored }) => place(stored)));
    const others = this.store.ofJob(key).filter((entry) => !changed.has(place(entry)));
    return [...news, ...others.map(unchanged)].sort((a, b) => a.one.chunk - b.one.chunk || a.one.number - b.one.number);
  }

  private jobOf({ job, startedAt, endedAt }: Try): KnownJob | undefined {
    if (!job) return undefined;
    const { id, task, name } = job;
    if (name !== null) return this.jobs.get({ id, task, name });
    return jobNear({ find: () => this.jobs.latest(id, task) }, job, startedAt ?? endedAt ?? 0);
  }
}
