/** A run that chunkwatch submits itself. It has two loops of its own: one looks at its files, and one writes and submits. */
import type { ActionResult, ResumeRequest, RunFileSource } from '../../model/api/views';
import { isLive, type LaunchedAttempt } from '../../model/attempt/attempt';
import { pendingAction } from '../../model/attempt/intents';
import { isBlocked, whyBlocked } from '../../model/attempt/judge';
import { type Action, abilities, type Cause, type ChunkState } from '../../model/attempt/states';
import { isInQueue } from '../../model/cluster/known-job';
import { badInput, FolderGone, messageOf } from '../../model/errors';
import type { Removed } from '../../model/run/collection';
import { type Output, type Resources, type Run, taskOf } from '../../model/run/run';
import { describeStall } from '../../model/run/stall';
import { withFigures } from '../../schedulers/figures';
import type { Scheduler } from '../../schedulers/scheduler';
import { filesOf, outputsOf } from '../../sources/native/layout';
import { originOf } from '../../sources/native/origin';
import { placedIn } from '../../sources/native/run-folder';
import { chunkVariables } from '../../sources/native/stage';
import type { Clock } from '../../system/clock';
import { waitAtMost } from '../../system/timing';
import type { Cluster } from '../clusters/cluster';
import type { Listing } from '../clusters/listing';
import type { Member } from '../clusters/member';
import type { Clusters } from '../clusters/registry';
import { aim } from '../runs/actions';
import type { Change } from '../runs/change';
import { type Driver, stillActive, type Traits } from '../runs/driver';
import type { FolderAbsence } from '../runs/folder-absence';
import type { TrackedRun } from '../runs/tracked-run';
import { Absences } from './absences';
import { markDone, setMaxRunning, storeAction } from './actions';
import { confirmArrays } from './confirm';
import { closeGaps } from './gaps';
import { keptAtRisk } from './kept';
import { LastTold } from './last-told';
import { carryOutOrders } from './orders';
import { explainErrors, wantRecords } from './records';
import { commitAndRetry } from './retries';
import type { Site } from './site';
import { lastArrayOf, Submitter } from './submitter';
import { jobsInQueue, Throttles } from './throttles';
import { previewUpdate, readCorrection, update } from './update';
import { Watcher } from './watcher';
import { Writer } from './writer';

// A resume is stored even while the folder does not answer, and is then applied to what that turns out to hold.
const waitForFolderMs = 5000;

export class LaunchedDriver implements Driver<LaunchedAttempt>, Member {
  readonly folderAbsence: FolderAbsence;
  private readonly watcher: Watcher;
  private readonly writer: Writer;
  private readonly throttles: Throttles;
  private readonly told: LastTold;
  private readonly absences: Absences;
  private lastSite: Site | null = null;
  private lastFigured: { typed: Resources; scheduler: Scheduler | null; resources: Resources } | null = null;

  constructor(
    private readonly tracked: TrackedRun,
    private readonly clusters: Clusters,
    private readonly clock: Clock,
  ) {
    this.told = new LastTold(clock);
    this.absences = new Absences(tracked, this.told, clock);
    this.throttles = new Throttles(tracked, clock);
    const submitter = new Submitter(tracked, this.throttles, ({ cluster }) => cluster.roomFor(this));
    const site = () => (this.cluster ? this.site() : null);
    this.writer = new Writer(tracked, submitter, clock, site, () => this.watcher.looks.wake());
    this.watcher = new Watcher(tracked, this.writer, this.told, clock, site);
    this.folderAbsence = this.watcher.folderAbsence;
  }

  get traits(): Traits {
    return {
      can: abilities.filter((ability) => ability !== 'run-again'),
      version: this.tracked.run.version,
      resumeWarning: null,
      namesOutputsLate: false,
      keepsOriginals: false,
      settings: {},
    };
  }

  get isActive(): boolean {
    return this.tracked.live.size > 0 || this.tracked.counts.waiting > 0;
  }

  start(): void {
    this.watcher.looks.start();
    this.writer.start();
    this.clusters.join(this.tracked.run.cluster, this);
    this.writer.wake(true);
  }

  async stop(): Promise<void> {
    this.clusters.leave(this.tracked.run.cluster, this);
    await Promise.all([this.watcher.looks.stop(), this.writer.stop()]);
  }

  /** Only chunkwatch changes its outputs, so what has been fetched can be merged even with the cluster out of reach. */
  async refresh(): Promise<void> {
    if (this.writer.isSure || !this.cluster) return;
    await waitAtMost(
      this.clock,
      waitForFolderMs,
      this.inFolder(async () => {}),
    );
  }

  async act(action: Action, request: ResumeRequest): Promise<ActionResult> {
    const { tracked, writer } = this;
    // A resume often follows a correction of the configuration. A kill must work even when that is broken.
    if (action === 'resume') await this.clusters.reload();
    if (tracked.run.collection.cleaned)
      throw badInput('Its folder has been cleaned away. Start it again from its run file.');
    // Bad input is refused before anything is changed.
    if (request.update) aim(tracked, action, request);
    const corrected = request.update && (await this.update(request.update));
    if (action === 'resume') await this.refresh();
    if (action === 'resume' && tracked.run.stall) throw badInput(describeStall(tracked.run.stall, tracked.run.id));
    const { reached, skipped } = storeAction(tracked, action, request);
    writer.noteWish(action, reached);
    // The answer goes out first: in a large run, the loops take some milliseconds to get going.
    this.clock.after(0, () => this.attend());
    return { reached: reached.length, skipped, ...corrected };
  }

  async markDone(only: string): Promise<ActionResult> {
    const result = await this.inFolder(({ folder }) => markDone(this.tracked, folder, only));
    this.attend();
    return result;
  }

  setMaxRunning(maxRunning: number | null): void {
    setMaxRunning(this.tracked, maxRunning);
    this.attend();
  }

  get runFile() {
    const { file, folder, text } = originOf(this.tracked.run);
    return { file, folder, text };
  }

  async previewUpdate(source: RunFileSource): Promise<string[]> {
    return previewUpdate(this.tracked, await readCorrection(this.tracked, this.clusters, source)).changes;
  }

  pending(): Map<number, Action> {
    const pending = new Map<number, Action>();
    for (const attempt of this.tracked.live.withIntents()) {
      const action = pendingAction(attempt);
      if (action) pending.set(attempt.chunk, action);
    }
    return pending;
  }

  /** Planning asks for each chunk, and most runs type the same for all. */
  withFigures(typed: Resources): Resources {
    const scheduler = this.cluster?.connection.openScheduler ?? null;
    if (this.lastFigured?.typed !== typed || this.lastFigured.scheduler !== scheduler)
      this.lastFigured = { typed, scheduler, resources: withFigures(scheduler?.figures ?? [], typed) };
    return this.lastFigured.resources;
  }

  blocked(): string[] {
    return whyBlocked(this.tracked.live.filter(isBlocked));
  }

  record(change: Change): void {
    const { waiting } = this.tracked.counts;
    commitAndRetry(this.tracked, change, this.site().config);
    if (this.tracked.counts.waiting > waiting) this.attend();
  }

  isLive = isLive;

  jobOf(attempt: LaunchedAttempt) {
    const array = this.tracked.arrayOf(attempt);
    const { memoryBytes, timeSeconds } = array.resources;
    const job = array.jobId === null ? null : { id: array.jobId, task: taskOf(array, attempt.task) };
    return { job, memoryBytes, timeSeconds, version: array.version };
  }

  filesOf(attempt: LaunchedAttempt) {
    return filesOf(this.tracked.run.folder, placedIn(this.tracked.arrayOf(attempt), attempt));
  }

  findFiles(attempt: LaunchedAttempt) {
    return Promise.resolve(this.filesOf(attempt));
  }

  outputPath(attempt: LaunchedAttempt, { file }: Output): string {
    return `${outputsOf(this.tracked.run.folder, attempt)}/${file}`;
  }

  variablesOf(chunk: number, last: LaunchedAttempt | undefined): Record<string, string> {
    return Object.fromEntries(chunkVariables(this.tracked.run, last ?? { chunk, number: 1 }));
  }

  explain(state: ChunkState, cause: Cause | null, last: LaunchedAttempt | undefined): string | null {
    const { run, troubles } = this.tracked;
    if (cause === 'submit') return run.refusal;
    if (state === 'done') return 'It was marked done by hand.';
    if (state === 'held') return run.guard.message ?? 'It was held from chunkwatch, and has no job in the queue.';
    if (state === 'killed') return 'It was killed from chunkwatch before it had a job.';
    if (state !== 'waiting') return null;
    if (last?.watch) return 'It is submitted again as soon as its last job is surely gone.';
    if (run.stall) return describeStall(run.stall, run.id);
    return troubles.submit ?? 'chunkwatch submits it when there is room, so keep chunkwatch running.';
  }

  summarise(): null {
    return null;
  }

  /** Without its folder, a run is busy only for as long as the scheduler has its jobs. */
  isBusy(): boolean {
    const { tracked } = this;
    const board = this.cluster?.board;
    if (!tracked.run.stall || !board) return this.isActive;
    const arrays = new Set([...tracked.live.values()].map((attempt) => tracked.arrayOf(attempt)));
    return [...arrays].some(({ name }) => board.matching(name, 0).some(isInQueue));
  }

  beforeErasing(what: Removed, isDeleting: boolean, others: readonly Run[]): Promise<string[]> {
    return this.whileIdle([], async ({ folder }) => {
      await folder.checkKeeper(this.tracked.run, lastArrayOf(this.tracked));
      return keptAtRisk(this.tracked, folder, what, isDeleting, others);
    }).catch((error: unknown) => {
      if (error instanceof FolderGone) return [];
      throw error;
    });
  }

  erase(what: Removed): Promise<void> {
    return this.whileIdle(undefined, ({ folder }) => folder.erase(this.tracked.run, lastArrayOf(this.tracked), what));
  }

  now(): number {
    return this.cluster?.host.now() ?? this.clock.now();
  }

  // What follows is for its cluster.

  get queueUse() {
    const { tracked } = this;
    return { jobs: jobsInQueue(tracked), wantsMore: tracked.counts.waiting > 0 && !tracked.run.stall };
  }

  noteRoom(): void {
    if (this.tracked.counts.waiting > 0) this.writer.wake(true);
  }

  noteProblem(problem: string): void {
    this.tracked.setTrouble('queue', this.isActive ? problem : null);
  }

  async prepare(listing: Listing, scheduler: Scheduler): Promise<void> {
    if (!this.isActive) return;
    confirmArrays(this.tracked, listing, this.told);
    this.absences.count(listing);
    this.throttles.lowerCeilings(listing);
    if (scheduler.gapLiftsThrottle) closeGaps(this.tracked, listing);
    await explainErrors(wantRecords(this.tracked, listing, this.told, this.watcher.recent), scheduler);
  }

  noteListing(listing: Listing): Promise<void> {
    return this.watcher.looks.offer(listing);
  }

  async giveOrders(scheduler: Scheduler, names: ReadonlyMap<string, string>): Promise<boolean> {
    try {
      const hasActed = await carryOutOrders(this.tracked, scheduler, names, this.told);
      this.tracked.setTrouble('orders', null);
      return hasActed;
    } catch (error) {
      this.tracked.setTrouble('orders', messageOf(error));
      return false;
    }
  }

  private get cluster(): Cluster | undefined {
    return this.clusters.get(this.tracked.run.cluster);
  }

  private site(): Site {
    const { tracked, clock, told, absences } = this;
    const cluster = this.clusters.find(tracked.run.cluster);
    if (this.lastSite?.cluster !== cluster)
      this.lastSite = {
        cluster,
        clock,
        told,
        absences,
        config: cluster.config,
        folder: cluster.remote.runFolder(tracked.run.folder),
      };
    return this.lastSite;
  }

  private attend(): void {
    this.cluster?.attend();
    this.watcher.looks.wake();
    this.writer.wake(true);
  }

  /** For what a user waits for. */
  private inFolder<Result>(task: (site: Site) => Promise<Result>): Promise<Result> {
    const site = this.site();
    return site.cluster.connection.onBehalf(() => this.writer.exclusively(site, () => task(site)));
  }

  /** For deleting. Nothing is submitted until the task has ended, and without a folder there is nothing to do. */
  private async whileIdle<Result>(withoutFolder: Result, task: (site: Site) => Promise<Result>): Promise<Result> {
    const { cluster, folder } = this.site();
    if (!(await cluster.connection.onBehalf(() => folder.exists()))) return withoutFolder;
    return this.inFolder((site) => (this.isBusy() ? Promise.reject(stillActive(this.tracked.run)) : task(site)));
  }

  private async update(source: RunFileSource): Promise<Pick<ActionResult, 'changes' | 'warnings'>> {
    const correction = await readCorrection(this.tracked, this.clusters, source);
    // A mistake in the file shows even while the cluster cannot be reached.
    const { warnings = [] } = previewUpdate(this.tracked, correction).spec;
    const changes = await this.inFolder(({ folder }) => update(this.tracked, folder, correction)).finally(() =>
      this.attend(),
    );
    return { changes, ...(warnings.length > 0 && { warnings }) };
  }
}

/** For what can be done only to a run that was started from a run file. */
export function launched({ driver, run }: TrackedRun): LaunchedDriver {
  if (driver instanceof LaunchedDriver) return driver;
  throw badInput(`This works only for a run that was started from a run file, and ${run.spec.name} was adopted.`);
}
