/** From a batch of jobs to the array that is sent: its tasks' numbers, and its job script. */
import { countIn, numbersIn } from '../../model/ranges';
import { arrayName, type Batch } from '../../model/run/batches';
import type { Run } from '../../model/run/run';
import { ownNumbers } from '../../model/run/task-numbers';
import { asPlain } from '../../schedulers/as-plain';
import { jobScript } from '../../schedulers/job-script';
import type { Scheduler } from '../../schedulers/scheduler';
import { arrayFolder } from '../../sources/native/layout';

interface Wanted {
  run: Run;
  number: number;
  batch: Batch;
  throttle: number | null;
  /** The cluster's. */
  template: string | null;
}

/** It may take only the first of the batch's jobs. */
export function planArray(scheduler: Scheduler, { run, number, batch, throttle, template }: Wanted) {
  const { spec } = run;
  const { resources } = batch;
  const isNoArray = spec.script?.isArray === false;
  const isScript = spec.script !== undefined;
  const numbering = isNoArray ? null : scheduler.numbering?.({ resources, isScript });
  const numbers = numbering ? ownNumbers(spec, batch.tasks, numbering) : undefined;
  const size = numbers ? countIn(numbers) : batch.tasks.length;
  const jobs = [...numbersIn(numbers ?? [[1, size]])].map((task, i) => ({ task, chunks: batch.tasks[i] ?? [] }));
  const shape = {
    name: arrayName(spec.name, run.id, number),
    size,
    ...(numbers && { numbers }),
    plain: isNoArray || (scheduler.singleIsPlain && size === 1),
    resources,
  };
  const script = jobScript(
    scheduler,
    { ...shape, isScript, throttle: scheduler.setThrottle ? throttle : null },
    arrayFolder(run.folder, number),
    // A script's directives are already written for the site, and a template might leave them out.
    spec.script?.passesOn ? null : template,
  );
  return {
    shape,
    jobs,
    script: { ...script, asPlain: asPlain(scheduler, spec, resources, numbering?.launchers ?? []) },
  };
}
