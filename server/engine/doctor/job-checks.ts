/**
 * The doctor's jobs, at most one for each cluster. Each is a launched run of one chunk, so it goes the way that real
 * ones do, and goes on after a restart. They have a registry of their own, so nothing shows them as runs.
 */
import { EventEmitter } from 'node:events';
import { z } from 'zod';
import type { JobCheckView } from '../../model/api/cluster-views';
import { badInput, UserError } from '../../model/errors';
import type { Run } from '../../model/run/run';
import type { Store } from '../../store/store';
import type { Cluster } from '../clusters/cluster';
import type { Clusters } from '../clusters/registry';
import type { Environment } from '../environment';
import { LaunchedDriver } from '../launched/driver';
import { Launcher } from '../launched/launch';
import type { Safeguard } from '../outputs/safeguard';
import { Runs } from '../runs/registry';
import type { TrackedRun } from '../runs/tracked-run';
import { JobCheck } from './job-check';
import { probeFile } from './probe';

const mark = { isJobCheck: true } as const;
const markedOrigin = z.object({ isJobCheck: z.literal(true) });

export const isJobCheck = ({ origin }: Run) => markedOrigin.safeParse(origin).success;

export class JobChecks extends EventEmitter<{ changed: [JobCheckView] }> {
  private readonly runs: Runs;
  private readonly launcher: Launcher;
  /** By cluster: the one under way, or else the last since this server started. */
  private readonly latest = new Map<string, JobCheck>();
  private readonly launching = new Map<string, Promise<unknown>>();

  constructor(
    private readonly clusters: Clusters,
    store: Store,
    private readonly safeguard: Safeguard,
    private readonly here: Pick<Environment, 'home' | 'clock'>,
  ) {
    super();
    const { clock } = here;
    this.runs = new Runs(store, clock, (tracked) => new LaunchedDriver(tracked, this.runs, clusters, clock));
    this.launcher = new Launcher(this.runs, clusters, clock);
    this.runs.on('added', (tracked) => this.follow(tracked));
    this.runs.on('changed', ({ run }) => {
      this.latest.get(run.cluster)?.loop.wake();
      this.announce(run.cluster);
    });
  }

  /** Takes up those that were under way. */
  load(): void {
    this.runs.load(isJobCheck);
  }

  viewOf(cluster: string): JobCheckView | null {
    return this.latest.get(cluster)?.view ?? null;
  }

  ownsFolder(folder: string): boolean {
    return this.runs.all().some(({ run }) => run.folder === folder);
  }

  /** A second caller joins the one that is under way. */
  async send(cluster: Cluster): Promise<JobCheckView> {
    const { name } = cluster.config;
    if (this.viewOf(name)?.state === 'cancelling')
      throw badInput(`The last test job on ${name} is still being cancelled. Try again when it is gone.`);
    if (!this.launching.has(name) && this.latest.get(name)?.isOver !== false)
      this.launching.set(
        name,
        this.launch(cluster).finally(() => this.launching.delete(name)),
      );
    await this.launching.get(name);
    return this.find(name).view;
  }

  async cancel(cluster: string): Promise<JobCheckView> {
    await this.launching.get(cluster);
    const check = this.find(cluster);
    await check.cancel();
    this.announce(cluster);
    return check.view;
  }

  /** For a cluster that is to be removed. A cancel that cannot reach it must not stand in the way for ever. */
  release(cluster: string): void {
    const check = this.latest.get(cluster);
    if (check?.isOver) this.latest.delete(cluster);
    else if (check && (check.view.state !== 'cancelling' || this.clusters.get(cluster)?.answering))
      throw badInput(`The test job on ${cluster} is not over. Let it end, or cancel it first.`);
  }

  async stop(): Promise<void> {
    await Promise.all([this.runs.stop(), ...[...this.latest.values()].map(({ loop }) => loop.stop())]);
  }

  private find(cluster: string): JobCheck {
    const check = this.latest.get(cluster);
    if (check) return check;
    throw new UserError('not-found', `No test job has been sent to ${cluster}.`);
  }

  private async launch({ connection, config }: Cluster): Promise<void> {
    const { submitTrial } = await connection.onBehalf(() => connection.scheduler());
    await this.launcher.launch({ text: probeFile(config, submitTrial), cluster: config.name }, mark);
  }

  private follow(tracked: TrackedRun): void {
    const { cluster } = tracked.run;
    const check = new JobCheck(tracked, {
      ...this.here,
      clusters: this.clusters,
      onChange: () => this.announce(cluster),
      deleteFolder: () => this.safeguard.deleteFiles([tracked], false),
      forget: () => this.runs.forget(tracked),
    });
    this.latest.set(cluster, check);
    check.loop.start();
  }

  private announce(cluster: string): void {
    const view = this.viewOf(cluster);
    if (view) this.emit('changed', view);
  }
}
