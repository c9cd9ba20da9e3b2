/** Watches one cluster, in three loops that never wait for each other: the scheduler, the status files, and transfers. */
import { Host } from '../../hosts/host';
import { linkToThisMachine } from '../../hosts/this-machine';
import { hasEnded } from '../../model/attempt/attempt';
import { runIdIn } from '../../model/run/batches';
import type { ClusterConfig } from '../../model/cluster/config';
import type { ClusterView } from '../../model/api/cluster-views';
import { messageOf } from '../../model/errors';
import type { Job } from '../../model/cluster/job';
import { sum } from '../../model/lists';
import { resubmit } from '../../schedulers/resubmit';
import type { Scheduler } from '../../schedulers/scheduler';
import { FolderReader } from '../../sources/folder-reader';
import type { Surroundings } from '../../sources/follower';
import type { JobStore } from '../../store/jobs';
import type { Home } from '../../system/paths';
import { systemClock } from '../../system/clock';
import { Loop, Mutex } from '../../system/timing';
import { Connection } from './connection';
import { Fetcher } from '../outputs/fetcher';
import { Following } from '../adopted/driver';
import { JobBoard } from '../jobs/job-board';
import { look } from '../launched/look';
import { carryOutOrders } from '../launched/orders';
import { Pace } from './pace';
import { Poller } from './poller';
import type { Publisher } from '../runs/publisher';
import type { QueueView } from './listing';
import { Submitter } from '../launched/submitter';
import { jobsInQueue } from '../launched/throttles';
import type { TrackedRun } from '../runs/tracked-run';

const untilWoken = Infinity;

export class Cluster {
  readonly connection: Connection;
  readonly host: Host;
  /** This machine, for the part of an adopted run that lies on it. It starts when first asked. */
  readonly here = new Host(() => Promise.resolve(linkToThisMachine()), '');
  readonly board: JobBoard;
  readonly followed = new Map<TrackedRun, Following>();
  private readonly submitters = new Map<TrackedRun, Submitter>();
  private readonly fetchers = new Map<TrackedRun, Fetcher>();
  private readonly poller: Poller;
  private readonly pace: Pace;
  private readonly loops: Record<'scheduler' | 'files' | 'transfer', Loop>;
  private readonly looks = new Mutex();
  private problem: string | null = null;
  private mustSubmit = false;
  /** Those who wait for the next poll. */
  private waiting: { resolve: () => void; reject: (error: unknown) => void }[] = [];

  constructor(
    readonly config: ClusterConfig,
    private readonly home: Home,
    jobs: JobStore,
    private readonly publisher: Publisher,
  ) {
    this.connection = new Connection(config, home, () => publisher.clustersChanged());
    this.host = this.connection.host;
    this.pace = new Pace(config.pollMs);
    const forOrders = () => this.polled(this.vouchesMs).then(() => this.connection.scheduler());
    const afterOrder = () => {
      this.pace.acted();
      this.attend();
    };
    this.board = new JobBoard(jobs, forOrders, () => publisher.emit('jobs'), afterOrder);
    this.poller = new Poller(this.host, this.board);
    const onError = (error: unknown) => {
      console.error(`Cluster ${config.name}:`, error);
      this.setProblem(messageOf(error));
      return config.pollMs;
    };
    this.loops = {
      scheduler: new Loop(systemClock, () => this.schedulerStep(), onError).start(),
      files: new Loop(systemClock, () => this.filesStep(), onError).start(),
      transfer: new Loop(systemClock, () => this.transferStep(), onError).start(),
    };
  }

  get view(): ClusterView {
    return this.connection.view({
      problem: this.problem,
      polledAt: this.poller.listing?.at ?? null,
      pollMs: this.poller.listing?.tookMs ?? null,
    });
  }

  surroundings(): Surroundings {
    const { host, here, board: jobs, config, connection } = this;
    const submit: Surroundings['submit'] = async (script, request) =>
      resubmit(host, await connection.scheduler(), config.workdir, script, request);
    return { host, jobs, config, submit, files: new FolderReader(host, here) };
  }

  add(tracked: TrackedRun): void {
    const { host, config } = this;
    tracked.clock = () => host.now();
    if (tracked.source.kind === 'follower')
      this.followed.set(tracked, new Following(tracked, tracked.source, this.surroundings()));
    else this.submitters.set(tracked, new Submitter(tracked, host, config, this.pace.shortMs));
    this.fetchers.set(tracked, new Fetcher(tracked, host, this.here, this.home, config));
    this.attend();
  }

  remove(tracked: TrackedRun): void {
    for (const map of [this.followed, this.submitters, this.fetchers]) map.delete(tracked);
  }

  fetchNow(): void {
    this.host.allowRetry();
    this.loops.transfer.wake();
  }

  runOfJob({ name }: Job): string | null {
    const id = runIdIn(name);
    return [...this.submitters.keys()].find(({ run }) => run.id === id)?.run.id ?? null;
  }

  /** The user has asked for something: act on it now, and look again soon. */
  attend(): void {
    this.host.allowRetry();
    this.pace.attend();
    this.mustSubmit = true;
    for (const loop of Object.values(this.loops)) loop.wake();
  }

  /** Resolves once there is a listing no older than this. By default, that is as recent as the site's pace allows. */
  polled(maxAgeMs = this.pace.shortMs): Promise<void> {
    if (!this.problem && Date.now() - (this.poller.listing?.at ?? 0) < maxAgeMs) return Promise.resolve();
    return this.connection.onBehalf(() => {
      this.attend();
      return new Promise((resolve, reject) => this.waiting.push({ resolve, reject }));
    });
  }

  async lookBack(since: number): Promise<void> {
    await this.polled();
    await this.poller.lookBack(await this.connection.scheduler(), since);
  }

  async logIn(): Promise<void> {
    await this.connection.logIn();
    await this.polled(0);
  }

  async stop(): Promise<void> {
    const stopping = Object.values(this.loops).map((loop) => loop.stop());
    this.connection.close();
    this.here.close();
    await Promise.all(stopping);
    for (const { reject } of this.waiting) reject(new Error("The cluster's settings changed meanwhile. Try again."));
  }

  /** For how long a listing shows that an id is still the job that it was. */
  private get vouchesMs(): number {
    return 2 * this.config.pollMs + 60_000;
  }

  private activeRuns(): TrackedRun[] {
    return [...this.submitters.keys()].filter((tracked) => tracked.isActive);
  }

  private setProblem(problem: string | null): void {
    this.problem = problem;
    for (const tracked of this.fetchers.keys()) tracked.setTrouble('queue', tracked.isActive ? problem : null);
    this.publisher.clustersChanged();
  }

  private async schedulerStep(): Promise<number> {
    if (this.pace.pauseLeft() > 0) return this.pace.pauseLeft();
    let waiting: typeof this.waiting = [];
    try {
      const scheduler = await this.connection.scheduler();
      const isWanted = this.waiting.length > 0 || [...this.fetchers.keys()].some(({ isActive }) => isActive);
      if (scheduler.isPrivate && !isWanted) return untilWoken;
      // An order goes before a poll that is due, unless the last listing is too old to vouch for the ids.
      await this.giveOrders(scheduler);
      if (this.pace.untilPoll() <= 0) {
        waiting = this.waiting.splice(0);
        await this.poll(scheduler);
        await this.giveOrders(scheduler);
        await this.poller.catchUp(scheduler);
        for (const { resolve } of waiting) resolve();
        await this.board.inspectNew(scheduler);
      }
      if (this.mustSubmit && (await this.submit(scheduler))) return 0;
    } catch (error) {
      this.setProblem(messageOf(error));
      for (const { reject } of [...waiting, ...this.waiting.splice(0)]) reject(error);
      this.pace.pause(this.host.connection !== 'connected');
      return this.pace.pauseLeft();
    }
    return this.pace.untilPoll();
  }

  private async giveOrders(scheduler: Scheduler): Promise<void> {
    const { listing } = this.poller;
    if (!listing || Date.now() - listing.at > this.vouchesMs) return;
    for (const tracked of this.activeRuns()) {
      if (await carryOutOrders(tracked, scheduler, listing.byId)) this.pace.acted();
    }
  }

  private async poll(scheduler: Scheduler): Promise<void> {
    const runs = this.activeRuns();
    this.pace.polled();
    await this.lookAt(runs, await this.poller.poll(scheduler, runs));
    this.setProblem(null);
    this.mustSubmit = true;
    // The user may submit a failed chunk again by hand, so only a run that is done is left alone.
    const isDone = (tracked: TrackedRun) => tracked.counts.done === tracked.cells.length;
    for (const [tracked, following] of this.followed) if (isDone(tracked)) await following.takeRecords();
    await this.follow((tracked) => !isDone(tracked));
  }

  private async follow(isDue: (tracked: TrackedRun, following: Following) => boolean): Promise<void> {
    if (!this.poller.listing) return;
    for (const [tracked, following] of this.followed) {
      if (!isDue(tracked, following)) continue;
      await following.look();
      if (tracked.isBehind) this.loops.transfer.wake();
    }
  }

  /** Gives whether there may be more to submit. */
  private async submit(scheduler: Scheduler): Promise<boolean> {
    this.mustSubmit = false;
    const limit = this.config.maxQueued;
    for (const tracked of this.activeRuns().sort((a, b) => a.live.size - b.live.size)) {
      const free = limit - sum(this.activeRuns().map(jobsInQueue));
      try {
        if (!(await this.submitters.get(tracked)?.step(scheduler, { free, limit }))) continue;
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
    const isDue = (tracked: TrackedRun, { source }: Following) => tracked.isActive && source.readsFiles;
    if (runs.length === 0 && this.followed.size === 0) return untilWoken;
    await this.follow(isDue);
    await this.lookAt(runs, null);
    return Math.max(this.config.filePollMs / 5, began + this.config.filePollMs - Date.now());
  }

  private lookAt(runs: readonly TrackedRun[], view: QueueView | null): Promise<void> {
    return this.looks.run(async () => {
      const lookout = {
        host: this.host,
        scheduler: this.connection.openScheduler,
        config: this.config,
      };
      for (const tracked of runs) {
        const isGoing = () => tracked.live.some(({ state }) => !hasEnded(state));
        const [{ waiting }, wasGoing] = [tracked.counts, isGoing()];
        if (tracked.live.size === 0 || !(await look(tracked, lookout, view))) continue;
        if (!tracked.isActive) tracked.setTrouble('files', null);
        // Only the scheduler's word is missing, so the run's end need not wait for a whole poll.
        if ((!view || wasGoing) && tracked.live.size > 0 && !isGoing()) this.pace.hurry();
        // A chunk of a shared job is settled without a poll, and may need a retry.
        if (tracked.counts.waiting > waiting) this.mustSubmit = true;
        this.loops.scheduler.wake();
        if (tracked.isBehind) this.loops.transfer.wake();
      }
    });
  }

  private async transferStep(): Promise<number> {
    const behind = () => [...this.fetchers].filter(([tracked]) => tracked.isBehind);
    for (const [, fetcher] of behind()) await fetcher.pass();
    return behind().length > 0 ? this.config.filePollMs : untilWoken;
  }
}
