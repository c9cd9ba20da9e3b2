/** What PBS says besides its listing: one job's details, `pbsnodes`, `qsub`, and its notices in a job's output. */
import type { TextAnswer } from '../../hosts/host';
import { type Ending, ended } from '../../model/cluster/job';
import { sum } from '../../model/lists';
import { complaint, kindOf, readBytes, unreadable } from '../commands';
import { firstNotice } from '../relay-shell';
import type { JobDetails, Slots, SubmitReply } from '../scheduler';
import { notices } from './endings';
import { blocksOf, fieldsOf } from './fields';
import { refusals } from './refusals';

export const parseDetails = (output: string): JobDetails => ({ reason: blocksOf(output)[0]?.[1].comment ?? null });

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
  const said = `${answer.stdout}\n${answer.stderr}`;
  if (jobId || said.trim() === '') return { kind: 'unclear', message };
  return { kind: kindOf(refusals, said) ?? 'refused', message };
}

/** Older servers report a kill at a limit as they do a `qdel`; only the job's output tells. */
export function readNotice(output: string): Ending | null {
  const notice = firstNotice(notices, output);
  if (!notice) return null;
  const detail = `The scheduler wrote: ${notice.words.trim()}.`;
  return notice.meaning === 'hint' ? { ...ended('memory', detail), isHint: true } : ended(notice.meaning, detail);
}
