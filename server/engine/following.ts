/** Keeps an adopted run as its source sees it, and passes actions on to the source. */
import { isDeepStrictEqual } from 'node:util';
import { type Attempt, hasEnded } from '../model/attempt';
import { badInput, messageOf } from '../model/errors';
import { type Action, toCell } from '../model/states';
import type { ActionResult, ResumeRequest } from '../model/views';
import type { Follower, Sight, Surroundings } from '../sources/follower';
import { Turns } from '../system/timing';
import { actionEvents, aim } from './actions';
import type { TrackedRun } from './tracked-run';

const nothingKnown = {
  ...{ errorLine: null, node: null, submittedAt: null, startedAt: null, endedAt: null, exitCode: null },
  ...{ peakBytes: null, phases: {}, metrics: {}, redone: false, outputs: [], array: 0, task: 0, watch: null },
};

/** A requeued job keeps its id, so only its state shows that this is a further try. */
function attemptFrom(chunk: number, sight: Sight, last: Attempt | undefined): Attempt {
  const goesAgain = last && hasEnded(last.state) && ['queued', 'held', 'running'].includes(sight.state);
  const same = last?.found?.key === sight.found?.key && !goesAgain ? last : undefined;
  const fetched = same?.fetched === true && isDeepStrictEqual(same.outputs, sight.outputs ?? []);
  return { ...nothingKnown, ...sight, chunk, number: same?.number ?? (last?.number ?? 0) + 1, fetched };
}

export class Following {
  /** What was last stored of each chunk, so that a look with no news touches no row. */
  private readonly seen = new Map<number, string>();
  private readonly turns = new Turns();

  constructor(
    private readonly tracked: TrackedRun,
    readonly source: Follower,
    private readonly around: Surroundings,
  ) {}

  look(): Promise<void> {
    return this.turns.take(() =>
      this.observe().catch((error: unknown) => this.tracked.setTrouble('files', messageOf(error))),
    );
  }

  /** It is carried out before it is acknowledged, on a fresh look, so there is no intent to store. */
  act(action: Action, request: ResumeRequest): Promise<ActionResult> {
    const { tracked, source, around } = this;
    return this.turns.take(async () => {
      if (request.redo || request.unfinished || request.update)
        throw badInput('--redo, --unfinished and --update need a run that was started from a run file.');
      await this.observe();
      const { reached, skipped, typed } = aim(tracked, action, request);
      if (reached.length === 0) return { reached: 0, skipped };
      const chunks = new Map(reached.map((chunk) => [chunk, tracked.store.attempts.ofChunk(chunk).at(-1)]));
      const result = await source.act(tracked.run, around, action, chunks, typed);
      if (result.reached > 0) tracked.commit({ events: actionEvents(action, reached, typed) });
      return { ...result, skipped: skipped + reached.length - result.reached };
    });
  }

  private async observe(): Promise<void> {
    const { tracked } = this;
    const { sights, grown, notice } = await this.source.observe(tracked.run, this.around);
    if (grown) tracked.commit({ run: { origin: grown.origin, spec: { ...tracked.run.spec, axes: grown.axes } } });
    const news = new Map<number, string>();
    const attempts: Attempt[] = [];
    const cells = new Map<number, number>();
    for (const [i, sight] of sights.entries()) {
      const [chunk, text] = [i + 1, JSON.stringify(sight)];
      if (this.seen.get(chunk) === text) continue;
      news.set(chunk, text);
      const last = tracked.store.attempts.ofChunk(chunk).at(-1);
      const attempt = attemptFrom(chunk, sight, last);
      // What has ended stays so when its evidence is cleared away.
      if (sight.found) attempts.push(attempt);
      else if (!last || !hasEnded(last.state) || sight.state !== 'waiting')
        cells.set(chunk, toCell(sight.state, sight.cause));
    }
    tracked.commit({ attempts, cells });
    for (const [chunk, text] of news) this.seen.set(chunk, text);
    tracked.setTrouble('files', null);
    tracked.setTrouble('source', notice ?? null);
  }
}
