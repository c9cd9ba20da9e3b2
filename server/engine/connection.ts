/** The way to one cluster: its host, and its scheduler once that has been found. */
import { Host } from '../hosts/host';
import { connectWithSsh2 } from '../hosts/ssh/ssh2-link';
import { linkToThisMachine } from '../hosts/this-machine';
import type { ClusterConfig } from '../model/cluster';
import type { ClusterView } from '../model/views';
import { findScheduler } from '../schedulers';
import type { Scheduler } from '../schedulers/scheduler';
import type { Home } from '../system/paths';
import { Turns } from '../system/timing';

export interface LastPoll {
  problem: string | null;
  polledAt: number | null;
  /** How long it took. */
  pollMs: number | null;
}

export class Connection {
  readonly host: Host;
  private readonly opening = new Turns();
  private opened: { scheduler: Scheduler; label: string } | null = null;

  constructor(
    private readonly config: ClusterConfig,
    private readonly home: Home,
    onChange: () => void,
  ) {
    const { ssh, setup } = config;
    this.host = new Host(() => (ssh ? connectWithSsh2(ssh) : Promise.resolve(linkToThisMachine())), setup, onChange);
  }

  /** Null until `scheduler` has succeeded. */
  get openScheduler(): Scheduler | null {
    return this.opened?.scheduler ?? null;
  }

  scheduler(): Promise<Scheduler> {
    return this.opening.take(async () => {
      if (!this.opened) {
        const exec = (script: string) => this.host.runLoggedIn(script);
        const kind = await findScheduler(exec, this.config.scheduler);
        this.opened = { scheduler: await kind.open(exec, this.config, this.home), label: kind.label };
      }
      return this.opened.scheduler;
    });
  }

  view({ problem, polledAt }: LastPoll): ClusterView {
    return {
      name: this.config.name,
      scheduler: this.opened?.label ?? null,
      connection: this.host.connection,
      problem: this.host.problem ?? problem,
      polledAt: polledAt === null ? null : new Date(polledAt).toISOString(),
    };
  }
}
