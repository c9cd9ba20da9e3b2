/** Which `keep` files a deletion in a run's folder would take with it. */
import { basename } from 'node:path/posix';
import { isLaunched } from '../../model/attempt/attempt';
import { toCell } from '../../model/attempt/states';
import { formatRanges } from '../../model/ranges';
import { totalChunks } from '../../model/run/axes';
import type { Removed } from '../../model/run/collection';
import { describeChunks } from '../../model/run/names';
import type { Run } from '../../model/run/run';
import { wholeFolderOf } from '../../model/steps/folders';
import { keptOutputs } from '../../sources/native/kept';
import { removedPath } from '../../sources/native/layout';
import type { Leftover, RunFolder } from '../../sources/native/run-folder';
import type { TrackedRun } from '../runs/tracked-run';

/** `moves`: first put those of done chunks where they belong. Without it they are taken to be safe. */
export async function keptAtRisk(
  tracked: TrackedRun,
  folder: RunFolder,
  what: Removed,
  moves: boolean,
  others: readonly Run[],
): Promise<string[]> {
  const { run } = tracked;
  // A later step may keep its files in this run's folder, whose name is then part of their path.
  const targets = [run, ...others].flatMap((one) =>
    keptOutputs(one)
      .filter(({ template }) => one === run || template.includes(basename(wholeFolderOf(run.folder))))
      .flatMap(({ pathOf }) => Array.from({ length: totalChunks(one.spec.axes) }, (_, i) => pathOf(i + 1))),
  );
  if (targets.length === 0) return [];
  const isLast = ({ chunk, array }: Leftover) => {
    const last = tracked.lastOf(chunk);
    return last !== undefined && isLaunched(last) && last.array === array;
  };
  const isDue = (leftover: Leftover) => isLast(leftover) && tracked.cellOf(leftover.chunk) === toCell('done');
  let leftovers = await folder.findLeftovers(run);
  if (!moves) leftovers = leftovers.filter((leftover) => !isDue(leftover));
  else if (leftovers.some(isDue)) {
    await folder.moveKept(run, leftovers.filter(isDue));
    leftovers = await folder.findLeftovers(run);
  }
  // What an earlier try left is outdated, but only if a later one has put something in its place.
  const sizes = leftovers.length > 0 ? await folder.sizesOf(leftovers.map(({ target }) => target)) : [];
  const only = leftovers.filter((leftover, i) => isLast(leftover) || sizes[i] === null);

  const [within] = await folder.findWithin(removedPath(run.folder, what), targets);
  const isMerged = what === 'everything' && run.spec.step?.isMerge && tracked.counts.done > 0;
  const presences = isMerged ? await folder.presenceOfMerged(run) : [];
  const lost = keptOutputs(run)[presences.findIndex((presence) => presence !== 'there')]?.template;
  const chunks = formatRanges(only.map(({ chunk }) => chunk));
  return [
    chunks &&
      `The "keep" files of ${describeChunks(run.spec.axes, chunks)} have not reached their paths, such as ${only[0]?.target}, and lie only under ${removedPath(run.folder, 'outputs')}.`,
    lost && `${lost} has been moved, changed or deleted, so the chunks may be the only copy.`,
    within &&
      `A "keep" path leads to ${within}, which would be deleted. Move the file, or put a copy in place of the link to it.`,
  ].flatMap((loss) => loss || []);
}
