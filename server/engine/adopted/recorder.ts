/** Stores what is seen of an adopted run. */
import { isDeepStrictEqual } from 'node:util';
import {
  type AdoptedAttempt,
  hasEnded,
  isAdopted,
  type JobInfo,
  newAdoptedAttempt,
  type OutputFile,
} from '../../model/attempt/attempt';
import { toCell } from '../../model/attempt/states';
import type { Jobs } from '../../sources/source';
import { jobNear } from '../../sources/tool-jobs';
import type { JudgedChunk } from '../../sources/verdicts';
import { inSlices } from '../../system/timing';
import { type AttemptChange, changing, type Effects } from '../runs/change';
import type { TrackedRun } from '../runs/tracked-run';
import { afterListing, byChunk } from './intents';
import { withKeptLog } from './logs';

export function lastAdopted(tracked: TrackedRun, chunk: number): AdoptedAttempt | undefined {
  const last = tracked.lastOf(chunk);
  return last && isAdopted(last) ? last : undefined;
}

/** A listing has no order, and files that were stored before schema 3 have no time. */
const areSameFiles = (stored: readonly OutputFile[], seen: readonly OutputFile[]) =>
  stored.length === seen.length &&
  stored.every((file) => {
    const now = seen.find(({ name }) => name === file.name);
    return isDeepStrictEqual({ changedAt: now?.changedAt, ...file }, { changedAt: undefined, ...now });
  });

/** A requeued job keeps its id, so only its state shows that this is a further try. */
function isSameTry(last: AdoptedAttempt, { info, state }: JudgedChunk): boolean {
  const goesAgain = hasEnded(last.state) && ['queued', 'held', 'running'].includes(state);
  // A tool's files may show a try before its job is known.
  const getsItsJob = !hasEnded(last.state) && !last.info.job && Boolean(info?.job);
  return getsItsJob || (last.info.key === info?.key && !goesAgain);
}

function attemptOf(chunk: number, number: number, info: JobInfo, seen: JudgedChunk): AdoptedAttempt {
  const { state, cause, evidence, errorLine, measured } = seen;
  return { ...newAdoptedAttempt(chunk, number, info), ...measured, state, cause, evidence, errorLine };
}

/** What has become of the last stored try, and those that came after it. Several may, between two looks. */
function newsOfTries(chunk: number, last: AdoptedAttempt | undefined, latest: JudgedChunk) {
  const all = [...(latest.earlier ?? []), latest];
  const tries = last ? all.slice(all.findIndex(({ info }) => info?.key === last.info.key)) : all;
  const changed: AttemptChange[] = [];
  const added: AdoptedAttempt[] = [];
  for (const [i, seen] of tries.entries()) {
    if (!seen.info) continue;
    if (i === 0 && last && isSameTry(last, seen)) {
      const attempt = attemptOf(chunk, last.number, withKeptLog(last.info, seen.info), seen);
      const kept = areSameFiles(last.outputs, attempt.outputs) && { outputs: last.outputs, fetched: last.fetched };
      changed.push(changing(last, () => ({ ...attempt, ...kept })));
    } else added.push(attemptOf(chunk, (last?.number ?? 0) + added.length + 1, seen.info, seen));
  }
  return { changed, added };
}

function withRecord(attempt: AdoptedAttempt, jobs: Jobs): AdoptedAttempt {
  const { info, submittedAt, endedAt } = attempt;
  const job = info.job && jobNear(jobs, info.job, submittedAt ?? endedAt ?? 0);
  if (!job) return attempt;
  const next = {
    ...attempt,
    node: attempt.node ?? job.node,
    peakBytes: attempt.peakBytes ?? job.peakBytes,
    info: { ...info, memoryBytes: info.memoryBytes ?? job.memoryBytes },
  };
  return isDeepStrictEqual(next, attempt) ? attempt : next;
}

export class Recorder {
  /** What was last stored of each chunk, so that a look with no news touches no row. */
  private readonly stored = new Map<number, string>();
  /** The chunks that are done without a word on their memory. */
  readonly unmeasured = new Set<number>();
  private listedAt = 0;

  /** `endingsFade`: what shows that a chunk has ended is cleared away in time, as a scheduler's records are. */
  constructor(
    private readonly tracked: TrackedRun,
    private readonly endingsFade: boolean,
  ) {}

  /** They are stored again at the next look, whatever it shows. */
  forget(chunks: readonly number[]): void {
    for (const chunk of chunks) this.stored.delete(chunk);
  }

  /** `chunks` are in order; one that is left out stays as it is. `listedAt` is of the listing that the look began with. */
  record(chunks: readonly (JudgedChunk | undefined)[], listedAt: number, run: Effects['run']): void {
    const { tracked } = this;
    const intents = listedAt > this.listedAt ? this.intentsAfter(chunks, listedAt) : tracked.run.intents;
    const pending = byChunk(intents);
    const news = new Map<number, string>();
    const attempts: AttemptChange[] = [];
    const addedAttempts: AdoptedAttempt[] = [];
    const cells = new Map<number, number>();
    for (const [i, seen] of chunks.entries()) {
      const chunk = i + 1;
      // Until a resume shows, what is seen is still about the try before it.
      if (!seen || pending.get(chunk) === 'resume') continue;
      const text = JSON.stringify(seen);
      if (this.stored.get(chunk) === text) continue;
      news.set(chunk, text);
      const last = lastAdopted(tracked, chunk);
      const { info, state, cause, measured } = seen;
      if (!info) {
        const hasFaded = this.endingsFade && last && hasEnded(last.state) && state === 'waiting';
        cells.set(chunk, hasFaded ? toCell(last.state, last.cause) : toCell(state, cause));
        continue;
      }
      const { changed, added } = newsOfTries(chunk, last, seen);
      attempts.push(...changed);
      addedAttempts.push(...added);
      const lacksMemory = (measured?.peakBytes ?? null) === null || info.memoryBytes === null;
      this.unmeasured[state === 'done' && info.job && lacksMemory ? 'add' : 'delete'](chunk);
    }
    const progress = { ...run, intents };
    const isSame = Object.entries(progress).every(([key, value]) =>
      isDeepStrictEqual(value, tracked.run[key as keyof typeof progress]),
    );
    tracked.commit({ attempts, addedAttempts, cells, run: isSame ? undefined : progress });
    this.listedAt = listedAt;
    for (const [chunk, text] of news) this.stored.set(chunk, text);
  }

  /** In place of a look, once all is done: the tool may clear its files away, and the last jobs' records are yet to come. */
  takeRecords(jobs: Jobs): Promise<void> {
    const { tracked } = this;
    return inSlices([...this.unmeasured], (chunks) => {
      const lasts = chunks.flatMap((chunk) => lastAdopted(tracked, chunk) ?? []);
      tracked.commit({ attempts: lasts.map((last) => changing(last, (present) => withRecord(present, jobs))) });
    });
  }

  private intentsAfter(chunks: readonly (JudgedChunk | undefined)[], listedAt: number) {
    return afterListing(this.tracked.run.intents, listedAt, (chunk) => {
      const seen = chunks[chunk - 1];
      if (!seen) return undefined;
      const last = lastAdopted(this.tracked, chunk);
      const isOther = last?.info.key !== seen.info?.key || (seen.measured?.endedAt ?? 0) > (last?.endedAt ?? Infinity);
      return { state: seen.state, hasNewEnding: hasEnded(seen.state) && isOther };
    });
  }
}
