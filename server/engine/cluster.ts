/** Watches one cluster, in three loops that never wait for each other: the scheduler, the status files, and transfers. */
import type { Host } from '../hosts/host';
import { hasEnded } from '../model/attempt';
import type { ClusterConfig } from '../model/cluster';
import { messageOf } from '../model/errors';
import type { Job } from '../model/job';
import type { ClusterView } from '../model/views';
import type { Scheduler } from '../schedulers/scheduler';
import type { Home } from '../system/paths';
import { Loop, Turns } from '../system/timing';
import { confirmArrays } from './confirm';
import { Connection } from './connection';
import { Fetcher } from './fetcher';
import { look } from './look';
import { carryOutOrders } from './orders';
import { Pace } from './pace';
import { accountingWindow, explainErrors, QueueView } from './queue-view';
import { lowerCeilings, Submitter } from './submitter';
import type { TrackedRun } from './tracked-run';

const untilWoken = Infinity;

export class Cluster {
  readonly connection: Connection;
  readonly host: Host;
  private readonly runs = new Map<TrackedRun, { submitter: Submitter; fetcher: Fetcher }>();
  private readonly pace: Pace;
  private readonly loops: Record<'scheduler' | 'files' | 'transfer', Loop>;
  private readonly looks = new Turns();
  private listing: { at: number; tookMs: number; byId: Map<string, Job> } | null = null;
  private problem: string | null = null;
  private accountingFailures = 0;
  private mustSubmit = false;
  private pollWanted = false;

  constructor(
    readonly config: ClusterConfig,
    private readonly home: Home,
    private readonly onChange: () => void,
  ) {
    this.connection = new Connection(config, home, onChange);
    this.host = this.connection.host;
    this.pace = new Pace(config.pollMs);
    const onError = (error: unknown) => {
      console.error(`Cluster ${config.name}:`, error);
      this.setProblem(messageOf(error));
      return config.pollMs;
    };
    this.loops = {
      scheduler: new Loop(() => this.schedulerStep(), onError),
      files: new Loop(() => this.filesStep(), onError),
      transfer: new Loop(() => this.transferStep(), onError),
    };
  }

  get view(): ClusterView {
    return this.connection.view({
      problem: this.problem,
      polledAt: this.listing?.at ?? null,
      pollMs: this.listing?.tookMs ?? null,
    });
  }

  add(tracked: TrackedRun): void {
    this.runs.set(tracked, {
      submitter: new Submitter(tracked, this.host, this.config, this.pace.shortMs),
      fetcher: new Fetcher(tracked, this.host, this.home, this.config.fileLatencyMs),
    });
    this.attend();
  }

  /** The user has asked for something: act on it now, and look again soon. */
  attend(): void {
    this.host.allowRetry();
    this.pace.attend();
    this.mustSubmit = true;
    for (const loop of Object.values(this.loops)) loop.wake();
  }

  /** Polls soon, also when no run is active. */
  refresh(): void {
    this.pollWanted = true;
    this.attend();
  }

  async stop(): Promise<void> {
    const stopping = Object.values(this.loops).map((loop) => loop.stop());
    this.host.close();
    await Promise.all(stopping);
  }

  private activeRuns(): TrackedRun[] {
    return [...this.runs.keys()].filter((tracked) => tracked.isActive);
  }

  private setProblem(problem: string | null): void {
    this.problem = problem;
    for (const tracked of this.runs.keys()) tracked.setTrouble('queue', tracked.isActive ? problem : null);
    this.onChange();
  }

  private async schedulerStep(): Promise<number> {
    if (this.activeRuns().length === 0 && !this.pollWanted) return untilWoken;
    if (this.pace.pauseLeft() > 0) return this.pace.pauseLeft();
    try {
      const scheduler = await this.connection.scheduler();
      // An order goes before a poll that is due, unless the last listing is too old to vouch for the ids.
      await this.giveOrders(scheduler);
      if (this.pace.untilPoll() <= 0) {
        await this.poll(scheduler);
        await this.giveOrders(scheduler);
      }
      if (this.mustSubmit && (await this.submit(scheduler))) return 0;
    } catch (error) {
      this.setProblem(messageOf(error));
      this.pace.pause(this.host.connection !== 'connected');
      return this.pace.pauseLeft();
    }
    return this.pace.untilPoll();
  }

  private async giveOrders(scheduler: Scheduler): Promise<void> {
    if (!this.listing || Date.now() - this.listing.at > 2 * this.config.pollMs + 60_000) return;
    for (const tracked of this.activeRuns()) {
      if (await carryOutOrders(tracked, scheduler, this.listing.byId)) this.pace.acted();
    }
  }

  private async poll(scheduler: Scheduler): Promise<void> {
    const runs = this.activeRuns();
    this.pace.polled();
    this.pollWanted = false;
    const view = new QueueView(Date.now(), await scheduler.list());
    for (const tracked of runs) {
      confirmArrays(tracked, view);
      lowerCeilings(tracked, view);
    }
    await explainErrors(runs, view, scheduler);
    const window = accountingWindow(runs, view);
    if (window) {
      const records = await scheduler.finished(window).catch(() => undefined);
      // One failure may pass. After two, chunks no longer wait for accounting.
      this.accountingFailures = records === undefined ? this.accountingFailures + 1 : 0;
      view.addAccounting(records === undefined && this.accountingFailures < 2 ? [] : (records ?? null));
    }
    this.listing = {
      at: view.askedAt,
      tookMs: Date.now() - view.askedAt,
      byId: new Map(view.jobs.map((job) => [job.id, job])),
    };
    await this.lookAt(runs, view);
    this.setProblem(null);
    this.mustSubmit = true;
  }

  /** Gives whether there may be more to submit. */
  private async submit(scheduler: Scheduler): Promise<boolean> {
    this.mustSubmit = false;
    const limit = this.config.maxQueued;
    for (const tracked of this.activeRuns().sort((a, b) => a.live.size - b.live.size)) {
      const free = limit - this.activeRuns().reduce((sum, { live }) => sum + live.size, 0);
      try {
        if (!(await this.runs.get(tracked)?.submitter.step(scheduler, { free, limit }))) continue;
        this.mustSubmit = true;
        this.pace.acted();
        if (tracked.troubles.submit) this.pace.hurry();
        this.loops.files.wake();
      } catch (error) {
        tracked.setTrouble('submit', `Chunks cannot be submitted for now: ${messageOf(error)}`);
      }
    }
    return this.mustSubmit;
  }

  private async filesStep(): Promise<number> {
    const began = Date.now();
    const runs = this.activeRuns().filter(({ live }) => live.size > 0);
    if (runs.length === 0) return untilWoken;
    await this.lookAt(runs, null);
    for (const tracked of runs) tracked.sampleConcurrency();
    return Math.max(this.config.filePollMs / 5, began + this.config.filePollMs - Date.now());
  }

  private lookAt(runs: readonly TrackedRun[], view: QueueView | null): Promise<void> {
    return this.looks.take(async () => {
      const lookout = {
        host: this.host,
        scheduler: this.connection.openScheduler,
        fileLatencyMs: this.config.fileLatencyMs,
      };
      for (const tracked of runs) {
        if (tracked.live.size === 0 || !(await look(tracked, lookout, view))) continue;
        if (!tracked.isActive) tracked.setTrouble('files', null);
        // Only the scheduler's word is missing, so the run's end need not wait for a whole poll.
        if (!view && [...tracked.live.values()].every(({ state }) => hasEnded(state))) this.pace.hurry();
        this.loops.scheduler.wake();
        if (tracked.run.tally.unfetched > 0) this.loops.transfer.wake();
      }
    });
  }

  private async transferStep(): Promise<number> {
    const behind = () => [...this.runs].filter(([{ run }]) => run.tally.unfetched > 0);
    for (const [, { fetcher }] of behind()) await fetcher.pass();
    return behind().length > 0 ? this.config.filePollMs : untilWoken;
  }
}
