/** The next state of one attempt: a pure function of what was stored, what was just seen, and the time. */
import { killing } from './intents';
import {
  type Attempt,
  failure,
  hasEnded,
  type LiveAttempt,
  type Outcome,
  outcome,
  type Report,
  type Stop,
  type Traces,
  type Watch,
} from './attempt';
import type { Job } from '../cluster/job';
import { type Evidence, exitedCleanly, judge, judgeSilence } from './judge';
import type { JobArray } from '../run/run';
import { formatDuration } from '../units';

/** A part is left out when it was not looked at, or when the look failed. */
export interface Sighting {
  /** From a complete listing, taken before the files were read. */
  queue?: {
    askedAt: number;
    job: Job | null;
    /** Accounting's last record of the job. */
    record: Job | null;
    accountingWorks: boolean;
    /** The scheduler's figure for memory may include the page cache. */
    peakCountsCache: boolean;
  };
  /** Another chunk of its job has reported. */
  groupBegan?: boolean;
  report?: Report;
  traces?: Traces;
}

export interface Circumstances {
  array: JobArray;
  now: number;
  fileLatencyMs: number;
  memoryPercent: number;
}

/** A good listing can omit a live job, and a failed node's job is often requeued. */
const listingsToBelieve = 3;

function noteQueue(watch: Watch, queue: NonNullable<Sighting['queue']>, now: number): Watch {
  const { job, record } = queue;
  if (!job || job.state === 'ended') {
    const recorded = record?.ending ?? null;
    return {
      ...watch,
      listed: null,
      release: false,
      mutedSince: null,
      usedBytes: (queue.peakCountsCache ? null : record?.peakBytes) ?? watch.usedBytes,
      absences: Math.min(watch.absences + 1, listingsToBelieve),
      quietSince: watch.quietSince ?? now,
      ending: recorded ?? (watch.accounted ? watch.ending : null) ?? job?.ending ?? watch.ending,
      accounted: watch.accounted || recorded !== null || !queue.accountingWorks,
    };
  }
  const waitsAgain = job.state === 'queued' || job.state === 'held';
  const requeued = waitsAgain && watch.enteredAt !== null && watch.enteredAt < queue.askedAt;
  return {
    ...watch,
    listed: { state: job.state, reason: job.reason },
    release: watch.release && (job.state === 'held' || job.state === 'suspended'),
    mutedSince: job.state === 'running' && !watch.report ? (watch.mutedSince ?? now) : null,
    absences: 0,
    quietSince: null,
    ending: null,
    accounted: false,
    requeuedAfter: requeued ? (watch.report?.entries ?? 0) : watch.requeuedAfter,
    stop: watch.stop?.cancel === 'sent' ? { ...watch.stop, cancel: 'again' } : watch.stop,
  };
}

function noteFiles(watch: Watch, { report, traces, groupBegan }: Sighting, now: number): Watch {
  const entered = report !== undefined && report.entries > (watch.report?.entries ?? 0);
  const before = watch.traces;
  const stirred = traces && before && (traces.aliveAt !== before.aliveAt || traces.logBytes !== before.logBytes);
  return {
    ...watch,
    groupBegan: watch.groupBegan || groupBegan === true,
    report: report ?? watch.report,
    enteredAt: entered ? now : watch.enteredAt,
    traces: traces ?? (entered ? null : before),
    quietSince: watch.quietSince !== null && (stirred || entered) ? now : watch.quietSince,
  };
}

/** A job that succeeded does nothing when it is requeued, so its report stands. */
function currentReport({ report, requeuedAfter }: Watch): Report | null {
  return report && (report.entries > requeuedAfter || exitedCleanly(report)) ? report : null;
}

function whileUnfinished(watch: Watch, array: JobArray): Outcome {
  const { listed } = watch;
  const report = currentReport(watch);
  if (watch.absences > 0) return outcome('finishing', 'Its job has left the queue, and its files are not visible yet.');
  if (listed?.state === 'suspended') return outcome('suspended', listed.reason);
  if (!report && watch.groupBegan) return outcome('queued', 'It waits for its turn in a job that it shares.');
  if (report || (listed?.state === 'running' && !array.grouped)) return outcome('running');
  if (listed) return outcome(listed.state === 'held' ? 'held' : 'queued', listed.reason);
  return array.state === 'accepted' ? outcome('queued') : outcome('waiting', 'It is being submitted.');
}

interface Decision {
  outcome: Outcome;
  settled: boolean;
  stop: Stop | null;
}

function followStop(watch: Watch, stop: Stop, array: JobArray, justListed: boolean): Decision {
  const revoked = watch.report?.revoked === true;
  const absent = watch.absences > 0;
  const stopped = revoked || (!stop.ifUnstarted && absent && stop.cancel !== 'due');
  const reported = (currentReport(watch)?.exitCode ?? null) !== null;
  return {
    outcome: stopped || reported ? stop.outcome : whileUnfinished(watch, array),
    settled: revoked ? stop.cancel !== 'due' || array.state === 'dropped' : stopped && justListed,
    stop,
  };
}

function decide(watch: Watch, seen: Sighting, { array, now, fileLatencyMs, memoryPercent }: Circumstances): Decision {
  const report = currentReport(watch);
  // What the scheduler wrote before a requeue is still in the job's output, and is about the earlier entry.
  const requeued = watch.requeuedAfter > 0 || (watch.report?.entries ?? 0) > 1;
  // How a shared job ends later says nothing of a chunk that had ended by itself.
  const standsAlone = array.grouped && report?.signal === null && (report.exitCode ?? Infinity) <= 128;
  const traces = watch.traces && (requeued || standsAlone) ? { ...watch.traces, notice: null } : watch.traces;
  const ending = standsAlone ? null : watch.ending;
  const usedBytes = array.grouped ? null : watch.usedBytes;
  const evidence: Evidence = { report, traces, ending, resources: array.resources, usedBytes, memoryPercent };
  const reported = report !== null && report.exitCode !== null;
  const gone = watch.absences > 0;
  const judged = reported || gone ? judge(evidence) : null;
  const stopWith = (result: Outcome) =>
    followStop(watch, { outcome: result, ifUnstarted: false, cancel: 'due' }, array, false);

  const { stop } = watch;
  const exitedWell = ending?.verdict === 'exited' && ending.exitCode === 0;
  // A kill leaves a success alone, also one whose files are still on their way.
  const succeeded = judged ? judged.state === 'done' : exitedWell && stop?.outcome.state === 'killed';
  const tooLate = stop?.ifUnstarted ? watch.report?.revoked === false : succeeded;
  if (stop && !tooLate) return followStop(watch, stop, array, seen.queue !== undefined);
  if (watch.listed?.state === 'error' && !exitedCleanly(report)) {
    return stopWith(failure('start', watch.listed.reason ?? 'The scheduler put its job in an error state.'));
  }

  const overdue = watch.quietSince !== null && now - watch.quietSince >= fileLatencyMs;
  const believed = watch.absences >= listingsToBelieve;
  const takeBack = (result: Outcome) =>
    followStop(watch, { outcome: result, ifUnstarted: true, cancel: 'due' }, array, false);
  if (!watch.report && watch.groupBegan && gone) {
    const wasCancelled = judged?.state === 'killed';
    const isSure = believed || (watch.accounted && judged?.cause !== 'node');
    if (!isSure)
      return {
        outcome: outcome('queued', 'The job that it shared has ended before its turn.'),
        settled: false,
        stop: null,
      };
    return takeBack(wasCancelled ? judged : outcome('waiting'));
  }
  // Long enough for any prolog, and for the job's first file to show.
  const mutedMs = watch.report || watch.groupBegan || watch.mutedSince === null ? 0 : now - watch.mutedSince;
  if (mutedMs > Math.max(30_000, 5 * fileLatencyMs)) {
    return takeBack(failure('start', `Its job ran for ${formatDuration(mutedMs / 1000)} without beginning the chunk.`));
  }
  if (judged && standsAlone) return { outcome: judged, settled: true, stop: null };
  if (judged) {
    if (judged.cause === 'node' && believed) return { ...stopWith(judged), outcome: judged };
    // The scheduler saw a success, so the failure on file is from before a requeue.
    const outdated = reported && !exitedCleanly(report) && exitedWell;
    const confirmed = overdue || (watch.accounted && !outdated);
    return { outcome: judged, settled: gone && confirmed && judged.cause !== 'node', stop: null };
  }
  if (believed && overdue && seen.queue)
    return stopWith(judgeSilence(evidence, seen.queue.accountingWorks && !array.isHearsay));
  return { outcome: whileUnfinished(watch, array), settled: false, stop: null };
}

function measurements(attempt: Attempt, watch: Watch, seen: Sighting, array: JobArray) {
  const report = currentReport(watch);
  const ended = watch.absences > 0 ? (seen.queue?.record ?? seen.queue?.job) : null;
  // Of a shared job, only the end can be this chunk's.
  const job = array.grouped ? null : ended;
  const sampled = Math.max(report?.peakBytes ?? 0, attempt.endedAt === null ? 0 : (attempt.peakBytes ?? 0));
  // While the job lives, only its report says when it began: a requeue takes that back.
  const earlier = watch.absences > 0 ? attempt : null;
  const startedAt = report?.startedAt ?? job?.startedAt ?? earlier?.startedAt ?? null;
  const queue: Record<string, number> = {};
  if (startedAt !== null && attempt.submittedAt !== null) {
    queue.queue = Math.max(0, startedAt - attempt.submittedAt) / 1000;
  }
  return {
    node: report?.node ?? seen.queue?.job?.node ?? job?.node ?? attempt.node,
    startedAt,
    endedAt: report?.endedAt ?? (startedAt === null ? job : ended)?.endedAt ?? earlier?.endedAt ?? null,
    exitCode: report?.exitCode ?? watch.ending?.exitCode ?? null,
    peakBytes: Math.max(sampled, (sampled && seen.queue?.peakCountsCache ? 0 : job?.peakBytes) ?? 0) || null,
    phases: { ...queue, ...report?.phases },
    metrics: report?.metrics ?? {},
    outputs: report?.outputs ?? [],
  };
}

export function reconcile(attempt: LiveAttempt, seen: Sighting, circumstances: Circumstances): Attempt {
  const { now, array } = circumstances;
  const listed = seen.queue && array.jobId !== null ? noteQueue(attempt.watch, seen.queue, now) : attempt.watch;
  const watch = noteFiles(listed, seen, now);
  const decision = decide(watch, seen, circumstances);
  const { state, cause } = decision.outcome;
  const signs = state === 'failed' ? watch.traces?.log : undefined;
  // A chunk that seemed over may turn out to be going on. A kill then applies to its job, and a resume lapses.
  const goesOn = !hasEnded(state) && !decision.stop;
  const stop = goesOn && watch.next === 'killed' ? killing : decision.stop;
  const next = goesOn || state === 'done' ? null : watch.next;
  return {
    ...attempt,
    ...measurements(attempt, watch, seen, array),
    ...decision.outcome,
    errorLine: (cause === 'memory' ? signs?.memoryLine : signs?.errorLine) ?? null,
    watch: decision.settled ? null : { ...watch, stop, next },
  };
}

/** A quick test, for the bulk of a large run: it waits in the queue just as it did, so `reconcile` would change nothing. */
export function waitsAsBefore({ state, watch, node }: LiveAttempt, job: Job | null): boolean {
  const { listed } = watch;
  if (state !== 'queued' || job?.state !== state || listed?.state !== state || listed.reason !== job.reason)
    return false;
  return !watch.report && !watch.stop && !watch.next && !watch.release && node === job.node;
}

/** Whether the end of the log and the scheduler's own output could change the verdict. */
export function wantsTraces(attempt: LiveAttempt, seen: Sighting): boolean {
  const { watch } = attempt;
  const report = seen.report ?? watch.report;
  if (report?.revoked) return false;
  const gone = seen.queue ? !seen.queue.job || seen.queue.job.state === 'ended' : watch.absences > 0;
  if (!report || report.exitCode === null) return gone && seen.queue !== undefined;
  const justEnded = report.endedAt !== watch.report?.endedAt;
  return (justEnded || seen.queue !== undefined) && (!exitedCleanly(report) || report.mentionsMemory);
}
