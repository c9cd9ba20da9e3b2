/** Keeps an adopted run as its source sees it, and passes actions on to the source. */
import { isDeepStrictEqual } from 'node:util';
import { type Attempt, blankAttempt, hasEnded } from '../../model/attempt/attempt';
import { badInput, messageOf } from '../../model/errors';
import { formatRanges } from '../../model/ranges';
import { type Action, toCell } from '../../model/attempt/states';
import type { ActionResult, ResumeRequest } from '../../model/api/views';
import { isForeign } from '../../sources';
import { jobNear } from '../../sources/evidence';
import type { Follower, Jobs, Sight, Surroundings } from '../../sources/follower';
import { inSlices, Mutex } from '../../system/timing';
import { actionEvents, aim } from '../runs/actions';
import type { Cluster } from '../clusters/cluster';
import { accountingLagMs } from '../jobs/job-board';
import type { TrackedRun } from '../runs/tracked-run';

const watchedOnly = 'This folder belongs to someone else, so it is watched only.';
const killPatienceMs = 45_000;

/** A requeued job keeps its id, so only its state shows that this is a further try. */
function attemptFrom(chunk: number, sight: Sight, last: Attempt | undefined): Attempt {
  const goesAgain = last && hasEnded(last.state) && ['queued', 'held', 'running'].includes(sight.state);
  const same = last?.found?.key === sight.found?.key && !goesAgain ? last : undefined;
  const fetched = same?.fetched === true && isDeepStrictEqual(same.outputs, sight.outputs ?? []);
  return { ...blankAttempt(), ...sight, chunk, number: same?.number ?? (last?.number ?? 0) + 1, fetched };
}

function withRecord(attempt: Attempt, jobs: Jobs): Attempt {
  const { found, submittedAt, endedAt } = attempt;
  const job = found?.job && jobNear(jobs, found.job, submittedAt ?? endedAt ?? 0);
  if (!found || !job) return attempt;
  return {
    ...attempt,
    node: attempt.node ?? job.node,
    peakBytes: attempt.peakBytes ?? job.peakBytes,
    found: { ...found, memoryBytes: found.memoryBytes ?? job.memoryBytes },
  };
}

export class Following {
  /** What was last stored of each chunk, so that a look with no news touches no row. */
  private readonly seen = new Map<number, string>();
  private readonly mutex = new Mutex();
  /** The chunks that are done without a word on their memory. */
  private readonly unmeasured = new Set<number>();
  private lookedAt = 0;

  constructor(
    private readonly tracked: TrackedRun,
    readonly source: Follower,
    private readonly around: Surroundings,
  ) {}

  look(): Promise<void> {
    return this.mutex.run(() =>
      this.observe().catch((error: unknown) => this.tracked.setTrouble('files', messageOf(error))),
    );
  }

  /** In place of a look, once all is done: the tool may clear its files away, and the last jobs' records are yet to come. */
  takeRecords(): Promise<void> {
    const { tracked, around, unmeasured } = this;
    return this.mutex.run(async () => {
      await inSlices([...unmeasured], (chunks) => {
        const attempts = chunks.flatMap((chunk) => {
          const last = tracked.store.attempts.ofChunk(chunk).at(-1);
          const next = last && withRecord(last, around.jobs);
          return next && !isDeepStrictEqual(next, last) ? next : [];
        });
        tracked.commit({ attempts });
      });
      // A job ends a little after its result, and accounting comes later still.
      if (Date.now() - this.lookedAt > 3 * around.config.pollMs + accountingLagMs) unmeasured.clear();
    });
  }

  async remove(): Promise<void> {
    if (!isForeign(this.tracked.run)) await this.source.remove?.(this.tracked.run, this.around);
  }

  /** It is carried out before it is acknowledged, on a fresh look, so there is no intent to store. */
  act(action: Action, request: ResumeRequest): Promise<ActionResult> {
    const { tracked, source, around } = this;
    return this.mutex.run(async () => {
      await this.observe();
      const { reached, skipped, typed } = aim(tracked, action, request);
      if (request.update || reached.some((chunk) => tracked.cellOf(chunk) === toCell('done')))
        throw badInput('--update, and running again what is done, need a run that was started from a run file.');
      if (reached.length === 0) return { reached: 0, skipped };
      const chunks = new Map(reached.map((chunk) => [chunk, tracked.store.attempts.ofChunk(chunk).at(-1)]));
      const result = await source.act(tracked.run, around, action, chunks, typed);
      if (result.reached > 0) tracked.commit({ events: actionEvents(action, reached, typed) });
      return { ...result, skipped: skipped + reached.length - result.reached };
    });
  }

  private async observe(): Promise<void> {
    const { tracked } = this;
    if (tracked.run.collection.removed) return;
    const picture = await this.source.observe(tracked.run, this.around);
    const { sights, grown, notice } = picture;
    if (grown) {
      const { origin = tracked.run.origin, ...parts } = grown;
      tracked.commit({ run: { origin, spec: { ...tracked.run.spec, ...parts } } });
    }
    const news = new Map<number, string>();
    const attempts: Attempt[] = [];
    const cells = new Map<number, number>();
    for (const [i, sight] of sights.entries()) {
      const [chunk, text] = [i + 1, JSON.stringify(sight)];
      if (this.seen.get(chunk) === text) continue;
      news.set(chunk, text);
      const last = tracked.store.attempts.ofChunk(chunk).at(-1);
      const attempt = attemptFrom(chunk, sight, last);
      const lacksMemory = attempt.peakBytes === null || attempt.found?.memoryBytes === null;
      this.unmeasured[sight.state === 'done' && sight.found?.job && lacksMemory ? 'add' : 'delete'](chunk);
      // What has ended stays so when its evidence is cleared away.
      if (sight.found) attempts.push(attempt);
      else if (!last || !hasEnded(last.state) || sight.state !== 'waiting' || this.source.readsFiles)
        cells.set(chunk, toCell(sight.state, sight.cause));
    }
    tracked.commit({ attempts, cells });
    this.lookedAt = Date.now();
    for (const [chunk, text] of news) this.seen.set(chunk, text);
    tracked.setTrouble('files', null);
    tracked.setTrouble('source', isForeign(tracked.run) ? watchedOnly : (notice ?? null));
    await picture.tell?.();
  }
}

export async function actOnAdopted(
  cluster: Cluster,
  tracked: TrackedRun,
  action: Action,
  request: ResumeRequest,
): Promise<ActionResult> {
  const following = cluster.followed.get(tracked);
  if (!following || isForeign(tracked.run)) throw badInput(watchedOnly);
  // Its tool may have submitted a job a moment ago, which must be neither missed nor doubled.
  const polled = () => cluster.polled(following.source.readsFiles ? 0 : undefined);
  await polled();
  try {
    const live = () =>
      aim(tracked, 'kill', { only: request.only }).reached.filter(
        (chunk) => tracked.cellOf(chunk) !== toCell('waiting'),
      );
    if (request.unfinished && live().length > 0) {
      await following.act('kill', { only: formatRanges(live()) });
      for (const until = Date.now() + killPatienceMs; live().length > 0 && Date.now() < until; )
        await cluster.polled(0);
    }
    return await following.act(action, request);
  } finally {
    cluster.attend();
  }
}
