import type { TextAnswer } from '../../hosts/host';
import { isPending, type Job, jobLabel, jobsOfTasks, jobWith } from '../../model/cluster/job';
import { originOfLine } from '../../model/cluster/origin';
import { stayFrom } from '../../model/cluster/stay';
import { sum } from '../../model/lists';
import { joined } from '../../model/objects';
import { mebibyte } from '../../model/units';
import { complaint, expandTasks, kindOf, lastOfEach, readBytes, readClock, readSeconds, unreadable } from '../commands';
import type { Slots, SubmitReply } from '../scheduler';
import { endingOf, unknownEnding, withStepOutOfMemory } from './endings';
import { firstHost, type Site } from './logs';
import { listedOrigin } from './origin';
import { refusals } from './refusals';
import { stateOf } from './states';

// Names and paths can hold the separator, and even a newline. So they come last, with the job's raw id between them.
const queueFields = `JobArrayID JobID ArrayJobID ArrayTaskID State SubmitTime StartTime TimeUsed TimeLimit NumCPUs tres-alloc
  Partition NodeList Reason Name JobID BatchFlag RestartCnt Dependency exit_code
  JobID WorkDir JobID StdOut JobID StdErr JobID Command`;
export const queueFormat = `${queueFields.split(/\s+/).join(':|,')}:`;
export const accountingFormat =
  'JobID,JobIDRaw,State,ExitCode,Submit,Start,End,ElapsedRaw,TimelimitRaw,AllocCPUS,ReqMem,MaxRSS,TotalCPU,NodeList,JobName';
/** Follows `accountingFormat`. */
export const originFormat = ({ release }: Site) =>
  `JobIDRaw,WorkDir${release >= 21.08 ? ',JobIDRaw,SubmitLine' : ''},JobIDRaw,AllocTRES`;

const textsOf = (row: readonly string[]) => (row[14] ?? '').split(`|${row[1]}|`);

const unknownSite: Site = { user: '', release: 0, hosts: new Map() };

/** What the path of its log may depend on. A task has no id of its own before it starts. */
function whereItRan({ task, node }: Job, rawId: string, site: Site): Partial<Job> {
  const host = node && firstHost(node, site);
  return { ...(node && task !== null && { rawId }), ...(host && { host }) };
}

const resourceList = /^(?:[\w/:.-]+=[^,\s]*(?:,|$))*$/;

/** From `cpu=8,gres/gpu=2,gres/gpu:a100=2,node=1`. A site may count GPUs by their type alone. */
function heldIn(resources: string, cpus: string | undefined, { hidesGpus }: Site) {
  const held: Record<string, number> = { cpu: 0, node: 0, 'gres/gpu': 0, 'gres/gpu:': 0 };
  for (const [, name = '', amount] of resources.matchAll(
    /(?:^|,)(cpu(?==)|node(?==)|gres\/gpu(?==)|gres\/gpu:)[^=,]*=(\d+)/g,
  ))
    held[name] = (held[name] ?? 0) + Number(amount);
  const gpus = held['gres/gpu'] || held['gres/gpu:'] || (hidesGpus || !held.cpu ? null : 0);
  return { cores: held.cpu || Number(cpus), gpus, nodes: held.node };
}

const epoch = (text: string | undefined) => (Number(text) > 0 ? Number(text) * 1000 : null);

/** Where the row of a job begins, and not that of a step. */
export const jobStart = /^\d[^|\s.]*\|\d[^|\n]*\|(?:[^|\n]*\|){12}/;

/** Splits into rows of 15 fields. A line that does not look like a row goes on with the name before it. */
function* rowsOf(output: string): Generator<string[]> {
  let row: string[] | undefined;
  for (const line of output.replace(/\n$/, '').split('\n')) {
    const fields = line.split('|');
    if (fields.length >= 15 && /^\d[^|\s]*\|\d[^|]*\|/.test(line)) {
      if (row) yield row;
      row = fields;
      if (row.length > 15) row.push(row.splice(14).join('|'));
    } else if (row) row[14] += `\n${line}`;
  }
  if (row) yield row;
}

export function parseQueue(output: string, site = unknownSite, folds = false): Job[] {
  const jobs = Array.from(rowsOf(output), (row) => jobsOfRow(row, site, folds)).flat();
  if (jobs.length === 0 && output.trim() !== '') throw unreadable('squeue', output);
  return jobs;
}

function jobsOfRow(row: string[], site: Site, folds: boolean): Job[] {
  const [, rawId = '', arrayId = '', tasks = '', word = '', submit, start, elapsed = ''] = row;
  const [cpus, resources = '', queue, node, reason = ''] = row.slice(9);
  const [name = '', figures = '', folder, output, error, command] = textsOf(row);
  const [isBatch, restarts, dependency, exit] = figures.split('|');
  const ending = endingOf(word, exit);
  const { state, reason: explained } = ending
    ? ({ state: 'ended', reason: null } as const)
    : stateOf(word, reason, dependency);
  // A waiting job's start is a forecast, and a job cancelled while waiting has a start but no node.
  const startedAt = isPending(state) || !node ? null : epoch(start);
  const job = jobWith({
    id: tasks === 'N/A' ? rawId : arrayId,
    task: null,
    name,
    state,
    reason: explained,
    queue: queue || null,
    node: node || null,
    submittedAt: epoch(submit),
    startedAt,
    endedAt: ending && startedAt ? startedAt + 1000 * (readClock(elapsed) ?? 0) : null,
    memoryBytes: readBytes(/\bmem=([^,]+)/.exec(resources)?.[1]),
    ending,
    ...stayFrom(startedAt, joined(heldIn(resources, cpus, site), { seconds: ending && readClock(elapsed) })),
    ...(Number(restarts) > 0 && { restarts: Number(restarts) }),
  });
  const jobs = tasks === 'N/A' ? [job] : jobsOfTasks(job, expandTasks(tasks), folds);
  const [first] = jobs;
  if (!first || folder === undefined) return jobs;
  // `srun` and `salloc` have no script, and write to their terminal.
  const origin = isBatch === '0' ? { logs: [] } : listedOrigin({ folder, output, error, command }, first, site);
  return jobs.map((one) => Object.assign(one, { origin }, whereItRan(one, rawId, site)));
}

/** Whether one row stands for both held and waiting tasks. */
export function mixesHeldTasks(output: string): boolean {
  return output.includes('JobHeld') && [...rowsOf(output)].some((row) => /JobHeld\w+,|,JobHeld/.test(row[13] ?? ''));
}

export function parseAccounting(output: string, site = unknownSite): Job[] {
  const records: Job[] = [];
  const jobs = new Map<string, Job>();
  const hasOpenStep = new Set<Job>();
  for (const row of rowsOf(output)) {
    const [fullId = '', rawId = '', stateText = '', exit, submit, start, end, elapsed] = row;
    const [cpus, memory = '', peak, cpuTime, node = ''] = row.slice(9);
    const texts = textsOf(row);
    const resources = texts.length > 2 && resourceList.test(texts.at(-1) ?? '') ? (texts.pop() ?? '') : '';
    const [name = '', workFolder, line] = texts;
    const [, id = '', tasks, step] = /^([\d+]+)(?:_\[?([^\].]+)\]?)?(\..+)?$/.exec(fullId) ?? [];
    const word = stateText.split(' ')[0] ?? '';
    for (const task of tasks === undefined ? [null] : expandTasks(tasks)) {
      const label = jobLabel({ id, task });
      const job = jobs.get(label);
      if (step === undefined) {
        const live = stateOf(word).state;
        const ending = endingOf(word, exit) ?? (live === 'unknown' && epoch(end) ? unknownEnding(stateText) : null);
        // Before Slurm 21.08, a request per core ends in "c".
        const memoryBytes = (readBytes(memory) ?? 0) * (memory.endsWith('c') ? Number(cpus) : 1) || null;
        const times = { submittedAt: epoch(submit), startedAt: epoch(start), endedAt: epoch(end) };
        const state = ending ? 'ended' : live;
        const told = jobWith({
          id,
          task,
          name,
          state,
          ending,
          memoryBytes,
          node: /^None/.test(node) ? null : node,
          ...times,
          ...stayFrom(
            /^None/.test(node) ? null : times.startedAt,
            joined(
              heldIn(resources, cpus, site),
              times.endedAt ? { seconds: Number(elapsed), cpuSeconds: readSeconds(cpuTime) } : {},
            ),
          ),
        });
        if (workFolder)
          Object.assign(
            told,
            { origin: { workFolder, ...(line && originOfLine(line, '--export')) } },
            whereItRan(told, rawId, site),
          );
        jobs.set(label, told);
        records.push(told);
      } else if (job) {
        job.peakBytes = Math.max(job.peakBytes ?? 0, readBytes(peak) ?? 0) || null;
        // Its CPU time is that of the steps which have ended, and a step may outlast a job that is cancelled.
        if (job.stay) job.stay.isFinal = epoch(end) !== null && !hasOpenStep.has(job) && job.stay.seconds !== null;
        if (!epoch(end)) hasOpenStep.add(job);
        // A job can be COMPLETED over a step that ran out of memory.
        if (word === 'OUT_OF_MEMORY' && job.ending) job.ending = withStepOutOfMemory(job.ending);
      }
    }
  }
  return lastOfEach(records);
}

/** From rows of `node|allocated/idle/other/total|megabytes`. A node comes once for each partition that it is in. */
export function parseSlots(output: string): Slots {
  const rows = output.matchAll(/^(\S+)\|(\d+)\/(\d+)\/\d+\/(\d+)\|(\d+)/gm);
  const nodes = [...new Map([...rows].map((row) => [row[1], row])).values()];
  const all = (column: number) => sum(nodes.map((row) => Number(row[column])));
  return { free: all(3), total: all(2) + all(3), bytesPerCore: (all(5) * mebibyte) / all(4) || null };
}

export function parseSubmit(answer: TextAnswer): SubmitReply {
  const sentences = [...answer.stdout.matchAll(/^Submitted batch job (\d+)/gm)];
  const ids = sentences.length > 0 ? sentences : [...answer.stdout.matchAll(/^(\d+)(?:;\S+)?\s*$/gm)];
  const jobId = ids.length === 1 ? ids[0]?.[1] : undefined;
  if (answer.code === 0 && jobId) return { kind: 'accepted', jobId };
  if (answer.code === 0) return { kind: 'unclear', message: unreadable('sbatch', answer.stdout).message };
  return { kind: kindOf(refusals, answer.stderr + answer.stdout) ?? 'refused', message: complaint('sbatch', answer) };
}
