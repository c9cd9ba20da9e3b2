/** What negative exit statuses mean; the two dialects give the same numbers to different things. Any other is unknown. */
import type { Verdict } from '../../model/cluster/job';
import type { Notices } from '../relay-shell';

export type Statuses = Record<number, [verdict: Verdict, meaning: string] | undefined>;

const sharedStatuses: Statuses = {
  [-1]: ['start', 'it did not start'],
  [-2]: ['start', 'it did not start'],
  [-3]: ['start', 'it did not start'],
  [-4]: ['node', 'the daemon on its node was restarted'],
  [-5]: ['node', 'the daemon on its node was restarted'],
  [-6]: ['node', 'the daemon on its node was restarted'],
  [-7]: ['start', 'it could not go on from its checkpoint'],
};

/** `JOB_EXEC_*` in src/include/job.h of OpenPBS 23.06 (April 2026), as src/server/req_jobobit.c treats them. */
export const openPbsStatuses: Statuses = {
  ...sharedStatuses,
  [-10]: ['start', 'its node does not accept the user or the group'],
  [-11]: ['unknown', 'it was stopped in order to run again'],
  [-12]: ['unknown', 'it was stopped after a checkpoint'],
  [-13]: ['start', 'its password was refused'],
  [-14]: ['node', 'one of its nodes failed'],
  [-15]: ['unknown', 'it was to go on from a checkpoint'],
  [-16]: ['start', "one of the site's hooks turned it away"],
  [-17]: ['start', "one of the site's hooks turned it away"],
  [-18]: ['unknown', "one of the site's hooks asked to requeue it"],
  [-19]: ['unknown', "one of the site's hooks deleted it"],
  [-20]: ['node', 'the server lost its node'],
  [-21]: ['start', 'its temporary folder was not safe'],
  [-22]: ['start', "one of the site's hooks failed"],
  [-23]: ['start', 'it had no Kerberos credentials'],
  [-24]: ['unknown', 'it used more cores than it asked for'],
  [-25]: ['unknown', 'it used more cores than it asked for'],
  [-26]: ['memory', 'it passed its limit on virtual memory'],
  [-27]: ['memory', 'it passed its memory limit'],
  [-28]: ['time', 'it passed its limit on CPU time'],
  [-29]: ['time', 'it passed its time limit'],
  [-30]: ['start', 'its other nodes could not join it'],
};

/** `JOB_EXEC_*` in src/include/pbs_job.h of Torque (June 2020). */
export const torqueStatuses: Statuses = {
  ...sharedStatuses,
  [-8]: ['start', 'its script could not be run'],
  [-9]: ['start', 'its output files could not be opened'],
  [-10]: ['memory', 'it passed its memory limit'],
  [-11]: ['time', 'it passed its time limit'],
  [-12]: ['time', 'it passed its limit on CPU time'],
  [-13]: ['start', 'its cgroups could not be made'],
};

/**
 * The resource that a kill names, in the job's comment or output. From src/resmom/mom_main.c of both, and Torque's
 * src/resmom/linux/mom_mach.c.
 */
export const limits: Record<string, Verdict | undefined> = {
  mem: 'memory',
  vmem: 'memory',
  pvmem: 'memory',
  walltime: 'time',
  cput: 'time',
  pcput: 'time',
};

/** SIGTERM, as after `qdel`. */
export const deletedStatus = 256 + 15;

const killedFor = (verdict: Verdict) =>
  `PBS: job killed: (${Object.keys(limits)
    .filter((name) => limits[name] === verdict)
    .join('|')})( .*|$)`;

/** What PBS writes into a job's output. */
export const notices: Notices<Verdict | 'hint'> = [
  [killedFor('memory'), 'memory'],
  [killedFor('time'), 'time'],
  ['PBS: job killed: .+', 'unknown'],
  // The cgroups hook writes this whenever the job touched its limit, as one does that only fills the page cache.
  ['Cgroup mem(sw)? limit exceeded', 'hint'],
];
