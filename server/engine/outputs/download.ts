import { UserError } from '../../model/errors';
import type { Run } from '../../model/run/run';
import type { ResultFiles } from './result-files';

/** A result's file, or its folder with the files in it. A browser tells of no download that fails, so each is looked at. */
export async function filesToDownload({ id, collection }: Run, files: ResultFiles, name: string) {
  const result = collection.results.find((one) => one.name === name);
  if (!result) throw new UserError('not-found', `This run has no merged file "${name}". Collect it first.`);
  const presence = await files.presenceOf(id, result, 'each');
  if (presence !== 'there') {
    const what = presence === 'gone' ? 'has been moved or deleted' : 'has been moved or changed';
    const remedy =
      collection.removed || collection.deletedChunks?.length
        ? 'Its chunks were deleted after the merge, so put it back as it was, or run them again.'
        : 'Collect the run again to write it anew.';
    throw new UserError('not-found', `Nothing was downloaded: ${result.path} ${what} since the merge. ${remedy}`);
  }
  const members = result.bytes === null ? files.of(id, result).map(({ path }) => path) : null;
  return { path: files.placeOf(result.path), members };
}
