/** Where things lie in a run's folder. wrapper.sh knows the same; docs/run-folder.md describes it. */
import { ownFolder } from '../../formats/run-file';
import type { Run } from '../../model/run/run';
import type { AttemptKey, PlacedAttempt } from '../launcher';

export const scriptsFolder = (version: number) => `scripts/${version}`;

export const ownPath = (run: Run) => `${run.folder}/${ownFolder}`;

/** Keeps every folder to a few thousand entries. */
export const bucketSize = 1000;
export const bucketOf = (chunk: number) => Math.floor((chunk - 1) / bucketSize);

export const attemptName = ({ chunk, array }: AttemptKey) => `${bucketOf(chunk)}/${chunk}.${array}`;

export const arrayFolder = (run: Run, array: number) => `${ownPath(run)}/arrays/${array}`;

export function filesOf(run: Run, attempt: PlacedAttempt) {
  return {
    log: `${ownPath(run)}/logs/${attemptName(attempt)}.log`,
    outputs: `${ownPath(run)}/out/${attemptName(attempt)}`,
    jobScript: `${arrayFolder(run, attempt.array)}/job.sh`,
    schedulerOutput: `${arrayFolder(run, attempt.array)}/${attempt.output}`,
  };
}
