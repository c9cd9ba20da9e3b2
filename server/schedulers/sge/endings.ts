/**
 * What `failed` and `exit_status` of `qacct` mean. The codes up to 38, and 100, are from execution_states.h and
 * sge_status(5) of 8.1.9. Univa's and Altair's source is closed: 44, 46 and 47 are from records that users have
 * published, and 52 is checked against none.
 */
import { signalName } from '../../model/attempt/judge';
import { type Ending, ended, type Verdict } from '../../model/cluster/job';
import { readBytes, readClock } from '../commands';

/** One record of `qacct`. */
export type Fields = Record<string, string | undefined>;

/** `status`: the job ran, and its exit status tells. `limit`: some hard limit. `again`: it is requeued, and goes on. */
type Meaning = Verdict | 'status' | 'limit' | 'again';

export const failures: [Meaning, number[]][] = [
  // 12 to 16 are failures of what the site runs after the job.
  ['status', [0, 12, 13, 14, 15, 16, 17, 30, 100]],
  ['start', [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 26, 27, 28, 29, 31, 32, 33, 34, 35, 36, 38]],
  // The job's shepherd, or its node's daemon, died or lost it.
  ['node', [18, 19, 20, 21, 22, 23]],
  ['again', [24, 25]],
  ['limit', [37]],
  // Univa and Altair: h_rt; and h_vmem, h_rss and the cgroup's limit.
  ['time', [44]],
  ['memory', [46, 47, 52]],
];

const asked = ({ category = '' }: Fields, name: string) => new RegExp(`\\b${name}=([^,\\s]+)`).exec(category)?.[1];

/** What the job asked for. A site's defaults are not in the record. */
export function memoryLimitOf(fields: Fields): number | null {
  const perSlot = readBytes(asked(fields, 'h_vmem'));
  return perSlot && perSlot * Number(fields.slots ?? 1);
}

/** Null if the job did not ask for that limit. */
function hasUsed(fields: Fields, limit: string, used: string): boolean | null {
  const seconds = readClock(asked(fields, limit) ?? '');
  return seconds === null ? null : Number.parseFloat(fields[used] ?? '') >= seconds - 1;
}

/** The record says only that some hard limit was passed. */
function limitEnding(fields: Fields): Ending {
  const bytes = memoryLimitOf(fields);
  const overTime = hasUsed(fields, 'h_rt', 'ru_wallclock');
  const overMemory = bytes === null ? null : (readBytes(fields.maxvmem) ?? 0) >= bytes * 0.99;
  if (!overMemory && hasUsed(fields, 'h_cpu', 'cpu'))
    return ended('time', 'Grid Engine ended the job at its limit of CPU time (h_cpu).');
  if (overMemory || overTime === false)
    return ended('memory', 'Grid Engine ended the job at its memory limit (h_vmem).');
  if (overTime || overMemory === false) return ended('time', 'Grid Engine ended the job at its time limit (h_rt).');
  return ended('signal', "Grid Engine ended the job at one of the site's default limits, of time or of memory.");
}

export const sigkill = 128 + 9;
export const sigusr1 = 128 + 10;
export const sigxcpu = 128 + 24;

function statusEnding(fields: Fields, status: number, isSignal: boolean): Ending {
  if (status === sigusr1) return ended('time', 'Grid Engine sent SIGUSR1, as it does at the soft time limit (s_rt).');
  if (status === sigxcpu) {
    return hasUsed(fields, 's_cpu', 'cpu')
      ? ended('time', 'Grid Engine sent SIGXCPU at the soft limit of CPU time (s_cpu).')
      : ended('memory', 'Grid Engine sent SIGXCPU, as it does at the soft memory limit (s_vmem).');
  }
  if (!isSignal || status <= 128)
    return { verdict: 'exited', exitCode: status, detail: `Grid Engine reports exit ${status}.` };
  // Only Univa and Altair record who deleted a job, or that nobody did.
  if (status !== sigkill || fields.deleted_by)
    return ended('signal', `Grid Engine reports that ${signalName(status - 128)} ended the job.`);
  const detail =
    'Grid Engine reports SIGKILL, and cannot tell whether it came from qdel, from the kernel for lack of memory, or from within the job.';
  return { ...ended('cancelled', detail), isHint: true };
}

/** Null when the job was requeued, and so goes on. */
export function endingOf(fields: Fields): Ending | null {
  const failed = Number.parseInt(fields.failed ?? '', 10);
  const words = fields.failed?.replace(/^\d+\s*:?\s*/, '');
  const meaning = failures.find(([, codes]) => codes.includes(failed))?.[0] ?? 'unknown';
  const status = Number.parseInt(fields.exit_status ?? '', 10);
  const isDeleted = (fields.deleted_by ?? 'NONE') !== 'NONE' && failed !== 0;
  if (meaning === 'again') return null;
  if (meaning === 'limit') return limitEnding(fields);
  if (meaning === 'time' || meaning === 'memory')
    return ended(meaning, `Grid Engine ended the job at its ${meaning} limit: ${words}.`);
  if (isDeleted) return ended('cancelled', `The job was deleted by ${fields.deleted_by}.`);
  if (meaning === 'start') return ended(meaning, `Grid Engine could not start the job: ${words}.`);
  if (meaning === 'node') return ended(meaning, `Grid Engine lost the job on its node: ${words}.`);
  // Without a signal to explain it, 100 leaves open whether the job came to its end.
  const isSignal = failed === 17 || failed === 100;
  if (meaning === 'status' && (!isSignal || status > 0)) return statusEnding(fields, status, isSignal);
  return ended('unknown', `Grid Engine reports: failed ${failed}${words && ` (${words})`}, exit status ${status}.`);
}
