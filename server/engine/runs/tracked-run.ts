import { isDeepStrictEqual } from 'node:util';
import { tallied } from '../../model/analysis/statistics';
import {
  type Attempt,
  blankAttempt,
  isLive,
  isWithdrawn,
  type LaunchedAttempt,
  type LiveAttempt,
} from '../../model/attempt/attempt';
import { pendingAction } from '../../model/attempt/intents';
import {
  type Counts,
  countCells,
  jointState,
  type RunState,
  runStateOf,
  stateOfCell,
  toCell,
} from '../../model/attempt/states';
import { toRanges } from '../../model/ranges';
import { totalChunks } from '../../model/run/axes';
import { outdated, withOtherChunks } from '../../model/run/outdating';
import { type limits, noRequest, overlaid, type Request, variedFor, withRequest } from '../../model/run/resources';
import { lessonKey } from '../../model/run/retry';
import type { JobArray } from '../../model/run/job-array';
import { isFetched, type Resources, type Run } from '../../model/run/run';
import type { StoredEvent } from '../../store/events';
import { FigureCache } from '../../store/figure-cache';
import type { RunStore } from '../../store/run-store';
import { leavesFigures } from '../series/settled';
import { type Change, type Present, type Resolved, resolve } from './change';
import type { Commits } from './commits';
import type { Driver } from './driver';
import type { Meter } from './meter';
import type { Applied, Links } from './links';
import { LiveAttempts } from './live-attempts';

/** What may be wrong just now. None of it is stored. */
type Trouble = 'queue' | 'orders' | 'files' | 'submit' | 'fetch' | 'disk' | 'source';

export type OnChange = (run: TrackedRun, chunks: readonly number[], events: readonly StoredEvent[]) => void;

/** What ties a run to its registry. */
interface Ties {
  commits: Commits;
  meter: Meter;
  makeDriver(tracked: TrackedRun): Driver;
  /** Within the transaction. */
  onCommit(tracked: TrackedRun, change: Pick<Resolved, 'cells' | 'events'>): void;
  onChange: OnChange;
}

/** Gives the function that takes it back. */
function putAll<Value>(map: Map<number, Value>, changes: ReadonlyMap<number, Value>): () => void {
  const before = Array.from(changes.keys(), (key) => [key, map.get(key)] as const);
  for (const [key, value] of changes) map.set(key, value);
  return () => before.forEach(([key, value]) => (value === undefined ? map.delete(key) : map.set(key, value)));
}

const isMoving = (attempt: LiveAttempt) =>
  (attempt.state !== 'held' && attempt.state !== 'suspended') ||
  attempt.watch.stop !== null ||
  !!pendingAction(attempt);

const isBehind = ({ tally, spec, collection }: Run) =>
  tally.unfetched > 0 &&
  !collection.removed &&
  spec.outputs.some(isFetched) &&
  (spec.fetch === 'live' || collection.request !== null);

/** All that decides a result besides its chunks. */
const layoutOf = ({ spec }: Run) => [spec.outputs, spec.axes.map(({ growth }) => growth)];

/** A run in memory: a byte per chunk, and its unsettled attempts. Every change goes through `commit`. */
export class TrackedRun implements Present {
  readonly driver: Driver;
  cells: Uint8Array;
  counts: Counts;
  readonly live = new LiveAttempts();
  readonly figures: FigureCache;
  readonly arrays: Map<number, JobArray>;
  readonly requests: Map<number, Request>;
  readonly troubles: Partial<Record<Trouble, string>> = {};
  /** Grows whenever a plan that was made earlier may no longer be right. */
  revision = 0;
  /** Null unless it is one of several steps, or waits for another run. */
  links: Links | null = null;

  constructor(
    public run: Run,
    readonly store: RunStore,
    private readonly ties: Ties,
  ) {
    this.cells = store.cells(totalChunks(run.spec.axes));
    this.counts = countCells(this.cells);
    for (const attempt of store.attempts.live()) this.live.note(attempt);
    this.figures = new FigureCache(store.attempts);
    this.arrays = new Map(store.arrays().map((array) => [array.number, array]));
    this.requests = store.requests();
    if (!run.tally.usage) this.run = ties.commits.together(() => ties.meter.withStoredTries(this));
    this.driver = ties.makeDriver(this);
  }

  /** It has outputs that are to be fetched. */
  get isBehind(): boolean {
    return isBehind(this.run);
  }

  get state(): RunState {
    const { links, ownState } = this;
    return links && this.counts.waiting > links.readyCount ? jointState([ownState, links.awaitedState]) : ownState;
  }

  /** Without the chunks that wait for another step. */
  get ownState(): RunState {
    return this.stateWith(this.run, { ...this.counts, waiting: this.readyCount }, this.live.some(isMoving));
  }

  /** Every chunk is skipped, or is done and confirmed. */
  get isFinished(): boolean {
    const { counts, cells, live, run } = this;
    return counts.done + counts.skipped === cells.length && live.size === 0 && run.intents.length === 0;
  }

  /** The waiting chunks that wait for no other step. */
  get readyCount(): number {
    return this.links?.readyCount ?? this.counts.waiting;
  }

  /** Those of them that have no job, in ascending order. */
  *readyChunks(): Generator<number, void> {
    if (this.links) return void (yield* this.links.readyChunks());
    for (let i = -1; (i = this.cells.indexOf(toCell('waiting'), i + 1)) >= 0; ) if (!this.live.has(i + 1)) yield i + 1;
  }

  cellOf(chunk: number): number {
    return this.cells[chunk - 1] ?? 0;
  }

  lastOf(chunk: number): Attempt | undefined {
    return this.live.get(chunk) ?? this.store.attempts.last(chunk);
  }

  arrayOf(attempt: LaunchedAttempt): JobArray {
    const array = this.arrays.get(attempt.array);
    if (!array) throw new Error(`Run ${this.run.id} has no array ${attempt.array}.`);
    return array;
  }

  /** What the run file asks for this chunk. */
  typedResourcesOf(chunk: number, { resources, varying, axes } = this.run.spec): Resources {
    const typed = variedFor(resources, varying, axes, chunk);
    return this.driver.withFigures?.(typed) ?? typed;
  }

  /** What its next attempt will ask for. */
  resourcesOf(chunk: number): Resources {
    const typed = this.typedResourcesOf(chunk);
    const own = this.requests.get(chunk) ?? noRequest;
    const learnt = (resource: (typeof limits)[number]) =>
      own[resource] ?? this.run.lessons[lessonKey(resource, typed)]?.floor ?? null;
    return withRequest(typed, { ...own, memoryBytes: learnt('memoryBytes'), timeSeconds: learnt('timeSeconds') });
  }

  /** The chunk's own request, changed where `change` is not null. */
  requestWith(chunk: number, change: Request): Request {
    return overlaid(this.requests.get(chunk) ?? noRequest, change);
  }

  setTrouble(kind: Trouble, message: string | null): void {
    if ((this.troubles[kind] ?? null) === message) return;
    this.troubles[kind] = message ?? undefined;
    this.announce();
  }

  /** Tells the pages to look again. */
  announce(): void {
    this.ties.onChange(this, [], []);
  }

  /** Stores a change, and only then shows it. Gives the attempts that changed, or null if all of it was refused. */
  commit(change: Change): Attempt[] | null {
    const resolved = resolve(this, change);
    if (!resolved) return null;
    const { attempts, arrays, cells, requests, events } = resolved;
    if (cells.size + arrays.length + requests.size + events.length === 0 && !change.run && !change.recounted) return [];
    const counts = this.complete(resolved);
    this.ties.commits.together(({ undo, afterwards }) => {
      const arrayOf = (number: number) => arrays.find((array) => array.number === number) ?? this.arrays.get(number);
      const usage = this.ties.meter.record(resolved.run, attempts, change.recounted ?? [], arrayOf);
      resolved.run.tally = { ...resolved.run.tally, usage };
      const stored = this.save(resolved);
      const applied = this.apply(resolved, counts, undo);
      afterwards.push(() => this.ties.onChange(this, applied.chunks, stored));
      this.links?.follow(applied);
      this.ties.onCommit(this, resolved);
    });
    return attempts.map(({ after }) => after);
  }

  /** After a poll: takes in what the scheduler now says that the run's jobs have used. */
  async recount(): Promise<void> {
    const { meter } = this.ties;
    await meter.review((recounted) => this.commit({ recounted }));
    if (meter.hasAged(this.run)) this.announce();
  }

  private apply(resolved: Resolved, counts: Counts, undo: (() => void)[]): Applied {
    const { attempts, cells } = resolved;
    const before = { run: this.run, counts: this.counts, cells: this.cells, revision: this.revision };
    const chunks = [...cells.keys()];
    const cellsBefore = Uint8Array.from(chunks, (chunk) => this.cellOf(chunk));
    const liveBefore = new Map(attempts.map(({ after }) => [after.chunk, this.live.get(after.chunk)]));
    undo.push(
      putAll(this.arrays, new Map(resolved.arrays.map((array) => [array.number, array]))),
      putAll(this.requests, resolved.requests),
      () => {
        Object.assign(this, before);
        for (const [i, chunk] of chunks.entries()) this.cells[chunk - 1] = cellsBefore[i] ?? 0;
        for (const [chunk, live] of liveBefore) this.live.note(live ?? { ...blankAttempt(), chunk });
      },
    );
    if (resolved.run.spec !== this.run.spec) this.growTo(totalChunks(resolved.run.spec.axes));
    this.run = resolved.run;
    this.counts = counts;
    if (resolved.isRevision) this.revision++;
    for (const { after } of attempts) {
      this.live.note(after);
      this.figures.outdate(after.chunk);
    }
    for (const [chunk, cell] of cells) this.cells[chunk - 1] = cell;
    return { chunks, cellsBefore, liveBefore, attempts };
  }

  private stateWith(run: Run, counts: Counts, hasMovingAttempt: boolean): RunState {
    const isFetching = isBehind(run) && !this.troubles.disk;
    return runStateOf(counts, hasMovingAttempt || isFetching || run.intents.length > 0, run.stall !== null);
  }

  /** Adds what follows for the run as a whole, and gives its new counts. */
  private complete({ run, attempts, cells, events, replaced }: Resolved): Counts {
    const growth = run.spec === this.run.spec ? 0 : totalChunks(run.spec.axes) - this.cells.length;
    const counts = { ...this.counts, waiting: this.counts.waiting + growth };
    for (const [chunk, cell] of cells) {
      counts[stateOfCell(this.cellOf(chunk))]--;
      counts[stateOfCell(cell)]++;
    }
    const staying = run.spec.outputs.flatMap((output) => (isFetched(output) ? [] : output.name));
    for (const { before, after } of attempts)
      run.tally = tallied(before ? tallied(run.tally, before, -1, staying) : run.tally, after, 1, staying);
    if (replaced.length > 0 || growth > 0)
      run.collection = withOtherChunks(run.collection, toRanges(replaced), this.cells.length);
    else if (run.spec !== this.run.spec && !isDeepStrictEqual(layoutOf(run), layoutOf(this.run)))
      run.collection = outdated(run.collection, [], this.cells.length);

    const isFirstFailure = counts.failed > 0 && !run.hasFailed;
    run.hasFailed ||= isFirstFailure;
    // Those events are of the whole, which then adds them itself.
    if (this.links) return counts;

    const changed = new Map(attempts.map(({ after }) => [after.chunk, after]));
    const hasMovingAttempt =
      [...changed.values()].some((attempt) => isLive(attempt) && isMoving(attempt)) ||
      this.live.some((attempt) => !changed.has(attempt.chunk) && isMoving(attempt));
    const state = this.stateWith(run, counts, hasMovingAttempt);
    if (isFirstFailure && state === 'running') events.push({ type: 'first-failure' });
    if (state !== 'running' && this.state === 'running') events.push({ type: 'ended', state, counts });
    return counts;
  }

  private save({ run, attempts, arrays, cells, requests, events }: Resolved): StoredEvent[] {
    const { store } = this;
    for (const array of arrays) store.saveArray(array);
    for (const [chunk, request] of requests) store.saveRequest(chunk, request);
    for (const { after } of attempts) store.attempts[isWithdrawn(after) ? 'delete' : 'save'](after);
    for (const one of attempts) if (leavesFigures(one, this.run)) store.series.noteSettled(one.after);
    store.saveCells(this.cells, cells);
    store.saveProgress(run);
    if (run.spec !== this.run.spec || run.origin !== this.run.origin) store.saveDefinition(run);
    return events.map((event) => store.events.add(run.id, event));
  }

  private growTo(total: number): void {
    const cells = new Uint8Array(total);
    cells.set(this.cells);
    this.cells = cells;
  }
}
