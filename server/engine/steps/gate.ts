/**
 * Knows which of a step's chunks are ready, and passes each change of the step on to those after it. None of it is
 * stored: it is worked out once from the chunks' states, and then kept up at the cost of what changes.
 */
import { type Attempt, isLive, isResult } from '../../model/attempt/attempt';
import { type Rest, type RunState, toCell } from '../../model/attempt/states';
import { isSettledInput, isSkipped, restAfter } from '../../model/steps/readiness';
import type { Applied, Links } from '../runs/links';
import type { TrackedRun } from '../runs/tracked-run';
import { ChunkSet } from './chunk-set';
import { Feed } from './feed';
import { outdate } from './resting';

/** What a gate needs of the whole that its step is in. */
interface GateContext {
  /** The run that the whole waits for is not done yet. */
  isShut: boolean;
  awaitedState(): RunState;
  /** Within the transaction of each change. */
  noteCommit(): void;
  /** Within the transaction in which the step got more to do. */
  noteInputs(): void;
}

const waiting = toCell('waiting');
const done = toCell('done');

/** Later chunks may have read its outputs. A live one counts too, since one that is adopted may have succeeded long ago. */
const stands = (attempt: Attempt | undefined) => isResult(attempt) || (!!attempt && isLive(attempt) && !attempt.redone);

/** The chunks that are no longer the input that they were. */
function changedInputs({ chunks, cellsBefore, attempts }: Applied, tracked: TrackedRun): Set<number> {
  const changed = new Set<number>();
  for (const { before, after } of attempts) if (stands(before) && !stands(after)) changed.add(after.chunk);
  for (const [i, chunk] of chunks.entries()) {
    const [before = 0, after] = [cellsBefore[i], tracked.cellOf(chunk)];
    if (
      isSkipped(before) !== isSkipped(after) ||
      (before === done && after !== done && !stands(tracked.live.get(chunk)))
    )
      changed.add(chunk);
  }
  return changed;
}

export class Gate implements Links {
  readonly feeds: Feed[];
  readonly later: { gate: Gate; feed: Feed }[] = [];
  /** Each try is about to be compared with its inputs (`review`), so a change of an input need not outdate it meanwhile. */
  awaitsReview = false;
  private readonly ready: ChunkSet;

  constructor(
    readonly tracked: TrackedRun,
    earlier: readonly Gate[],
    private readonly context: GateContext,
  ) {
    this.feeds = earlier.map((gate) => {
      const feed = new Feed(gate.tracked, tracked);
      gate.later.push({ gate: this, feed });
      return feed;
    });
    this.ready = new ChunkSet(tracked.cells.length);
    for (let chunk = 1; chunk <= tracked.cells.length; chunk++) this.refresh(chunk);
  }

  get readyCount(): number {
    return this.ready.size;
  }

  get awaitedState(): RunState {
    return this.context.awaitedState();
  }

  readyChunks(): Iterable<number> {
    return this.ready;
  }

  /** It waits for nothing. */
  isOpenFor(chunk: number): boolean {
    return !this.context.isShut && this.feeds.every((feed) => feed.isOpenFor(chunk));
  }

  follow(applied: Applied): void {
    const { tracked } = this;
    this.context.noteCommit();
    for (const chunk of applied.chunks) this.refresh(chunk);
    const changed = this.later.length > 0 ? changedInputs(applied, tracked) : new Set<number>();
    // Every count is put right first, since a step may come after this one by two ways.
    const news = this.later.map(({ gate, feed }) => ({ gate, feed, keys: this.recount(feed, applied, changed) }));
    for (const { gate, feed, keys } of news) gate.takeIn(feed, keys);
    this.settle(applied.chunks, () => false);
  }

  /** Brings these chunks in line with their inputs. */
  settle(chunks: Iterable<number>, isOutdated: (chunk: number) => boolean): void {
    const { tracked } = this;
    const tests = this.feeds.map((feed) => feed.emptiness());
    const rests = new Map<number, Rest>();
    for (const chunk of chunks) {
      const news = { isOutdated: isOutdated(chunk), lacksInputs: tests.some((isEmpty) => isEmpty(chunk)) };
      const rest = restAfter(tracked.cellOf(chunk), tracked.live.get(chunk), news);
      if (rest) rests.set(chunk, rest);
    }
    outdate(tracked, rests, 'inputs');
  }

  private refresh(chunk: number): void {
    const { tracked } = this;
    this.ready.set(chunk, tracked.cellOf(chunk) === waiting && !tracked.live.has(chunk) && this.isOpenFor(chunk));
  }

  /** Gives the groups that have opened or closed, and with `true` those in which an input has changed. */
  private recount(feed: Feed, { chunks, cellsBefore, liveBefore }: Applied, changed: ReadonlySet<number>) {
    const { tracked } = this;
    const keys = new Map<number, boolean>();
    for (const [i, chunk] of chunks.entries()) {
      const isLiveNow = tracked.live.has(chunk);
      const wasLive = liveBefore.has(chunk) ? liveBefore.get(chunk) !== undefined : isLiveNow;
      const is = isSettledInput(tracked.cellOf(chunk), isLiveNow);
      const moves = is !== isSettledInput(cellsBefore[i] ?? 0, wasLive);
      const key = moves || changed.has(chunk) ? feed.link.earlier.keyOf(chunk) : -1;
      if (key < 0) continue;
      const turns = moves && feed.count(key, is ? -1 : 1);
      if (changed.has(chunk)) keys.set(key, true);
      else if (turns && !keys.has(key)) keys.set(key, false);
    }
    return keys;
  }

  private takeIn(feed: Feed, keys: ReadonlyMap<number, boolean>): void {
    if (keys.size === 0) return;
    const outdated: number[] = [];
    for (const [key, hasChanged] of keys) {
      for (const chunk of feed.link.later.chunksAt(key)) {
        const wasReady = this.ready.has(chunk);
        this.refresh(chunk);
        // An array that is being staged may have it, with the inputs that it had.
        if (wasReady && (hasChanged || !this.ready.has(chunk))) this.tracked.revision++;
        if (hasChanged) outdated.push(chunk);
      }
    }
    if (!this.awaitsReview) this.settle(outdated, () => true);
    this.context.noteInputs();
  }
}

/** Null for a run that is linked to no other. */
export const gateOf = ({ links }: TrackedRun) => (links instanceof Gate ? links : null);
