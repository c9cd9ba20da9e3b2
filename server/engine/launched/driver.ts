/** A run that chunkwatch submits itself. It has two loops of its own: one looks at its files, and one writes and submits. */
import type { ResumeRequest } from '../../model/api/requests';
import type { ActionResult, ChunkView } from '../../model/api/views';
import { isLive, type LaunchedAttempt } from '../../model/attempt/attempt';
import type { UserAction } from '../../model/attempt/intents';
import { isBlocked, whyBlocked } from '../../model/attempt/judge';
import { type Action, abilities } from '../../model/attempt/states';
import { badInput, FolderGone } from '../../model/errors';
import type { Removed } from '../../model/run/collection';
import { taskOf } from '../../model/run/job-array';
import type { Output, Resources, Run } from '../../model/run/run';
import { describeStall } from '../../model/run/stall';
import { wholeIdOf } from '../../model/steps/names';
import { withFigures } from '../../schedulers/figures';
import type { Scheduler } from '../../schedulers/scheduler';
import { filesOf, outputsOf } from '../../sources/native/layout';
import { placedIn } from '../../sources/native/run-folder';
import { chunkVariables } from '../../sources/native/stage';
import type { Clock } from '../../system/clock';
import { waitAtMost } from '../../system/timing';
import type { Cluster } from '../clusters/cluster';
import type { Clusters } from '../clusters/registry';
import type { Change } from '../runs/change';
import { type Driver, stillActive, type Traits } from '../runs/driver';
import type { FolderAbsence } from '../runs/folder-absence';
import type { Runs } from '../runs/registry';
import type { TrackedRun } from '../runs/tracked-run';
import { Absences } from './absences';
import { markDone, pendingActions, refuseIfCleaned, setMaxRunning, storeAction } from './actions';
import { isBusy } from './busy';
import { explain } from './explain';
import { keptAtRisk } from './kept';
import { LastTold } from './last-told';
import { LaunchedMember } from './member';
import { commitAndRetry } from './retries';
import type { Site } from './site';
import { lastArrayOf, Submitter } from './submitter';
import { Throttles } from './throttles';
import { takeSpecs } from './take-specs';
import { noTurns, type Turns } from './turns';
import { Watcher } from './watcher';
import { type Siblings, Writer } from './writer';

// A resume is stored even while the folder does not answer, and is then applied to what that turns out to hold.
const waitForFolderMs = 5000;

export class LaunchedDriver implements Driver<LaunchedAttempt> {
  readonly folderAbsence: FolderAbsence;
  private readonly watcher: Watcher;
  private readonly writer: Writer;
  private readonly member: LaunchedMember;
  private readonly told: LastTold;
  private readonly absences: Absences;
  private lastSite: Site | null = null;
  private lastFigured: { typed: Resources; scheduler: Scheduler | null; resources: Resources } | null = null;

  constructor(
    readonly tracked: TrackedRun,
    private readonly runs: Runs,
    private readonly clusters: Clusters,
    private readonly clock: Clock,
    private readonly turnsOf: (tracked: TrackedRun) => Turns = () => noTurns,
  ) {
    this.told = new LastTold(clock);
    this.absences = new Absences(tracked, this.told, clock);
    const throttles = new Throttles(tracked, clock);
    const submitter = new Submitter(tracked, throttles, ({ cluster }) => cluster.roomFor(this.member));
    const site = () => (this.cluster ? this.site() : null);
    const siblings: Siblings = {
      takeSpecs: ({ cluster }) => takeSpecs(runs, runs.wholeOf(tracked), cluster),
      askEarlier: (anew) => this.askEarlier(anew),
      together: (work) => runs.commits.together(work),
    };
    this.writer = new Writer(tracked, submitter, siblings, clock, site, () => this.watcher.looks.wake());
    this.watcher = new Watcher(tracked, this.writer, this.told, clock, site);
    this.folderAbsence = this.watcher.folderAbsence;
    const { watcher, writer, told, absences } = this;
    const parts = { watcher, writer, submitter, throttles, told, absences };
    this.member = new LaunchedMember(tracked, { ...parts, site: () => this.site() });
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
    const { live, counts, readyCount, links } = this.tracked;
    return live.size > 0 || readyCount > 0 || (counts.waiting > 0 && links?.awaitedState === 'running');
  }

  get turns(): Turns {
    return this.turnsOf(this.tracked);
  }

  start(): void {
    this.turns.wake();
    this.watcher.looks.start();
    this.writer.start();
    this.clusters.join(this.tracked.run.cluster, this.member);
    this.writer.wake(true);
  }

  async stop(): Promise<void> {
    this.clusters.leave(this.tracked.run.cluster, this.member);
    await Promise.all([this.watcher.looks.stop(), this.writer.stop()]);
  }

  /** Only chunkwatch changes its outputs, so what has been fetched can be merged even with the cluster out of reach. */
  async refresh(): Promise<void> {
    if ((this.writer.isSure && this.turns.isCurrent) || !this.cluster) return;
    const asked = this.turns.hear().then(() => this.inFolder(async () => {}));
    await waitAtMost(this.clock, waitForFolderMs, asked);
  }

  /** Takes in the arrays that the relay has added. */
  catchUp(): Promise<void> {
    return this.writer.askAgain(this.site());
  }

  goOn(): void {
    this.watcher.looks.wake();
    this.writer.wake(true);
  }

  async act(action: Action, request: ResumeRequest): Promise<ActionResult> {
    await this.prepareFor(action);
    const { reached, skipped } = storeAction(this.tracked, action, request);
    this.carryOut(action, reached);
    return { reached: reached.length, skipped };
  }

  /** Throws if that cannot be stored. */
  async prepareFor(action: UserAction): Promise<void> {
    const { tracked } = this;
    // A resume often follows a correction of the configuration. A kill must work even when that is broken.
    if (action === 'resume') await this.clusters.reload();
    refuseIfCleaned(tracked);
    if (action !== 'resume') return;
    await this.refresh();
    if (tracked.run.stall) throw badInput(describeStall(tracked.run.stall, wholeIdOf(tracked.run)));
  }

  /** For what has just been stored. */
  carryOut(action: UserAction, chunks: readonly number[]): void {
    this.writer.noteWish(action, chunks);
    // The answer goes out first: in a large run, the loops take some milliseconds to get going.
    this.clock.after(0, () => this.attend());
  }

  noteInputs(): void {
    if (this.tracked.live.withIntents().some(({ watch }) => watch.stop?.cancel === 'due')) return this.attend();
    this.cluster?.noteWork();
    this.writer.wake(this.tracked.readyCount > 0);
  }

  async markDone(only: string, dryRun?: boolean): Promise<ActionResult> {
    await this.turns.hear();
    const result = await this.inFolder(({ folder }) => markDone(this.tracked, folder, only, dryRun));
    this.attend();
    return result;
  }

  setMaxRunning(maxRunning: number | null): void {
    setMaxRunning(this.tracked, maxRunning);
    this.attend();
  }

  pending(): Map<number, Action> {
    return pendingActions(this.tracked);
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

  explain(chunk: ChunkView, last: LaunchedAttempt | undefined): string | null {
    return explain(this.runs.wholeOf(this.tracked), this.tracked, chunk, last);
  }

  summarise(): null {
    return null;
  }

  isBusy(): boolean {
    return isBusy(this.tracked, this.cluster);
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

  private get cluster(): Cluster | undefined {
    return this.clusters.get(this.tracked.run.cluster);
  }

  private site(): Site {
    const { tracked, clock, told, absences } = this;
    const cluster = this.clusters.find(tracked.run.cluster);
    if (this.lastSite?.cluster === cluster) return this.lastSite;
    const folder = cluster.remote.runFolder(tracked.run.folder);
    return (this.lastSite = { cluster, clock, told, absences, turns: this.turns, config: cluster.config, folder });
  }

  private attend(): void {
    this.cluster?.attend();
    this.goOn();
  }

  private async askEarlier(anew = false): Promise<void> {
    for (const earlier of this.runs.wholeOf(this.tracked).earlierOf(this.tracked).map(launched)) {
      if (anew) await earlier.catchUp();
      else if (!earlier.writer.hasAsked) await earlier.writer.exclusively(earlier.site(), async () => {});
      if (!earlier.writer.hasAsked) throw new FolderGone(earlier.tracked.run.stall?.reason.replace(/\.$/, '') ?? '');
    }
  }

  /** For what a user waits for. */
  inFolder<Result>(task: (site: Site) => Promise<Result>): Promise<Result> {
    const site = this.site();
    return site.cluster.connection.onBehalf(() => this.writer.exclusively(site, () => task(site)));
  }

  /** For deleting. Nothing is submitted until the task has ended, and without a folder there is nothing to do. */
  private async whileIdle<Result>(withoutFolder: Result, task: (site: Site) => Promise<Result>): Promise<Result> {
    const { cluster, folder } = this.site();
    if (!(await cluster.connection.onBehalf(() => folder.exists()))) return withoutFolder;
    await this.turns.hear();
    return this.inFolder((site) => (this.isBusy() ? Promise.reject(stillActive(this.tracked.run)) : task(site)));
  }
}

/** For what can be done only to a run that was started from a run file. */
export function launched({ driver, run }: TrackedRun): LaunchedDriver {
  if (driver instanceof LaunchedDriver) return driver;
  throw badInput(`This works only for a run that was started from a run file, and ${run.spec.name} was adopted.`);
}
