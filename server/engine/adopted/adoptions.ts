/** Makes runs of work that something else launched. */
import { basename } from 'node:path';
import { badInput, FolderReplaced } from '../../model/errors';
import { firstFew } from '../../model/text';
import type { Discovery } from '../../sources/discover';
import { areSameJobs, handSubmitted } from '../../sources/jobs';
import { native } from '../../sources/native';
import { wholeFolderOf } from '../../model/steps/folders';
import type { Definition, SourceKind } from '../../sources/source';
import { Mutex } from '../../system/timing';
import type { Cluster } from '../clusters/cluster';
import { firstLookBackMs } from '../clusters/coverage';
import type { Clusters } from '../clusters/registry';
import { takeOver } from '../launched/take-over';
import type { Runs } from '../runs/registry';
import type { TrackedRun } from '../runs/tracked-run';
import { contextOn } from './context';
import { type Located, locate } from './locate';
import { distinctName } from './names';

const longestLookBackMs = 30 * 86_400_000;

/** A look that fails shows on the run. Gives whether its folder still holds it. */
const lookAt = ({ driver }: TrackedRun) =>
  driver.refresh().then(
    () => true,
    (error: unknown) => !(error instanceof FolderReplaced),
  );

export class Adoptions {
  /** By cluster, and folder or pattern, so that two requests for the same make one run. */
  private readonly underWay = new Map<string, Mutex>();

  constructor(
    private readonly runs: Runs,
    private readonly clusters: Clusters,
    private readonly isDoctors: (folder: string) => boolean,
  ) {}

  async locate(typed: string, clusterName: string | undefined, cwd?: string): Promise<Located> {
    const located = await locate(this.clusters, typed, clusterName, cwd);
    const runs = located.runs.filter(({ folder }) => !this.isDoctors(folder));
    if (runs.length === 0) throw badInput(`${typed} holds only the doctor's test job, which is no run.`);
    return { ...located, runs };
  }

  async adoptPath(typed: string, clusterName: string | undefined, cwd?: string): Promise<TrackedRun> {
    const located = await this.locate(typed, clusterName, cwd);
    const [run] = located.runs;
    if (run && located.isRun) return this.adoptFolder(located, run);
    const names = located.runs.map(({ folder }) => basename(folder));
    throw badInput(`${typed} is no run, but holds some: ${firstFew(names, 20).join(', ')}. Adopt one of those.`);
  }

  async adoptFolder(located: Omit<Located, 'runs' | 'isRun'>, found: Discovery): Promise<TrackedRun> {
    const { cluster, isHere, savedFile } = located;
    const { kind, isForeign, changedAt } = found;
    const context = contextOn(cluster);
    const target = { path: found.folder, isHere, isForeign, savedFile };
    const definition = await kind.adopt(target, context);
    const entries = [...(await context.files.list(target, '-maxdepth 1')).values()];
    const oldest = entries.reduce((first, entry) => Math.min(first, entry.changedAt), changedAt);
    await cluster.lookBack(Math.max(oldest - 600_000, cluster.host.now() - longestLookBackMs));

    return this.inTurn(cluster, definition.folder, async () => {
      const earlier = this.on(cluster).find(({ run }) => wholeFolderOf(run.folder) === definition.folder);
      if (earlier && (await lookAt(earlier))) return earlier;
      const isOurs = kind === native && !isForeign;
      if (isOurs) return (await takeOver(this.runs, cluster, definition.folder)).first;
      return this.follow(cluster, kind, definition);
    });
  }

  async adoptJobs(
    pattern: string,
    backSeconds: number | undefined,
    clusterName: string | undefined,
  ): Promise<TrackedRun> {
    const cluster = await this.clusterOfJobs(clusterName);
    this.clusters.allowLogin(cluster.config.name);
    await cluster.polled();
    const isId = /^\d+(?:\[\])?(?:\.|$)/.test(pattern);
    const since = cluster.host.now() - (backSeconds === undefined ? firstLookBackMs : 1000 * backSeconds);
    await cluster.lookBack(since);
    const target = {
      path: pattern,
      isHere: false,
      isForeign: false,
      since: isId && backSeconds === undefined ? 0 : since,
    };
    const definition = await handSubmitted.adopt(target, contextOn(cluster));
    return this.inTurn(cluster, pattern, async () => {
      const alike = this.on(cluster).filter(
        ({ run }) =>
          run.source === handSubmitted.name && handSubmitted.originSchema.parse(run.origin).pattern === pattern,
      );
      await Promise.all(alike.map(lookAt));
      const earlier = alike.find(({ run }) => areSameJobs(run.origin, definition.origin));
      return earlier ?? this.follow(cluster, handSubmitted, definition);
    });
  }

  private inTurn({ config }: Cluster, what: string, adopt: () => Promise<TrackedRun>): Promise<TrackedRun> {
    const key = `${config.name} ${what}`;
    const mutex = this.underWay.get(key) ?? new Mutex();
    this.underWay.set(key, mutex);
    return mutex.run(adopt);
  }

  private on({ config }: Cluster): TrackedRun[] {
    return this.runs.all().filter(({ run }) => run.cluster === config.name);
  }

  /** With no name, the only cluster besides this machine. */
  private async clusterOfJobs(name: string | undefined): Promise<Cluster> {
    const all = await this.clusters.chosen(name);
    const others = all.filter(({ config }) => config.name !== 'local');
    const [cluster, another] = others.length > 0 ? others : all;
    if (cluster && !another) return cluster;
    throw badInput(`Say which cluster. Example: --cluster ${cluster?.config.name}`);
  }

  private async follow(cluster: Cluster, kind: SourceKind, { spent, ...definition }: Definition<unknown>) {
    const run = this.runs.newRun({ ...definition, source: kind.name, cluster: cluster.config.name });
    const others = this.runs.all().map((tracked) => tracked.run);
    const spec = { ...run.spec, name: distinctName(run, others) };
    const { first } = this.runs.add([{ ...run, spec, spent: spent ?? run.spent }], () => ({
      events: [{ type: 'adopted' }],
    }));
    await lookAt(first);
    return first;
  }
}
