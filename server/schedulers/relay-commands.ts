/** How a relay talks to its scheduler from a node. It must work with bash 3.2, any POSIX awk and BSD's tools. */
import type { ArrayRequest } from './array-request';

/** What `endingOf` and `readNotice` would say, as far as a relay needs it. `other` is any further verdict, or a doubt. */
export type RelayVerdict = 'memory' | 'time' | 'node' | 'cancelled' | 'exited' | 'other';

/** The exit code of `endings` on a site that keeps no record of them. */
export const keepsNoEndings = 96;

/**
 * Each is the body of a bash function, which runs in a subshell, and exits with 0 only if it did all of its work. The
 * enclosing job's variables are unset by then.
 */
export interface RelayCommands {
  /**
   * Prints `ID NAME TASKS STATE` for the user's jobs that have not ended, held ones too, in one line or several for each.
   * TASKS is as in `1-9:2,12`, and 1 for a plain job. STATE is `started` or `waiting`. ID is the whole array's, as the
   * other commands take it. A job with a space in its name may be left out.
   */
  list: string;
  /**
   * Prints `NAME TASK VERDICT` for the ended tasks of the arrays whose names follow $1. None was submitted before $1,
   * in epoch seconds. A later line overrules an earlier one, and VERDICT is `again` for a task that was requeued.
   */
  endings: string;
  /** For a task's own output, as extended regular expressions for one line. The first that matches any line counts. */
  notices: [pattern: string, verdict: RelayVerdict][];
  /** Submits `job.sh` of the current folder, which has its `array.json` too. */
  submit(request: ArrayRequest): string;
  /** The same, to start in $1 seconds at the earliest. */
  submitLater(request: ArrayRequest): string;
  /** The same, to start when the jobs with these ids have ended, in whatever way. */
  submitAfter(request: ArrayRequest): string;
  /** Only an array heeds a dependency, so such a job is an array of one task. */
  dependentIsArray?: boolean;
  /**
   * Has a mail sent to $1. A scheduler does so for `job.sh` of the current folder, under the name $2, which has only
   * letters, digits, `.`, `_` and `-`, begins with a letter, and has at most 200 of them. Grid Engine's subject has only
   * the first 100. Where there is no scheduler to do it, $3 is the text.
   */
  mail(request: ArrayRequest): string;
  /** Cancels the job with the id $1. */
  cancel: string;
  /** Lets the array $1 run $2 tasks at once. Null where arrays have no throttle. */
  setThrottle: string | null;
}
