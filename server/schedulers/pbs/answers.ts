/** Reads `qstat -f` as text: its JSON is invalid on many versions, and answers only the first of several ids. */
import type { TextAnswer } from '../../hosts/host';
import { type Ending, type Job, type JobRef, type JobState, jobWith, type Verdict } from '../../model/cluster/job';
import { signalName } from '../../model/attempt/judge';
import { sum } from '../../model/lists';
import { complaint, readBytes, readClock, readUtc, unreadable } from '../commands';
import type { JobDetails, Slots, SubmitReply } from '../scheduler';
import type { Dialect } from './dialects';

type Fields = Record<string, string | undefined>;

/** Values are folded with a newline and a tab, and may hold raw newlines. The first of a name counts. */
function fieldsOf(block: string): Fields {
  const lines = [...block.replaceAll('\n\t', '').matchAll(/^ {4,5}([\w.]+) = (.*)$/gm)];
  return Object.fromEntries(lines.reverse().map(([, key = '', value]) => [key, value]));
}

function blocksOf(output: string): [label: string, fields: Fields][] {
  const blocks = output.split(/^Job Id: */m).slice(1);
  return blocks.map((block) => [/^\S*/.exec(block.replace('\n\t', ''))?.[0] ?? '', fieldsOf(block)]);
}

const states: Record<string, JobState> = {
  Q: 'queued',
  W: 'queued',
  T: 'queued',
  H: 'held',
  R: 'running',
  E: 'running',
  S: 'suspended',
  U: 'suspended',
  X: 'ended',
  F: 'ended',
  C: 'ended',
};

/** An element that the server no longer keeps shows its array's times and status as its own. */
const isEcho = (fields: Fields, task: number | null) => task !== null && fields.exec_host === undefined;

function endingOf(fields: Fields, task: number | null, { label, statuses }: Dialect): Ending | null {
  const status = Number(fields.Exit_status ?? fields.exit_status);
  const ended = (verdict: Verdict, what: string, exitCode: number | null = null) => ({
    verdict,
    exitCode,
    detail: `${label} reports ${what}.`,
  });
  if (isEcho(fields, task) && !Number.isNaN(status)) return null;
  if (Number.isNaN(status)) return ended('cancelled', 'that the job was deleted before it started');
  const exceeded = /exceeded resource (\w+)/.exec(fields.comment ?? '')?.[1];
  const verdict = exceeded
    ? /mem/.test(exceeded)
      ? 'memory'
      : /time|cput/.test(exceeded) && 'time'
    : statuses[status];
  if (verdict === 'memory' || verdict === 'time') return ended(verdict, `that the job passed its ${verdict} limit`);
  if (status < 0)
    return ended(verdict || 'signal', `status ${status}${verdict === 'start' ? ': it did not start' : ''}`);
  if (status === 256 + 15 || fields.substate === '91') return ended('cancelled', 'that the job was deleted');
  if (status > 256) return ended('signal', `that ${signalName(status - 256)} ended the job`);
  return ended('exited', `exit ${status}`, status);
}

export function parseQueue(output: string, dialect: Dialect): Job[] {
  const blocks = blocksOf(output);
  if (blocks.some(([, fields]) => !fields.job_state) || (blocks.length === 0 && output.trim() !== '')) {
    throw unreadable('qstat', output);
  }
  // An array's own entry is only a summary of its elements, but a hold on a begun array shows nowhere else.
  const isHeld = ({ job_state, Hold_Types = 'n' }: Fields) => job_state === 'H' || Hold_Types !== 'n';
  const heldArrays = new Set(
    blocks.flatMap(([label, fields]) => (label.includes('[]') && isHeld(fields) ? label : [])),
  );
  return blocks.flatMap(([label, fields]) => {
    if (label.includes('[]')) return [];
    const index = /\[(\d+)\]/.exec(label)?.[1];
    const task = index === undefined ? null : Number(index);
    const id = label.replace(/\[\d+\]/, '[]');
    const state =
      fields.job_state === 'Q' && heldArrays.has(id) ? 'held' : (states[fields.job_state ?? ''] ?? 'unknown');
    const waits = state === 'queued' || state === 'held';
    const startedAt = waits || isEcho(fields, task) ? null : readUtc(fields.stime ?? fields.start_time);
    const ran = readClock(fields['resources_used.walltime'] ?? '');
    const endedAt = startedAt && (readUtc(fields.obittime ?? fields.comp_time) ?? startedAt + 1000 * (ran ?? 0));
    const comment = waits && fields.comment && !fields.comment.startsWith('Job Array Began') ? fields.comment : null;
    return jobWith({
      id,
      task,
      name: dialect.ownName(fields.Job_Name ?? '', task),
      state,
      reason: state === 'unknown' ? `${dialect.label}'s state: ${fields.job_state}.` : comment,
      queue: fields.queue ?? null,
      node: waits ? null : (/^[^/+]+/.exec(fields.exec_host ?? '')?.[0] ?? null),
      submittedAt: readUtc(fields.ctime),
      startedAt,
      endedAt: state === 'ended' ? endedAt : null,
      memoryBytes: readBytes(fields['Resource_List.mem']),
      peakBytes: readBytes(fields['resources_used.mem']),
      ending: state === 'ended' ? endingOf(fields, task, dialect) : null,
    });
  });
}

export function parseDetails(output: string, { task }: JobRef, dialect: Dialect): JobDetails {
  const [label = '', fields = {}] = blocksOf(output)[0] ?? [];
  const pathOf = (typed: string | undefined, ending: string) => {
    const path = typed?.replace(/^[^:/]*:/, '').replaceAll('^array_index^', '{task}');
    if (path?.endsWith('/')) return `${path}${label.replace('[]', '[{task}]')}.${ending}`;
    return task !== null && path && !path.includes('{task}') ? path + dialect.sharedOutputSuffix : path;
  };
  const { Join_Path: joined, comment } = fields;
  const paths = [
    joined !== 'eo' && pathOf(fields.Output_Path, 'OU'),
    joined !== 'oe' && pathOf(fields.Error_Path, 'ER'),
  ];
  return { reason: comment ?? null, logs: paths.flatMap((path) => (path && path !== '/dev/null' ? path : [])) };
}

/** Torque lists the busy cores, as in `0-3/12.host,5/13.host`. */
function busyCores(jobs: string): number {
  const ranges = jobs.replace(/\/[^,]*/g, '').matchAll(/(\d+)(?:-(\d+))?/g);
  return sum([...ranges].map(([, from, to]) => Number(to ?? from) - Number(from) + 1));
}

/** From `pbsnodes -a`. */
export function parseSlots(output: string): Slots {
  const nodes = output
    .split(/^(?=\S)/m)
    .map(fieldsOf)
    .filter(({ state }) => state && !/down|offline|unknown|stale/i.test(state))
    .map((fields) => ({
      cores: Number(fields['resources_available.ncpus'] ?? fields.np ?? 0),
      busy: Number(fields['resources_assigned.ncpus'] ?? (fields.np ? busyCores(fields.jobs ?? '') : 0)),
      bytes: readBytes(fields['resources_available.mem'] ?? /physmem=(\w+)/.exec(fields.status ?? '')?.[1]) ?? 0,
    }));
  const total = sum(nodes.map(({ cores }) => cores));
  return {
    free: sum(nodes.map(({ cores, busy }) => Math.max(0, cores - busy))),
    total,
    bytesPerCore: sum(nodes.map(({ bytes }) => bytes)) / total || null,
  };
}

export function parseSubmit(answer: TextAnswer): SubmitReply {
  const ids = [...answer.stdout.matchAll(/^(\d+(?:\[\])?(?:\.[\w.-]+)?) *$/gm)];
  const jobId = ids.length === 1 ? ids[0]?.[1] : undefined;
  if (answer.code === 0 && jobId) return { kind: 'accepted', jobId };
  if (answer.code === 0) return { kind: 'unclear', message: unreadable('qsub', answer.stdout).message };
  const message = complaint('qsub', { ...answer, stderr: answer.stderr.replace(/\nusage:[\s\S]*/, '') });
  if (/cannot connect to server|would exceed|Maximum number of jobs|size limit/i.test(message)) {
    return { kind: 'busy', message };
  }
  return { kind: /timed? ?out|End of File|Premature end/i.test(message) ? 'unclear' : 'refused', message };
}

/** Older servers report a kill at a limit as they do a `qdel`; only the job's output tells. */
export function readNotice(output: string): Ending | null {
  const [said, resource = 'mem'] = /PBS: job killed: (\w+).*|Cgroup mem(?:sw)? limit exceeded/.exec(output) ?? [];
  const verdict = /mem/.test(resource) ? 'memory' : /time|cput/.test(resource) ? 'time' : 'signal';
  return said ? { verdict, exitCode: null, detail: `The scheduler wrote: ${said.trim()}.` } : null;
}
