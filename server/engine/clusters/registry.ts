import { EventEmitter } from 'node:events';
import { isDeepStrictEqual } from 'node:util';
import { clusterNamed } from '../../formats/run-file';
import type { ClusterView } from '../../model/api/cluster-views';
import type { ClusterConfig } from '../../model/cluster/config';
import { UserError } from '../../model/errors';
import type { Store } from '../../store/store';
import { Mutex } from '../../system/timing';
import type { Environment } from '../environment';
import { Cluster } from './cluster';
import type { Member } from './member';

const unlisted = (name: string) =>
  `The cluster "${name}" is no longer in config.yaml. Put it back, then resume the run.`;

/** The clusters of config.yaml. One is replaced when its settings change, so ask for it anew each time. */
export class Clusters extends EventEmitter<{ changed: []; jobs: [] }> {
  private readonly byName = new Map<string, Cluster>();
  /** By the name of their cluster, which may not be listed. */
  private readonly members = new Map<string, Set<Member>>();
  private readonly reloads = new Mutex();

  constructor(
    private readonly environment: Pick<Environment, 'clock' | 'readConfig' | 'reach'>,
    private readonly store: Store,
    private readonly launcherOf: (jobName: string) => string | null,
  ) {
    super();
  }

  all(): Cluster[] {
    return [...this.byName.values()];
  }

  views(): ClusterView[] {
    return this.all().map(({ view }) => view);
  }

  get(name: string): Cluster | undefined {
    return this.byName.get(name);
  }

  find(name: string): Cluster {
    const cluster = this.get(name);
    if (cluster) return cluster;
    throw new UserError('cluster', unlisted(name));
  }

  /** The one of that name, after a new reading of config.yaml; or, with no name, all of them. */
  async chosen(name: string | undefined): Promise<Cluster[]> {
    const configs = await this.reload();
    return (name === undefined ? configs : [clusterNamed(configs, name)]).map((config) => this.find(config.name));
  }

  /** For a command or a click that needs the cluster, and for nothing that happens by itself. */
  allowLogin(name: string | undefined): void {
    if (name !== undefined) this.get(name)?.host.allowRetry('login');
  }

  join(name: string, member: Member): void {
    this.membersOf(name).add(member);
    const cluster = this.get(name);
    if (!cluster?.lastPoll) member.noteProblem(this.whyUnpolled(name));
    cluster?.attend();
  }

  leave(name: string, member: Member): void {
    this.membersOf(name).delete(member);
  }

  /** Restarts the clusters whose settings have changed, unless only `relay` has: a restart would cost the login. */
  reload(): Promise<ClusterConfig[]> {
    return this.reloads.run(async () => {
      const configs = this.environment.readConfig();
      for (const [name, cluster] of this.byName) {
        const same = configs.find((config) => isDeepStrictEqual(config, { ...cluster.config, relay: config.relay }));
        if (same && !isDeepStrictEqual(same.relay, cluster.config.relay)) cluster.setRelay(same.relay);
        if (same) continue;
        await cluster.stop();
        this.byName.delete(name);
        for (const member of this.membersOf(name)) member.noteProblem(unlisted(name));
      }
      this.apply(configs);
      return configs;
    });
  }

  /** Starts those that are new. */
  apply(configs: readonly ClusterConfig[]): void {
    const { clock, reach } = this.environment;
    const onChange = () => void this.emit('changed');
    for (const config of configs.filter(({ name }) => !this.byName.has(name))) {
      const members = this.membersOf(config.name);
      const cluster = new Cluster(config, {
        clock,
        members,
        onChange,
        remote: reach(config, onChange),
        jobs: this.store.jobsOf(config.name),
        launcherOf: this.launcherOf,
        onJobsChange: () => void this.emit('jobs'),
      });
      this.byName.set(config.name, cluster);
      cluster.start();
      for (const member of members) this.join(config.name, member);
    }
    onChange();
  }

  async stop(): Promise<void> {
    await Promise.all(this.all().map((cluster) => cluster.stop()));
  }

  private whyUnpolled(name: string): string {
    return this.byName.has(name) ? 'The first poll is under way.' : unlisted(name);
  }

  private membersOf(name: string): Set<Member> {
    const members = this.members.get(name) ?? new Set();
    this.members.set(name, members);
    return members;
  }
}
