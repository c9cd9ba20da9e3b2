/** The command lines that the server and a relay both run. */
import { present } from '../commands';
import { input } from './directives';

export const qstat = 'qstat -xml -u "$(id -un)"';

export const throttleCommand = (job: string, throttle: string | number) => `qalter -tc ${throttle} ${job}`;

const writeInput = `echo "${input.replace(/[$"]/g, '\\$&')}" >input`;

/** Submits `job.sh` of the current folder. Its own flags overrule what ~/.sge_request may have. */
export const qsub = (flags = '', before = '') =>
  present([`${writeInput} &&`, before, 'qsub -terse -sync n -now n -b n', flags, 'job.sh']).join(' ');
