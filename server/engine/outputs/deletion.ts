/** Nothing goes before its copy is on the disk for good, and nothing outside a run's own folders. */
import { badInput } from '../../model/errors';
import type { Environment } from '../environment';
import type { TrackedRun } from '../runs/tracked-run';
import { chunksFolder } from './paths';

type Here = Pick<Environment, 'home' | 'disk'>;

/** Throws unless the results are still as they were written. */
async function secureResults({ run }: TrackedRun, { home, disk }: Here): Promise<void> {
  for (const { path, bytes } of run.collection.results) {
    if (`${path}/`.startsWith(`${chunksFolder(home, run)}/`))
      throw badInput(`${path} lies among the chunks, so they are not deleted. Collect it to another folder.`);
    if (disk.sizeOf(path) !== bytes)
      throw badInput(`${path} has been moved or changed, so the chunks are not deleted. Collect the run again.`);
    await disk.flush(path);
  }
}

export async function deleteFiles(tracked: TrackedRun, what: 'outputs' | 'everything', here: Here): Promise<void> {
  await tracked.driver.remove(what);
  await here.disk.remove(chunksFolder(here.home, tracked.run));
}

/** After a whole merge. */
export async function deleteChunks(tracked: TrackedRun, what: 'outputs' | 'everything', here: Here): Promise<void> {
  await secureResults(tracked, here);
  const { collection } = tracked.run;
  if (collection.mergedAt === null) throw badInput('A chunk is being run again, so nothing is deleted.');
  // Stored first: after a crash, the chunks that are already gone must not read as damaged.
  tracked.commit({
    run: { collection: { ...collection, request: null, removed: true } },
    events: [{ type: 'deleted', what }],
  });
  await deleteFiles(tracked, what, here);
}
