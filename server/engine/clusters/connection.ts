/** The way to one cluster: its host, its login, and its scheduler once that has been found. */
import type { Host } from '../../hosts/host';
import type { Ask } from '../../hosts/link';
import type { ClusterConfig } from '../../model/cluster/config';
import type { ClusterView, PromptView } from '../../model/api/cluster-views';
import { badInput, UserError } from '../../model/errors';
import { iso } from '../../model/units';
import type { Scheduler, Slots } from '../../schedulers/scheduler';
import type { Clock } from '../../system/clock';
import { Mutex } from '../../system/timing';
import type { Remote } from './remote';

interface PollState {
  problem: string | null;
  polledAt: number | null;
  /** How long it took. */
  pollMs: number | null;
}

const hourMs = 3_600_000;
let lastPromptId = 0;

export class Connection {
  readonly host: Host;
  private readonly opening = new Mutex();
  private opened: { scheduler: Scheduler; label: string } | null = null;
  /** An answer passes straight through: it is never stored or logged. */
  private asking: { prompt: PromptView; answer(text: string | null): void } | null = null;
  private loggingIn: Promise<void> | null = null;
  private calls: number[] = [];
  private lastSlots: Slots | null = null;
  private slotsAt = 0;

  constructor(
    private readonly config: ClusterConfig,
    private readonly remote: Remote,
    private readonly clock: Clock,
    private readonly onChange: () => void,
  ) {
    this.host = remote.host;
  }

  /** Null until `scheduler` has succeeded. */
  get openScheduler(): Scheduler | null {
    return this.opened?.scheduler ?? null;
  }

  scheduler(): Promise<Scheduler> {
    return this.opening.run(async () => {
      if (!this.opened) {
        const exec = async (script: string) => {
          const answer = await this.host.runLoggedIn(script);
          this.calls = [...this.calls.filter((at) => at > this.clock.steady() - hourMs), this.clock.steady()];
          return answer;
        };
        this.opened = await this.remote.openScheduler(exec);
      }
      return this.opened.scheduler;
    });
  }

  /** For what a user waits for. Its error names the cluster, so that a page or a command can offer the login. */
  async onBehalf<Result>(work: () => Promise<Result>): Promise<Result> {
    this.host.allowRetry();
    return work().catch((error: unknown) => {
      const needsLogin = error instanceof UserError && error.code === 'needs-login';
      throw needsLogin ? new UserError(error.code, error.message, this.config.name) : error;
    });
  }

  /** For a plan that is made anew at every keystroke. */
  async recentSlots(): Promise<Slots> {
    return this.lastSlots && this.clock.steady() - this.slotsAt < Math.min(10_000, this.config.pollMs)
      ? this.lastSlots
      : this.slots();
  }

  async slots(): Promise<Slots> {
    this.lastSlots = await (await this.scheduler()).slots();
    this.slotsAt = this.clock.steady();
    this.onChange();
    return this.lastSlots;
  }

  /** A second caller joins the login that is under way. */
  logIn(): Promise<void> {
    const ask: Ask = (question, signal) =>
      new Promise((resolve) => {
        const prompt = { id: ++lastPromptId, ...question };
        const answer = (text: string | null) => {
          if (this.asking?.prompt === prompt) this.asking = null;
          this.onChange();
          resolve(text);
        };
        this.asking = { prompt, answer };
        signal.addEventListener('abort', () => answer(null));
        this.onChange();
      });
    this.loggingIn ??= this.host.logIn(ask).finally(() => (this.loggingIn = null));
    return this.loggingIn;
  }

  answer(id: number, text: string | null): void {
    if (this.asking?.prompt.id !== id) throw badInput('That question is no longer open. Log in again.');
    this.asking.answer(text);
  }

  close(): void {
    this.asking?.answer(null);
    this.host.close();
  }

  view({ problem, polledAt, pollMs }: PollState): ClusterView {
    const { config, host, opened, lastSlots } = this;
    return {
      name: config.name,
      ssh: config.ssh?.destination ?? null,
      transport: host.transport,
      scheduler: opened?.label ?? null,
      version: opened?.scheduler.version ?? null,
      connection: this.asking ? 'needs-login' : host.connection,
      problem: this.loggingIn ? null : (host.problem ?? problem),
      prompt: this.asking?.prompt ?? null,
      polledAt: iso(polledAt),
      pollSeconds: pollMs === null ? null : pollMs / 1000,
      callsPerHour: this.calls.filter((at) => at > this.clock.steady() - hourMs).length,
      slots: lastSlots && { free: lastSlots.free, total: lastSlots.total },
      isPrivate: opened?.scheduler.isPrivate ?? false,
      relay: config.relay && { everySeconds: config.relay.everyMs === null ? null : config.relay.everyMs / 1000 },
    };
  }
}
