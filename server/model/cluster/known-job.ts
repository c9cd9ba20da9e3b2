/** A job that chunkwatch did not start, in the words that it uses for chunks. */
import { type Outcome, onlyLog, outcome, type Traces } from '../attempt/attempt';
import { cannotStart, type Evidence, errorLineOf, inErrorState, judge } from '../attempt/judge';
import { isSame, joined } from '../objects';
import { type Ending, isGone, isPending, type Job } from './job';
import { staysAfter } from './stay';

/** A job as it is remembered. */
export interface KnownJob extends Job {
  /** Listings in a row that lacked it, with no word on how it ended. */
  absences: number;
  /** chunkwatch has told the scheduler to cancel it. */
  wasOrdered?: boolean;
  /** What its log says of a failed allocation. */
  memoryLine?: string;
  /** The line of its log that most likely explains its failure. Null if there is none; left out until the log is read. */
  errorLine?: string | null;
  /** Where chunkwatch submitted it as a further try: the ids of the tries before, oldest first. */
  earlierIds?: string[];
  /** The id of the job that chunkwatch submitted as its next try. */
  nextId?: string;
}

/** Only a failure has an error line, and only once its log has been read. */
type JobOutcome = Outcome & { errorLine?: string };

/** What has been read of a failed job's logs. */
export const tracesOfJob = (job: KnownJob) =>
  onlyLog({ memoryLine: job.memoryLine ?? null, memoryFatal: false, errorLine: job.errorLine ?? null });

/** `files` is what the job's own tool adds. Its `silence` counts once the job has ended. */
export function outcomeOfJob(job: KnownJob, files: Evidence = { proof: 'exit code' }): JobOutcome {
  const traces = files.traces ?? tracesOfJob(job);
  const verdict = verdictOn(job, files, traces);
  const errorLine = errorLineOf(verdict, traces);
  return errorLine === null ? verdict : { ...verdict, errorLine };
}

function verdictOn(job: KnownJob, files: Evidence, traces: Traces): Outcome {
  const { state, reason, ending, absences, startedAt, wasOrdered } = job;
  if (ending)
    return (
      judge(joined(files, { traces, ending, wasOrdered })) ??
      outcome('finishing', 'Its job has ended, and its files are not visible yet.')
    );
  // It was deleted to make way for its next try.
  if (state === 'error' && job.nextId) return judge({ result: inErrorState(reason) });
  if (isGone(absences))
    return judge({ ...files, silence: { ...files.silence, neverRan: startedAt === null && state !== 'ended' } });
  if (absences > 0 || state === 'ended')
    return outcome('finishing', 'It has left the queue, and accounting has no record yet.');
  if (state === 'error') return judge({ result: inErrorState(reason) });
  if (state === 'blocked') return cannotStart(reason);
  return outcome(state === 'unknown' ? 'running' : state, reason);
}

/** The scheduler still has it in its queue. */
export const isInQueue = (job: KnownJob) => job.state !== 'ended' && !isGone(job.absences);

export const wantsAnotherTry = (job: KnownJob) => ['failed', 'killed'].includes(outcomeOfJob(job).state);

export const isSettled = (job: KnownJob) => job.ending !== null || isGone(job.absences);

/** The same in all but its task number, as the waiting tasks of an array are. */
export const isAlike = (a: Job, b: Job) =>
  a === b || (Object.keys(a) as (keyof Job)[]).every((key) => key === 'task' || isSame(a[key], b[key]));

/** Schedulers reuse ids, and none requeues a job that it has long forgotten. */
export const hasTakenIdOf = (seen: Job, { endedAt }: KnownJob) =>
  endedAt !== null && (seen.submittedAt ?? 0) > endedAt + 86_400_000;

/** Slurm's accounting takes 128 off an exit code that is that large, while its queue has the true one. */
const addsNothing = ({ verdict, exitCode }: Ending, known: Ending) =>
  verdict === known.verdict && (exitCode === null || (exitCode > 0 && exitCode + 128 === known.exitCode));

function withoutOrigin(job: Job): Job {
  const rest = { ...job };
  delete rest.origin;
  return rest;
}

/** Adds what has been seen to what was known. A new start forgets the old one's figures. */
export function updated(known: KnownJob | undefined, told: Job): KnownJob {
  // The origin is kept apart, once for all tasks.
  const seen = 'origin' in told ? withoutOrigin(told) : told;
  if (!known) return joined(seen, { absences: 0 });
  // PBS overwrites the results of finished elements when the rest of their array is deleted.
  if (known.ending && seen.state === 'ended' && !seen.ending) return known;
  const earlier = seen.state === 'ended' ? known : null;
  const sameEnding = earlier?.ending && seen.ending && addsNothing(seen.ending, earlier.ending);
  // Slurm's queue shows FAILED or COMPLETED over a step that accounting knows to have run out of memory.
  const knowsBetter = earlier?.ending?.verdict === 'memory' && seen.peakBytes === null;
  const wasRequeued =
    isPending(seen.state) || (known.ending !== null && !earlier) || (seen.restarts ?? 0) > (known.restarts ?? 0);
  return Object.assign(joined(seen, staysAfter(known, seen, wasRequeued)), {
    ...(known.wasOrdered && (!known.ending || earlier) && { wasOrdered: true }),
    ...(known.earlierIds && { earlierIds: known.earlierIds }),
    ...(known.nextId && { nextId: known.nextId }),
    ...(earlier?.memoryLine && { memoryLine: earlier.memoryLine }),
    ...(earlier?.errorLine !== undefined && { errorLine: earlier.errorLine }),
    reason: seen.reason ?? (seen.state === 'error' ? known.reason : null),
    // Only our own order tells of a hold on a job that waits for others.
    ...(seen.mayBeHeld && known.mayBeHeld && known.state === 'held' && { state: 'held', reason: null }),
    ...(earlier?.restarts && !seen.restarts && { restarts: earlier.restarts }),
    queue: seen.queue ?? known.queue,
    submittedAt: known.submittedAt ?? seen.submittedAt,
    memoryBytes: seen.memoryBytes ?? known.memoryBytes,
    peakBytes: seen.peakBytes ?? earlier?.peakBytes ?? null,
    ending: (sameEnding || knowsBetter) && earlier ? earlier.ending : seen.ending,
    absences: seen.state === 'ended' && !seen.ending ? known.absences : 0,
  });
}
