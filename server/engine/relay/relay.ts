/** chunkwatch's side of one run's relay: it keeps the lease, takes in the relay's turns, and takes its own. */
import type { AwayView } from '../../model/api/away-views';
import { FolderGone, messageOf } from '../../model/errors';
import { sum } from '../../model/lists';
import { mostRelayedChunks, relayPlaces } from '../../model/relay/baton';
import { mostKinds } from '../../model/relay/kinds';
import type { LatestTurn } from '../../relay/relay-folder';
import type { Clock } from '../../system/clock';
import { Loop, Mutex, untilWoken, waitAtMost } from '../../system/timing';
import type { Cluster } from '../clusters/cluster';
import type { Listing } from '../clusters/listing';
import type { Member } from '../clusters/member';
import type { Clusters } from '../clusters/registry';
import { launched } from '../launched/driver';
import { RelayIsAhead, type Turns } from '../launched/turns';
import type { Messages } from '../messages/messages';
import type { Whole } from '../steps/whole';
import { whatWaits } from './away';
import { gistOf, handoverOf } from './handover';
import { OwnJobs } from './own-jobs';
import { leaseOf, planOf, type Setting } from './plan';

// A kill, or the server's end, waits no longer than this for a folder that hangs.
const waitForTurnMs = 3000;

export class Relay implements Turns, Member {
  readonly isActive = false;
  private readonly loop: Loop;
  private readonly jobs: OwnJobs;
  private readonly hearing = new Mutex();
  private readonly turning = new Mutex();
  /** The latest turn, with what chunkwatch has since written. Null until the database has all that the relay did. */
  private known: { turn: number; gist?: string; planKey?: string } | null = null;
  private heardAt = -Infinity;
  /** The last try failed although the cluster is connected, so nothing should wait for the next. */
  private cannotHear = false;
  private hasSeenFolder = false;
  private lacksKinds = false;
  private problems: Record<'here' | 'inQueue' | 'onNode', string | null> = { here: null, inQueue: null, onNode: null };

  constructor(
    private readonly whole: Whole,
    private readonly clusters: Clusters,
    private readonly messages: Messages,
    private readonly clock: Clock,
  ) {
    this.jobs = new OwnJobs(whole);
    this.loop = new Loop(
      clock,
      () => this.step(),
      (error) => this.noteFailure(error),
    ).start();
    clusters.join(whole.first.run.cluster, this);
  }

  get isCurrent(): boolean {
    const { cluster } = this;
    if (!this.isInUse) return true;
    return this.known !== null && !!cluster && this.clock.steady() - this.heardAt < leaseOf(cluster.config);
  }

  get isBeingHeard(): boolean {
    return !this.isCurrent && !this.cannotHear;
  }

  get away(): AwayView {
    const tooLarge = `It carries at most ${mostRelayedChunks.toLocaleString('en')} chunks.`;
    const { here, inQueue, onNode } = this.problems;
    const problem =
      this.cluster?.config.relay && !this.fits ? tooLarge : this.isWanted ? (onNode ?? inQueue ?? here) : null;
    const goesOn = this.isWanted && !problem;
    const further = goesOn && this.lacksKinds ? [`tries beyond ${mostKinds} different requests`] : [];
    return { goesOn, waits: [...further, ...whatWaits(this.whole, goesOn)], problem };
  }

  wake(): void {
    this.loop.wake();
  }

  noteSubmission(): void {
    this.jobs.hurry();
    this.wake();
  }

  noteFolder(): void {
    if (!this.hasSeenFolder) this.mark('going');
    this.hasSeenFolder = true;
    this.wake();
  }

  async hear(): Promise<void> {
    if (this.isCurrent) return;
    await this.listen().catch((error: unknown) => {
      if (!(error instanceof FolderGone)) throw error;
    });
  }

  takeTurn(): Promise<void> {
    return this.isInUse ? this.turning.run(() => this.publish()) : Promise.resolve();
  }

  async tryTurn(): Promise<void> {
    if (this.isInUse) await waitAtMost(this.clock, waitForTurnMs, this.takeTurn());
  }

  /** Leaves the relay all that it needs, and ends the lease, so that it need not wait for that. */
  async stop(): Promise<void> {
    const stopped = this.loop.stop();
    const leave = async () => {
      await stopped;
      this.jobs.hurry();
      await this.step();
      if (this.isInUse) await this.folder.look(this.whole.first.run, 0);
    };
    if (this.isInUse && this.cluster?.host.connection === 'connected')
      await waitAtMost(this.clock, waitForTurnMs, leave());
  }

  close(): Promise<void> {
    this.clusters.leave(this.whole.first.run.cluster, this);
    return this.loop.stop();
  }

  /** For a run that is about to be removed. A relay that this does not reach finds nothing to do, and ends. */
  async dismiss(): Promise<void> {
    if (!this.isInUse) return;
    // Where the folder is gone, only the last listing knows its jobs.
    const leave = this.step().catch(() => this.cluster?.answering?.control('cancel', this.jobs.listed));
    await waitAtMost(this.clock, 10 * waitForTurnMs, leave);
  }

  // What follows is for its cluster.

  get reservedJobs(): number {
    return this.isWanted ? relayPlaces : 0;
  }

  noteListing(listing: Listing): Promise<void> {
    this.jobs.note(listing, this.isWanted ? { hasTimer: this.cluster?.config.relay?.everyMs !== null } : null);
    this.setProblem('inQueue', this.jobs.problem);
    if (this.jobs.areDue || !this.isCurrent) this.wake();
    return Promise.resolve();
  }

  noteProblem(): void {}

  private get cluster(): Cluster | undefined {
    return this.clusters.get(this.whole.first.run.cluster);
  }

  private get folder() {
    return this.clusters.find(this.whole.first.run.cluster).remote.relayFolder(this.whole.folder);
  }

  private get fits(): boolean {
    return sum(this.whole.members.map(({ cells }) => cells.length)) <= mostRelayedChunks;
  }

  private get isWanted(): boolean {
    const { members, first } = this.whole;
    const isActive = members.some(({ driver, run }) => driver.isActive && !run.stall);
    return Boolean(this.cluster?.config.relay) && isActive && !first.run.awaits && this.fits;
  }

  private get isInUse(): boolean {
    return this.isWanted || this.whole.members.some(({ run }) => run.relay === 'going');
  }

  private mark(relay: 'going' | 'stopped'): void {
    for (const tracked of this.whole.members) if (tracked.run.relay !== relay) tracked.commit({ run: { relay } });
  }

  private async step(): Promise<number> {
    if (!this.isInUse) return untilWoken;
    await this.listen();
    await this.takeTurn();
    const isOver = this.known?.gist === gistOf(null);
    if (this.jobs.areDue || isOver) {
      this.jobs.areDue = false;
      await this.folder.tend();
      this.jobs.noteTended(this.clock.steady(), !isOver);
    }
    if (isOver && this.known?.gist === gistOf(null)) this.mark('stopped');
    if (this.jobs.areThere) this.setProblem('here', null);
    return this.renewMs;
  }

  private get renewMs(): number {
    return this.cluster ? leaseOf(this.cluster.config) / 3 : 60_000;
  }

  private noteFailure(error: unknown): number {
    if (error instanceof RelayIsAhead) return 0;
    // Out of reach, a relay that has been set up is just what is wanted.
    if (this.cluster?.answering || this.whole.first.run.relay !== 'going')
      this.setProblem('here', `It cannot be set up: ${messageOf(error)}`);
    return this.renewMs;
  }

  private setProblem(where: keyof Relay['problems'], problem: string | null): void {
    if (this.problems[where] === problem) return;
    this.problems[where] = problem;
    this.whole.first.announce();
  }

  /** Renews the lease, and takes in the turns that others have taken. */
  private listen(): Promise<void> {
    return this.hearing.run(async () => {
      const wasCurrent = this.isCurrent;
      const askedAt = this.clock.steady();
      try {
        const latest = await this.turning.run(() => this.look());
        if (!this.known) await this.catchUp(latest);
        [this.heardAt, this.cannotHear] = [askedAt, false];
      } catch (error) {
        this.cannotHear = this.cluster?.host.connection === 'connected';
        throw error;
      } finally {
        if (!wasCurrent || !this.isCurrent) for (const tracked of this.whole.members) launched(tracked).goOn();
      }
    });
  }

  private async look(): Promise<LatestTurn> {
    const { config } = this.clusters.find(this.whole.first.run.cluster);
    const latest = await this.folder.look(this.whole.first.run, leaseOf(config));
    this.hasSeenFolder = true;
    if (latest.number !== this.known?.turn) this.known = null;
    this.setProblem('onNode', latest.trouble && `It could not submit from its node: ${latest.trouble}`);
    return latest;
  }

  private async catchUp({ number, ceilings }: LatestTurn): Promise<void> {
    for (const tracked of number > 0 ? [...this.whole.members] : []) {
      await launched(tracked).catchUp();
      const raised = ceilings.flatMap(({ folder, array: own, ceiling }) => {
        const array = folder === tracked.run.folder ? tracked.arrays.get(own) : undefined;
        return array && ceiling > (array.throttle ?? Infinity)
          ? { of: array, set: { ceiling, throttle: ceiling } }
          : [];
      });
      tracked.commit({ arrays: raised });
    }
    this.known = { turn: number };
    for (const tracked of this.whole.members) launched(tracked).goOn();
  }

  private async setting(): Promise<Setting | null> {
    const cluster = this.clusters.find(this.whole.first.run.cluster);
    const { config, connection } = cluster;
    if (!this.isWanted || !config.relay) return null;
    const scheduler = await connection.scheduler();
    const { webhook, mail } = this.messages.settingsFor(this.whole);
    return {
      config,
      relay: config.relay,
      scheduler,
      commands: scheduler.relay,
      notify: { webhook, mail },
      room: cluster.roomForRelay,
      endings: this.messages.endingsOf(this.whole),
    };
  }

  private async publish(): Promise<void> {
    const setting = await this.setting();
    const { known, whole, folder } = this;
    if (!known) throw this.fallBehind();
    const handover = setting && handoverOf(whole, setting);
    this.lacksKinds = handover?.lacksKinds ?? false;
    const gist = gistOf(handover);
    if (gist === known.gist) return;
    // Until the turn is known to be taken, the folder may have either.
    known.gist = undefined;
    if (setting && handover?.planKey !== known.planKey) {
      const plan = planOf(whole, setting);
      this.mark('going');
      known.planKey = undefined;
      await folder.writePlan(plan);
      known.planKey = plan.key;
      // A large plan takes a while, and the turn must have what the user has asked meanwhile.
      return this.publish();
    }
    if (!(await folder.takeTurn(whole.first.run, known.turn + 1, handover))) throw this.fallBehind();
    this.known = { turn: known.turn + 1, gist, planKey: handover?.planKey };
  }

  private fallBehind(): RelayIsAhead {
    this.known = null;
    this.wake();
    return new RelayIsAhead('The relay has taken a turn that chunkwatch has yet to read.');
  }
}
