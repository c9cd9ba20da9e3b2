/** The three forms of `bjobs`, best first. Each site gets the first that it understands. */
import { z } from 'zod';
import type { TextAnswer } from '../../hosts/host';
import { HostError } from '../../hosts/link';
import { isPending, type Job, jobWith } from '../../model/cluster/job';
import { stayFrom } from '../../model/cluster/stay';
import { complaint, readBytes, readSeconds, unreadable } from '../commands';
import { blockingReasons, doubtfulStates, states } from './states';
import {
  dependencyReason,
  exitEnding,
  firstHost,
  heldOn,
  isRequeued,
  killed,
  namedEnding,
  readTime,
  splitName,
} from './values';

/** By LSF's own names for the fields. */
type Row = Record<string, string | undefined>;

function standingOf({ STAT = '', EXIT_REASON = '', PEND_REASON = '', DEPENDENCY }: Row): Pick<Job, 'state' | 'reason'> {
  const state = states[STAT];
  if (!state) return { state: 'unknown', reason: doubtfulStates[STAT] ?? `LSF's state: ${STAT}.` };
  if (STAT === 'EXIT' && isRequeued(EXIT_REASON)) return { state: 'queued', reason: `LSF says: ${EXIT_REASON}` };
  if (!isPending(state) || !PEND_REASON) return { state, reason: null };
  const blocking = blockingReasons.find((words) => PEND_REASON.includes(words));
  if (blocking && state === 'queued') return { state: 'blocked', reason: `LSF says: ${blocking}.` };
  const awaited = state === 'queued' ? dependencyReason(PEND_REASON, DEPENDENCY) : null;
  return { state, reason: awaited ?? `LSF says: ${PEND_REASON.replace(/;\s*$/, '')}` };
}

/** Null when the row does not tell, which leaves it to `bhist`. */
function endingOf({ STAT, EXIT_CODE, EXIT_REASON = '' }: Row, hasStarted: boolean) {
  if (STAT !== 'EXIT') return exitEnding(0);
  const named = namedEnding(EXIT_REASON);
  if (named || !hasStarted) return named ?? killed;
  return EXIT_CODE ? exitEnding(Number(EXIT_CODE)) : null;
}

function toJob(row: Row, now: number): Job {
  const { JOBID: id = '', JOB_NAME = '' } = row;
  const { state, reason } = standingOf(row);
  const waits = isPending(state);
  // A waiting job's start, and a running job's finish, are forecasts.
  const startedAt = waits ? null : readTime(row.START_TIME, now);
  const endedAt = state === 'ended' ? readTime(row.FINISH_TIME, now) : null;
  // The forms that give times only to the minute have the run time.
  const seconds = readSeconds(row.RUN_TIME) ?? (startedAt && endedAt && Math.max(0, endedAt - startedAt) / 1000);
  return jobWith({
    id,
    ...(row.JOBINDEX === '0' ? { name: JOB_NAME, task: null } : splitName(JOB_NAME)),
    state,
    reason,
    queue: row.QUEUE ?? null,
    node: waits ? null : firstHost(row.EXEC_HOST),
    submittedAt: readTime(row.SUBMIT_TIME, now),
    startedAt,
    endedAt,
    memoryBytes: readBytes(row.MEMLIMIT),
    peakBytes: readBytes(row.MAX_MEM),
    ending: state === 'ended' ? endingOf(row, startedAt !== null) : null,
    ...stayFrom(startedAt, {
      ...heldOn(row.EXEC_HOST?.split(':') ?? []),
      ...(state === 'ended' && { seconds, cpuSeconds: readSeconds(row.CPU_USED), isFinal: true }),
    }),
  });
}

const common =
  'jobid stat exit_code exit_reason queue exec_host submit_time start_time finish_time max_mem memlimit run_time cpu_used';
const records = z.object({ RECORDS: z.array(z.record(z.string(), z.string())) });

function jsonRows(output: string): Row[] | null {
  const text = output.slice(output.indexOf('{'));
  // LSF leaves control characters in names unescaped.
  const rows = records.parse(JSON.parse(text.replace(/\p{Cc}/gu, ' '))).RECORDS.filter((row) => !row.ERROR);
  return rows.every((row) => row.STAT) ? rows : null;
}

/** The name comes last, since it can hold the delimiter. */
function delimitedRows(output: string): Row[] | null {
  const names = common.toUpperCase().split(' ');
  const rows = output.split('\n').flatMap((line) => {
    const fields = line.trimStart().split('^');
    if (fields.length <= names.length || !/^\d+$/.test(fields[0] ?? '')) return [];
    const known = names.map((name, i) => [name, fields[i] === '-' ? undefined : fields[i]] as const);
    return { ...Object.fromEntries(known), JOB_NAME: fields.slice(names.length).join('^') };
  });
  return rows.length > 0 ? rows : null;
}

const moment = String.raw`(?:\d{4}/)?\d\d/\d\d-\d\d:\d\d:\d\d`;
// A name can hold anything, so a row is read from both ends. The memory column has no unit, and sites differ.
const wideRow = new RegExp(
  String.raw`^(?<JOBID>\d+) +\S+ +(?<STAT>[A-Z_]+) +(?<QUEUE>\S+) +\S+ +(?<EXEC_HOST>\S+) +(?<JOB_NAME>.*?) *` +
    String.raw`(?<SUBMIT_TIME>${moment}) +\S+ +(?<CPU_USED>\d+:\S+) +\S+ +\S+ +\S+ +(?<START_TIME>${moment}|-) +(?<FINISH_TIME>${moment}|-)(?: +\S+)? *$`,
  'gm',
);

function wideRows(output: string): Row[] | null {
  const rows = [...output.matchAll(wideRow)].map((row): Row => ({ ...row.groups }));
  return rows.length > 0 ? rows : null;
}

export const forms = {
  json: { flags: `-o "${common} jobindex pend_reason dependency job_name" -json`, rowsOf: jsonRows },
  delimited: { flags: `-noheader -o "${common} job_name delimiter='^'"`, rowsOf: delimitedRows },
  wide: { flags: '-W', rowsOf: wideRows },
};

export type Form = keyof typeof forms;

/** This site's bjobs does not know the form, or crashes on it. */
export function isNotUnderstood({ code, stdout, stderr }: TextAnswer): boolean {
  return (
    code === 139 || /not a valid field|(?:invalid|illegal) option|^Usage: bjobs/im.test(stderr + stdout.slice(0, 300))
  );
}

export const noJobs = /^No (?:unfinished )?job found/m;

/** The exit code does not say whether it worked: an empty queue gives 0, 254 or 255, and so may an outage. */
export function parseListing(form: Form, answer: TextAnswer): Job[] {
  let rows: Row[] | null = null;
  try {
    rows = forms[form].rowsOf(answer.stdout);
  } catch {
    // Reported below, with the answer.
  }
  if (answer.code === 0 && rows?.length) return rows.map((row) => toJob(row, answer.time));
  const saysNone = noJobs.test(`${answer.stderr}\n${answer.stdout}`);
  if (saysNone || (rows?.length === 0 && (answer.code === 0 || answer.stderr.trim() === ''))) return [];
  throw answer.code === 0 ? unreadable('bjobs', answer.stdout) : new HostError(complaint('bjobs', answer));
}
