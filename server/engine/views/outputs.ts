/** What is shown of a run's outputs. Each part is worked out anew, so that it says what is true now. */
import { stateOfCell, toCell } from '../../model/attempt/states';
import { UserError } from '../../model/errors';
import { countIn } from '../../model/ranges';
import type { CollectionView, KeptView, Result, ResultView } from '../../model/run/collection';
import { deletedRanges } from '../../model/run/outdating';
import { plural } from '../../model/units';
import { keptOutputs } from '../../sources/native/kept';
import type { Clusters } from '../clusters/registry';
import { presentGaps } from '../outputs/gaps';
import { fetchedOutputs } from '../outputs/merging';
import type { Outputs } from '../outputs/registry';
import type { ResultFiles } from '../outputs/result-files';
import type { TrackedRun } from '../runs/tracked-run';
import { describeMerge } from './chunks';

async function resultView({ run }: TrackedRun, files: ResultFiles, stored: Result): Promise<ResultView> {
  const { gaps, mergedAt } = run.collection;
  const isOutput = run.spec.outputs.some(({ name }) => name === stored.name);
  // What a result from before schema 4 lacks is worked out from the run.
  const {
    output = isOutput ? stored.name : null,
    warnings = [],
    lacks = gaps.map(({ chunks }) => chunks).join() || null,
    isOutdated = stored.lacks === undefined && mergedAt === null && gaps.length === 0,
    ...result
  } = stored;
  const presence = await files.presenceOf(run.id, stored, 'glance');
  return { ...result, output, warnings, lacks, state: presence === 'there' && isOutdated ? 'outdated' : presence };
}

function mergedTo(merge: TrackedRun | undefined): CollectionView['mergedTo'] {
  if (!merge) return [];
  const state = stateOfCell(merge.cellOf(1));
  const note = describeMerge(merge);
  return keptOutputs(merge.run).map(({ name, template }) => ({ name, path: template, run: merge.run.id, state, note }));
}

export async function collectionView(tracked: TrackedRun, outputs: Outputs): Promise<CollectionView> {
  const { run } = tracked;
  const { results, removed, message, mergedAt } = run.collection;
  const gaps = presentGaps(tracked);
  const isMended = run.collection.gaps.length > 0 && gaps.every(({ remedy }) => remedy === 'collect');
  const failure = isMended ? null : message;
  const hasMerged = results.length > 0 || mergedAt !== null || gaps.length > 0;
  const atRest = {
    state: failure ? 'failed' : hasMerged ? 'merged' : 'idle',
    progress: null,
    message: failure,
  } as const;
  return {
    ...(outputs.of(tracked).activity ?? atRest),
    outputs: fetchedOutputs(tracked).map(({ name }) => name),
    gaps,
    removed,
    failure,
    kept: keptOutputs(run).map(({ name, template }) => ({ name, path: template })),
    mergedTo: mergedTo(outputs.runs.wholeOf(tracked).mergeOf(tracked)),
    results: await Promise.all(results.map((result) => resultView(tracked, outputs.files, result))),
  };
}

/** Asks the cluster about the files of some done chunks. */
export async function keptView(
  tracked: TrackedRun,
  clusters: Clusters,
  name: string,
  { offset, limit }: { offset: number; limit: number },
): Promise<KeptView> {
  const { run, cells } = tracked;
  const output = keptOutputs(run).find((one) => one.name === name);
  if (!output) throw new UserError('not-found', `This run keeps no output "${name}" on its cluster.`);
  const done = Array.from(cells, (_, i) => i + 1).filter((chunk) => tracked.cellOf(chunk) === toCell('done'));
  const files = done.slice(offset, offset + limit).map((chunk) => ({ chunk, path: output.pathOf(chunk) }));
  if (files.length === 0) return { total: done.length, files: [] };
  const { connection, remote } = clusters.find(run.cluster);
  const folder = remote.runFolder(run.folder);
  const sizes = await connection.onBehalf(() => folder.sizesOf(files.map(({ path }) => path)));
  const isMerged = run.spec.step?.isMerge && !run.collection.cleaned;
  const presences = isMerged ? await folder.presenceOfMerged(run) : [];
  const isChanged = presences[run.spec.outputs.findIndex((one) => one.name === name)] === 'changed';
  return {
    total: done.length,
    files: files.map((file, i) => ({ ...file, bytes: sizes[i] ?? null, ...(isChanged && { isChanged }) })),
  };
}

/** To be read before some done chunks are run again. */
export function redoWarning({ run: { id, collection }, cells }: TrackedRun): string | null {
  const count = countIn(deletedRanges(collection, cells.length));
  if (count === 0 || collection.results.length === 0) return null;
  return `The files of ${plural(count, 'chunk')} were deleted after the merge, so the present result is their only copy, and a new whole result needs all of them to run again: chunkwatch resume ${id} --redo. Collecting that one replaces the present one; move it first to keep it.`;
}
