/** The command lines that the server and a relay both run. */

// Without this, a command waits for ever: for a daemon that is down, or for room below the limit on pending jobs.
const tryOnce = 'export LSB_NTRIES=1;';
export const plainly = `unset LSB_BJOBS_FORMAT LSB_DEFAULTPROJECT LSB_BHIST_HOURS; export TZ=UTC; ${tryOnce}`;
// A job inherits bsub's environment, so its zone and project stay. These would hide its id, submit nothing, or pass
// for the job's own.
export const forSubmitting = `unset BSUB_QUIET BSUB_CHK_RESREQ LSB_REMOTEJID LSB_REMOTEINDEX; ${tryOnce}`;

export const alreadySo =
  /already finished|No matching job|is not found|Operation is in progress|still trying|Please wait/i;

export const bjobs = 'bjobs -u "$(id -un)" -a';

/** `since` is as in `2026/12/25/10:31`. */
export const bhist = (since: string) => `bhist -u "$(id -un)" -d -l -n 0 -C ${since},`;

export const noHistory = /No matching job found/;

export const throttleCommand = (job: string, throttle: string | number) => `bmod -J %${throttle} ${job}`;

/** Directives are read only from a script on stdin. */
export const bsub = (flags = '') => `bsub ${flags}${flags && ' '}<job.sh`;
