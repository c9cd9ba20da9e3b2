import { pendingAction } from '../../model/attempt/intents';
import { type Attempt, isWithdrawn, type LiveAttempt } from '../../model/attempt/attempt';
import { totalChunks } from '../../model/run/axes';
import { badInput } from '../../model/errors';
import { noRequest, type Request, variedFor, withRequest } from '../../model/run/resources';
import { lessonKey } from '../../model/run/retry';
import type { JobArray, Resources, Run, RunEvent } from '../../model/run/run';
import {
  type Counts,
  countCells,
  describeCounts,
  type RunState,
  runStateOf,
  stateOfCell,
  toCell,
} from '../../model/attempt/states';
import { tallied } from '../../model/analysis/statistics';
import { type Source, sourceOf } from '../../sources';
import type { Launcher, PlacedAttempt } from '../../sources/launcher';
import { FigureCache } from '../../store/figure-cache';
import type { RunStore } from '../../store/run-store';
import { LiveAttempts } from './live-attempts';

export interface Change {
  /** Each is its chunk's latest attempt; the chunk's cell follows from it. */
  attempts?: readonly Attempt[];
  /** For chunks that have no live attempt. These win over what follows from an attempt. */
  cells?: ReadonlyMap<number, number>;
  arrays?: readonly JobArray[];
  /** Where chunks ask for something other than the run file does. */
  requests?: ReadonlyMap<number, Request>;
  run?: Partial<Omit<Run, 'id' | 'source' | 'cluster' | 'createdAt' | 'folder' | 'tally'>>;
  events?: readonly RunEvent[];
}

/** What may be wrong just now. None of it is stored. */
export type Trouble = 'queue' | 'files' | 'submit' | 'fetch' | 'disk' | 'source';

/** A run in memory: a byte per chunk, and its unsettled attempts. Every change goes to the database first. */
export class TrackedRun {
  readonly source: Source;
  cells: Uint8Array;
  readonly counts: Counts;
  readonly live = new LiveAttempts();
  readonly figures: FigureCache;
  readonly arrays: Map<number, JobArray>;
  readonly troubles: Partial<Record<Trouble, string>> = {};
  /** Grows with every click, so that a plan made before one is not acted on. */
  clicks = 0;
  /** The cluster's, which its times are on. */
  clock = () => Date.now();
  /** Nothing is submitted while its scripts are being replaced. */
  isUpdating = false;
  readonly requests: Map<number, Request>;

  constructor(
    public run: Run,
    readonly store: RunStore,
    private readonly onChange: (run: TrackedRun, chunks: Iterable<number>) => void,
  ) {
    this.source = sourceOf(run);
    this.cells = store.cells(totalChunks(run.spec.axes));
    this.counts = countCells(this.cells);
    for (const attempt of store.attempts.live()) this.live.note(attempt);
    this.figures = new FigureCache(store.attempts);
    this.arrays = new Map(store.arrays().map((array) => [array.number, array]));
    this.requests = store.requests();
  }

  /** The scheduler has, or is to get, some of its jobs. */
  get isActive(): boolean {
    if (this.source.kind === 'follower')
      return this.counts.done + this.counts.failed + this.counts.killed < this.cells.length;
    return this.live.size > 0 || this.counts.waiting > 0;
  }

  /** It has outputs that are to be fetched. */
  get isBehind(): boolean {
    const { tally, spec, collection } = this.run;
    return tally.unfetched > 0 && !collection.removed && (spec.fetch === 'live' || collection.request !== null);
  }

  get launcher(): Launcher {
    if (this.source.kind === 'launcher') return this.source;
    throw badInput(
      `This works only for a run that was started from a run file, and ${this.run.spec.name} was adopted.`,
    );
  }

  placed(attempt: Attempt): PlacedAttempt {
    const { chunk, array, task } = attempt;
    return { chunk, array, task, output: this.arrayOf(attempt).output.replace('%', String(task)) };
  }

  get state(): RunState {
    const rests = (attempt: LiveAttempt) =>
      ['held', 'suspended'].includes(attempt.state) && !attempt.watch.stop && !pendingAction(attempt);
    const isFetching = this.isBehind && !this.troubles.disk;
    return runStateOf(this.counts, isFetching || this.live.some((attempt) => !rests(attempt)));
  }

  cellOf(chunk: number): number {
    return this.cells[chunk - 1] ?? 0;
  }

  arrayOf(attempt: Attempt): JobArray {
    const array = this.arrays.get(attempt.array);
    if (!array) throw new Error(`Run ${this.run.id} has no array ${attempt.array}.`);
    return array;
  }

  /** What the run file asks for this chunk. */
  typedResourcesOf(chunk: number): Resources {
    const { resources, varying, axes } = this.run.spec;
    return variedFor(resources, varying, axes, chunk);
  }

  /** What its next attempt will ask for. */
  resourcesOf(chunk: number): Resources {
    const typed = this.typedResourcesOf(chunk);
    const own = this.requests.get(chunk) ?? noRequest;
    const learnt = (resource: keyof Request) =>
      own[resource] ?? this.run.lessons[lessonKey(resource, typed)]?.floor ?? null;
    return withRequest(typed, { memoryBytes: learnt('memoryBytes'), timeSeconds: learnt('timeSeconds') });
  }

  /** The chunk's own request, changed where `change` is not null. */
  requestWith(chunk: number, change: Request): Request {
    const own = this.requests.get(chunk) ?? noRequest;
    return { memoryBytes: change.memoryBytes ?? own.memoryBytes, timeSeconds: change.timeSeconds ?? own.timeSeconds };
  }

  setTrouble(kind: Trouble, message: string | null): void {
    if ((this.troubles[kind] ?? null) === message) return;
    this.troubles[kind] = message ?? undefined;
    this.announce();
  }

  /** Tells the pages to look again. */
  announce(): void {
    this.onChange(this, []);
  }

  commit({ attempts = [], arrays = [], events = [], requests, ...change }: Change): void {
    const run = { ...this.run, ...change.run };
    const cells = new Map<number, number>();
    for (const attempt of attempts) {
      const before = this.live.get(attempt.chunk) ?? this.store.attempts.ofChunk(attempt.chunk)[attempt.number - 1];
      run.tally = tallied(before ? tallied(run.tally, before, -1) : run.tally, attempt, 1);
      const next = attempt.state === 'done' ? null : (attempt.watch ?? before?.watch)?.next;
      cells.set(attempt.chunk, next ? toCell(next) : toCell(attempt.state, attempt.cause));
    }
    for (const [chunk, cell] of change.cells ?? []) cells.set(chunk, cell);
    // A result no longer stands for a run in which a chunk is being done again.
    const isUndone = ([chunk, cell]: [number, number]) =>
      cell !== toCell('done') && this.cellOf(chunk) === toCell('done');
    if (run.collection.mergedAt !== null && [...cells].some(isUndone))
      run.collection = { ...run.collection, mergedAt: null, removed: false };
    if (cells.size + arrays.length + events.length === 0 && !change.run) return;
    const stateBefore = this.state;

    this.store.transaction(() => {
      for (const array of arrays) this.store.saveArray(array);
      for (const [chunk, request] of requests ?? []) this.store.saveRequest(chunk, request);
      for (const attempt of attempts) this.store.attempts[isWithdrawn(attempt) ? 'delete' : 'save'](attempt);
      for (const event of events) this.store.addEvent(event);
      this.store.saveCells(this.cells, cells);
      this.store.saveProgress(run);
      if (run.spec !== this.run.spec || run.origin !== this.run.origin) this.store.saveDefinition(run);
    });

    if (run.spec !== this.run.spec) this.growTo(totalChunks(run.spec.axes));
    this.run = run;
    for (const array of arrays) this.arrays.set(array.number, array);
    for (const [chunk, request] of requests ?? []) this.requests.set(chunk, request);
    for (const attempt of attempts) {
      this.live.note(attempt);
      this.figures.outdate(attempt.chunk);
    }
    for (const [chunk, cell] of cells) {
      this.counts[stateOfCell(this.cellOf(chunk))]--;
      this.counts[stateOfCell(cell)]++;
      this.cells[chunk - 1] = cell;
    }
    if (stateBefore === 'running' && this.state !== 'running')
      this.store.addEvent({ actor: 'chunkwatch', text: `The run is ${this.state}: ${describeCounts(this.counts)}.` });
    this.onChange(this, cells.keys());
  }

  private growTo(total: number): void {
    const cells = new Uint8Array(total);
    cells.set(this.cells);
    this.counts.waiting += total - this.cells.length;
    this.cells = cells;
  }
}
