import type { Range } from '../ranges';
import type { Resources, Run } from './run';

/** One submission: an array of `size` tasks, whose chunks all ask for the same. */
export interface JobArray {
  number: number;
  /** Unique, and stored before submitting, so that a job whose reply was lost can be found. */
  name: string;
  /** `sent`: perhaps submitted. `dropped`: given up, and its attempts are being revoked. */
  state: 'sent' | 'accepted' | 'dropped';
  jobId: string | null;
  /** Only the submit command's reply says that the scheduler has it: no listing has shown it yet. */
  isHearsay?: boolean;
  /** The relay submitted it. */
  isRelayed?: true;
  /** The scheduler knows it as a plain job, with no task number. */
  plain: boolean;
  /** The name of the file that the scheduler writes for a task, with % for its number. */
  output: string;
  resources: Resources;
  /** Of the run's scripts. */
  version: number;
  /** Some of its tasks run several chunks. */
  grouped: boolean;
  size: number;
  /** Of its tasks, where they are not 1 to `size`. */
  numbers?: Range[];
  /** How many tasks the scheduler is told to run at once. */
  throttle: number | null;
  /** How many may really be running: lowering a throttle stops none of them. */
  ceiling: number | null;
  /** For `sent`: what the submit command said, and how many listings since have lacked the job. */
  doubt: { message: string; refused: boolean; looks: number } | null;
}

/** Its jobs do what a new one would. */
export const isUpToDate = (array: JobArray, run: Run) => array.version >= (run.sameSince ?? run.version);

/** The number by which the scheduler knows one of an array's tasks. */
export function taskOf(array: JobArray, task: number): number | null {
  return array.plain ? null : task;
}
