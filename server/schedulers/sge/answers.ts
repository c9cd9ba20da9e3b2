import { XMLParser } from 'fast-xml-parser';
import { z } from 'zod';
import type { TextAnswer } from '../../hosts/host';
import { type Job, jobsOfTasks, jobWith, waitsFor } from '../../model/cluster/job';
import { type Origin, originOfLine } from '../../model/cluster/origin';
import { stayFrom } from '../../model/cluster/stay';
import { sum } from '../../model/lists';
import { oneLine } from '../../model/text';
import { complaint, expandTasks, kindOf, lastOfEach, readBytes, readSeconds, readUtc, unreadable } from '../commands';
import type { JobDetails, Slots, SubmitReply } from '../scheduler';
import { defaultLog } from './details';
import { type Counting, heldBy, unknownCounting } from './held';
import { unescaped } from './elements';
import { endingOf, type Fields, memoryLimitOf } from './endings';
import { refusals, tryAgain } from './refusals';
import { stateOf } from './states';

const lists = new Set(['job_list', 'hard_request', 'predecessor_jobs', 'ad_predecessor_jobs']);
const xml = new XMLParser({ parseTagValue: false, isArray: (name) => lists.has(name) });

/** Sites differ in which of these stands for memory. Each is per slot, and the first that a job asks for counts. */
const memoryNames = ['h_vmem', 'm_mem_free', 'h_rss', 'h_data', 'mem_free', 'virtual_free', 's_vmem'];

const row = z.object({
  JB_job_number: z.string(),
  JB_name: z.string(),
  state: z.string(),
  JB_submission_time: z.string().optional(),
  JAT_start_time: z.string().optional(),
  queue_name: z.string().optional(),
  tasks: z.string().optional(),
  slots: z.string().optional(),
  hard_request: z.array(z.string()).default([]),
  predecessor_jobs: z.array(z.string()).default([]),
  ad_predecessor_jobs: z.array(z.string()).default([]),
});
const rows = z.object({ job_list: z.array(row).default([]) });

/** The `job_list` elements of a whole listing, running and waiting. */
export function jobListsIn(output: string): string {
  const document = /<queue_info[\s\S]*(?=<\/job_info>\s*<\/job_info>)/.exec(output)?.[0];
  if (!document || document.includes('<Queue-List')) throw unreadable('qstat', output);
  return document.replace(/<\/?(?:queue_info|job_info)\/?>/g, '');
}

export function parseJobLists(elements: string, counting: Counting = unknownCounting, folds = false): Job[] {
  const parsed = rows.safeParse(
    xml.parse(elements.replace(/<hard_request name="([^"]*)"[^>]*>/g, '<hard_request>$1=')),
  );
  if (!parsed.success) throw unreadable('qstat', elements);
  return parsed.data.job_list.flatMap((job) => {
    const state = stateOf(job.state);
    const [queue, node] = job.queue_name?.split('@') ?? [];
    const awaited = state === 'held' ? [...job.predecessor_jobs, ...job.ad_predecessor_jobs] : [];
    const [memory] = memoryNames.flatMap((name) => job.hard_request.filter((one) => one.startsWith(`${name}=`)));
    const listed = jobWith({
      id: job.JB_job_number,
      task: null,
      name: unescaped(job.JB_name),
      state,
      reason: state === 'unknown' ? `Grid Engine's state: ${job.state}.` : null,
      queue: queue || null,
      node: node || null,
      submittedAt: readUtc(job.JB_submission_time),
      startedAt: readUtc(job.JAT_start_time),
      memoryBytes: (readBytes(memory?.split('=')[1]) ?? 0) * Number(job.slots ?? 1) || null,
      ...stayFrom(readUtc(job.JAT_start_time), heldBy(job.slots, job.hard_request.join(), undefined, counting)),
      ...(awaited.length > 0 && ({ state: 'queued', reason: waitsFor(awaited), mayBeHeld: true } as const)),
    });
    return job.tasks ? jobsOfTasks(listed, expandTasks(job.tasks), folds) : listed;
  });
}

/** Only Univa and Altair record the folder and the command. */
function recordedOrigin({ jobnumber = '', jobname = '', taskid, category = '', cwd, submit_cmd }: Fields): Origin {
  const requests = [...category.matchAll(/(?:^| )(?:(-[lqP]) (\S+)|(-pe) (\S+) (\S+))/g)].flatMap((match) =>
    match.slice(1),
  );
  return {
    someOptions: ['-N', jobname, ...(category.includes('-soft') ? [] : requests.filter(Boolean))],
    likelyLogs: (['o', 'e'] as const).map((letter) => defaultLog(jobname, letter, jobnumber, Number(taskid) > 0)),
    ...(cwd?.startsWith('/') && { workFolder: cwd }),
    ...(submit_cmd && submit_cmd !== 'NONE' && originOfLine(submit_cmd, '-v')),
  };
}

export function parseAccounting(output: string, counting: Counting = unknownCounting): Job[] {
  const jobs: Job[] = [];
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
      memoryBytes: memoryLimitOf(fields),
      // Address space, since that is what h_vmem limits.
      peakBytes: readBytes(fields.maxvmem),
      ending,
      origin: recordedOrigin(fields),
      ...stayFrom(readUtc(fields.start_time), {
        ...heldBy(fields.slots, fields.category, fields.granted_pe, counting),
        seconds: readSeconds(fields.ru_wallclock),
        cpuSeconds: readSeconds(fields.cpu),
        isFinal: true,
      }),
    });
    jobs.push(job);
  }
  return lastOfEach(jobs);
}

/** From `qstat -j`. */
export function parseReason(output: string): string | null {
  const error = /^error reason\s+\d*:\s+(?:\S+ \S+ \[[\d:]+\]: )?(?:error: )?(.+)/m.exec(output)?.[1];
  const waiting = /^scheduling info:\s+([\s\S]+)/m.exec(output)?.[1];
  const reason = error ?? waiting;
  return reason && !/is turned off/.test(reason) ? `Grid Engine says: ${oneLine(reason)}` : null;
}

/** From `qstat -j`. */
export const parseDetails = (output: string): JobDetails => ({
  reason: parseReason(output),
  isThrottled: /^(?:maximum |task_)concurrency: +[1-9]/m.test(output),
});

/** From `qstat -g c -xml`, and then the table of `qhost`. */
export function parseSlots(output: string): Slots {
  const all = (tag: string) => sum([...output.matchAll(new RegExp(`<${tag}>(\\d+)<`, 'g'))].map(([, n]) => Number(n)));
  const total = all('available') + all('used') + all('resv');
  const bytes = sum([...output.matchAll(/^\S+ .*? ([\d.]+[MGT]) /gm)].map(([, size]) => readBytes(size) ?? 0));
  return { free: all('available'), total, bytesPerCore: (total && bytes / total) || null };
}

export function parseSubmit(answer: TextAnswer): SubmitReply {
  const sentences = [...answer.stdout.matchAll(/^Your job(?:-array)? (\d+)\S* .*has been submitted/gm)];
  const ids = sentences.length > 0 ? sentences : [...answer.stdout.matchAll(/^(\d+)(?:\.\d+-\d+:\d+)?\s*$/gm)];
  const jobId = ids.length === 1 ? ids[0]?.[1] : undefined;
  if (answer.code === 0 && jobId) return { kind: 'accepted', jobId };
  if (answer.code === 0) return { kind: 'unclear', message: unreadable('qsub', answer.stdout).message };
  const message = complaint('qsub', answer);
  const kind = answer.code === tryAgain ? 'busy' : kindOf(refusals, answer.stderr + answer.stdout);
  return { kind: kind ?? 'refused', message };
}
