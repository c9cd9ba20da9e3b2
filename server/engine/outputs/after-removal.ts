/** A `collect` of a run whose chunks were removed after an earlier one. */
import { dirname } from 'node:path';
import { badInput } from '../../model/errors';
import type { CollectRequest } from '../../model/run/collection';
import type { Environment } from '../environment';
import type { TrackedRun } from '../runs/tracked-run';
import type { ResultFiles } from './result-files';
import type { Safeguard } from './safeguard';

type Parts = Pick<Environment, 'disk'> & { files: ResultFiles; safeguard: Safeguard };

function whyNotAgain({ run, driver }: TrackedRun, out: string | undefined): string {
  const { results, cleaned } = run.collection;
  const [folder] = results.map(({ path }) => dirname(path));
  const merged = `Its chunks were removed after they were merged into ${folder}`;
  const canRedo = driver.traits.can.includes('redo') && !cleaned;
  const remedy = canRedo ? ` To make them again: chunkwatch resume ${run.id} --redo` : '';
  if (results.some(({ isOutdated }) => isOutdated))
    return `${merged}, and its outputs have been corrected since.${remedy}`;
  if (out && out !== folder) return `${merged}.${remedy}`;
  return `${merged}, and that result has since been moved or changed.${remedy}`;
}

/** Whether the results are what is asked for. If not, the chunks must be fetched again, and it throws if they cannot be. */
export async function standsAfterRemoval(
  tracked: TrackedRun,
  { disk, files, safeguard }: Parts,
  { out, remove }: CollectRequest,
): Promise<boolean> {
  const { id, collection } = tracked.run;
  const isWhereAsked = (path: string) => disk.realPath(dirname(path)) === disk.realPath(out ?? dirname(path));
  let stands = collection.results.every(({ path, isOutdated }) => !isOutdated && isWhereAsked(path));
  for (const result of collection.results) stands &&= (await files.presenceOf(id, result, 'read')) === 'there';
  // An earlier deletion may have been cut short.
  if (stands && remove && !collection.cleaned) await safeguard.deleteChunks([tracked], 'outputs');
  if (stands || tracked.driver.traits.keepsOriginals) return stands;
  throw badInput(whyNotAgain(tracked, out));
}
