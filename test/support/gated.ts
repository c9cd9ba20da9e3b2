import { waitFor } from './dashboard';
import { countStart } from './lab';

/** A run file for the lab, whose chunks count their starts and then wait for the file `go`. Nothing is retried. */
export const gated = (count, rest = {}) => ({
  name: 'faults',
  cluster: 'lab',
  axes: { n: { count } },
  retry: { memory: [], node: 0 },
  command: `${countStart}\n${waitFor('go')}`,
  ...rest,
});

/** For `site.fault`: it happens only once. */
export const once = (script) => `rm "$0.fault"; ${script}`;

export const arrayId = (run) => run.chunks[0].attempts.at(-1).jobId.replace(/\[.*/, '');
