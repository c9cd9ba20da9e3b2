/** Makes a run of work that something else launched. */
import { isDeepStrictEqual } from 'node:util';
import { badInput } from '../../model/errors';
import type { Definition } from '../../sources/follower';
import { adoptJobs } from '../../sources/jobs';
import { byUser } from '../runs/actions';
import type { Cluster } from '../clusters/cluster';
import type { Engine } from '../engine';
import { firstLookBackMs } from '../clusters/poller';
import type { TrackedRun } from '../runs/tracked-run';

/** With no name, the only cluster besides this machine. */
async function clusterOfJobs(engine: Engine, name: string | undefined): Promise<Cluster> {
  const all = await engine.chosenClusters(name);
  const others = all.filter(({ config }) => config.name !== 'local');
  const [cluster, another] = others.length > 0 ? others : all;
  if (cluster && !another) return cluster;
  throw badInput(`Say which cluster. Example: --cluster ${cluster?.config.name}`);
}

export async function follow(engine: Engine, cluster: Cluster, { spent, ...definition }: Definition) {
  const run = engine.newRun({ ...definition, cluster: cluster.config.name });
  const tracked = engine.add(
    { ...run, spent: spent ?? run.spent },
    {
      events: [byUser('Adopted the run.')],
    },
  );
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
