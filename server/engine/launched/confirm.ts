/** Settles what became of a submission. No array is ever sent twice: a doubtful one is found, or revoked and replaced. */
import { isDeepStrictEqual } from 'node:util';
import { type LiveAttempt, outcome, type Stop, watching } from '../../model/attempt/attempt';
import { withdrawal } from '../../model/attempt/intents';
import { judge } from '../../model/attempt/judge';
import { toCell } from '../../model/attempt/states';
import { isGone } from '../../model/cluster/job';
import type { RunEvent } from '../../model/run/events';
import type { JobArray } from '../../model/run/job-array';
import type { Listing } from '../clusters/listing';
import { changing } from '../runs/change';
import type { TrackedRun } from '../runs/tracked-run';
import type { LastTold } from './last-told';

const unclearRepliesToRefuse = 5;
const refusalsToStop = 3;

export function accept(
  tracked: TrackedRun,
  array: JobArray,
  { jobId, submittedAt, isHearsay }: { jobId: string; submittedAt?: number | null; isHearsay?: boolean },
): void {
  const accepted = (attempt: LiveAttempt): LiveAttempt => ({
    ...attempt,
    ...(attempt.state === 'waiting' && !attempt.watch.report ? outcome('queued') : {}),
    submittedAt: submittedAt ?? attempt.submittedAt,
  });
  tracked.commit({
    arrays: [{ of: array, set: { state: 'accepted', jobId, doubt: null, isHearsay } }],
    attempts: tracked.live.ofArray(array.number).map((attempt) => changing(attempt, accepted)),
  });
  tracked.setTrouble('submit', null);
}

/** The waiting chunks that ask for the same would be refused too. So would all, once several requests meet one refusal. */
function alikeAndWaiting(tracked: TrackedRun, array: JobArray, refusal: string): number[] {
  const recent = [...tracked.arrays.values()].slice(-refusalsToStop);
  const isGeneral =
    recent.filter(({ jobId, doubt }) => jobId === null && doubt?.message === refusal).length === refusalsToStop;
  const chunks: number[] = [];
  tracked.cells.forEach((cell, i) => {
    if (cell !== toCell('waiting')) return;
    if (isGeneral || isDeepStrictEqual(tracked.resourcesOf(i + 1), array.resources)) chunks.push(i + 1);
  });
  return chunks;
}

function stopping(tracked: TrackedRun, array: JobArray, stop: Stop) {
  return {
    arrays: [{ of: array, set: { state: 'dropped' } } as const],
    attempts: tracked.live
      .ofArray(array.number)
      .map((attempt) => changing(attempt, (present) => watching(present, { stop: present.watch.stop ?? stop }))),
  };
}

/** Its chunks are submitted again once their claims are revoked. */
export function drop(tracked: TrackedRun, array: JobArray, events: readonly RunEvent[] = []): void {
  tracked.commit({ ...stopping(tracked, array, withdrawal('waiting')), events });
}

function dropAsRefused(tracked: TrackedRun, array: JobArray, refusal: string): void {
  const refused = judge({ result: { kind: 'refused', detail: refusal } });
  const cell = toCell(refused.state, refused.cause);
  tracked.commit({
    ...stopping(tracked, array, { outcome: refused, ifUnstarted: true, cancel: 'due' }),
    cells: new Map(alikeAndWaiting(tracked, array, refusal).map((chunk) => [chunk, cell])),
    run: { refusal },
    events: refusal === tracked.run.refusal ? [] : [{ type: 'refused', message: refusal }],
  });
  tracked.setTrouble('submit', null);
}

export function confirmArrays(tracked: TrackedRun, listing: Listing, told: LastTold): void {
  const arrays = [...tracked.arrays.values()];
  const recent = arrays.slice(-unclearRepliesToRefuse);
  const isHopeless =
    recent.length === unclearRepliesToRefuse && recent.every(({ jobId, doubt }) => jobId === null && doubt);
  for (const array of arrays) {
    if ((array.state !== 'sent' && !array.isHearsay) || !told.coversArray(listing, array.number)) continue;
    const jobs = listing.index.named(array.name);
    const job = jobs.find(({ id }) => id === array.jobId) ?? jobs[0];
    if (array.isHearsay) {
      if (job) tracked.commit({ arrays: [{ of: array, set: { jobId: job.id, isHearsay: false } }] });
      continue;
    }
    const doubt = array.doubt ?? { message: 'chunkwatch stopped before it read the reply.', refused: false, looks: 0 };
    const looks = doubt.looks + 1;
    // Slurm keeps a failed job for a request that it refused because no node can meet it.
    const isOnlyRecord = doubt.refused && jobs.every(({ ending, node }) => ending && !node);
    if (job && !isOnlyRecord) accept(tracked, array, { jobId: job.id, submittedAt: job.submittedAt });
    else if (doubt.refused || (isGone(looks) && isHopeless)) dropAsRefused(tracked, array, doubt.message);
    else if (isGone(looks)) drop(tracked, array);
    else tracked.commit({ arrays: [{ of: array, set: { doubt: { ...doubt, looks } } }] });
  }
}

/** A claim proves that a submission went through, and under which id, whatever its command said. */
export function confirmByClaim(tracked: TrackedRun, array: JobArray, jobId: string): void {
  if (array.jobId === null) accept(tracked, array, { jobId });
  else if (array.isHearsay && jobId === array.jobId)
    tracked.commit({ arrays: [{ of: array, set: { isHearsay: false } }] });
}
