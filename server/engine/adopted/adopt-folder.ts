/** Makes a run of a folder that another tool, or another chunkwatch, left. */
import { randomUUID } from 'node:crypto';
import { readFile, stat } from 'node:fs/promises';
import { basename, resolve } from 'node:path';
import { type Attempt, failure, hasEnded } from '../../model/attempt/attempt';
import { badInput } from '../../model/errors';
import type { JobArray, Run } from '../../model/run/run';
import { firstFew } from '../../model/text';
import { adoptTask } from '../../sources/apt/observe';
import { adoptRegistry } from '../../sources/batchtools';
import { type Discovery, discover, lookedFor } from '../../sources/discover';
import { byReport, readDefinition, readHistory } from '../../sources/native/history';
import { takeOver } from '../../sources/native/stage';
import { adoptSuite, type Exec, readExec, variableIn, definitionFile } from '../../sources/startr/suite';
import { expandHome } from '../../system/paths';
import { byUser } from '../runs/actions';
import { follow } from './adopt';
import type { Cluster } from '../clusters/cluster';
import type { Engine } from '../engine';
import type { TrackedRun } from '../runs/tracked-run';

const longestLookBackMs = 30 * 86_400_000;

export interface Located {
  cluster: Cluster;
  /** The path itself is the one run. */
  isRun: boolean;
  runs: Discovery[];
  /** Only a startR suite is watched from this machine while its jobs run on a cluster. */
  isHere: boolean;
  exec?: Exec;
}

async function execAt(path: string): Promise<Exec | undefined> {
  const stats = await stat(path).catch(() => null);
  if (!stats?.isFile()) return undefined;
  const exec = stats.size < 2 ** 26 ? await readExec(await readFile(path)) : null;
  if (exec) return exec;
  throw badInput(
    `${path} is no saved startR_exec. Give a run's folder, or the file from: saveRDS(Compute(..., wait = FALSE), "exec.Rds")`,
  );
}

/** A suite names the host that it submits to. */
async function clusterOfSuite(clusters: readonly Cluster[], folder: string): Promise<Cluster | undefined> {
  const name = variableIn(await readFile(`${folder}/${definitionFile}`, 'utf8'), 'QUEUE_HOST');
  const remote = clusters.filter(({ config }) => config.name !== 'local');
  return (
    remote.find(({ config }) =>
      [config.name, config.ssh?.destination, config.ssh?.destination.split('@').at(-1)].includes(name),
    ) ?? (remote.length === 1 ? remote[0] : undefined)
  );
}

/** Looks on the named cluster; with no name, on each that has a scheduler, and then on this machine. `cwd` is the user's. */
export async function locate(engine: Engine, typed: string, name: string | undefined, cwd = '/'): Promise<Located> {
  const all = await engine.chosenClusters(name);
  const clusters = [
    ...all.filter(({ config }) => config.name !== 'local'),
    ...all.filter(({ config }) => config.name === 'local'),
  ];
  const exec = await execAt(resolve(cwd, expandHome(typed)));
  const [path, ownPath] = [exec?.folder ?? typed, exec?.folder ?? resolve(cwd, expandHome(typed))];
  const [first] = clusters;
  const here = first && (await discover(first.here, ownPath));
  const [suite] = here?.runs.filter(({ source, folder }) => source === 'startr' && folder === here.folder) ?? [];
  const target =
    suite && ((name === undefined && (await clusterOfSuite(clusters, suite.folder))) || (name !== undefined && first));
  let empty: string | undefined;
  for (const cluster of target ? [target] : clusters) {
    const looking = cluster.connection.onBehalf(() => discover(cluster.host, cluster.config.ssh ? path : ownPath));
    // One cluster that is down must not hide a folder on another.
    const there = await (name === undefined && here ? looking.catch(() => null) : looking);
    const isRun = there?.runs[0]?.folder === there?.folder;
    if (there && there.runs.length > 0) return { cluster, exec, isRun, runs: there.runs, isHere: false };
    empty ??= there?.folder;
  }
  if (target) return { cluster: target, exec, isRun: true, runs: [suite], isHere: true };
  if (empty)
    throw badInput(
      `${empty} holds no run of a known kind. It and three levels below it were searched for ${lookedFor}.`,
    );
  throw badInput(
    `There is no folder ${JSON.stringify(path)} on ${clusters.map(({ config }) => config.name).join(' or ')}. Example: chunkwatch adopt /scratch/me/registry --cluster north`,
  );
}

async function adoptNative(
  engine: Engine,
  cluster: Cluster,
  stored: Awaited<ReturnType<typeof readDefinition>>,
): Promise<TrackedRun> {
  const fresh = engine.newRun({ ...stored, cluster: cluster.config.name });
  const run: Run = { ...fresh, ...stored, origin: { ...stored.origin, keeper: randomUUID() } };
  const known = engine.runs().find((tracked) => tracked.run.id === run.id);
  if (known)
    throw badInput(
      `This is run ${run.id}, which is here already with the folder ${known.run.folder}. First: chunkwatch remove ${run.id}`,
    );
  // First, so that nothing is added to the history after it has been read.
  await takeOver(cluster.host, run);
  const history = await readHistory(run, cluster.surroundings());
  const arrays = history.arrays.map((array): JobArray => {
    const jobId = cluster.board.matching(array.name, 0)[0]?.id ?? array.jobId;
    return { ...array, jobId, state: jobId === null ? 'sent' : 'accepted' };
  });
  // A chunk's last attempt is left to the loop, which settles it as it does after a restart.
  const attempts = [...history.chunks.values()].flatMap((tries) =>
    tries.map(({ attempt, report }, i): Attempt => {
      if (i === tries.length - 1) return { ...attempt, state: 'queued' };
      const seen = byReport(report);
      return {
        ...attempt,
        ...seen,
        ...(!hasEnded(seen.state) && failure('lost', 'It left no word of its end.')),
        watch: null,
        redone: seen.state === 'done',
      };
    }),
  );
  return engine.add(run, { arrays, attempts, events: [byUser('Adopted the run.')] });
}

export async function adoptFolder(
  engine: Engine,
  { cluster, isHere, exec }: Omit<Located, 'runs' | 'isRun'>,
  found: Discovery,
): Promise<TrackedRun> {
  const { source, isForeign, folder, changedAt } = found;
  const [around, place] = [cluster.surroundings(), { path: folder, isHere }];
  const definition = await (source === 'native'
    ? readDefinition(folder, around, isForeign)
    : { startr: adoptSuite, batchtools: adoptRegistry, apt: adoptTask }[source](place, around, isForeign, exec));
  const oldest = [...((await around.files.list(place, '-maxdepth 1'))?.values() ?? [])].reduce(
    (first, entry) => Math.min(first, entry.changedAt),
    changedAt,
  );
  await cluster.lookBack(Math.max(oldest - 600_000, cluster.host.now() - longestLookBackMs));
  return engine.adoptions.run(async () => {
    const earlier = engine
      .runs()
      .find(({ run }) => run.cluster === cluster.config.name && run.folder === definition.folder);
    await (earlier && cluster.followed.get(earlier)?.look());
    return (
      earlier ??
      (source === 'native' && !isForeign
        ? adoptNative(engine, cluster, definition as Parameters<typeof adoptNative>[2])
        : follow(engine, cluster, definition))
    );
  });
}

export async function adoptPath(
  engine: Engine,
  typed: string,
  name: string | undefined,
  cwd?: string,
): Promise<TrackedRun> {
  const located = await locate(engine, typed, name, cwd);
  const [run] = located.runs;
  if (run && located.isRun) return adoptFolder(engine, located, run);
  const names = located.runs.map(({ folder }) => basename(folder));
  throw badInput(`${typed} is no run, but holds some: ${firstFew(names, 20).join(', ')}. Adopt one of those.`);
}
