/** From a run file to a run: the plan, the choice of cluster, and the start. */
import { homedir } from 'node:os';
import { loadRunFile, type RunFile, readRunFile } from '../../formats/run-file';
import { axisLength, totalChunks } from '../../model/run/axes';
import { arrayName, intoBatches, largestArray } from '../../model/run/batches';
import { badInput, messageOf } from '../../model/errors';
import { sum } from '../../model/lists';
import { parseChunkList } from '../../model/ranges';
import { variedFor } from '../../model/run/resources';
import type { Run, RunSpec } from '../../model/run/run';
import { toCell } from '../../model/attempt/states';
import { quotePath } from '../../model/text';
import { plural } from '../../model/units';
import type { PlanView, RunFileSource } from '../../model/api/views';
import { jobScript } from '../../schedulers/job-script';
import type { Slots } from '../../schedulers/scheduler';
import { native } from '../../sources/native';
import { expandHome } from '../../system/paths';
import { byUser } from '../runs/actions';
import type { Cluster } from '../clusters/cluster';
import type { Engine } from '../engine';
import type { TrackedRun } from '../runs/tracked-run';

export interface LaunchRequest extends RunFileSource {
  cluster?: string;
  /** A trial: the other chunks start held. */
  only?: string;
}

export function runFileOf({ file, text, folder }: RunFileSource): RunFile {
  if (text !== undefined) return { file: null, text, folder: expandHome(folder ?? homedir()) };
  if (file === undefined) throw badInput('Give the run file, as "file" or as "text".');
  return loadRunFile(expandHome(file));
}

/** How many such jobs fit in the free cores. A job that wants more than its cores' share of memory blocks further ones. */
export function roomFor({ free, bytesPerCore }: Slots, { resources, varying, axes }: RunSpec): number {
  const { cores, tasks, nodes, memoryBytes } = variedFor(resources, varying, axes, 1);
  const byMemory = ((memoryBytes ?? 0) * (nodes ?? 1)) / (bytesPerCore ?? Infinity);
  return free / Math.max((cores ?? 1) * (tasks ?? nodes ?? 1), byMemory);
}

/** A cluster that cannot be asked is passed over. On a tie, the first is taken. */
async function choose(
  engine: Engine,
  runFile: RunFile,
  chosen: string | undefined,
): Promise<{ cluster: Cluster; spec: RunSpec }> {
  const [first, ...others] = readRunFile(runFile, await engine.reloadConfig(), chosen);
  const rooms = [first, ...others].map(async (choice) => {
    const slots =
      others.length > 0
        ? await engine
            .cluster(choice.cluster.name)
            .connection.recentSlots()
            .catch(() => null)
        : null;
    return { ...choice, room: slots ? roomFor(slots, choice.spec) : -1 };
  });
  const { cluster, spec } = (await Promise.all(rooms)).sort((a, b) => b.room - a.room)[0] ?? first;
  return { cluster: engine.cluster(cluster.name), spec };
}

function chunksToStart({ axes }: RunSpec, only: string | undefined): number[] {
  const total = totalChunks(axes);
  return parseChunkList(only ?? `1-${total}`, total);
}

const batchesOf = (spec: RunSpec, chunks: readonly number[], size: number, maxJobs: number) =>
  intoBatches(spec, chunks, (chunk) => variedFor(spec.resources, spec.varying, spec.axes, chunk), size, maxJobs);

async function firstScript({ connection, config }: Cluster, run: Run, chunks: readonly number[]): Promise<string> {
  const scheduler = await connection.onBehalf(() => connection.scheduler());
  const size = Math.min(scheduler.arrayLimit, largestArray);
  const [batch] = batchesOf(run.spec, chunks, size, Math.min(size, config.maxQueued));
  const { name, maxRunning, resources } = run.spec;
  const request = {
    name: arrayName(name, run.id, 1),
    size: batch?.tasks.length ?? 1,
    throttle: scheduler.setThrottle ? maxRunning : null,
    resources: batch?.resources ?? resources,
  };
  return native.jobText(run, 1, jobScript(scheduler, request, native.arrayFolder(run, 1), config.template));
}

/** Sends nothing to the cluster. */
export async function plan(engine: Engine, request: LaunchRequest): Promise<PlanView> {
  const { cluster, spec } = await choose(engine, runFileOf(request), request.cluster);
  const { name, workdir } = cluster.config;
  const chunks = chunksToStart(spec, request.only);
  const run = {
    ...engine.newRun({ source: 'native', cluster: name, folder: `${workdir}/RUN`, origin: null, spec }),
    id: 'RUN',
  };
  const asked = await firstScript(cluster, run, chunks).then(
    (script) => ({ script, problem: null }),
    (error: unknown) => ({ script: null, problem: messageOf(error) }),
  );
  return {
    ...{ name: spec.name, cluster: name, total: totalChunks(spec.axes), chosen: chunks.length },
    shape: spec.axes.map((axis) => ({ name: axis.name, length: axisLength(axis) })),
    jobs: sum(batchesOf(spec, chunks, largestArray, Infinity).map(({ tasks }) => tasks.length)),
    uploads: spec.upload.map(({ to }) => to),
    variables: Object.fromEntries(native.variables(run, { chunk: chunks[0] ?? 1, number: 1 })),
    ...asked,
  };
}

/** The run is stored only once its folder is whole, so a failure here leaves nothing to resume or forget. */
export async function launch(engine: Engine, request: LaunchRequest): Promise<TrackedRun> {
  const createdAt = Date.now();
  const origin = runFileOf(request);
  const { cluster, spec } = await choose(engine, origin, request.cluster);
  const chunks = chunksToStart(spec, request.only);
  const run = engine.newRun({ source: 'native', cluster: cluster.config.name, folder: '', origin, spec });
  // A mistake in the cluster's template shows now, and not when the run is already there.
  await firstScript(cluster, run, chunks);
  const workdir = quotePath(cluster.config.workdir);
  const { stdout } = await cluster.connection.onBehalf(() =>
    cluster.host.must(`mkdir -p -- ${workdir} && cd -- ${workdir} && pwd`),
  );
  run.folder = `${stdout.toString().replace(/\/?\n$/, '')}/${run.id}`;
  const readyAt = Date.now();
  await native.publish(cluster.host, run, spec.upload);
  const spent = { ...run.spent, setup: (readyAt - createdAt) / 1000, upload: (Date.now() - readyAt) / 1000 };

  const total = totalChunks(spec.axes);
  const cells = new Map<number, number>();
  if (chunks.length < total) {
    for (let chunk = 1; chunk <= total; chunk++) cells.set(chunk, toCell('held'));
    for (const chunk of chunks) cells.delete(chunk);
  }
  const trial = cells.size > 0 ? `, as a trial that holds the other ${cells.size.toLocaleString('en')}` : '';
  return engine.add(
    { ...run, createdAt, spent },
    { cells, events: [byUser(`Started ${plural(chunks.length, 'chunk')} on ${run.cluster}${trial}.`)] },
  );
}
