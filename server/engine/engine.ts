import { randomInt } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import { readConfig } from '../formats/config-file';
import { clusterNamed } from '../formats/run-file';
import type { ClusterConfig } from '../model/cluster/config';
import { noCollection } from '../model/run/collection';
import { UserError } from '../model/errors';
import type { Run } from '../model/run/run';
import type { Action } from '../model/attempt/states';
import { emptyTally } from '../model/analysis/statistics';
import type { ClusterView } from '../model/api/cluster-views';
import type { ActionResult, ResumeRequest } from '../model/api/views';
import { schedulerNames } from '../schedulers';
import { Store } from '../store/store';
import type { Home } from '../system/paths';
import { type Loop, Mutex } from '../system/timing';
import { act, aim } from './runs/actions';
import { Cluster } from './clusters/cluster';
import { Collector } from './outputs/collector';
import { watchFolders } from './adopted/folder-watch';
import { actOnAdopted } from './adopted/driver';
import { Publisher } from './runs/publisher';
import { type Change, TrackedRun } from './runs/tracked-run';
import { update } from './launched/update';

// No look-alikes, and a letter first, so that an id is never read as a number.
const idLetters = 'abcdefghjkmnpqrstuvwxyz23456789';
const newId = () => Array.from({ length: 6 }, (_, i) => idLetters[randomInt(i === 0 ? 23 : idLetters.length)]).join('');

/** All runs and clusters of one home. */
export class Engine {
  readonly publisher: Publisher;
  readonly collector: Collector;
  readonly adoptions = new Mutex();
  readonly token: string;
  private readonly folderWatch: Loop;
  private readonly store: Store;
  private readonly tracked = new Map<string, TrackedRun>();
  private readonly clusters = new Map<string, Cluster>();
  private readonly reloads = new Mutex();

  constructor(readonly home: Home) {
    const configs = readConfig(home, schedulerNames);
    this.store = new Store(home.database);
    this.token = this.store.token();
    this.publisher = new Publisher(home, () => this.clusterViews());
    for (const run of this.store.runs()) this.track(run);
    this.startClusters(configs);
    this.collector = new Collector(this);
    this.folderWatch = watchFolders(this, this.store);
  }

  /** Newest first. */
  runs(): TrackedRun[] {
    return [...this.tracked.values()].reverse();
  }

  /** By id, or else the newest of that name. */
  find(idOrName: string): TrackedRun {
    const found = this.tracked.get(idOrName) ?? this.runs().find(({ run }) => run.spec.name === idOrName);
    if (found) return found;
    throw new UserError(
      'not-found',
      `There is no run ${JSON.stringify(idOrName)}. "chunkwatch status" lists the runs.`,
    );
  }

  clusterViews(): ClusterView[] {
    return [...this.clusters.values()].map(({ view }) => view);
  }

  /** The one of that name, after a new reading of config.yaml; or, with no name, all of them. */
  async chosenClusters(name: string | undefined): Promise<Cluster[]> {
    const configs = await this.reloadConfig();
    return (name === undefined ? configs : [clusterNamed(configs, name)]).map((config) => this.cluster(config.name));
  }

  allClusters(): Cluster[] {
    return [...this.clusters.values()];
  }

  cluster(name: string): Cluster {
    const cluster = this.clusters.get(name);
    if (cluster) return cluster;
    throw new UserError('cluster', unlisted(name));
  }

  newRun(definition: Pick<Run, 'source' | 'cluster' | 'folder' | 'origin' | 'spec'>): Run {
    let id = newId();
    while (this.tracked.has(id)) id = newId();
    const spent = { setup: 0, upload: 0, transferBack: 0, merge: null };
    return {
      ...definition,
      id,
      createdAt: Date.now(),
      refusal: null,
      version: 1,
      lessons: {},
      guard: { isArmed: true, message: null },
      tally: emptyTally,
      collection: noCollection,
      spent,
    };
  }

  /** `first` is stored with the run. */
  add(run: Run, first: Change): TrackedRun {
    const tracked = this.store.of(run.id).transaction(() => {
      this.store.addRun(run);
      const added = this.track(run);
      added.commit(first);
      return added;
    });
    this.clusters.get(run.cluster)?.add(tracked);
    this.publisher.runChanged(tracked, []);
    return tracked;
  }

  async act(tracked: TrackedRun, action: Action, request: ResumeRequest): Promise<ActionResult> {
    // A resume often follows a correction of the configuration. A kill must work even when that is broken.
    if (action === 'resume') await this.reloadConfig();
    if (tracked.source.kind === 'follower')
      return actOnAdopted(this.cluster(tracked.run.cluster), tracked, action, request);
    if (tracked.run.collection.cleaned)
      throw new UserError('bad-input', 'Its folder has been cleaned away. Start it again from its run file.');
    // Bad input is refused before anything is changed.
    if (request.update) aim(tracked, action, request);
    const changes = request.update && (await update(this, tracked, request.update));
    const result = { ...act(tracked, action, request), changes };
    this.clusters.get(tracked.run.cluster)?.attend();
    return result;
  }

  forget(tracked: TrackedRun): void {
    this.clusters.get(tracked.run.cluster)?.remove(tracked);
    this.tracked.delete(tracked.run.id);
    this.store.removeRun(tracked.run.id);
    this.publisher.runRemoved(tracked);
  }

  async close(): Promise<void> {
    await this.collector.stop();
    await Promise.all([this.folderWatch.stop(), ...[...this.clusters.values()].map((cluster) => cluster.stop())]);
    this.publisher.close();
    this.store.close();
  }

  private track(run: Run): TrackedRun {
    const tracked = new TrackedRun(run, this.store.of(run.id), (changed, chunks) =>
      this.publisher.runChanged(changed, chunks),
    );
    this.tracked.set(run.id, tracked);
    return tracked;
  }

  /** Restarts the clusters whose settings have changed. */
  reloadConfig(): Promise<ClusterConfig[]> {
    return this.reloads.run(async () => {
      const configs = readConfig(this.home, schedulerNames);
      for (const [name, cluster] of this.clusters) {
        if (configs.some((config) => isDeepStrictEqual(config, cluster.config))) continue;
        await cluster.stop();
        this.clusters.delete(name);
      }
      this.startClusters(configs);
      return configs;
    });
  }

  private startClusters(configs: readonly ClusterConfig[]): void {
    const fresh = configs.filter(({ name }) => !this.clusters.has(name));
    for (const config of fresh)
      this.clusters.set(config.name, new Cluster(config, this.home, this.store.jobsOf(config.name), this.publisher));
    for (const tracked of this.tracked.values()) {
      const cluster = this.clusters.get(tracked.run.cluster);
      if (cluster && !fresh.includes(cluster.config)) continue;
      if (tracked.isActive)
        tracked.setTrouble('queue', cluster ? 'The first poll is under way.' : unlisted(tracked.run.cluster));
      cluster?.add(tracked);
    }
    this.publisher.clustersChanged();
  }
}

const unlisted = (name: string) =>
  `The cluster "${name}" is no longer in config.yaml. Put it back, then resume the run.`;
