import { XMLParser } from 'fast-xml-parser';
import { z } from 'zod';
import type { TextAnswer } from '../../hosts/host';
import { type Ending, type Job, type JobRef, type JobState, jobLabel, jobWith } from '../../model/cluster/job';
import { signalName } from '../../model/attempt/judge';
import { sum } from '../../model/lists';
import { oneLine } from '../../model/text';
import { complaint, expandTasks, readBytes, readClock, readUtc, unreadable } from '../commands';
import type { JobDetails, Slots, SubmitReply } from '../scheduler';

const xml = new XMLParser({ parseTagValue: false, isArray: (name) => name === 'job_list' });

const row = z.object({
  JB_job_number: z.string(),
  JB_name: z.string(),
  state: z.string(),
  JB_submission_time: z.string().optional(),
  JAT_start_time: z.string().optional(),
  queue_name: z.string().optional(),
  tasks: z.string().optional(),
});
const section = z.union([
  z.literal('').transform(() => []),
  z.object({ job_list: z.array(row) }).transform((s) => s.job_list),
]);
const listing = z.object({ job_info: z.object({ queue_info: section, job_info: section }) });

// In this order: `hr` runs, and `hs` is suspended. A job that is being deleted is alive until it is gone.
const stateLetters: [RegExp, JobState][] = [
  [/[^dEsSTrthqwRN]/, 'unknown'],
  [/d/, 'running'],
  [/E/, 'error'],
  [/[sST]/, 'suspended'],
  [/[rt]/, 'running'],
  [/h/, 'held'],
  [/q/, 'queued'],
];

export function parseQueue(output: string): Job[] {
  const document = /<job_info[\s\S]*<\/job_info>\s*<\/job_info>/.exec(output)?.[0];
  const parsed = listing.safeParse(document && xml.parse(document));
  if (!parsed.success) throw unreadable('qstat', output);
  return [...parsed.data.job_info.queue_info, ...parsed.data.job_info.job_info].flatMap((job) => {
    const state = stateLetters.find(([letters]) => letters.test(job.state))?.[1] ?? 'unknown';
    const [queue, node] = job.queue_name?.split('@') ?? [];
    const common = {
      id: job.JB_job_number,
      name: job.JB_name.replaceAll('%lt;', '<'),
      state,
      reason: state === 'unknown' ? `Grid Engine's state: ${job.state}.` : null,
      queue: queue || null,
      node: node || null,
      submittedAt: readUtc(job.JB_submission_time),
      startedAt: readUtc(job.JAT_start_time),
    };
    return (job.tasks ? expandTasks(job.tasks) : [null]).map((task) => jobWith({ ...common, task }));
  });
}

type Fields = Record<string, string | undefined>;

/** What the job asked for. A site's defaults are not in the record. */
function limitsOf({ category = '', slots }: Fields) {
  const perSlot = readBytes(/\bh_vmem=([^,\s]+)/.exec(category)?.[1]);
  return {
    bytes: perSlot && perSlot * Number(slots ?? 1),
    seconds: readClock(/\bh_rt=([^,\s]+)/.exec(category)?.[1] ?? ''),
  };
}

/** The record says only that some hard limit was passed. */
function limitEnding(fields: Fields): Ending {
  const { bytes, seconds } = limitsOf(fields);
  const overTime = seconds === null ? null : Number.parseFloat(fields.ru_wallclock ?? '') >= seconds - 1;
  const overMemory = bytes === null ? null : (readBytes(fields.maxvmem) ?? 0) >= bytes * 0.99;
  if (overMemory || overTime === false) {
    return { verdict: 'memory', exitCode: null, detail: 'Grid Engine ended the job at its memory limit (h_vmem).' };
  }
  if (overTime || overMemory === false) {
    return { verdict: 'time', exitCode: null, detail: 'Grid Engine ended the job at its time limit (h_rt).' };
  }
  return {
    verdict: 'signal',
    exitCode: null,
    detail: "Grid Engine ended the job at one of the site's default limits, of time or of memory.",
  };
}

/** Null when the job was requeued, and so goes on. */
function endingOf(fields: Fields): Ending | null {
  const failed = Number.parseInt(fields.failed ?? '', 10);
  const status = Number.parseInt(fields.exit_status ?? '', 10);
  const why = fields.failed?.replace(/^\d+\s*:?\s*/, '');
  if (failed === 24 || failed === 25) return null;
  if (failed === 37) return limitEnding(fields);
  if (failed === 100 && status === 137) {
    return {
      verdict: 'cancelled',
      exitCode: null,
      detail: 'Grid Engine reports SIGKILL, which is how qdel ends a job.',
    };
  }
  if (failed === 100 && status > 128) {
    return {
      verdict: 'signal',
      exitCode: null,
      detail: `Grid Engine reports that ${signalName(status - 128)} ended the job.`,
    };
  }
  if (failed === 0 || failed === 30 || failed === 100) {
    return { verdict: 'exited', exitCode: status, detail: `Grid Engine reports exit ${status}.` };
  }
  if (readUtc(fields.start_time) === null || failed < 12 || (failed >= 26 && failed <= 32)) {
    return { verdict: 'start', exitCode: null, detail: `Grid Engine could not start the job: ${why}.` };
  }
  return { verdict: 'node', exitCode: null, detail: `Grid Engine lost the job on its node: ${why}.` };
}

export function parseAccounting(output: string): Job[] {
  const jobs = new Map<string, Job>();
  for (const record of output.split(/^={20,}$/m)) {
    const lines = [...record.matchAll(/^(\w+) +(.*?) *$/gm)];
    const fields: Fields = Object.fromEntries(lines.map(([, key = '', value]) => [key, value]));
    if (!fields.jobnumber) continue;
    const ending = endingOf(fields);
    const job = jobWith({
      id: fields.jobnumber,
      task: Number(fields.taskid) || null,
      name: fields.jobname ?? '',
      state: ending ? 'ended' : 'queued',
      queue: fields.qname ?? null,
      node: fields.hostname ?? null,
      submittedAt: readUtc(fields.qsub_time),
      startedAt: readUtc(fields.start_time),
      endedAt: readUtc(fields.end_time),
      memoryBytes: limitsOf(fields).bytes,
      // Address space, since that is what h_vmem limits.
      peakBytes: readBytes(fields.maxvmem),
      ending,
    });
    // The last record of a job counts. Ids are reused, so the name is part of what tells jobs apart.
    jobs.set(`${jobLabel(job)} ${job.name}`, job);
  }
  return [...jobs.values()];
}

/** From `qstat -j`. */
export function parseReason(output: string): string | null {
  const error = /^error reason\s+\d*:\s+(?:\S+ \S+ \[[\d:]+\]: )?(?:error: )?(.+)/m.exec(output)?.[1];
  const waiting = /^scheduling info:\s+([\s\S]+)/m.exec(output)?.[1];
  const reason = error ?? waiting;
  return reason && !/is turned off/.test(reason) ? `Grid Engine says: ${oneLine(reason)}` : null;
}

/** From `qstat -j`, which gives the paths as they were typed. */
export function parseDetails(output: string, { id, task }: JobRef): JobDetails {
  const field = (key: string) => new RegExp(`^${key}: +(.+)`, 'm').exec(output)?.[1]?.trim();
  const name = field('job_name');
  const home = field('sge_o_home');
  if (!name || !home) return { reason: null, logs: [] };
  const variables: Record<string, string | undefined> = {
    JOB_ID: id,
    JOB_NAME: name,
    TASK_ID: task === null ? 'undefined' : '{task}',
    HOME: home,
    USER: field('owner'),
  };
  const pathOf = (key: string, letter: string) => {
    const typed = (field(key) ?? '')
      .replace(/^(?:NONE:)+/, '')
      .replace(/\$([A-Z_]+)/g, (all, word: string) => variables[word] ?? all);
    const path = typed.startsWith('/') ? typed : `${field('cwd') ?? home}/${typed}`;
    return path.endsWith('/') ? `${path}${name}.${letter}${id}${task === null ? '' : '.{task}'}` : path;
  };
  const paths = [pathOf('stdout_path_list', 'o'), ...(field('merge') === 'y' ? [] : [pathOf('stderr_path_list', 'e')])];
  return { reason: parseReason(output), logs: [...new Set(paths)].filter((path) => path !== '/dev/null') };
}

/** From `qstat -g c -xml`, and then the table of `qhost`. */
export function parseSlots(output: string): Slots {
  const all = (tag: string) => sum([...output.matchAll(new RegExp(`<${tag}>(\\d+)<`, 'g'))].map(([, n]) => Number(n)));
  const total = all('available') + all('used') + all('resv');
  const bytes = sum([...output.matchAll(/^\S+ .*? ([\d.]+[MGT]) /gm)].map(([, size]) => readBytes(size) ?? 0));
  return { free: all('available'), total, bytesPerCore: (total && bytes / total) || null };
}

export const qmasterSilent = /commlib error|unable to (?:send message|contact qmaster)|failed receiving gdi/i;

export function parseSubmit(answer: TextAnswer): SubmitReply {
  const sentences = [...answer.stdout.matchAll(/^Your job(?:-array)? (\d+)\S* .*has been submitted/gm)];
  const ids = sentences.length > 0 ? sentences : [...answer.stdout.matchAll(/^(\d+)(?:\.\d+-\d+:\d+)?\s*$/gm)];
  const jobId = ids.length === 1 ? ids[0]?.[1] : undefined;
  if (answer.code === 0 && jobId) return { kind: 'accepted', jobId };
  if (answer.code === 0) return { kind: 'unclear', message: unreadable('qsub', answer.stdout).message };
  const message = complaint('qsub', answer);
  if (answer.code === 25 || /jobs are allowed per|Connection refused/i.test(message)) return { kind: 'busy', message };
  return { kind: qmasterSilent.test(message) ? 'unclear' : 'refused', message };
}
