/** What starting a run would do. */
import type { PlanView } from '../../model/api/plan-views';
import { badInput, messageOf } from '../../model/errors';
import { sum } from '../../model/lists';
import { axisLength, totalChunks } from '../../model/run/axes';
import { intoBatches, largestArray } from '../../model/run/batches';
import { variedFor } from '../../model/run/resources';
import { type Run, type RunSpec, submitFolderOf } from '../../model/run/run';
import { linkOf, sharedAxes } from '../../model/steps/link';
import { isStep, jointShape, mergeNameOf, stepNameOf, wholeNameOf } from '../../model/steps/names';
import { withFigures } from '../../schedulers/figures';
import { chunkVariables, jobText } from '../../sources/native/stage';
import type { Cluster } from '../clusters/cluster';
import { planArray } from './array-plan';

const batchesOf = (spec: RunSpec, chunks: readonly number[], size: number, maxJobs: number) =>
  intoBatches(spec, chunks, (chunk) => variedFor(spec.resources, spec.varying, spec.axes, chunk), size, maxJobs);

export async function firstScript(
  { connection, config }: Cluster,
  run: Run,
  chunks: readonly number[],
): Promise<string> {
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

async function planOfOne(cluster: Cluster, run: Run, chunks: readonly number[]): Promise<PlanView> {
  const { spec } = run;
  const asked = await firstScript(cluster, run, chunks).then(
    (script) => ({ script, problem: null }),
    (error: unknown) => ({ script: null, problem: messageOf(error) }),
  );
  return {
    name: spec.name,
    cluster: run.cluster,
    total: totalChunks(spec.axes),
    chosen: chunks.length,
    shape: spec.axes.map((axis) => ({ name: axis.name, length: axisLength(axis) })),
    jobs: sum(batchesOf(spec, chunks, largestArray, Infinity).map(({ tasks }) => tasks.length)),
    submitFolder: submitFolderOf(run),
    uploads: spec.upload.map(({ to }) => to),
    variables: Object.fromEntries(chunkVariables(run, { chunk: chunks[0] ?? 1, number: 1 })),
    warnings: spec.warnings ?? [],
    runFile: null,
    mergeTo: spec.outputs.flatMap(({ mergeTo }) => mergeTo ?? []),
    ...asked,
  };
}

function linksOf(spec: RunSpec, steps: readonly RunSpec[]) {
  const after = spec.step?.after ?? [];
  return steps
    .filter((earlier) => after.includes(stepNameOf(earlier)))
    .map((earlier) => {
      const link = linkOf(earlier, spec);
      return {
        step: stepNameOf(earlier),
        shared: sharedAxes(earlier, spec).flatMap(({ names }) => names),
        inputs: [...link.earlier.chunksAt(link.later.keyOf(1))].length,
        awaitsMerge: after.includes(mergeNameOf(stepNameOf(earlier))),
      };
    });
}

export async function planOf(
  cluster: Cluster,
  all: readonly Run[],
  chunksOf: (spec: RunSpec) => number[],
): Promise<PlanView> {
  const runs = all.filter(({ spec }) => !spec.step?.isMerge);
  const specs = runs.map(({ spec }) => spec);
  const plans: PlanView[] = [];
  for (const run of runs) plans.push(await planOfOne(cluster, run, chunksOf(run.spec)));
  const [first, spec] = [plans[0] as PlanView, specs[0] as RunSpec];
  if (!isStep(spec)) return first;
  const total = (key: 'total' | 'chosen' | 'jobs') => sum(plans.map((plan) => plan[key]));
  const distinct = (key: 'uploads' | 'warnings' | 'mergeTo') => [...new Set(plans.flatMap((plan) => plan[key]))];
  return {
    ...first,
    name: wholeNameOf(spec),
    total: total('total'),
    chosen: total('chosen'),
    jobs: total('jobs'),
    shape: jointShape(plans),
    submitFolder: null,
    uploads: distinct('uploads'),
    warnings: distinct('warnings'),
    mergeTo: distinct('mergeTo'),
    problem: plans.find(({ problem }) => problem)?.problem ?? null,
    steps: specs.map((own, i) => ({ ...(plans[i] as PlanView), step: stepNameOf(own), after: linksOf(own, specs) })),
  };
}
