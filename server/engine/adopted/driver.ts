/** A run that something else launched. It is kept as its source sees it, and actions are passed on to that source. */
import type { AgainPlan } from '../../model/api/again-views';
import type { ResumeRequest } from '../../model/api/requests';
import type { ActionResult, ChunkView } from '../../model/api/views';
import { type AdoptedAttempt, hasEnded } from '../../model/attempt/attempt';
import { type Ability, type Action, actions, toCell } from '../../model/attempt/states';
import { badInput, FolderReplaced, messageOf } from '../../model/errors';
import { formatRanges } from '../../model/ranges';
import type { Result } from '../../model/run/collection';
import type { Output, Run } from '../../model/run/run';
import { sourceOf } from '../../sources';
import { jobOf } from '../../sources/tool-jobs';
import type { Clock } from '../../system/clock';
import { Mutex, untilWoken } from '../../system/timing';
import type { Listing } from '../clusters/listing';
import { LookLoop } from '../clusters/look-loop';
import type { Member } from '../clusters/member';
import type { Clusters } from '../clusters/registry';
import { accountingLagMs } from '../jobs/wanted-records';
import { aim, wishOf } from '../runs/actions';
import type { Change } from '../runs/change';
import { type AttemptFiles, type Driver, stillActive, type Traits } from '../runs/driver';
import type { FolderAbsence } from '../runs/folder-absence';
import type { TrackedRun } from '../runs/tracked-run';
import { actNow, sendLeftOver } from './actions';
import { byChunk } from './intents';
import { Observer, watchedOnly } from './observer';
import { lastAdopted } from './recorder';

const killPatienceMs = 45_000;

export class AdoptedDriver implements Driver<AdoptedAttempt>, Member {
  readonly folderAbsence: FolderAbsence;
  private readonly observer: Observer;
  private readonly looks: LookLoop;
  /** Looks and actions take turns, so that an action is aimed by the look before it. */
  private readonly mutex = new Mutex();

  constructor(
    private readonly tracked: TrackedRun,
    private readonly clusters: Clusters,
    private readonly clock: Clock,
  ) {
    this.observer = new Observer(tracked, clusters, clock, sourceOf(tracked.run).erase !== undefined);
    this.folderAbsence = this.observer.folderAbsence;
    this.looks = new LookLoop(
      clock,
      (listing) => this.look(listing),
      (error) => tracked.setTrouble('files', messageOf(error)),
    );
  }

  get traits(): Traits {
    const { source, gone, isForeign } = this.observer;
    const all: readonly Ability[] = source.runsJobsAgain ? [...actions, 'run-again'] : actions;
    const own: readonly Ability[] = gone ? ['kill'] : all;
    return {
      can: isForeign ? [] : own,
      version: null,
      resumeWarning: source.resumeWarning ?? null,
      namesOutputsLate: source.namesOutputsLate ?? false,
      keepsOriginals: isForeign || (!source.erase && !gone),
      settings: source.settings?.(this.observer.run) ?? {},
    };
  }

  get isActive(): boolean {
    const { counts, cells, run } = this.tracked;
    return counts.done + counts.failed + counts.killed < cells.length || run.intents.length > 0;
  }

  start(): void {
    this.looks.start();
    this.clusters.join(this.tracked.run.cluster, this);
  }

  stop(): Promise<void> {
    this.clusters.leave(this.tracked.run.cluster, this);
    return this.looks.stop();
  }

  /** Its tool may have run it again since the last look. What was fetched from a folder that is gone still counts. */
  async refresh(): Promise<void> {
    const { observer } = this;
    if (!observer.cluster.lastPoll) await observer.cluster.polled();
    await this.mutex.run(() => observer.observe());
    if (observer.gone instanceof FolderReplaced) throw observer.gone;
  }

  async act(action: Action, request: ResumeRequest): Promise<ActionResult> {
    const { tracked, clock, observer } = this;
    if (action === 'resume') await this.clusters.reload();
    if (observer.isForeign) throw badInput(watchedOnly);
    // Its tool, or the action before this one, may have submitted a job a moment ago, which must be neither missed nor doubled.
    await observer.cluster.polled(observer.source.readsFiles || tracked.run.intents.length > 0 ? 0 : undefined);
    try {
      const live = () =>
        aim(tracked, 'kill', { only: request.only }).reached.filter(
          (chunk) => tracked.cellOf(chunk) !== toCell('waiting'),
        );
      if (request.unfinished && live().length > 0) {
        await this.mutex.run(() => actNow(observer, 'kill', { only: formatRanges(live()) }));
        for (const until = clock.steady() + killPatienceMs; live().length > 0 && clock.steady() < until; )
          await observer.cluster.polled(0);
      }
      return await this.mutex.run(() => actNow(observer, action, request));
    } finally {
      this.clusters.get(tracked.run.cluster)?.attend();
      this.looks.wake();
    }
  }

  async planAgain(request: ResumeRequest): Promise<AgainPlan> {
    const { tracked } = this;
    const { cluster } = this.observer;
    const { reached } = aim(tracked, 'resume', { ...request, part: 'again' });
    const jobs = reached.flatMap((chunk) => jobOf(cluster.board, lastAdopted(tracked, chunk)) ?? []);
    return cluster.board.planAgain(jobs, wishOf(request));
  }

  pending(): Map<number, Action> {
    return byChunk(this.tracked.run.intents);
  }

  blocked(): string[] {
    return this.observer.blockedReasons;
  }

  record(change: Change): void {
    this.tracked.commit(change);
  }

  isLive({ state }: AdoptedAttempt): boolean {
    return !hasEnded(state);
  }

  jobOf({ info: { job, memoryBytes, timeSeconds } }: AdoptedAttempt) {
    return { job, memoryBytes, timeSeconds, version: null };
  }

  filesOf({ info: { log, logMarks, script } }: AdoptedAttempt): AttemptFiles {
    return { log, logMarks, jobScript: script, schedulerOutput: null };
  }

  findFiles(attempt: AdoptedAttempt): AttemptFiles {
    const files = this.filesOf(attempt);
    return files.log === null ? { ...files, job: jobOf(this.observer.cluster.board, attempt) } : files;
  }

  outputPath({ outputs }: AdoptedAttempt, output: Output): string {
    return outputs.find(({ name }) => name === output.name)?.place?.path ?? '';
  }

  variablesOf(): Record<string, string> {
    return {};
  }

  explain({ state }: ChunkView): string | null {
    return state === 'waiting' ? 'It has not been submitted.' : null;
  }

  summarise(merged: readonly Result[], spent: Run['spent']) {
    const { tracked } = this;
    const { source } = this.observer;
    if (!source.summarise) return null;
    const lasts = Array.from(tracked.cells, (_, i) => lastAdopted(tracked, i + 1));
    // Its tool has reset or removed that job since, so the result is no longer the run's.
    const attempts = lasts.map((last) => (last?.redone ? undefined : last));
    return source.summarise({ ...this.observer.run, spent }, merged, attempts);
  }

  isBusy(withFiles: boolean): boolean {
    return withFiles && this.isActive;
  }

  /** Its tool may have submitted a job since the last look. */
  async beforeErasing(): Promise<string[]> {
    const { observer } = this;
    if (observer.isForeign || !observer.source.erase) return [];
    await observer.cluster.connection.onBehalf(() => this.refresh());
    if (this.isActive) throw stillActive(this.tracked.run);
    return [];
  }

  async erase(): Promise<void> {
    const { observer } = this;
    if (observer.isForeign) return;
    await observer.cluster.connection.onBehalf(async () => observer.source.erase?.(observer.run, observer.context));
  }

  now(): number {
    return this.observer.now();
  }

  // What follows is for its cluster.

  noteProblem(problem: string): void {
    this.tracked.setTrouble('queue', this.isActive ? problem : null);
  }

  noteListing(listing: Listing): Promise<void> {
    return this.looks.offer(listing);
  }

  /** Gives the time until the next look. */
  private async look(listing: Listing | null): Promise<number> {
    const { tracked, clock, observer } = this;
    const { source } = observer;
    const cluster = this.clusters.get(tracked.run.cluster);
    if (!cluster?.lastPoll) return untilWoken;
    const { pollMs, filePollMs } = cluster.config;
    const began = clock.steady();
    const isBetweenPolls = () => this.isActive && source.readsFiles;
    await this.mutex
      .run(async () => {
        // The user may submit a failed chunk again by hand, so only a run that is done is left alone.
        // One of jobs never is: a pipeline submits its next jobs when all before are done.
        if (source.recognise && tracked.counts.done === tracked.cells.length && !this.isActive) {
          if (listing) await observer.recorder.takeRecords(cluster.board);
          // A job ends a little after its result, and accounting comes later still.
          if (began - observer.lookedAt > 3 * pollMs + accountingLagMs) observer.recorder.unmeasured.clear();
        } else if (listing || isBetweenPolls()) {
          await observer.observe();
          await sendLeftOver(observer);
        }
      })
      .catch((error: unknown) => tracked.setTrouble('files', messageOf(error)));
    if (listing) await tracked.recount();
    if (listing && cluster.answering) tracked.setTrouble('queue', null);
    return isBetweenPolls() ? Math.max(filePollMs / 5, began + filePollMs - clock.steady()) : untilWoken;
  }
}
