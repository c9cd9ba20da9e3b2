/** Merges the fetched chunks of a run, each output into its result. */
import { dirname, join } from 'node:path';
import { type Draft, draftPath, type MergeJob, type Progress } from '../../collect/job';
import { toCell } from '../../model/attempt/states';
import { numbersIn, toRanges } from '../../model/ranges';
import type { CollectRequest, Gap, Result } from '../../model/run/collection';
import { gapsOf } from '../../model/run/gaps';
import { isFetched, type Output, type Run } from '../../model/run/run';
import { isSkipped } from '../../model/steps/readiness';
import type { Home } from '../../system/paths';
import type { Environment } from '../environment';
import type { TrackedRun } from '../runs/tracked-run';
import { explain, skippedChunks } from './gaps';
import { localPath } from './paths';
import type { Safeguard } from './safeguard';

type Here = Pick<Environment, 'home' | 'clock' | 'disk'> & { safeguard: Safeguard };
type Results = ReturnType<TrackedRun['store']['attempts']['results']>;

export const fetchedOutputs = ({ run }: TrackedRun) => run.spec.outputs.filter(isFetched);

/** The chunks of which no copy is left to fetch, since they were removed after a merge. */
export const deletedChunks = ({ run, driver }: TrackedRun) =>
  new Set(numbersIn((!driver.traits.keepsOriginals && run.collection.deletedChunks) || []));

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
    runId: tracked.run.id,
    axes: tracked.run.spec.axes,
    output,
    files,
    partial: request.partial ?? false,
    skipped: skippedChunks(tracked),
    folder: request.out ?? join(home.outputs, tracked.run.id),
  };
}

/** The chunks whose copy has been lost or changed here. Before their originals are deleted, every byte is checked. */
export async function spoiltChunks(tracked: TrackedRun, { home, disk }: Here, results: Results, readsAll: boolean) {
  const outputs = fetchedOutputs(tracked);
  const copies = results.flatMap(({ chunk, outputs: recorded, fetched }) =>
    (fetched ? outputs : []).flatMap((output) => {
      const file = recorded.find(({ name }) => name === output.name);
      return file ? { ...file, chunk, path: localPath(home, tracked.run, output, chunk) } : [];
    }),
  );
  const spoilt = new Set(copies.filter(({ path, bytes }) => disk.sizeOf(path) !== bytes).map(({ chunk }) => chunk));
  const toRead = readsAll ? copies.filter(({ chunk, checksum }) => checksum !== null && !spoilt.has(chunk)) : [];
  const checksums = toRead.length > 0 ? await disk.checksumsOf(toRead.map(({ path }) => path)) : [];
  for (const [i, { chunk, checksum }] of toRead.entries()) if (checksums[i] !== checksum) spoilt.add(chunk);
  return spoilt;
}

/** The chunks that are done, and have no file for an output. */
function withoutFile(tracked: TrackedRun, { files, output }: MergeJob, results: Results): Gap[] {
  const deleted = deletedChunks(tracked);
  const unfetched = new Set(
    results.flatMap(({ chunk, outputs }) => (outputs.some(({ name }) => name === output.name) ? chunk : [])),
  );
  const chunks = files.flatMap((file, at) => (!file && tracked.cellOf(at + 1) === toCell('done') ? at + 1 : []));
  const lost = chunks
    .filter((chunk) => !unfetched.has(chunk))
    .map((chunk): [number, string] => [
      chunk,
      deleted.has(chunk) ? 'was deleted after an earlier merge' : 'was never written',
    ]);
  const toFetch = chunks.filter((chunk) => unfetched.has(chunk));
  return [...gapsOf(output.name, lost, 'rerun'), ...explain(tracked, toFetch)];
}

/** The further result that the run's own tool would give. It is made of the others, so these must be in place. */
async function summaryOf(tracked: TrackedRun, { disk }: Here, drafts: Draft[], placed: Result[], spent: Run['spent']) {
  const summary = placed.length > 0 && tracked.driver.summarise(placed, spent);
  if (!summary) return null;
  const { name, extension, parts, holdsChunks } = summary;
  const path = draftPath(dirname(placed[0]?.path ?? ''), name + extension, tracked.run.id);
  const held = drafts.map(({ files }) => new Set(files.flatMap(({ chunks }) => [...numbersIn(chunks)])));
  const chunks = toRanges(
    holdsChunks ? [...(held[0] ?? [])].filter((chunk) => held.every((one) => one.has(chunk))) : [],
  );
  const draft: Draft = {
    name,
    output: null,
    stem: name,
    extension,
    path,
    isFolder: false,
    files: [],
    shape: null,
    notes: [],
    warnings: [],
  };
  drafts.push(draft);
  await disk.writeDraft(path, parts);
  draft.files.push({ name: '', chunks, ...(await disk.contentOf(path)) });
  return draft;
}

interface Merging {
  request: CollectRequest;
  results: Results;
  progress: Progress;
  signal: AbortSignal;
  /** Asked once the drafts are written. If not, they are dropped, and null is given. */
  isStillWanted(): boolean;
}

export async function mergeAll(tracked: TrackedRun, here: Here, merging: Merging) {
  const { home, clock, disk, safeguard } = here;
  const { request, results, progress, signal } = merging;
  const began = clock.steady();
  const seconds = () => Math.round(clock.steady() - began) / 1000;
  const jobs = fetchedOutputs(tracked).map((output) => mergeJob(tracked, home, output, request, results));
  // All that is read of the run is read before the first wait, so that the gaps are those of these files.
  const unfinished = Array.from(tracked.cells, (_, i) => i + 1).filter(
    (chunk) => tracked.cellOf(chunk) !== toCell('done') && !isSkipped(tracked.cellOf(chunk)),
  );
  const gaps = [...explain(tracked, unfinished), ...jobs.flatMap((job) => withoutFile(tracked, job, results))];
  const isAllSkipped = tracked.counts.skipped === tracked.cells.length;
  const drafts: Draft[] = [];
  const further: Draft[] = [];
  try {
    for (const [i, job] of jobs.entries()) {
      progress(i / jobs.length);
      const merged = await disk.merge(job, (share) => progress((i + share) / jobs.length), signal);
      gaps.push(...merged.gaps);
      drafts.push(...merged.drafts.slice(0, 1));
      further.push(...merged.drafts.slice(1));
    }
    if (!merging.isStillWanted()) return null;
    const isKeptOnly = tracked.run.spec.outputs.length > 0 && (gaps.length === 0 || request.partial === true);
    const isComplete = isAllSkipped || (drafts.length === jobs.length && (jobs.length > 0 || isKeptOnly));
    // Each output's own result keeps its place in the list.
    drafts.push(...further.splice(0));
    const replace = request.replace === true;
    const placed = await safeguard.place(tracked, drafts, replace);
    const summary =
      isComplete && (await summaryOf(tracked, here, drafts, placed, { ...tracked.run.spent, merge: seconds() }));
    if (summary) placed.push(...(await safeguard.place(tracked, [summary], replace)));
    return { placed, gaps, isComplete, seconds: seconds() };
  } finally {
    await safeguard.dropDrafts([...drafts, ...further]);
  }
}
