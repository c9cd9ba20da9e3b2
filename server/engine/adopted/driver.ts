/** A run that something else launched. It is kept as its source sees it, and actions are passed on to that source. */
import type { AgainPlan } from '../../model/api/again-views';
import type { ResumeRequest } from '../../model/api/requests';
import type { ActionResult, ChunkView } from '../../model/api/views';
import { type AdoptedAttempt, hasEnded } from '../../model/attempt/attempt';
import { whyBlocked } from '../../model/attempt/judge';
import { type Ability, type Action, actions, stateOfCell, toCell } from '../../model/attempt/states';
import { isWaitForJobs } from '../../model/cluster/job';
import { badInput, FolderGone, FolderReplaced, messageOf } from '../../model/errors';
import { formatRanges, numbersIn } from '../../model/ranges';
import type { Result } from '../../model/run/collection';
import { noRequest } from '../../model/run/resources';
import type { Output, Run } from '../../model/run/run';
import { isForeign, sourceOf } from '../../sources';
import type { Reached, RunEvidence, SourceContext, SourceKind, SourceRun, Wish } from '../../sources/source';
import { actOnLive, jobOf, measuredByScheduler } from '../../sources/tool-jobs';
import { judgeChunks } from '../../sources/verdicts';
import type { Clock } from '../../system/clock';
import { Mutex, untilWoken } from '../../system/timing';
import type { Cluster } from '../clusters/cluster';
import type { Listing } from '../clusters/listing';
import { LookLoop } from '../clusters/look-loop';
import type { Member } from '../clusters/member';
import type { Clusters } from '../clusters/registry';
import { withCommands } from '../jobs/job-actions';
import { accountingLagMs } from '../jobs/job-board';
import { actionEvents, aim, chosenChunks, wishOf } from '../runs/actions';
import type { Change } from '../runs/change';
import { type AttemptFiles, type Driver, stillActive, type Traits } from '../runs/driver';
import { FolderAbsence } from '../runs/folder-absence';
import type { TrackedRun } from '../runs/tracked-run';
import { contextOn } from './context';
import { byChunk, withIntent } from './intents';
import { keepLogs } from './logs';
import { lastAdopted, Recorder } from './recorder';

const watchedOnly = 'This folder belongs to someone else, so it is watched only.';
const killPatienceMs = 45_000;

export class AdoptedDriver implements Driver<AdoptedAttempt>, Member {
  readonly folderAbsence: FolderAbsence;
  private readonly source: SourceKind;
  private readonly isForeign: boolean;
  private readonly looks: LookLoop;
  private readonly recorder: Recorder;
  /** Looks and actions take turns, so that an action is aimed by the look before it. */
  private readonly mutex = new Mutex();
  private parsed: { from: unknown; origin: unknown } | null = null;
  private lastContext: { cluster: Cluster; context: SourceContext } | null = null;
  private gone: FolderGone | null = null;
  private blockedReasons: string[] = [];
  private lookedAt = 0;

  constructor(
    private readonly tracked: TrackedRun,
    private readonly clusters: Clusters,
    private readonly clock: Clock,
  ) {
    this.folderAbsence = new FolderAbsence(clock);
    this.source = sourceOf(tracked.run);
    this.isForeign = isForeign(tracked.run);
    this.recorder = new Recorder(tracked, !this.source.recognise);
    this.looks = new LookLoop(
      clock,
      (listing) => this.look(listing),
      (error) => tracked.setTrouble('files', messageOf(error)),
    );
  }

  get traits(): Traits {
    const { source } = this;
    const all: readonly Ability[] = source.runsJobsAgain ? [...actions, 'run-again'] : actions;
    const own: readonly Ability[] = this.gone ? ['kill'] : all;
    return {
      can: this.isForeign ? [] : own,
      version: null,
      resumeWarning: source.resumeWarning ?? null,
      namesOutputsLate: source.namesOutputsLate ?? false,
      keepsOriginals: this.isForeign || (!source.erase && !this.gone),
      settings: source.settings?.(this.run) ?? {},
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
    if (!this.cluster.lastPoll) await this.cluster.polled();
    await this.mutex.run(() => this.observe());
    if (this.gone instanceof FolderReplaced) throw this.gone;
  }

  async act(action: Action, request: ResumeRequest): Promise<ActionResult> {
    const { tracked, clock } = this;
    if (action === 'resume') await this.clusters.reload();
    if (this.isForeign) throw badInput(watchedOnly);
    // Its tool, or the action before this one, may have submitted a job a moment ago, which must be neither missed nor doubled.
    await this.cluster.polled(this.source.readsFiles || tracked.run.intents.length > 0 ? 0 : undefined);
    try {
      const live = () =>
        aim(tracked, 'kill', { only: request.only }).reached.filter(
          (chunk) => tracked.cellOf(chunk) !== toCell('waiting'),
        );
      if (request.unfinished && live().length > 0) {
        await this.mutex.run(() => this.actNow('kill', { only: formatRanges(live()) }));
        for (const until = clock.steady() + killPatienceMs; live().length > 0 && clock.steady() < until; )
          await this.cluster.polled(0);
      }
      return await this.mutex.run(() => this.actNow(action, request));
    } finally {
      this.clusters.get(tracked.run.cluster)?.attend();
      this.looks.wake();
    }
  }

  async planAgain(request: ResumeRequest): Promise<AgainPlan> {
    const { tracked, cluster } = this;
    const { reached } = aim(tracked, 'resume', { ...request, part: 'again' });
    const jobs = reached.flatMap((chunk) => jobOf(cluster.board, lastAdopted(tracked, chunk)) ?? []);
    return cluster.board.planAgain(jobs, wishOf(request));
  }

  pending(): Map<number, Action> {
    return byChunk(this.tracked.run.intents);
  }

  blocked(): string[] {
    return this.blockedReasons;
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
    return files.log === null ? { ...files, job: jobOf(this.cluster.board, attempt) } : files;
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
    const { tracked, source } = this;
    if (!source.summarise) return null;
    const lasts = Array.from(tracked.cells, (_, i) => lastAdopted(tracked, i + 1));
    // Its tool has reset or removed that job since, so the result is no longer the run's.
    const attempts = lasts.map((last) => (last?.redone ? undefined : last));
    return source.summarise({ ...this.run, spent }, merged, attempts);
  }

  isBusy(withFiles: boolean): boolean {
    return withFiles && this.isActive;
  }

  /** Its tool may have submitted a job since the last look. */
  async beforeErasing(): Promise<string[]> {
    if (this.isForeign || !this.source.erase) return [];
    await this.cluster.connection.onBehalf(() => this.refresh());
    if (this.isActive) throw stillActive(this.tracked.run);
    return [];
  }

  async erase(): Promise<void> {
    if (this.isForeign) return;
    await this.cluster.connection.onBehalf(async () => this.source.erase?.(this.run, this.context));
  }

  now(): number {
    return this.clusters.get(this.tracked.run.cluster)?.host.now() ?? this.clock.now();
  }

  // What follows is for its cluster.

  noteProblem(problem: string): void {
    this.tracked.setTrouble('queue', this.isActive ? problem : null);
  }

  noteListing(listing: Listing): Promise<void> {
    return this.looks.offer(listing);
  }

  private get cluster(): Cluster {
    return this.clusters.find(this.tracked.run.cluster);
  }

  private get context(): SourceContext {
    const { cluster } = this;
    if (this.lastContext?.cluster !== cluster) this.lastContext = { cluster, context: contextOn(cluster) };
    return this.lastContext.context;
  }

  private get run(): SourceRun<unknown> {
    const { run } = this.tracked;
    if (!this.parsed || this.parsed.from !== run.origin)
      this.parsed = { from: run.origin, origin: this.source.originSchema.parse(run.origin) };
    return { ...run, origin: this.parsed.origin };
  }

  /** Gives the time until the next look. */
  private async look(listing: Listing | null): Promise<number> {
    const { tracked, clock, source } = this;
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
          if (listing) await this.recorder.takeRecords(cluster.board);
          // A job ends a little after its result, and accounting comes later still.
          if (began - this.lookedAt > 3 * pollMs + accountingLagMs) this.recorder.unmeasured.clear();
        } else if (listing || isBetweenPolls()) {
          await this.observe();
          await this.sendLeftOver();
        }
      })
      .catch((error: unknown) => tracked.setTrouble('files', messageOf(error)));
    if (listing) await tracked.recount();
    if (listing && cluster.answering) tracked.setTrouble('queue', null);
    return isBetweenPolls() ? Math.max(filePollMs / 5, began + filePollMs - clock.steady()) : untilWoken;
  }

  /** Once the folder is gone for good, what the scheduler says of the chunks that had not ended is all there is. */
  private withoutFolder({ jobs, config }: SourceContext): RunEvidence<unknown>['chunks'] {
    const { tracked } = this;
    if (!this.folderAbsence.isForGood(config.fileLatencyMs)) return [];
    return Array.from(tracked.cells, (cell, i) => {
      const last = hasEnded(stateOfCell(cell)) ? undefined : lastAdopted(tracked, i + 1);
      if (!last) return undefined;
      const job = jobOf(jobs, last);
      return { info: last.info, job, proof: 'result', measured: measuredByScheduler(job) };
    });
  }

  private async observe(): Promise<void> {
    const { tracked, source, context, cluster } = this;
    // We have deleted what shows that its chunks are done.
    if (tracked.run.collection.removed && source.erase) return;
    const listedAt = cluster.lastPoll?.listedAt ?? 0;
    let evidence: RunEvidence<unknown>;
    try {
      evidence = await this.folderAbsence.reading(() => source.observe(this.run, context));
      this.gone = null;
    } catch (error) {
      if (!(error instanceof FolderGone)) throw error;
      this.gone = error;
      const reason = error.message;
      evidence = { chunks: this.withoutFolder(context), stall: { reason, remedy: null }, notice: reason };
    }
    const chunks = await judgeChunks(evidence.chunks, context.files, {
      now: cluster.host.now(),
      listedAt,
      fileLatencyMs: cluster.config.fileLatencyMs,
      isForeign: this.isForeign,
      isFolderGone: this.gone !== null,
    });
    if (evidence.grown) {
      const { origin = tracked.run.origin, ...parts } = evidence.grown;
      const { spec } = tracked.run;
      tracked.commit({ run: { origin, spec: Object.keys(parts).length > 0 ? { ...spec, ...parts } : spec } });
    }
    this.blockedReasons = whyBlocked(chunks);
    this.recorder.record(chunks, listedAt, { stall: evidence.stall ?? null });
    this.lookedAt = this.clock.steady();
    tracked.setTrouble('files', this.gone?.message ?? null);
    tracked.setTrouble('source', this.isForeign && !this.gone ? watchedOnly : (evidence.notice ?? null));
    await evidence.tell?.(chunks.flatMap((chunk) => chunk ?? []));
  }

  private async actNow(action: Action, request: ResumeRequest): Promise<ActionResult> {
    const { tracked } = this;
    await this.observe();
    if (this.gone && action !== 'kill') throw badInput(this.gone.message);
    const { reached: aimed, skipped } = aim(tracked, action, request);
    if (request.update || aimed.some((chunk) => tracked.cellOf(chunk) === toCell('done')))
      throw badInput('--update, and running again what is done, need a run that was started from a run file.');
    if (aimed.length === 0) return { reached: 0, skipped, note: this.whyNone(action, request) };
    const { reached, ...rest } = await this.send(action, aimed, wishOf(request));
    return withCommands({ ...rest, reached: reached.length, skipped: skipped + aimed.length - reached.length });
  }

  /** A chunk that waits for another job looks held to its user. */
  private whyNone(action: Action, { only }: ResumeRequest): string | undefined {
    const { tracked } = this;
    const queued = chosenChunks(tracked, only).find((chunk) => tracked.cellOf(chunk) === toCell('queued'));
    const reason = queued === undefined ? null : (lastAdopted(tracked, queued)?.evidence ?? null);
    return action === 'resume' && isWaitForJobs(reason) ? (reason ?? undefined) : undefined;
  }

  /** The intent is stored first, and stays until its effect shows. */
  private async send(action: Action, aimed: readonly number[], wish: Wish): Promise<Reached<number>> {
    const { tracked, context } = this;
    const chosen = new Map(aimed.map((chunk) => [chunk, lastAdopted(tracked, chunk)]));
    if (action === 'resume' && this.source.reusedLogs)
      await keepLogs(
        tracked,
        context.host,
        [...chosen.values()].flatMap((last) => last ?? []),
        this.source.reusedLogs,
      );
    const before = tracked.run.intents;
    const sent = (chunks: readonly number[]) => withIntent(before, action, chunks, this.now());
    tracked.commit({ run: { intents: withIntent(before, action, aimed, null) } });
    let result: Reached<number>;
    try {
      result = this.gone
        ? (await actOnLive(context.jobs, action, chosen)).result
        : await this.source.act(this.run, context, action, chosen, wish);
    } catch (error) {
      // The user is told, so it is not tried again. Whatever part of it was done shows in the next look.
      tracked.commit({ run: { intents: before.filter(({ sentAt }) => sentAt !== null) } });
      throw error;
    }
    const resumed = action === 'resume' ? result.reached : [];
    const goesOn = (chunk: number) => toCell(tracked.cellOf(chunk) === toCell('suspended') ? 'running' : 'queued');
    this.recorder.forget(resumed);
    tracked.commit({
      run: { intents: sent(result.reached).filter(({ sentAt }) => sentAt !== null) },
      cells: new Map(resumed.map((chunk) => [chunk, goesOn(chunk)])),
      events: actionEvents(action, result.reached, wish),
    });
    return result;
  }

  /** After a crash in the middle of an action. A resume may have submitted its jobs, so it is never sent twice. */
  private async sendLeftOver(): Promise<void> {
    const { tracked } = this;
    const intent = tracked.run.intents.find(({ sentAt }) => sentAt === null);
    if (!intent) return;
    const chunks = [...numbersIn(intent.chunks)];
    if (intent.action === 'resume') {
      tracked.commit({ run: { intents: withIntent(tracked.run.intents, 'resume', chunks, this.now()) } });
      return;
    }
    await this.send(intent.action, aim(tracked, intent.action, { only: formatRanges(chunks) }).reached, noRequest);
  }
}
