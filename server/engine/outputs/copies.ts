/** Where the outputs of done chunks can be read on this machine. */
import { join } from 'node:path';
import { isInRanges } from '../../model/ranges';
import { deletedRanges } from '../../model/run/outdating';
import { chunkFileName } from '../../model/run/outputs';
import type { Output } from '../../model/run/run';
import type { Home } from '../../system/paths';
import type { TrackedRun } from '../runs/tracked-run';
import { localPath } from './paths';

/** Whether a done chunk's own files went, on both sides, after a merge. */
export function wasRemoved({ run, cells }: TrackedRun, chunk: number): boolean {
  return isInRanges(deletedRanges(run.collection, cells.length), chunk);
}

/** Of a chunk that has been fetched. Once it is removed, only a result that is a folder has its file. */
export function copyOf(tracked: TrackedRun, home: Home, output: Output, chunk: number): string | null {
  const { run } = tracked;
  if (!wasRemoved(tracked, chunk)) return localPath(home, run, output, chunk);
  const folder = run.collection.results.find(({ name, bytes }) => name === output.name && bytes === null);
  return folder ? join(folder.path, chunkFileName(output, run.spec.axes, chunk)) : null;
}
