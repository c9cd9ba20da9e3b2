/** From a run file to a run: the plan, the choice of cluster, and the start. */
import { FieldError } from '../../formats/yaml-field';
import type { PlanView, RunFileSource } from '../../model/api/views';
import { toCell } from '../../model/attempt/states';
import { badInput, messageOf } from '../../model/errors';
import { sum } from '../../model/lists';
import { axisLength, totalChunks } from '../../model/run/axes';
import { intoBatches, largestArray } from '../../model/run/batches';
import { slotsOf, variedFor } from '../../model/run/resources';
import { type Run, type RunSpec, submitFolderOf } from '../../model/run/run';
import { type ChunkChoice, chooseChunks } from '../../model/run/where';
import { withFigures } from '../../schedulers/figures';
import type { Slots } from '../../schedulers/scheduler';
import { native } from '../../sources/native';
import { keptOutputs } from '../../sources/native/kept';
import { chunkVariables, jobText } from '../../sources/native/stage';
import type { Clock } from '../../system/clock';
import type { Cluster } from '../clusters/cluster';
import type { Clusters } from '../clusters/registry';
import type { Runs } from '../runs/registry';
import type { TrackedRun } from '../runs/tracked-run';
import { planArray } from './array-plan';
import { readWithFiles } from './gather';
import { type Given, runFileFor } from './given';
import { previewUpdate, readCorrection } from './update';

/** A choice of chunks makes a trial: the others start held. */
export type LaunchRequest = Given & ChunkChoice;

/** How many such jobs fit in the free cores. A job that wants more than its cores' share of memory blocks further ones. */
export function roomFor({ free, bytesPerCore }: Slots, { resources, varying, axes }: RunSpec): number {
  const first = variedFor(resources, varying, axes, 1);
  const byMemory = ((first.memoryBytes ?? 0) * (first.nodes ?? 1)) / (bytesPerCore ?? Infinity);
  return free / Math.max(slotsOf(first), byMemory);
}

const batchesOf = (spec: RunSpec, chunks: readonly number[], size: number, maxJobs: number) =>
  intoBatches(spec, chunks, (chunk) => variedFor(spec.resources, spec.varying, spec.axes, chunk), size, maxJobs);

async function firstScript({ connection, config }: Cluster, run: Run, chunks: readonly number[]): Promise<string> {
  const scheduler = await connection.onBehalf(() => connection.scheduler());
  const size = Math.min(scheduler.arrayLimit, largestArray);
  const [first = { resources: run.spec.resources, tasks: [[1]] }] = batchesOf(
    run.spec,
    chunks,
    size,
    Math.min(size, config.maxQueued),
  );
  const batch = { ...first, resources: withFigures(scheduler.figures ?? [], first.resources) };
  const { script } = planArray(scheduler, {
    run,
    number: 1,
    batch,
    throttle: run.spec.maxRunning,
    template: config.template,
  });
  if (script.objection) throw badInput(script.objection);
  return jobText(run, 1, script);
}

/** Warns of files that the run will set aside. The first chunks stand for all. */
async function takenKeepPaths({ remote }: Cluster, run: Run, chunks: readonly number[]): Promise<string[]> {
  const paths = keptOutputs(run).flatMap(({ pathOf }) => chunks.slice(0, 200).map(pathOf));
  const sizes = paths.length > 0 ? await remote.runFolder(run.folder).sizesOf(paths) : [];
  const taken = paths.find((_, i) => sizes[i] !== null);
  return taken
    ? [`${taken} exists already. Each "keep" file that is in the way will be set aside, as ${taken}.earlier1.`]
    : [];
}

export class Launcher {
  constructor(
    private readonly runs: Runs,
    private readonly clusters: Clusters,
    private readonly clock: Clock,
  ) {}

  /** Sends nothing to the cluster. */
  async plan(request: LaunchRequest): Promise<PlanView> {
    const { cluster, spec, runFile, isMade } = await this.choose(request);
    const { name, workdir } = cluster.config;
    const chunks = chooseChunks(spec.axes, request);
    const definition = { source: native.name, cluster: name, folder: `${workdir}/RUN`, origin: null, spec };
    const run = { ...this.runs.newRun(definition), id: 'RUN' };
    const asked = await firstScript(cluster, run, chunks).then(
      (script) => ({ script, problem: null }),
      (error: unknown) => ({ script: null, problem: messageOf(error) }),
    );
    return {
      name: spec.name,
      cluster: name,
      total: totalChunks(spec.axes),
      chosen: chunks.length,
      shape: spec.axes.map((axis) => ({ name: axis.name, length: axisLength(axis) })),
      jobs: sum(batchesOf(spec, chunks, largestArray, Infinity).map(({ tasks }) => tasks.length)),
      submitFolder: submitFolderOf(run),
      uploads: spec.upload.map(({ to }) => to),
      variables: Object.fromEntries(chunkVariables(run, { chunk: chunks[0] ?? 1, number: 1 })),
      warnings: spec.warnings ?? [],
      runFile: isMade ? { text: runFile.text, folder: runFile.folder } : null,
      ...asked,
    };
  }

  /** The run is stored only once its folder is whole, so a failure here leaves nothing to resume or forget. */
  async launch(request: LaunchRequest, marks: Record<string, true> = {}): Promise<TrackedRun> {
    const { runs, clock } = this;
    const createdAt = clock.now();
    const began = clock.steady();
    const { cluster, spec, runFile } = await this.choose(request, (name) => this.clusters.allowLogin(name));
    const origin = { ...runFile, ...marks };
    this.clusters.allowLogin(cluster.config.name);
    const chunks = chooseChunks(spec.axes, request);
    const run = runs.newRun({ source: native.name, cluster: cluster.config.name, folder: '', origin, spec });
    // A mistake in the cluster's template shows now, and not when the run is already there.
    await firstScript(cluster, run, chunks);
    run.folder = `${await cluster.connection.onBehalf(() => cluster.remote.workFolder())}/${run.id}`;
    spec.warnings = [...(spec.warnings ?? []), ...(await takenKeepPaths(cluster, run, chunks))];
    const readyAt = clock.steady();
    await cluster.remote.runFolder(run.folder).publish(run, spec.upload);
    const seconds = (from: number, to: number) => Math.round(to - from) / 1000;
    const spent = { ...run.spent, setup: seconds(began, readyAt), upload: seconds(readyAt, clock.steady()) };

    const total = totalChunks(spec.axes);
    const cells = new Map<number, number>();
    if (chunks.length < total) {
      for (let chunk = 1; chunk <= total; chunk++) cells.set(chunk, toCell('held'));
      for (const chunk of chunks) cells.delete(chunk);
    }
    return runs.add({ ...run, createdAt, spent }, () => ({
      cells,
      events: [{ type: 'started', cluster: run.cluster, chunks: chunks.length, held: cells.size }],
    }));
  }

  /** None for a run that has no run file. */
  async warningsOfUpdate(tracked: TrackedRun, source: RunFileSource): Promise<string[]> {
    if (!tracked.driver.traits.can.includes('correct')) return [];
    return previewUpdate(tracked, await readCorrection(tracked, this.clusters, source)).spec.warnings ?? [];
  }

  /** A cluster that cannot be asked is passed over. On a tie, the first is taken. */
  private async choose(request: LaunchRequest, beforeAsking?: (cluster: string) => void) {
    const { clusters } = this;
    const { runFile, isMade } = await runFileFor(request, clusters);
    const [first, ...others] = await readWithFiles(clusters, runFile, request.cluster, beforeAsking).catch(
      (error: unknown) => {
        // A line of a file that the user has not seen would say nothing.
        throw isMade && error instanceof FieldError ? badInput(`${error.path}: ${error.problem}`) : error;
      },
    );
    const rooms = [first, ...others].map(async (choice) => {
      const { connection } = clusters.find(choice.cluster.name);
      const slots = others.length > 0 ? await connection.recentSlots().catch(() => null) : null;
      return { ...choice, room: slots ? roomFor(slots, choice.spec) : -1 };
    });
    const { cluster, spec } = (await Promise.all(rooms)).sort((a, b) => b.room - a.room)[0] ?? first;
    return { cluster: clusters.find(cluster.name), spec, runFile, isMade };
  }
}
