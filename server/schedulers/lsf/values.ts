/** How LSF writes times, hosts and the reasons for which a job ended. */
import { type Ending, ended, waitsFor } from '../../model/cluster/job';
import { signalName } from '../../model/attempt/judge';
import { sum } from '../../model/lists';
import { runLimitExit, terminations } from './endings';

const months = 'JanFebMarAprMayJunJulAugSepOctNovDec';
const dayMs = 86_400_000;

/**
 * `Feb  2 07:40 L`, `Fri Dec 25 10:31:38 2026` or `12/25-10:31:38`, from a command that ran with TZ=UTC.
 * Without a year, it is the latest such moment that is not after the cluster's `now`.
 */
export function readTime(text: string | undefined, now: number): number | null {
  const worded = /([A-Z][a-z]{2}) +(\d+) +(\d+):(\d+)(?::(\d+))?(?: (\d{4}))?/.exec(text ?? '');
  const numeric = /(?:(\d{4})\/)?(\d+)\/(\d+)-(\d+):(\d+):(\d+)/.exec(text ?? '');
  const parts = worded
    ? [worded[6], months.indexOf(worded[1] ?? '') / 3 + 1, ...worded.slice(2, 6)]
    : numeric?.slice(1);
  if (!parts) return null;
  const [year, month = 1, day, hour, minute, second] = parts.map((part) => Number(part ?? 0));
  const inYear = (chosen: number) => Date.UTC(chosen, month - 1, day, hour, minute, second);
  const thisYear = new Date(now + dayMs).getUTCFullYear();
  return inYear(year || (inYear(thisYear) > now + dayMs ? thisYear - 1 : thisYear));
}

/** Long lines are folded in the middle of a word, and go on below the end of the time, which may have a year. */
export const unfold = (output: string) =>
  output.replace(/^\w{3} \w{3} [ \d]+:\d\d:\d\d \d{4}:/m.test(output) ? /\n {26}/g : /\n {21}/g, '');

/** The first of `a:a:b` or `16*a:16*b`. */
export const firstHost = (text: string | undefined) => /^(?:\d+\*)?([^:\s-][^:\s]*)/.exec(text ?? '')?.[1] ?? null;

/** Of hosts written as `a`, once for each slot, or as `16*a`. */
export function heldOn(hosts: readonly string[]) {
  const parts = hosts.map((host) => /^(?:(\d+)\*)?(.*)/.exec(host) ?? []).filter(([, , name]) => name && name !== '-');
  return {
    cores: sum(parts.map(([, slots = 1]) => Number(slots))),
    nodes: new Set(parts.map(([, , name]) => name)).size,
  };
}

/** Array rows share an id, and have their index at the end of the name. */
export function splitName(name: string): { name: string; task: number | null } {
  const [, stem, index] = /^(.*)\[(\d+)\]$/s.exec(name) ?? [];
  return stem === undefined ? { name, task: null } : { name: stem, task: Number(index) };
}

/** The reason of a job whose `condition`, such as `done(12) && ended("fit")`, is not met yet. */
export function dependencyReason(pending: string, condition = ''): string | null {
  if (!/dependency condition not satisfied/i.test(pending)) return null;
  const awaited = [...condition.matchAll(/(?:^|[(&|!])\s*["']?([^\s"'(),&|!]+)(?![^\s"'),&|]|\s*\()/g)];
  return awaited.length > 0 ? waitsFor(awaited.map(([, job = '']) => job)) : null;
}

// TERM_UNKNOWN is no cause, and leaves the exit code to tell.
const cause = /\b(TERM_(?!UNKNOWN)[A-Z_]+)(?:: [^.;\n]*)?/;

export const isRequeued = (text: string) => terminations[cause.exec(text)?.[1] ?? ''] === 'requeued';

/** IBM's LSF names the cause as `TERM_…`; the exit code alone cannot tell a kill for memory. */
export function namedEnding(text: string): Ending | null {
  const [said, name = ''] = cause.exec(text) ?? [];
  const verdict = terminations[name] ?? 'unknown';
  return said && verdict !== 'requeued' ? ended(verdict, `LSF reports ${said}.`) : null;
}

export function exitEnding(code: number): Ending {
  if (code === runLimitExit) return ended('time', `LSF ended the job at its run limit (exit ${code}).`);
  if (code > 128 && code <= 192) {
    return ended('signal', `LSF reports that ${signalName(code - 128)} ended the job.`);
  }
  return { verdict: 'exited', exitCode: code, detail: `LSF reports exit ${code}.` };
}

export const killed = ended('cancelled', 'The job was killed with bkill.');
