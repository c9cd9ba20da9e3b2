/** The command lines that the server and a relay both run. */
import type { Dialect } from './dialects';

// A job may end between `qselect` and `qstat`.
export const isGone = /Unknown Job Id|Job has finished|invalid for state|nonexistent job id/i;

// With these, Torque leaves out the jobs in routing queues, and those that have ended.
export const plainly = 'unset PBS_QSTAT_EXECONLY PBS_QSTAT_NO_COMPLETE; export TZ=UTC;';

/** These would hide the directives, wait out an outage, or pass for the task of a plain job under `-V`. */
export const forSubmitting = ({ taskVariable }: Dialect) => `unset PBS_DPREFIX PBS_CLIENTRETRY ${taskVariable};`;

export const qselect = 'qselect -u "$(id -un)"';

/** For `qselect`, with a time as `compactTime` writes it. */
export const endedSince = (time: string) => `-H -tm.ge.${time}`;

export const throttleCommand = (dialect: Dialect, job: string, throttle: string | number) =>
  `qalter ${dialect.throttleOptions(throttle)} ${job}`;
