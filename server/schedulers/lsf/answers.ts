/** What LSF's other commands say: `bhist -l`, `bjobs -l`, `bsub`, `bhosts` and the job's report. */
import type { TextAnswer } from '../../hosts/host';
import { type Ending, type Job, type JobRef, jobWith } from '../../model/cluster/job';
import { sum } from '../../model/lists';
import { oneLine } from '../../model/text';
import { complaint, readBytes, unreadable } from '../commands';
import type { JobDetails, Slots, SubmitReply } from '../scheduler';
import { exitEnding, killed, namedEnding, readTime, splitName } from './values';

/** Long lines are folded in the middle of a word. */
const unfold = (output: string) => output.replace(/\n {21}/g, '');

const memoryLimitIn = (block: string) => readBytes(/^ *MEMLIMIT *\n *(.+)/m.exec(block)?.[1]);

/** `events` are those of the job's last start. */
function endingOf(events: string, hasMemoryLimit: boolean): Ending | null {
  if (/: Done successfully/.test(events)) return exitEnding(0);
  const [exited, code, signal] = /: Exited(?: with exit code (\d+)| by (?:LSF )?signal (\d+))?/.exec(events) ?? [];
  if (!exited) return null;
  const named = namedEnding(events);
  if (named) return named;
  const status = signal ? 128 + Number(signal) : Number(code);
  if (/Signal <KILL> requested/.test(events) || Number.isNaN(status)) return killed;
  if (status !== 130 || !hasMemoryLimit) return exitEnding(status);
  // LSF's open descendants name no cause, and interrupt a job at its memory limit just as bkill does.
  const detail = 'LSF interrupted the job though nobody killed it, as it does at the memory limit.';
  return { verdict: 'memory', exitCode: null, detail };
}

export function parseHistory(output: string, now: number): Job[] {
  return unfold(output)
    .split(/^(?=Job <\d)/m)
    .flatMap((block) => {
      const [, id, task, typedName, command = ''] =
        /^Job <(\d+)(?:\[(\d+)\])?>, (?:Job Name <(.*?)>, )?User <.*?(?:Command <(.*)>|$)/m.exec(block) ?? [];
      if (!id) return [];
      const name = typedName ?? command;
      const all = block.slice(block.indexOf('\n'));
      const events = all.split(/Job has been requeued/).at(-1) ?? '';
      const timeOf = (text: string, event: string) =>
        readTime(new RegExp(`^(\\w{3} \\w{3} [ \\d:]+): (?:\\[\\d+\\] )?(?:${event})`, 'm').exec(text)?.[1], now);
      const memoryBytes = memoryLimitIn(all);
      const ending = endingOf(events, memoryBytes !== null);
      return jobWith({
        id,
        task: task ? Number(task) : null,
        name: task ? splitName(name).name : name,
        state: ending ? 'ended' : 'unknown',
        queue: /to Queue <(.*?)>/.exec(all)?.[1] ?? null,
        node: /ispatched.*? <(?:\d+\*)?(.*?)>/.exec(events)?.[1] ?? null,
        submittedAt: timeOf(all, 'Submitted'),
        startedAt: timeOf(events, '[Ss]tarting'),
        endedAt: timeOf(events, 'Done|Exited'),
        memoryBytes,
        peakBytes: readBytes(/MAX MEM: ([^;]+)/.exec(all)?.[1]),
        ending,
      });
    });
}

/** From `bjobs -l`, which gives the paths as they were typed. */
export function parseDetails(output: string, { id, task }: JobRef, home: string): JobDetails {
  const text = unfold(output);
  const field = (label: string) => new RegExp(`${label} <(.*?)>`).exec(text)?.[1]?.replace(/^\$HOME/, () => home);
  const folder = field('Execution CWD') ?? field('CWD') ?? home;
  const logs = ['Output', 'Error'].flatMap((kind) => {
    const path = field(`${kind} File(?: \\(overwrite\\))?`)
      ?.replaceAll('%J', id)
      .replaceAll('%I', task === null ? '0' : '{task}');
    return path ? (path.startsWith('/') ? path : `${folder}/${path}`) : [];
  });
  const reason = /^ *(?:PENDING|SUSPENDING) REASONS:\n((?: *\S.*\n)+)/m.exec(text)?.[1];
  return {
    reason: reason ? `LSF says: ${oneLine(reason).replace(/;$/, '')}` : null,
    logs: [...new Set(logs)].filter((path) => path !== '/dev/null'),
  };
}

/** From `bhosts -w`, and then `lshosts -w`. A host that is full counts as closed. */
export function parseSlots(output: string): Slots {
  const rows = [...output.matchAll(/^\S+ +(ok|closed(?:_Full|_Excl)?) +\S+ +(\d+) +(\d+) /gm)];
  const machines = [...output.matchAll(/^\S+ +\S+ +\S+ +[\d.]+ +(\d+) +([\d.]+[KMGT]) /gm)];
  const bytes = sum(machines.map(([, , size]) => readBytes(size) ?? 0));
  return {
    free: sum(rows.map(([, status, most, used]) => (status === 'ok' ? Math.max(0, Number(most) - Number(used)) : 0))),
    total: sum(rows.map(([, , most]) => Number(most))),
    bytesPerCore: bytes / sum(machines.map(([, cores]) => Number(cores))) || null,
  };
}

/** A refusal exits 255, as an outage does, and at some sites 0: only the words tell. */
export function parseSubmit(answer: TextAnswer): SubmitReply {
  const said = `${answer.stdout}\n${answer.stderr}`;
  const sentences = [...said.matchAll(/Job <(\d+)> is submitted/g)];
  const ids = sentences.length > 0 || answer.code !== 0 ? sentences : [...said.matchAll(/^(\d+)(?:;\S+)? *$/gm)];
  const jobId = ids.length === 1 ? ids[0]?.[1] : undefined;
  const isRefusal = /Job not submitted/i.test(said) || answer.code === 127;
  if (jobId && !isRefusal) return { kind: 'accepted', jobId };
  if (answer.code === 0 && !isRefusal) return { kind: 'unclear', message: unreadable('bsub', answer.stdout).message };
  const message = complaint('bsub', answer);
  if (/threshold reached|Connection refused|LIM is down|try later/i.test(said)) return { kind: 'busy', message };
  return { kind: isRefusal && !/time-?d? ?out/i.test(said) ? 'refused' : 'unclear', message };
}

/** A requeued job has two reports, and each quotes the script: the verdict follows the last quotation. */
export function readNotice(output: string): Ending | null {
  const report = output.slice(Math.max(0, output.lastIndexOf('# LSBATCH: User input')));
  const named = namedEnding(/^TERM_.*/m.exec(report)?.[0] ?? '');
  return named ?? (/^Exited with exit code 140\./m.test(report) ? exitEnding(140) : null);
}
