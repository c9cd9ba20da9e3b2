/** Runs that chunkwatch launches itself, from a run file. */
import type { Launcher } from '../launcher';
import { arrayFolder, filesOf } from './layout';
import { readReports, readTraces, revoke } from './observe';
import { chunkVariables, jobText, markDone, publish, remove, stage } from './stage';

export const native: Launcher = {
  kind: 'launcher',
  publish,
  jobText,
  markDone,
  remove,
  arrayFolder,
  stage,
  revoke,
  readReports,
  readTraces,
  variables: chunkVariables,
  files: filesOf,
};
