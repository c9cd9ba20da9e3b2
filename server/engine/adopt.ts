/** Makes a run of work that something else launched. */
import { isDeepStrictEqual } from 'node:util';
import { badInput } from '../model/errors';
import type { Run } from '../model/run';
import { adoptJobs } from '../sources/jobs';
import { byUser } from './actions';
import type { Cluster } from './cluster';
import type { Engine } from './engine';
import { firstLookBackMs } from './poller';
import type { TrackedRun } from './tracked-run';

/** With no name, the only cluster besides this machine. */
async function clusterOfJobs(engine: Engine, name: string | undefined): Promise<Cluster> {
  const all = await engine.chosenClusters(name);
  const others = all.filter(({ config }) => config.name !== 'local');
  const [cluster, another] = others.length > 0 ? others : all;
  if (cluster && !another) return cluster;
  throw badInput(`Say which cluster. Example: --cluster ${cluster?.config.name}`);
}

async function follow(
  engine: Engine,
  cluster: Cluster,
  definition: Pick<Run, 'source' | 'folder' | 'origin' | 'spec'>,
) {
  const tracked = engine.add(engine.newRun({ ...definition, cluster: cluster.config.name }), {
    events: [byUser('Adopted the run.')],
  });
  await cluster.followed.get(tracked)?.look();
  return tracked;
}

export async function adoptByPattern(
  engine: Engine,
  pattern: string,
  backSeconds: number | undefined,
  clusterName: string | undefined,
): Promise<TrackedRun> {
  const cluster = await clusterOfJobs(engine, clusterName);
  await cluster.polled();
  const isId = /^\d+(?:\[\])?(?:\.|$)/.test(pattern);
  const since = cluster.host.now() - (backSeconds === undefined ? firstLookBackMs : 1000 * backSeconds);
  await cluster.lookBack(since);
  const definition = adoptJobs(cluster.board, pattern, isId && backSeconds === undefined ? 0 : since);
  const isSame = ({ run }: TrackedRun) =>
    run.source === definition.source &&
    (run.origin as typeof definition.origin).pattern === pattern &&
    isDeepStrictEqual(run.spec, definition.spec);
  const earlier = [...cluster.followed].find(([tracked]) => isSame(tracked));
  await earlier?.[1].look();
  return earlier?.[0] ?? follow(engine, cluster, definition);
}
