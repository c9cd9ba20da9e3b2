/** From a batch of jobs to the array that is sent: its tasks' numbers, and its job script. */
import { countIn, numbersIn, type Range } from '../../model/ranges';
import { arrayName, type Batch } from '../../model/run/batches';
import type { JobArray } from '../../model/run/job-array';
import type { Resources, Run, RunSpec } from '../../model/run/run';
import { ownNumbers } from '../../model/run/task-numbers';
import { asPlain } from '../../schedulers/as-plain';
import { jobScript } from '../../schedulers/job-script';
import type { Scheduler } from '../../schedulers/scheduler';
import { arrayFolder } from '../../sources/native/layout';

interface Wanted {
  run: Run;
  number: number;
  throttle: number | null;
  /** The cluster's. */
  template: string | null;
}

interface Shape {
  resources: Resources;
  size: number;
  numbers: Range[] | undefined;
}

export const numberingFor = (scheduler: Scheduler, { script }: RunSpec, resources: Resources) =>
  script?.isArray === false ? null : (scheduler.numbering?.({ resources, isScript: script !== undefined }) ?? null);

export function renderArray(scheduler: Scheduler, wanted: Wanted & Shape) {
  const { run, number, throttle, template, resources, size, numbers } = wanted;
  const { spec } = run;
  const shape = {
    name: arrayName(spec.name, run.id, number),
    size,
    ...(numbers && { numbers }),
    plain: spec.script?.isArray === false || (scheduler.singleIsPlain && size === 1),
    resources,
  };
  const script = jobScript(
    scheduler,
    { ...shape, isScript: spec.script !== undefined, throttle: scheduler.setThrottle ? throttle : null },
    arrayFolder(run.folder, number),
    // A script's directives are already written for the site, and a template might leave them out.
    spec.script?.passesOn ? null : template,
  );
  const array: JobArray = {
    ...shape,
    number,
    output: script.output,
    throttle,
    ceiling: throttle,
    version: run.version,
    grouped: false,
    state: 'sent',
    jobId: null,
    doubt: null,
  };
  const launchers = numberingFor(scheduler, spec, resources)?.launchers ?? [];
  return { array, script: { ...script, asPlain: asPlain(scheduler, spec, resources, launchers) } };
}

/** It may take only the first of the batch's jobs. */
export function planArray(scheduler: Scheduler, { batch, ...wanted }: Wanted & { batch: Batch }) {
  const { resources, tasks } = batch;
  const numbering = numberingFor(scheduler, wanted.run.spec, resources);
  const numbers = numbering ? ownNumbers(wanted.run.spec, tasks, numbering) : undefined;
  const size = numbers ? countIn(numbers) : tasks.length;
  const jobs = [...numbersIn(numbers ?? [[1, size]])].map((task, i) => ({ task, chunks: tasks[i] ?? [] }));
  const { array, script } = renderArray(scheduler, { ...wanted, resources, size, numbers });
  return { array: { ...array, grouped: jobs.some(({ chunks }) => chunks.length > 1) }, jobs, script };
}
