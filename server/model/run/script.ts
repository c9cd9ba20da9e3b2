/** A user's own batch script, in terms common to all schedulers. */

/** A file that the scheduler would write for the job. */
export interface Stream {
  /** One bash word, over the variables of `ScriptDialect.variables`. A relative path begins where the job starts. */
  path: string;
  /** Where `path` turns out to be a folder, the file's name in it. One bash word. */
  inFolder?: string;
  appends: boolean;
}

/** Where a plain submission would have run, read and written. */
export interface Places {
  /** One bash word. A relative path begins at the submit folder, which is `.`. */
  start: string;
  /** One bash word, as a stream's path. */
  input: string | null;
  /** Null where it goes to no file. */
  output: Stream | null;
  errors: Stream | 'with output' | null;
}

export interface ScriptArray {
  /** Ascending, each once. */
  tasks: number[];
  throttle: number | null;
  /** As the job is told them, which the tasks do not show: under Grid Engine's `-t 1-100:10` the last is 100. */
  last: number;
  step: number;
}

/** How a batch script is run. Its text is the run's `command`. */
export interface Script {
  /** The label of the scheduler that it was written for. */
  dialect: string;
  /** As a plain submission would have named the job. */
  jobName: string;
  isArray: boolean;
  /** Of its own array. */
  throttle: number | null;
  /** Left out where the run file names other tasks. */
  span?: Pick<ScriptArray, 'last' | 'step'>;
  interpreter: string[];
  args: string[];
  places: Places;
  /** Some of its directives are among the run's `extra` flags. */
  passesOn: boolean;
}
