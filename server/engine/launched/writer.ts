/** The loop that writes to a run's folder and submits. It asks the folder first, and does one thing at a time. */
import type { UserAction } from '../../model/attempt/intents';
import { FolderGone, messageOf } from '../../model/errors';
import { chunksOf } from '../../model/run/events';
import { FolderIsAhead } from '../../sources/native/run-folder';
import type { Clock } from '../../system/clock';
import { Loop, Mutex, untilWoken } from '../../system/timing';
import type { TrackedRun } from '../runs/tracked-run';
import { review } from '../steps/inputs';
import { readHistory, takeIn } from './catch-up';
import { recordHolds, unrecordedHolds } from './holds';
import type { Site } from './site';
import { lastArrayOf, type Submitter } from './submitter';
import { RelayIsAhead } from './turns';

// Further arrays wait until the run has had the listing. Otherwise short jobs could be submitted faster than their
// ends are confirmed, and would pile up in memory.
const arraysDuringPoll = 10;

/** Stores why nothing can be submitted. */
export function noteGone(tracked: TrackedRun, error: FolderGone): void {
  if (!tracked.run.stall) tracked.commit({ run: { stall: { reason: `${error.message}.`, remedy: 'update' } } });
}

/** The other runs of its whole. */
export interface Siblings {
  /** Takes in the folder's later version of the run file, for all of them. */
  takeSpecs(site: Site): Promise<void>;
  /** Resolves once those that it waits for have asked their folders; with `anew`, since this call. */
  askEarlier(anew?: boolean): Promise<void>;
  together(work: () => void): void;
}

export class Writer {
  private readonly loop: Loop;
  private readonly writing = new Mutex();
  private mustSubmit = false;
  private sentDuringPoll = 0;
  /** What the user has asked of each chunk while the folder had not been asked. Null once it has. */
  private wishes: Map<number, UserAction> | null = new Map();

  constructor(
    private readonly tracked: TrackedRun,
    private readonly submitter: Submitter,
    private readonly siblings: Siblings,
    clock: Clock,
    private readonly site: () => Site | null,
    private readonly onSubmitted: () => void,
  ) {
    this.loop = new Loop(
      clock,
      () => this.writing.run(() => this.unlessGone(() => this.step(), untilWoken)),
      (error) => this.noteFailure(error),
    );
  }

  /** The folder has been asked, and had all that it should. */
  get isSure(): boolean {
    return this.wishes === null && this.tracked.run.stall === null;
  }

  get hasAsked(): boolean {
    return this.wishes === null;
  }

  start(): void {
    this.loop.start();
  }

  stop(): Promise<void> {
    return this.loop.stop();
  }

  /** `maySubmit`: something has changed that submissions or throttles depend on. */
  wake(maySubmit: boolean): void {
    this.mustSubmit ||= maySubmit;
    this.loop.wake();
  }

  noteWish(action: UserAction, chunks: readonly number[]): void {
    for (const chunk of this.wishes ? chunks : []) this.wishes?.set(chunk, action);
  }

  /** Runs a task between two submissions, once the folder has been asked. */
  exclusively<Result>(site: Site, task: () => Promise<Result>): Promise<Result> {
    return this.writing.run(async () => {
      await this.unlessGone(() => this.askFolder(site), undefined);
      return task();
    });
  }

  /** For when the relay has taken a turn. */
  askAgain(site: Site): Promise<void> {
    return this.writing.run(() => {
      this.wishes ??= new Map();
      return this.unlessGone(() => this.askFolder(site), undefined);
    });
  }

  private async step(): Promise<number> {
    const { tracked } = this;
    const site = this.site();
    const scheduler = site?.cluster.answering;
    const { isActive } = tracked.driver;
    if (!site || (!isActive && (tracked.run.stall || !unrecordedHolds(tracked)))) return untilWoken;
    const maySubmit = this.mustSubmit && scheduler;
    if (maySubmit || this.wishes) await this.askFolder(site);
    if (tracked.run.stall) return untilWoken;
    await recordHolds(tracked, site.folder);
    if (!maySubmit || !isActive) return untilWoken;
    if (!site.turns.isCurrent) {
      site.turns.wake();
      return untilWoken;
    }
    this.mustSubmit = false;
    if (!(await this.submitter.step(site, scheduler))) return untilWoken;
    this.sentDuringPoll = site.cluster.isPolling ? this.sentDuringPoll + 1 : 0;
    if (this.sentDuringPoll === arraysDuringPoll) this.sentDuringPoll = 0;
    else this.mustSubmit = true;
    this.onSubmitted();
    site.turns.noteSubmission();
    return 0;
  }

  private async unlessGone<Result>(task: () => Promise<Result>, otherwise: Result): Promise<Result> {
    try {
      return await task();
    } catch (error) {
      if (!(error instanceof FolderGone)) throw error;
      noteGone(this.tracked, error);
      return otherwise;
    }
  }

  /** It is tried again after the next poll. */
  private noteFailure(error: unknown): number {
    this.mustSubmit = error instanceof FolderIsAhead || error instanceof RelayIsAhead;
    if (error instanceof RelayIsAhead) return untilWoken;
    if (error instanceof FolderIsAhead) {
      this.wishes ??= new Map();
      return 0;
    }
    this.tracked.setTrouble('submit', `Chunks cannot be submitted for now: ${messageOf(error)}`);
    return untilWoken;
  }

  private async askFolder(site: Site): Promise<void> {
    const { tracked } = this;
    if (this.wishes) await this.catchUp(site);
    if (tracked.run.stall && (await site.folder.isWhole(tracked.run))) tracked.commit({ run: { stall: null } });
  }

  private async catchUp(site: Site): Promise<void> {
    const { tracked } = this;
    // Otherwise its tries would seem to rest on inputs that are not known yet.
    await this.siblings.askEarlier();
    const { version, hasRelay, arrays } = await site.folder.readArrays(lastArrayOf(tracked));
    if (hasRelay) site.turns.noteFolder();
    if (version > tracked.run.version) await this.siblings.takeSpecs(site);
    if (arrays.length > 0) {
      // A relay's array may be newer than the last listing, and than what the earlier steps have read.
      if (hasRelay) await site.cluster.polled(0).then(() => this.siblings.askEarlier(true));
      await site.cluster.lookBack(Math.min(...arrays.map(({ stagedAt }) => stagedAt)) - 60_000);
      const history = await readHistory(site, tracked.run, arrays, tracked);
      const missed = [...history.missed].filter(([, tries]) => tries.some(({ array }) => !array.isRelayed));
      const caughtUp = { type: 'caught-up', chunks: chunksOf(missed.map(([chunk]) => chunk)) } as const;
      const change = takeIn(tracked, history, (chunk) => this.wishes?.get(chunk));
      this.siblings.together(() => {
        if (
          !tracked.commit({ ...change, events: [...(missed.length > 0 ? [caughtUp] : []), ...(change.events ?? [])] })
        )
          throw new Error("The run's folder has tries that do not fit those in the database.");
        review([tracked]);
      });
      site.cluster.attend();
      this.onSubmitted();
    }
    this.wishes = null;
  }
}
