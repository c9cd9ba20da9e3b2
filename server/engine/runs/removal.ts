/** Deleting. Nothing goes before its copy is on the disk for good, and nothing outside a run's own folders. */
import { open, readdir, rm, stat } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { badInput } from '../../model/errors';
import { byUser } from './actions';
import type { Engine } from '../engine';
import { outputsFolder } from '../outputs/fetcher';
import type { TrackedRun } from './tracked-run';

async function flush(path: string): Promise<void> {
  const file = await open(path, 'r');
  await file.sync().finally(() => file.close());
}

/** Throws unless the results are still as they were written. */
async function secureResults({ run }: TrackedRun, chunksFolder: string): Promise<void> {
  for (const { path, bytes } of run.collection.results) {
    if (`${path}/`.startsWith(`${chunksFolder}/`))
      throw badInput(`${path} lies among the chunks, so they are not deleted. Collect it to another folder.`);
    const stats = await stat(path).catch(() => null);
    if (!stats || (bytes !== null && stats.size !== bytes))
      throw badInput(`${path} has been moved or changed, so the chunks are not deleted. Collect the run again.`);
    for (const name of bytes === null ? await readdir(path) : []) await flush(join(path, name));
    await flush(path);
    await flush(dirname(path));
  }
}

async function deleteFiles(engine: Engine, tracked: TrackedRun, what: 'outputs' | 'everything'): Promise<void> {
  const { run, source } = tracked;
  const { connection, host, followed } = engine.cluster(run.cluster);
  await connection.onBehalf(async () =>
    source.kind === 'launcher' ? source.remove(host, run, what) : followed.get(tracked)?.remove(),
  );
  await rm(outputsFolder(engine.home, run), { recursive: true, force: true });
}

/** After a whole merge. */
export async function removeChunks(
  engine: Engine,
  tracked: TrackedRun,
  what: 'outputs' | 'everything' = 'outputs',
): Promise<void> {
  await secureResults(tracked, outputsFolder(engine.home, tracked.run));
  const { collection } = tracked.run;
  if (collection.mergedAt === null) throw badInput('A chunk is being run again, so nothing is deleted.');
  // Stored first: after a crash, the chunks that are already gone must not read as damaged.
  tracked.commit({
    run: { collection: { ...collection, request: null, removed: true } },
    events: [byUser(`Deleted ${what === 'outputs' ? "the chunks' outputs" : "the run's folder"}.`)],
  });
  await deleteFiles(engine, tracked, what);
}

export async function removeRun(engine: Engine, tracked: TrackedRun, withFiles: boolean): Promise<void> {
  const { id, spec } = tracked.run;
  const isBusy = tracked.source.kind === 'launcher' ? tracked.isActive : withFiles && tracked.isActive;
  if (isBusy || engine.collector.isMerging(tracked))
    throw badInput(`${spec.name} is still active. First: chunkwatch kill ${id}`);
  if (withFiles) await deleteFiles(engine, tracked, 'everything');
  engine.forget(tracked);
}

/** The runs that were merged whole longer ago than this, and that still have a folder. */
export function cleanable(engine: Engine, olderThanSeconds: number): TrackedRun[] {
  return engine.runs().filter(({ run: { collection }, source }) => {
    return (
      source.kind === 'launcher' &&
      !collection.cleaned &&
      collection.mergedAt !== null &&
      Date.now() - collection.mergedAt > 1000 * olderThanSeconds
    );
  });
}

export async function clean(engine: Engine, tracked: TrackedRun): Promise<void> {
  await removeChunks(engine, tracked, 'everything');
  tracked.commit({ run: { collection: { ...tracked.run.collection, cleaned: true } } });
}
