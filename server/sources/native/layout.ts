/** Where things lie in a run's folder. wrapper.sh knows the same; docs/run-folder.md describes it. */
import { enterFolder } from '../../hosts/absence';
import type { Removed } from '../../model/run/collection';
import { ownFolder, wholeFolderOf } from '../../model/steps/folders';
import type { AttemptKey, PlacedAttempt } from './run-folder';

export const scriptsFolder = (version: number) => `scripts/${version}`;

export const ownPath = (folder: string) => `${folder}/${ownFolder}`;

export const relayFolderOf = (folder: string) => `${ownPath(wholeFolderOf(folder))}/relay`;

export const enter = (folder: string) => enterFolder(wholeFolderOf(folder), ownPath(folder));

/** Keeps every folder to a few thousand entries. */
export const bucketSize = 1000;
export const bucketOf = (chunk: number) => Math.floor((chunk - 1) / bucketSize);

export const attemptName = ({ chunk, array }: Omit<AttemptKey, 'task'>) => `${bucketOf(chunk)}/${chunk}.${array}`;

export const arrayFolder = (folder: string, array: number) => `${ownPath(folder)}/arrays/${array}`;

export const logOf = (folder: string, attempt: AttemptKey) => `${ownPath(folder)}/logs/${attemptName(attempt)}.log`;

export const outputsOf = (folder: string, attempt: Omit<AttemptKey, 'task'>) =>
  `${ownPath(folder)}/out/${attemptName(attempt)}`;

export const removedPath = (folder: string, what: Removed) =>
  what === 'outputs' ? `${ownPath(folder)}/out` : wholeFolderOf(folder);

export function filesOf(folder: string, attempt: PlacedAttempt) {
  return {
    log: logOf(folder, attempt),
    jobScript: `${arrayFolder(folder, attempt.array)}/job.sh`,
    schedulerOutput: `${arrayFolder(folder, attempt.array)}/${attempt.output}`,
  };
}
