/** Merges the fetched chunks of a run, each output into one result. */
import { dirname, join } from 'node:path';
import type { MergeJob, Progress } from '../../collect/job';
import { causeNames, causeOfCell, stateOfCell, toCell } from '../../model/attempt/states';
import type { CollectRequest, Gap, Result } from '../../model/run/collection';
import { gapsOf } from '../../model/run/gaps';
import type { Output } from '../../model/run/run';
import type { Home } from '../../system/paths';
import type { Environment } from '../environment';
import type { TrackedRun } from '../runs/tracked-run';
import { localPath } from './paths';

type Here = Pick<Environment, 'home' | 'clock' | 'disk'>;
type Results = ReturnType<TrackedRun['store']['attempts']['results']>;

export const fetchedOutputs = ({ run }: TrackedRun) => run.spec.outputs.filter(({ keep }) => keep === null);

function unfinishedChunks({ cells }: TrackedRun): Gap[] {
  const reasons: [number, string][] = [];
  cells.forEach((cell, i) => {
    const cause = causeOfCell(cell);
    if (cell !== toCell('done'))
      reasons.push([i + 1, cause ? `has failed: ${causeNames[cause]}` : `is ${stateOfCell(cell)}`]);
  });
  return gapsOf(null, reasons);
}

export function mergeJob(
  tracked: TrackedRun,
  home: Home,
  output: Output,
  request: CollectRequest,
  results: Results,
): MergeJob {
  const files = Array<string | null>(tracked.cells.length).fill(null);
  for (const { chunk, outputs, fetched } of results) {
    if (fetched && outputs.some(({ name }) => name === output.name))
      files[chunk - 1] = localPath(home, tracked.run, output, chunk);
  }
  return {
    axes: tracked.run.spec.axes,
    output,
    files,
    partial: request.partial ?? false,
    folder: request.out ?? join(home.outputs, tracked.run.id),
  };
}

/** The chunks whose copy has been lost or changed here. */
export function spoiltChunks(tracked: TrackedRun, { home, disk }: Here, results: Results): number[] {
  const outputs = fetchedOutputs(tracked);
  const isSpoilt = ({ chunk, outputs: recorded }: Results[number]) =>
    outputs.some((output) => {
      const bytes = recorded.find(({ name }) => name === output.name)?.bytes;
      return bytes !== undefined && disk.sizeOf(localPath(home, tracked.run, output, chunk)) !== bytes;
    });
  return results.filter((result) => result.fetched && isSpoilt(result)).map(({ chunk }) => chunk);
}

export async function mergeAll(
  tracked: TrackedRun,
  { home, clock, disk }: Here,
  {
    request,
    results,
    progress,
    signal,
  }: { request: CollectRequest; results: Results; progress: Progress; signal: AbortSignal },
) {
  const began = clock.steady();
  const seconds = () => Math.round(clock.steady() - began) / 1000;
  const jobs = fetchedOutputs(tracked).map((output) => mergeJob(tracked, home, output, request, results));
  // All that is read of the run is read before the first wait, so that the gaps are those of these files.
  const gaps = unfinishedChunks(tracked);
  const lacking = jobs.map(({ files }) =>
    files.flatMap((file, at): [number, string][] =>
      !file && tracked.cellOf(at + 1) === toCell('done') ? [[at + 1, 'is not on this machine']] : [],
    ),
  );
  const merged: Result[] = [];
  for (const [i, job] of jobs.entries()) {
    const { name } = job.output;
    progress(i / jobs.length);
    const { path, faults, shape, note } = await disk.merge(job, (share) => progress((i + share) / jobs.length), signal);
    gaps.push(...gapsOf(name, lacking[i] ?? []), ...faults);
    if (path) merged.push({ name, path, shape, note, bytes: disk.sizeOf(path) ?? null });
  }
  const [first] = merged;
  const isComplete = first !== undefined && merged.length === jobs.length;
  const summary = isComplete && tracked.driver.summarise([...merged], { ...tracked.run.spent, merge: seconds() });
  if (summary) {
    const path = join(dirname(first.path), summary.name + summary.extension);
    await disk.write(path, summary.parts);
    merged.push({ name: summary.name, path, bytes: disk.sizeOf(path) ?? null, shape: null, note: null });
  }
  return { merged, gaps, isComplete, seconds: seconds() };
}
