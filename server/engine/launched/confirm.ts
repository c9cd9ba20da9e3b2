/** Settles what became of a submission. No array is ever sent twice: a doubtful one is found, or revoked and replaced. */
import { isDeepStrictEqual } from 'node:util';
import { withdrawal } from '../../model/attempt/intents';
import { failure, type LiveAttempt, type Stop, watching } from '../../model/attempt/attempt';
import type { JobArray } from '../../model/run/run';
import { toCell } from '../../model/attempt/states';
import type { QueueView } from '../clusters/listing';
import type { TrackedRun } from '../runs/tracked-run';

const listingsToGiveUp = 3;
const unclearRepliesToRefuse = 5;

const attemptsOf = (tracked: TrackedRun, array: JobArray): LiveAttempt[] =>
  tracked.live.filter((attempt) => attempt.array === array.number);

export function accept(
  tracked: TrackedRun,
  array: JobArray,
  { jobId, submittedAt, isHearsay }: { jobId: string; submittedAt?: number | null; isHearsay?: boolean },
): void {
  tracked.commit({
    arrays: [{ ...array, state: 'accepted', jobId, doubt: null, isHearsay }],
    attempts: attemptsOf(tracked, array).map((attempt) => ({
      ...attempt,
      ...(attempt.state === 'waiting' && !attempt.watch.report ? { state: 'queued', evidence: null } : {}),
      submittedAt: submittedAt ?? attempt.submittedAt,
    })),
  });
  tracked.setTrouble('submit', null);
}

const refusalsToStop = 3;

/** The waiting chunks that ask for the same would be refused too. So would all, once several requests meet one refusal. */
function alikeAndWaiting(tracked: TrackedRun, array: JobArray, refusal: string): number[] {
  const recent = [...tracked.arrays.values()].slice(-refusalsToStop);
  const isGeneral =
    recent.filter(({ jobId, doubt }) => jobId === null && doubt?.message === refusal).length === refusalsToStop;
  const chunks: number[] = [];
  tracked.cells.forEach((cell, i) => {
    if (cell !== toCell('waiting') || tracked.live.has(i + 1)) return;
    if (isGeneral || isDeepStrictEqual(tracked.resourcesOf(i + 1), array.resources)) chunks.push(i + 1);
  });
  return chunks;
}

export function drop(tracked: TrackedRun, array: JobArray, refusal: string | null): void {
  const stop: Stop = refusal
    ? { outcome: failure('submit', refusal), ifUnstarted: true, cancel: 'due' }
    : withdrawal('waiting');
  tracked.commit({
    arrays: [{ ...array, state: 'dropped' }],
    attempts: attemptsOf(tracked, array).map((attempt) => watching(attempt, { stop: attempt.watch.stop ?? stop })),
    cells: new Map(
      refusal ? alikeAndWaiting(tracked, array, refusal).map((chunk) => [chunk, toCell('failed', 'submit')]) : [],
    ),
    run: refusal ? { refusal } : {},
    events:
      refusal && refusal !== tracked.run.refusal
        ? [{ actor: 'chunkwatch', text: `The scheduler refused the jobs. ${refusal}` }]
        : [],
  });
  if (refusal) tracked.setTrouble('submit', null);
}

/** Call it with a listing that was asked for after the submissions. */
export function confirmArrays(tracked: TrackedRun, view: QueueView): void {
  const arrays = [...tracked.arrays.values()];
  const shown = arrays.flatMap((array) => {
    const ids = array.isHearsay ? view.listing.named(array.name).map(({ id }) => id) : [];
    return ids[0] ? { ...array, jobId: ids.find((id) => id === array.jobId) ?? ids[0], isHearsay: false } : [];
  });
  tracked.commit({ arrays: shown });
  for (const array of arrays.filter(({ state }) => state === 'sent')) {
    const [job] = view.listing.named(array.name);
    const doubt = array.doubt ?? { message: 'chunkwatch stopped before it read the reply.', refused: false, looks: 0 };
    const recent = arrays.slice(-unclearRepliesToRefuse);
    const hopeless =
      recent.length === unclearRepliesToRefuse && recent.every(({ jobId, doubt }) => jobId === null && doubt);
    if (job) accept(tracked, array, { jobId: job.id, submittedAt: job.submittedAt });
    else if (doubt.refused) drop(tracked, array, doubt.message);
    else if (doubt.looks + 1 >= listingsToGiveUp) drop(tracked, array, hopeless ? doubt.message : null);
    else tracked.commit({ arrays: [{ ...array, doubt: { ...doubt, looks: doubt.looks + 1 } }] });
  }
}
