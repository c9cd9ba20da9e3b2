/** One cluster's scheduler, in two loops: one polls, and one gives orders. Neither reads a run's files. */
import type { Host } from '../../hosts/host';
import { jobFiles } from '../../hosts/job-files';
import { readEnds } from '../../hosts/read-files';
import type { ClusterView } from '../../model/api/cluster-views';
import type { ClusterConfig, RelayConfig } from '../../model/cluster/config';
import { messageOf } from '../../model/errors';
import { sum } from '../../model/lists';
import type { Scheduler } from '../../schedulers/scheduler';
import type { JobStore } from '../../store/jobs';
import type { Clock } from '../../system/clock';
import { Loop, untilWoken, waitAtMost } from '../../system/timing';
import { JobBoard } from '../jobs/job-board';
import { Connection } from './connection';
import type { Listing } from './listing';
import type { Member } from './member';
import { Pace } from './pace';
import { type LastPoll, Poller } from './poller';
import type { Remote } from './remote';

// A poll waits for the looks, so that a large run's listings neither pile up in memory nor slow the look under way.
// It waits no longer than this, since a folder that hangs must not stop the polls.
const waitForLooksMs = 10_000;

interface ClusterParts {
  remote: Remote;
  clock: Clock;
  jobs: JobStore;
  members: ReadonlySet<Member>;
  launcherOf: (jobName: string) => string | null;
  onChange: () => void;
  onJobsChange: () => void;
}

/** How many more jobs a run may queue, and how many in all. */
export interface Room {
  free: number;
  limit: number;
}

export class Cluster {
  readonly connection: Connection;
  readonly remote: Remote;
  readonly host: Host;
  readonly board: JobBoard;
  readonly pace: Pace;
  /** A listing has been asked for, and has not been given to the runs yet. */
  isPolling = false;
  private readonly poller: Poller;
  private readonly polls: Loop;
  private readonly orders: Loop;
  /** The latest round of orders, which may still be under way. */
  private ordering: Promise<unknown> = Promise.resolve();
  private problem: string | null = null;
  private isStopped = false;
  /** Those who wait for a poll: each for one that began after its time, on the steady clock. */
  private waiting: { after: number; resolve: () => void; reject: (error: unknown) => void }[] = [];

  constructor(
    readonly config: ClusterConfig,
    private readonly parts: ClusterParts,
  ) {
    const { remote, clock } = parts;
    this.remote = remote;
    this.host = remote.host;
    this.connection = new Connection(config, remote, clock, parts.onChange);
    this.pace = new Pace(config.pollMs, clock);
    this.board = new JobBoard(parts.jobs, {
      name: config.name,
      host: this.host,
      workFolder: () => remote.workFolder(),
      launcherOf: parts.launcherOf,
      readEnds: (paths) => readEnds(this.host, paths),
      files: jobFiles(this.host),
      scheduler: () => this.polled(this.vouchesMs).then(() => this.connection.scheduler()),
      onChange: parts.onJobsChange,
      onOrder: () => {
        this.pace.acted();
        this.attend();
      },
    });
    this.poller = new Poller(this.host, this.board, clock);
    const onError = (error: unknown) => {
      console.error(`Cluster ${config.name}:`, error);
      return config.pollMs;
    };
    this.polls = new Loop(clock, () => this.pollStep(), onError);
    this.orders = new Loop(clock, () => (this.ordering = this.orderStep()), onError);
  }

  get view(): ClusterView {
    const { last } = this.poller;
    return this.connection.view({ problem: this.problem, polledAt: last?.at ?? null, pollMs: last?.tookMs ?? null });
  }

  get lastPoll(): LastPoll | null {
    return this.poller.last;
  }

  /** The scheduler, if its last poll went well. */
  get answering(): Scheduler | null {
    return this.poller.last && !this.problem ? this.connection.openScheduler : null;
  }

  start(): void {
    this.polls.start();
    this.orders.start();
  }

  async stop(): Promise<void> {
    this.isStopped = true;
    const stopping = [this.polls.stop(), this.orders.stop()];
    this.connection.close();
    this.remote.here.close();
    await Promise.all(stopping);
    for (const { reject } of this.waiting.splice(0)) reject(changedMeanwhile());
  }

  /** The user has asked for something: act on it now, and look again soon. */
  attend(): void {
    this.host.allowRetry();
    this.pace.attend();
    this.polls.wake();
    this.orders.wake();
  }

  /** The one setting that changes while the cluster runs. The poll that follows has each run looked at. */
  setRelay(relay: RelayConfig | null): void {
    this.config.relay = relay;
    this.attend();
  }

  /** Polls come sooner for a little while. */
  hurry(): void {
    this.pace.hurry();
    this.polls.wake();
  }

  /** A run's end needs only one more listing. */
  awaitEnd(): void {
    this.pace.awaitEnd();
    this.polls.wake();
  }

  /** A run that was at rest has something to do. A private scheduler is polled only while one has. */
  noteWork(): void {
    this.polls.wake();
  }

  /** A run may have new orders, or may have left room in the queue. */
  noteChange(): void {
    this.orders.wake();
    if (this.config.maxQueued === Infinity) return;
    for (const member of this.parts.members) member.noteRoom?.();
  }

  /** `maxQueued` is shared equally among the runs that want more, so that none has to wait for another's end. */
  roomFor(member: Member): Room {
    if (this.config.maxQueued === Infinity) return { free: Infinity, limit: Infinity };
    const maxQueued = this.roomForRelay.inAll;
    const uses = [...this.parts.members].flatMap(({ queueUse }) => queueUse ?? []);
    const limit = Math.ceil(maxQueued / Math.max(1, uses.filter(({ wantsMore }) => wantsMore).length));
    const free = Math.min(maxQueued - sum(uses.map(({ jobs }) => jobs)), limit - (member.queueUse?.jobs ?? 0));
    return { free, limit };
  }

  /** Under `maxQueued`, beside the relays' own jobs: for the chunks of one run that has a relay, and of all runs. */
  get roomForRelay() {
    const reserved = [...this.parts.members].flatMap(({ reservedJobs }) => reservedJobs || []);
    const inAll = Math.max(1, this.config.maxQueued - sum(reserved));
    return { inAll, share: Math.ceil(inAll / Math.max(1, reserved.length)) };
  }

  /** Resolves once there is a listing no older than this. By default, that is as recent as the site's pace allows. */
  polled(maxAgeMs = this.pace.shortMs): Promise<void> {
    if (this.isStopped) return Promise.reject(changedMeanwhile());
    if (!this.problem && this.listingAgeMs < maxAgeMs) return Promise.resolve();
    return this.connection.onBehalf(() => {
      this.attend();
      const after = this.parts.clock.steady() - maxAgeMs;
      return new Promise((resolve, reject) => this.waiting.push({ after, resolve, reject }));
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

  private get listingAgeMs(): number {
    return this.parts.clock.steady() - (this.poller.last?.askedAt ?? -Infinity);
  }

  /** For how long a listing shows that an id is still the job that it was. */
  private get vouchesMs(): number {
    return 2 * this.config.pollMs + 60_000;
  }

  private setProblem(problem: string | null): void {
    this.problem = problem;
    if (problem) for (const member of this.parts.members) member.noteProblem(problem);
    this.parts.onChange();
  }

  private async poll(scheduler: Scheduler): Promise<Listing> {
    this.isPolling = true;
    try {
      const listing = await this.poller.poll(scheduler, this.parts.members);
      this.setProblem(null);
      this.orders.wake();
      return listing;
    } finally {
      this.isPolling = false;
    }
  }

  private async pollStep(): Promise<number> {
    const { pace } = this;
    const { members, clock } = this.parts;
    if (pace.pauseLeft() > 0) return pace.pauseLeft();
    let waiting: typeof this.waiting = [];
    try {
      const scheduler = await this.connection.scheduler();
      const isWanted = this.waiting.length > 0 || [...members].some(({ isActive }) => isActive);
      if (scheduler.isPrivate && !isWanted) return untilWoken;
      // A listing from the middle of an order says nothing of its jobs, and would put off the one that does.
      if (pace.untilPoll() <= 0) await waitAtMost(clock, pace.shortMs, this.ordering);
      if (pace.untilPoll() > 0) return pace.untilPoll();
      waiting = this.waiting.splice(0);
      pace.polled();
      const listing = await this.poll(scheduler);
      this.board.afterPoll(scheduler, listing, this.poller.mayCall);
      await waitAtMost(clock, waitForLooksMs, Promise.all([...members].map((member) => member.noteListing(listing))));
      for (const member of members) member.afterPoll?.();
      // The poll may also serve those who asked while it was under way.
      const served = this.waiting.filter(({ after }) => after < listing.askedAt);
      this.waiting = this.waiting.filter((one) => !served.includes(one));
      for (const { resolve } of [...waiting, ...served]) resolve();
    } catch (error) {
      this.setProblem(messageOf(error));
      for (const { reject } of [...waiting, ...this.waiting.splice(0)]) reject(error);
      pace.pause(this.host.connection !== 'connected');
      return pace.pauseLeft();
    }
    return pace.untilPoll();
  }

  private async orderStep(): Promise<number> {
    const scheduler = this.connection.openScheduler;
    const { last } = this.poller;
    // The next poll wakes it again, also for the orders that fail now.
    if (!scheduler || !last || this.listingAgeMs > this.vouchesMs) return untilWoken;
    for (const member of this.parts.members) {
      if (await member.giveOrders?.(scheduler, last.names)) this.pace.acted();
    }
    return untilWoken;
  }
}

const changedMeanwhile = () => new Error("The cluster's settings changed meanwhile. Try again.");
