/** From a run file to a run: the plan, the choice of cluster, and the start. */
import { FieldError } from '../../formats/yaml-field';
import type { PlanView } from '../../model/api/plan-views';
import { toCell } from '../../model/attempt/states';
import { badInput } from '../../model/errors';
import { slotsOf, variedFor } from '../../model/run/resources';
import type { Run, RunSpec } from '../../model/run/run';
import { type ChunkChoice, chooseChunks } from '../../model/run/where';
import { chooseInSteps } from '../../model/steps/choice';
import { stepNameOf, wholeNameOf } from '../../model/steps/names';
import type { Slots } from '../../schedulers/scheduler';
import { native } from '../../sources/native';
import { keptOutputs } from '../../sources/native/kept';
import { startKeyOf } from '../../sources/native/origin';
import { stepFolder } from '../../model/steps/folders';
import { distinctUploads } from '../../sources/native/stage';
import type { Clock } from '../../system/clock';
import type { Cluster } from '../clusters/cluster';
import type { Clusters } from '../clusters/registry';
import type { Runs } from '../runs/registry';
import type { Whole } from '../steps/whole';
import { readWithFiles } from './gather';
import { type Given, runFileFor } from './given';
import { firstScript, planOf } from './plan';

/** A choice of chunks makes a trial: the others start held. `after` names a run that must be done first. */
type LaunchRequest = Given & ChunkChoice & { after?: string; key?: string };

/** Gives each step's chunks that start. A trial is of the first steps, since the later ones wait for them anyway. */
function trialOf(specs: readonly [RunSpec, ...RunSpec[]], choice: ChunkChoice): (spec: RunSpec) => number[] {
  const firsts = specs.filter(({ step }) => !step?.after.length);
  const isForEach = choice.where === undefined;
  const chosen = isForEach
    ? firsts.map((spec) => [spec, choice.only] as const)
    : chooseInSteps(wholeNameOf(specs[0]), firsts, choice);
  const onlyOf = new Map([...chosen].map(([spec, only]) => [stepNameOf(spec), only]));
  return (spec) => chooseChunks(spec.axes, { only: onlyOf.get(stepNameOf(spec)) });
}

/** How many such jobs fit in the free cores. A job that wants more than its cores' share of memory blocks further ones. */
export function roomFor({ free, bytesPerCore }: Slots, { resources, varying, axes }: RunSpec): number {
  const first = variedFor(resources, varying, axes, 1);
  const byMemory = ((first.memoryBytes ?? 0) * (first.nodes ?? 1)) / (bytesPerCore ?? Infinity);
  return free / Math.max(slotsOf(first), byMemory);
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
  /** By the keys of their requests. */
  private readonly underWay = new Map<string, Promise<Whole>>();

  constructor(
    private readonly runs: Runs,
    private readonly clusters: Clusters,
    private readonly clock: Clock,
  ) {}

  /** Sends nothing to the cluster. */
  async plan(request: LaunchRequest): Promise<PlanView> {
    const { cluster, specs, runFile, isMade } = await this.choose(request);
    const { name, workdir } = cluster.config;
    this.awaitedBy(request);
    const runs = specs.map((spec) => {
      const folder = stepFolder(`${workdir}/RUN`, stepNameOf(spec));
      return { ...this.runs.newRun({ source: native.name, cluster: name, folder, origin: null, spec }), id: 'RUN' };
    });
    const plan = await planOf(cluster, runs, trialOf(specs, request));
    return { ...plan, runFile: isMade ? { text: runFile.text, folder: runFile.folder } : null };
  }

  /** A request that comes again with the same key, as after a double click or a lost answer, gets the same run. */
  async launch(request: LaunchRequest, marks: Record<string, true> = {}): Promise<Whole> {
    const { key } = request;
    if (key === undefined) return this.start(request, marks);
    const earlier = this.underWay.get(key) ?? this.runs.wholes().find(({ first }) => startKeyOf(first.run) === key);
    if (earlier) return earlier;
    const starting = this.start(request, marks).finally(() => this.underWay.delete(key));
    this.underWay.set(key, starting);
    return starting;
  }

  /** The run is stored only once its folder is whole, so a failure here leaves nothing to resume or forget. */
  private async start(request: LaunchRequest, marks: Record<string, true>): Promise<Whole> {
    const { runs, clock } = this;
    const createdAt = clock.now();
    const began = clock.steady();
    const { cluster, specs, runFile } = await this.choose(request, (name) => this.clusters.allowLogin(name));
    const after = this.awaitedBy(request);
    const origin = { ...runFile, ...marks, ...(after && { after }), ...(request.key && { key: request.key }) };
    this.clusters.allowLogin(cluster.config.name);
    const chunksOf = trialOf(specs, request);
    const id = runs.newId();
    const all = specs.map((read): Run => {
      const spec = read.step ? { ...read, step: { ...read.step, whole: id } } : read;
      const run = runs.newRun({ source: native.name, cluster: cluster.config.name, folder: '', origin, spec });
      return { ...run, id: spec.step ? run.id : id, createdAt, awaits: after };
    }) as [Run, ...Run[]];
    // A mistake in the cluster's template shows now, and not when the run is already there.
    for (const run of all) await firstScript(cluster, run, chunksOf(run.spec));
    const folder = `${await cluster.connection.onBehalf(() => cluster.remote.workFolder())}/${id}`;
    for (const run of all) {
      run.folder = stepFolder(folder, stepNameOf(run.spec));
      run.spec.warnings = [...(run.spec.warnings ?? []), ...(await takenKeepPaths(cluster, run, chunksOf(run.spec)))];
    }
    const readyAt = clock.steady();
    await cluster.remote.runFolder(folder).publish(all, distinctUploads(specs.flatMap(({ upload }) => upload)));
    const seconds = (from: number, to: number) => Math.round(to - from) / 1000;
    all[0].spent = { ...all[0].spent, setup: seconds(began, readyAt), upload: seconds(readyAt, clock.steady()) };

    return runs.add(all, ({ run, cells: { length: total } }) => {
      const chunks = chunksOf(run.spec);
      const cells = new Map<number, number>();
      if (chunks.length < total) {
        for (let chunk = 1; chunk <= total; chunk++) cells.set(chunk, toCell('held'));
        for (const chunk of chunks) cells.delete(chunk);
      }
      const started = { type: 'started', cluster: run.cluster, chunks: chunks.length, held: cells.size } as const;
      return { cells, events: [run.awaits || run.spec.step?.after.length ? { ...started, waits: true } : started] };
    });
  }

  private awaitedBy({ after }: LaunchRequest): Run['awaits'] {
    if (after === undefined) return null;
    const { whole, steps, isWhole } = this.runs.select(after);
    return isWhole ? { id: whole.id, name: whole.name } : { id: steps[0].run.id, name: steps[0].run.spec.name };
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
      return { ...choice, room: slots ? roomFor(slots, choice.specs[0]) : -1 };
    });
    const { cluster, specs } = (await Promise.all(rooms)).sort((a, b) => b.room - a.room)[0] ?? first;
    return { cluster: clusters.find(cluster.name), specs, runFile, isMade };
  }
}
