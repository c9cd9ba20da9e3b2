/** What the schedulers that are driven through shell commands have in common. */
import { setImmediate as breathe } from 'node:timers/promises';
import type { TextAnswer } from '../hosts/host';
import { HostError } from '../hosts/link';
import { type Job, jobLabel, type JobRef } from '../model/cluster/job';
import { staysOfRecords } from '../model/cluster/stay';
import { batches, groupBy } from '../model/lists';
import { type Range, toRanges } from '../model/ranges';
import { oneLine, quote } from '../model/text';
import { mebibyte } from '../model/units';
import type { ArrayRequest, Exec } from './scheduler';

const pieceLength = 100_000;

export const setupHint =
  'If it needs a module or a profile, add that to the cluster in config.yaml. Example: setup: module load sge';

export function complaint(command: string, { code, stdout, stderr }: TextAnswer): string {
  if (code === 127) return `${command} was not found after login. ${setupHint}`;
  return `${command} failed: ${oneLine(stderr) || oneLine(stdout) || `exit ${code}`}`;
}

/** What a submit command may say besides a lasting refusal. The first that matches counts. */
export type Refusals = readonly { kind: 'busy' | 'unclear'; words: readonly RegExp[] }[];

/** Undefined for words that are in no table. They are shown, and never waited out. */
export const kindOf = (refusals: Refusals, said: string) =>
  refusals.find(({ words }) => words.some((pattern) => pattern.test(said)))?.kind;

/**
 * A server that was started within a job has that job's variables, and a scheduler would pass them on to ours. Those
 * that say where the scheduler is must stay.
 */
export const leaveEnclosingJob = `[ ! "\${SLURM_JOB_ID:-}\${LSB_JOBID:-}\${PBS_JOBID:-}\${SGE_JOB_SPOOL_DIR:-}" ] ||
for name in \${!SLURM@} \${!SRUN_@} \${!PMI@} \${!CHUNK_@} CHUNKWATCH_WARN_AFTER CHUNKWATCH_PATH TMPDIR CUDA_VISIBLE_DEVICES; do
  case $name in SLURM_CONF* | SLURM_CLUSTERS | SLURM_JWT) ;; *) unset "$name" ;; esac
done;`;

/** The output of a command that must exit with 0. */
export async function outputOf(exec: Exec, command: string, script: string): Promise<string> {
  const answer = await exec(script);
  if (answer.code !== 0) throw new HostError(complaint(command, answer));
  return answer.stdout;
}

export function unreadable(command: string, output: string): HostError {
  return new HostError(`${command} gave an answer that cannot be read: ${oneLine(output.slice(0, 200)) || 'nothing'}`);
}

/** Reads a long answer a piece at a time, so that the server goes on answering. Each piece begins where `start` matches. */
export async function inPieces<Item>(output: string, start: RegExp, read: (piece: string) => Item[]): Promise<Item[]> {
  const next = new RegExp(start.source, 'gm');
  const pieces: Item[][] = [];
  let from = 0;
  do {
    if (from > 0) await breathe();
    next.lastIndex = from + pieceLength;
    const to = next.exec(output)?.index ?? output.length;
    pieces.push(read(output.slice(from, to)));
    from = to;
  } while (from < output.length);
  return pieces.flat();
}

/** Accounting has a record for each start of a job. Ids are reused, so the name is part of what tells jobs apart. */
export function lastOfEach(records: readonly Job[]): Job[] {
  const jobs = new Map<string, Job>();
  for (const job of records) {
    const key = `${jobLabel(job)} ${job.name}`;
    const before = jobs.get(key);
    jobs.set(key, before ? { ...job, ...staysOfRecords(before, job) } : job);
  }
  return [...jobs.values()];
}

/** Quoted arguments that name the jobs, a range of tasks each, in groups that fit any command line. */
export function jobArguments(jobs: readonly JobRef[], nameRange: (id: string, range: Range) => string): string[] {
  const words = [...groupBy(jobs, (job) => job.id)].flatMap(([id, group]) => {
    const tasks = group.flatMap((job) => job.task ?? []);
    return tasks.length < group.length ? [id] : toRanges(tasks).map((range) => nameRange(id, range));
  });
  return [...batches(words.map(quote), 200)].map((batch) => batch.join(' '));
}

/** Runs the command of each item that has one, in bounded batches, and gives those for which it succeeded. */
export async function thoseThatSucceed<Item>(exec: Exec, items: readonly Item[], call: (item: Item) => string | null) {
  const succeeded: Item[] = [];
  for (const batch of batches(items.filter(call), 100)) {
    const { stdout } = await exec(batch.map((item, i) => `{ ${call(item)}; } >&2 && echo "ok ${i}"`).join('\n'));
    succeeded.push(...batch.filter((_, i) => stdout.includes(`ok ${i}\n`)));
  }
  return succeeded;
}

/** Runs an order. Its exit code may be a complaint about one job that has ended, which is no failure. */
export async function runOrder(exec: Exec, command: string, script: string, harmless: RegExp): Promise<void> {
  const answer = await exec(script);
  const problems = answer.stderr.split('\n').filter((line) => line.trim() !== '');
  const isHarmless = problems.length > 0 && problems.every((line) => harmless.test(line));
  if (answer.code !== 0 && !isHarmless) throw new HostError(complaint(command, answer));
}

/** `202612251031`, in UTC. */
export const compactTime = (time: number) => new Date(time).toISOString().slice(0, 16).replace(/\D/g, '');

/** `300M`, rounded up. */
export const writeMegabytes = (bytes: number) => `${Math.ceil(bytes / mebibyte)}M`;

export const writeMinutes = (seconds: number) => String(Math.ceil(seconds / 60));

/** `01:30:00`; the hours go past 99. */
export function writeClock(seconds: number): string {
  const whole = Math.ceil(seconds);
  return [whole / 3600, (whole % 3600) / 60, whole % 60]
    .map((part) => String(Math.floor(part)).padStart(2, '0'))
    .join(':');
}

/** `1-4,7` */
export const taskList = ({ size, numbers = [[1, size]] }: ArrayRequest) =>
  numbers.map(([from, to]) => (from === to && numbers.length > 1 ? from : `${from}-${to}`)).join();

export const withThrottle = (list: string, throttle: number | null) => (throttle ? `${list}%${throttle}` : list);

/** `7,8,14-17:1,60-100:10%2` */
export function expandTasks(list: string): number[] {
  const tasks: number[] = [];
  for (const [, from, to, step] of list.replace(/%\d+/, '').matchAll(/(\d+)(?:-(\d+)(?::(\d+))?)?/g)) {
    for (let task = Number(from); task <= Number(to ?? from); task += Number(step) || 1) tasks.push(task);
  }
  return tasks;
}

/** `300M`, `1.377GB`, `4096`: powers of 1024, and bytes without a unit. Zero means that it was not measured. */
export function readBytes(text: string | undefined): number | null {
  const match = /^([\d.]+)\s*([KMGT]?)/i.exec(text ?? '');
  if (!match) return null;
  return Math.round(Number(match[1]) * 1024 ** (match[2] ? 'KMGT'.indexOf(match[2].toUpperCase()) + 1 : 0)) || null;
}

/** `0:05`, `1:00:00`, `1-02:00:00` */
export function readClock(text: string): number | null {
  const match = /^(?:(\d+)-)?(\d+(?::\d+){0,2})(?:\.\d+)?$/.exec(text);
  if (!match?.[2]) return null;
  return Number(match[1] ?? 0) * 86_400 + match[2].split(':').reduce((sum, part) => sum * 60 + Number(part), 0);
}

/** As `readClock`, with the fraction: `01:02.345`. It also takes a number of seconds with its unit. */
export function readSeconds(text = ''): number | null {
  const [, clock = '', fraction = ''] = /^([\d:-]+)(\.\d+)?(?: ?s\S*)?$/.exec(text.trim()) ?? [];
  const whole = readClock(clock);
  return whole === null ? null : whole + Number(`0${fraction}`);
}

/** A time with no zone, from a command that ran with TZ=UTC. */
export function readUtc(text: string | undefined): number | null {
  if (!text || !/\d:\d\d/.test(text)) return null;
  return Date.parse(/^\d{4}-/.test(text) ? `${text}Z` : `${text} UTC`) || null;
}

/** The options that were asked for. */
export function present(options: readonly (string | 0 | false | null)[]): string[] {
  return options.flatMap((option) => option || []);
}
