/** What LSF's other commands say: `bjobs -l`, `bsub`, `bhosts` and the job's report. */
import type { TextAnswer } from '../../hosts/host';
import type { Ending } from '../../model/cluster/job';
import { groupBy, sum } from '../../model/lists';
import { oneLine } from '../../model/text';
import { complaint, kindOf, readBytes, unreadable } from '../commands';
import type { JobDetails, Slots, SubmitReply } from '../scheduler';
import { runLimitExit } from './endings';
import { blocksOf, fieldOf, memoryAsked } from './long-form';
import { originOf, type Site } from './origin';
import { refusals } from './refusals';
import { dependencyReason, exitEnding, namedEnding } from './values';

/** From the long form of `bjobs`, by id. */
export function parseDetails(output: string, site: Site): Map<string, JobDetails> {
  const details = new Map<string, JobDetails>();
  for (const [id, blocks] of groupBy(blocksOf(output), (block) => block.id)) {
    const [block] = blocks;
    if (!block) continue;
    const said = /^ *(?:PENDING|SUSPENDING) REASONS:\n((?: *\S.*\n)+)/m.exec(block.body)?.[1];
    const awaited = dependencyReason(said ?? '', fieldOf(block, 'Dependency Condition'));
    details.set(id, {
      reason: awaited ?? (said ? `LSF says: ${oneLine(said).replace(/;$/, '')}` : null),
      memoryBytes: memoryAsked(block, site.counting),
      origin: originOf(blocks, site, true),
    });
  }
  return details;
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
  return { kind: kindOf(refusals, said) ?? (isRefusal ? 'refused' : 'unclear'), message };
}

/** A requeued job has two reports, and each quotes the script: the verdict follows the last quotation. */
export function readNotice(output: string): Ending | null {
  const report = output.slice(Math.max(0, output.lastIndexOf('# LSBATCH: User input')));
  const named = namedEnding(/^TERM_[A-Z_]+: .*/m.exec(report)?.[0] ?? '');
  return named ?? (report.includes(`\nExited with exit code ${runLimitExit}.`) ? exitEnding(runLimitExit) : null);
}
