/** How chunks are packed into job arrays, and what those are called. */
import { totalChunks } from './axes';
import { groupOf, type Resources, type RunSpec } from './run';

export interface Batch {
  resources: Resources;
  /** The chunks of each job. */
  tasks: number[][];
}

// Bounds the folder of an array, and the work that one doubtful submission undoes.
export const largestArray = 1000;

/** Letters, digits and dashes, starting with a letter: valid everywhere. */
function stemOf(runName: string): string {
  const words = runName
    .normalize('NFD')
    .replace(/\p{M}/gu, '')
    .replace(/[^A-Za-z0-9]+/g, '-');
  const stem = words.slice(0, 24).replace(/^-|-$/g, '');
  return /^[A-Za-z]/.test(stem) ? stem : `run${stem}`;
}

/** The end makes it unique. */
export const arrayName = (runName: string, runId: string, number: number) => `${stemOf(runName)}-${runId}-${number}`;

/** The id of the run that a job's name would belong to, if chunkwatch made that name. */
export const runIdIn = (jobName: string) => /-([a-z][a-z2-9]{5})-\d+$/.exec(jobName)?.[1];

/** A relay waits for the run's arrays, and a timer for its time. */
type RelayRole = 'relay' | 'timer';

/** It ends in no number, so that it is never taken for an array of chunks. */
export const relayJobName = (runName: string, wholeId: string, role: RelayRole) =>
  `${stemOf(runName)}-${wholeId}-${role}`;

/** The id of the whole whose relay a job would be, if chunkwatch made that name. */
export const relayedIdIn = (jobName: string) => /-([a-z][a-z2-9]{5})-(?:relay|timer)$/.exec(jobName)?.[1];

export const isRelayJobOf = (jobName: string, wholeId: string) => relayedIdIn(jobName) === wholeId;

/** The most that one job has. A job that runs fewer at once than the run file says has fewer, and so takes no longer. */
export function chunksPerJob({ grouping, axes, resources }: RunSpec, { atOnce = 1 } = resources): number {
  if (!grouping) return 1;
  const total = totalChunks(axes);
  const most = Math.min(total, 'groupBy' in grouping ? grouping.groupBy : Math.ceil(total / grouping.jobs));
  return Math.min(most, atOnce * Math.ceil(most / (resources.atOnce ?? 1)));
}

/** The chunks, as jobs that ask for the same, in arrays of at most `size` jobs. It stops after `maxJobs`. */
export function intoBatches(
  spec: RunSpec,
  chunks: Iterable<number>,
  resourcesOf: (chunk: number) => Resources,
  size: number,
  maxJobs: number,
): Batch[] {
  const total = totalChunks(spec.axes);
  const batches: Batch[] = [];
  const filling = new Map<string, { batch: Batch; group: number }>();
  let jobs = 0;
  let last = { resources: spec.resources, key: JSON.stringify(spec.resources) };
  for (const chunk of chunks) {
    const resources = resourcesOf(chunk);
    const group = groupOf(spec.grouping, chunk, total);
    if (resources !== last.resources) last = { resources, key: JSON.stringify(resources) };
    const open = filling.get(last.key);
    const job = open?.group === group ? open.batch.tasks.at(-1) : undefined;
    if (job && job.length < chunksPerJob(spec, resources)) {
      job.push(chunk);
      continue;
    }
    if (++jobs > maxJobs) break;
    const batch = open && open.batch.tasks.length < size ? open.batch : { resources, tasks: [] };
    if (batch.tasks.push([chunk]) === 1) batches.push(batch);
    filling.set(last.key, { batch, group });
  }
  return batches;
}
