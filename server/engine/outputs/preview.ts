/** A look at an output as it would be merged, made from the chunks that have been fetched so far. */
import { messageOf, UserError } from '../../model/errors';
import type { PreviewView } from '../../model/run/collection';
import type { SliceChoice } from '../../model/run/slices';
import type { Mutex } from '../../system/timing';
import type { Environment } from '../environment';
import type { TrackedRun } from '../runs/tracked-run';
import { deletedChunks, fetchedOutputs, mergeJob } from './merging';

type Parts = Pick<Environment, 'home' | 'disk'> & { previews: Mutex };

interface Asked {
  name: string;
  choice: SliceChoice;
  signal: AbortSignal;
}

export function previewOf(
  tracked: TrackedRun,
  { home, disk, previews }: Parts,
  { name, choice, signal }: Asked,
): Promise<PreviewView> {
  const output = fetchedOutputs(tracked).find((one) => one.name === name);
  if (!output && tracked.run.collection.results.some((one) => one.name === name))
    return Promise.resolve({ kind: 'none', why: "It sums up the whole run, as the run's own tool would." });
  if (!output) throw new UserError('not-found', `This run fetches no output "${name}".`);
  if (tracked.run.collection.removed)
    return Promise.resolve({ kind: 'none', why: 'Its chunks were removed after the merge.' });
  const job = () => {
    const deleted = deletedChunks(tracked);
    const results = tracked.store.attempts.results().filter(({ chunk }) => !deleted.has(chunk));
    const partial = tracked.run.collection.results.some((one) => one.output === name && one.lacks);
    return { ...mergeJob(tracked, home, output, { partial }, results), choice };
  };
  return previews.run(() =>
    disk.preview(job(), signal).catch((error: unknown) => ({ kind: 'none', why: messageOf(error) })),
  );
}
