/**
 * How Slurm says that a job ended, in 20.11 to 26.05: its last states (`job_state_string` in slurm_protocol_defs.c), and
 * what slurmstepd writes into the job's output (req.c and task_cgroup_memory.c).
 */
import { signalName } from '../../model/attempt/judge';
import { type Ending, ended, type Verdict } from '../../model/cluster/job';
import { firstNotice, type Notices } from '../relay-shell';

export const endedStates: Record<string, [Verdict, string] | undefined> = {
  COMPLETED: ['exited', 'Slurm reports that the job completed.'],
  FAILED: ['exited', 'Slurm reports that the job failed.'],
  OUT_OF_MEMORY: ['memory', 'Slurm ended the job at its memory limit.'],
  TIMEOUT: ['time', 'Slurm ended the job at its time limit.'],
  DEADLINE: ['time', 'Slurm ended the job at its deadline.'],
  CANCELLED: ['cancelled', 'The job was cancelled in Slurm.'],
  REVOKED: ['cancelled', 'Slurm revoked the job.'],
  NODE_FAIL: ['node', "Slurm reports that the job's node failed."],
  BOOT_FAIL: ['node', "Slurm reports that the job's node did not boot."],
  PREEMPTED: ['node', 'Slurm pre-empted the job.'],
};

const cancelled = '[*] JOB [0-9]+ ON [^ ]+ CANCELLED AT [^ ]+';
export const dueTo = (why: string) => `${cancelled} DUE (TO|to) ${why}`;

/** Each with the state that it stands for. A job that is requeued has not ended. */
export const notices: Notices<string | null> = [
  ['oom[-_]kill event|[Ee]xceeded (job |step )?(virtual )?memory limit', 'OUT_OF_MEMORY'],
  [dueTo('JOB REQUEUE'), null],
  [`${cancelled} ([*]|DUE (TO|to) SIGNAL)`, 'CANCELLED'],
  [dueTo('TIME LIMIT'), 'TIMEOUT'],
  [dueTo('PREEMPTION'), 'PREEMPTED'],
  [dueTo('NODE FAILURE'), 'NODE_FAIL'],
];

// Slurm puts the number of its own error where a signal's would be.
const couldNotLaunch = 53;

/** sacct writes "code:signal", and squeue the one number that `wait` gave. */
function codeAndSignalOf(exit: string): number[] {
  if (!/^\d+$/.test(exit)) return exit.split(':').map(Number);
  const signal = Number(exit) & 0x7f;
  return signal > 0 ? [0, signal] : [(Number(exit) >> 8) & 0xff, 0];
}

/** Null for a state that is not known to be an end. */
export function endingOf(state: string, exit = ''): Ending | null {
  const [verdict, detail] = endedStates[state] ?? [];
  if (!verdict || !detail) return null;
  if (verdict !== 'exited') return ended(verdict, detail);
  const [code = 0, signal = 0] = codeAndSignalOf(exit);
  if (signal === couldNotLaunch)
    return ended('start', "Slurm could not start the job: it cannot open the job's output file.");
  if (signal > 64) return unknownEnding(`${state} ${code}:${signal}`);
  if (signal > 0) return ended('signal', `Slurm reports that ${signalName(signal)} ended the job.`);
  return { verdict, exitCode: state === 'COMPLETED' ? 0 : code > 0 ? code : null, detail };
}

export function withStepOutOfMemory(ofJob: Ending): Ending | null {
  const ending = ofJob.verdict === 'memory' ? ofJob : endingOf('OUT_OF_MEMORY');
  return ending && ['time', 'cancelled', 'node'].includes(ofJob.verdict) ? { ...ending, afterOom: ofJob } : ending;
}

export const unknownEnding = (words: string) => ended('unknown', `Slurm reports: ${words}.`);

export function readNotice(output: string): Ending | null {
  const known = firstNotice(notices, output);
  if (known) return known.meaning === null ? null : endingOf(known.meaning);
  const why = new RegExp(dueTo('([^*]+?) [*]')).exec(output)?.[2];
  return why ? unknownEnding(`cancelled due to ${why}`) : null;
}
