/** A job that chunkwatch did not start, in the words that it uses for chunks. */
import { failure, type Outcome, outcome } from '../attempt/attempt';
import type { Job, Verdict } from './job';
import type { Cause } from '../attempt/states';

/** A job as it is remembered. */
export interface KnownJob extends Job {
  /** Listings in a row that lacked it, with no word on how it ended. */
  absences: number;
}

/** After this many, a job that has left no record is believed to be gone. */
export const absencesToBelieve = 3;

const causeOf: Record<Exclude<Verdict, 'cancelled'>, Cause> = {
  exited: 'exit',
  signal: 'signal',
  memory: 'memory',
  time: 'time',
  node: 'node',
  start: 'start',
};

export function outcomeOfJob({ state, reason, ending, absences, startedAt }: KnownJob): Outcome {
  if (ending?.verdict === 'cancelled') return outcome('killed', ending.detail);
  if (ending?.verdict === 'exited' && ending.exitCode === 0) return outcome('done');
  if (ending) return failure(causeOf[ending.verdict], ending.detail);
  if (absences >= absencesToBelieve) {
    return startedAt === null && state !== 'ended'
      ? outcome('killed', 'It left the queue before it was seen to start, as when a queued job is deleted.')
      : failure('lost', 'It has ended, and the scheduler keeps no record of how. It may have succeeded.');
  }
  if (absences > 0 || state === 'ended')
    return outcome('finishing', 'It has left the queue, and accounting has no record yet.');
  if (state === 'error') return failure('start', reason ?? 'The scheduler put the job in an error state.');
  return outcome(state === 'unknown' ? 'running' : state, reason);
}

/** The scheduler still has it in its queue. */
export const isInQueue = (job: KnownJob) => job.state !== 'ended' && job.absences < absencesToBelieve;

export const isSettled = (job: KnownJob) => job.ending !== null || job.absences >= absencesToBelieve;

/** Adds what has been seen to what was known. A new start forgets the old one's figures. */
export function updated(known: KnownJob | undefined, seen: Job): KnownJob {
  if (!known) return { ...seen, absences: 0 };
  // PBS overwrites the results of finished elements when the rest of their array is deleted.
  if (known.ending && seen.state === 'ended' && !seen.ending) return known;
  const earlier = seen.state === 'ended' ? known : null;
  const sameEnding = earlier?.ending?.verdict === seen.ending?.verdict && seen.ending?.exitCode === null;
  // Slurm's queue shows FAILED or COMPLETED over a step that accounting knows to have run out of memory.
  const knowsBetter = earlier?.ending?.verdict === 'memory' && seen.peakBytes === null;
  return {
    ...seen,
    reason: seen.reason ?? (seen.state === 'error' ? known.reason : null),
    queue: seen.queue ?? known.queue,
    submittedAt: known.submittedAt ?? seen.submittedAt,
    memoryBytes: seen.memoryBytes ?? known.memoryBytes,
    peakBytes: seen.peakBytes ?? earlier?.peakBytes ?? null,
    ending: (sameEnding || knowsBetter) && earlier ? earlier.ending : seen.ending,
    absences: seen.state === 'ended' && !seen.ending ? known.absences : 0,
  };
}
