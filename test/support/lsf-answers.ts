// Answers of LSF's commands, recorded and made up.
import { countingOf } from '../../server/schedulers/lsf/directives';
import { capture } from './captures';

export const answer = (name) => capture('lsf', name);
export const now = answer('bhosts').time;
export const site = { home: '/home/me', counting: countingOf('LSF_UNIT_FOR_LIMITS=MB', {}, false), isDescendant: true };
export const says = (stdout, stderr = '', code = 0) => ({ stdout, stderr, code, time: now });
export const json = (...RECORDS) =>
  says(`LSF is processing your request. Please wait ...\n${JSON.stringify({ RECORDS })}`);
