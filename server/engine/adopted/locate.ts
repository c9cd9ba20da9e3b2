/** Finds the runs that a typed path stands for. */
import { readFile, stat } from 'node:fs/promises';
import { resolve } from 'node:path';
import { badInput } from '../../model/errors';
import { sourceKinds } from '../../sources';
import { type Discovery, discover, lookedFor } from '../../sources/discover';
import { expandHome } from '../../system/paths';
import type { Cluster } from '../clusters/cluster';
import type { Clusters } from '../clusters/registry';

export interface Located {
  cluster: Cluster;
  /** The path itself is the one run. */
  isRun: boolean;
  runs: Discovery[];
  /** The folder is watched on this machine, while its jobs run on the cluster. */
  isHere: boolean;
  savedFile?: Buffer;
}

const isLocal = ({ config }: Cluster) => config.name === 'local';

/** For a path that is a file: the folder that it names. */
async function savedFileAt(path: string): Promise<{ bytes: Buffer; folder: string } | undefined> {
  const stats = await stat(path).catch(() => null);
  if (!stats?.isFile()) return undefined;
  const bytes = stats.size < 2 ** 26 ? await readFile(path) : Buffer.alloc(0);
  const kinds = sourceKinds.flatMap(({ recognise }) => recognise?.savedFile ?? []);
  for (const kind of kinds) {
    const folder = await kind.folderIn(bytes);
    if (folder) return { bytes, folder };
  }
  const either = (key: 'name' | 'recipe') => kinds.map((kind) => kind[key]).join(' or ');
  throw badInput(`${path} is no saved ${either('name')}. Give a run's folder, or the file from: ${either('recipe')}`);
}

function clusterOfHost(clusters: readonly Cluster[], host: string): Cluster | undefined {
  const remote = clusters.filter((cluster) => !isLocal(cluster));
  const namesOf = ({ config }: Cluster) => [
    config.name,
    config.ssh?.destination,
    config.ssh?.destination.split('@').at(-1),
  ];
  return remote.find((cluster) => namesOf(cluster).includes(host)) ?? (remote.length === 1 ? remote[0] : undefined);
}

/** Looks on the named cluster; with no name, on each that has a scheduler, and then on this machine. `cwd` is the user's. */
export async function locate(registry: Clusters, typed: string, name: string | undefined, cwd = '/'): Promise<Located> {
  const clusters = (await registry.chosen(name)).sort((a, b) => Number(isLocal(a)) - Number(isLocal(b)));
  const saved = await savedFileAt(resolve(cwd, expandHome(typed)));
  const savedFile = saved?.bytes;
  const path = saved?.folder ?? typed;
  const ownPath = saved?.folder ?? resolve(cwd, expandHome(typed));
  const [first] = clusters;
  const here = first && (await discover(first.remote.here, ownPath));
  const own = here?.runs.find(({ folder }) => folder === here.folder);
  const host = await own?.kind.recognise?.submitHost?.(own.folder);
  const target = host === undefined ? undefined : name === undefined ? clusterOfHost(clusters, host) : first;
  let empty: string | undefined;
  for (const cluster of target ? [target] : clusters) {
    const looking = cluster.connection.onBehalf(() => discover(cluster.host, cluster.config.ssh ? path : ownPath));
    // One cluster that is down must not hide a folder on another.
    const there = await (name === undefined && here ? looking.catch(() => null) : looking);
    const isRun = there?.runs[0]?.folder === there?.folder;
    if (there && there.runs.length > 0) return { cluster, savedFile, isRun, runs: there.runs, isHere: false };
    empty ??= there?.folder;
  }
  if (target && own) return { cluster: target, savedFile, isRun: true, runs: [own], isHere: true };
  if (empty)
    throw badInput(
      `${empty} holds no run of a known kind. It and three levels below it were searched for ${lookedFor}.`,
    );
  throw badInput(
    `There is no folder ${JSON.stringify(path)} on ${clusters.map(({ config }) => config.name).join(' or ')}. Example: chunkwatch adopt /scratch/me/registry --cluster north`,
  );
}
