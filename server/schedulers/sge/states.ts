/** The letters of `qstat`, from `job_get_state_string` in sge_job.c of 8.1.9. */
import type { JobState } from '../../model/cluster/job';

// In this order: `hr` runs, and `hs` is suspended. A job that is being deleted, or is exiting, is alive until it is gone.
export const stateLetters: [RegExp, JobState][] = [
  [/[^dEsSTrtxhqwRN]/, 'unknown'],
  [/d/, 'running'],
  [/E/, 'error'],
  [/[sST]/, 'suspended'],
  [/[rtx]/, 'running'],
  [/h/, 'held'],
  [/q/, 'queued'],
];

export const stateOf = (letters: string): JobState =>
  stateLetters.find(([pattern]) => pattern.test(letters))?.[1] ?? 'unknown';
