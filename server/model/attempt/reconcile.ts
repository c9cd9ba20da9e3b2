/** The next state of one attempt: a pure function of what was stored, what was just seen, and the time. */
import { discarding, killing, withdrawal } from './intents';
import {
  hasEnded,
  type LaunchedAttempt,
  type LiveAttempt,
  type Outcome,
  outcome,
  type Report,
  type Stop,
  type Traces,
  type Watch,
} from './attempt';
import { isAlive, isGone, isPending, type Job } from '../cluster/job';
import type { Measurements } from './adopted';
import {
  cannotStart,
  type Evidence,
  endedByItself,
  errorLineOf,
  exitedCleanly,
  exitedWell,
  inErrorState,
  judge,
} from './judge';
import type { JobArray } from '../run/job-array';
import { formatDuration } from '../units';

/** How many listings in a row have lacked a job, up to the newest, and when the first of them came. */
export interface Absence {
  listings: number;
  since: number;
}

/** A part is left out when it was not looked at, or when the look failed. */
export interface Observation {
  /** From a complete listing, taken before the files were read. */
  queue?: {
    askedAt: number;
    job: Job | null;
    absence: Absence;
    /** Accounting's last record of the job. */
    record: Job | null;
    accountingWorks: boolean;
    /** The scheduler's figure for memory may include the page cache. */
    peakCountsCache: boolean;
  };
  /** When the files were asked for. A slow answer says nothing of the time since. */
  readAt?: number;
  /** Another chunk of its job has reported. */
  groupBegan?: boolean;
  report?: Report;
  traces?: Traces;
  /** Why there are no files to see: the look failed, or the run's folder has been gone for `fileLatency`. */
  files?: 'unreadable' | 'gone';
}

export interface Circumstances {
  array: JobArray;
  now: number;
  fileLatencyMs: number;
  memoryPercent: number;
}

function noteQueue(watch: Watch, queue: NonNullable<Observation['queue']>, now: number): Watch {
  const { job, record, absence } = queue;
  if (!job || !isAlive(job)) {
    const recorded = record?.ending ?? null;
    return {
      ...watch,
      listed: null,
      release: false,
      mutedSince: null,
      usedBytes: (queue.peakCountsCache ? null : record?.peakBytes) ?? watch.usedBytes,
      absences: Math.min(watch.absences + 1, Math.max(1, absence.listings)),
      quietSince: Math.max(watch.quietSince ?? now, absence.since),
      ending: recorded ?? (watch.accounted ? watch.ending : null) ?? job?.ending ?? watch.ending,
      accounted: watch.accounted || recorded !== null || !queue.accountingWorks,
    };
  }
  const requeued = isPending(job.state) && watch.enteredAt !== null && watch.enteredAt < queue.askedAt;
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

/** A time that was stored before a restart lies in the future if the clock was set back meanwhile. */
function upTo(watch: Watch, now: number): Watch {
  const { enteredAt, mutedSince, quietSince } = watch;
  if (Math.max(enteredAt ?? 0, mutedSince ?? 0, quietSince ?? 0) <= now) return watch;
  const bounded = (time: number | null) => time && Math.min(time, now);
  return { ...watch, enteredAt: bounded(enteredAt), mutedSince: bounded(mutedSince), quietSince: bounded(quietSince) };
}

function noteFiles(watch: Watch, { report, traces, groupBegan }: Observation, now: number): Watch {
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

/** How a shared job ends later says nothing of a chunk that had ended by itself. */
const standsAlone = (report: Report | null, array: JobArray) => array.grouped && endedByItself(report);

/** A job that is requeued passes over a chunk that succeeded or stands alone, so that report stays. */
function currentReport({ report, requeuedAfter }: Watch, array: JobArray): Report | null {
  return report && (report.entries > requeuedAfter || exitedCleanly(report) || standsAlone(report, array))
    ? report
    : null;
}

function whileUnfinished(watch: Watch, array: JobArray): Outcome {
  const { listed } = watch;
  const report = currentReport(watch, array);
  if (watch.absences > 0) return outcome('finishing', 'Its job has left the queue, and its files are not visible yet.');
  if (listed?.state === 'suspended') return outcome('suspended', listed.reason);
  if (!report && watch.groupBegan) return outcome('queued', 'It waits for its turn in a job that it shares.');
  if (report || (listed?.state === 'running' && !array.grouped)) return outcome('running');
  if (listed?.state === 'blocked') return cannotStart(listed.reason);
  if (listed) return outcome(listed.state === 'held' ? 'held' : 'queued', listed.reason);
  return array.state === 'accepted' ? outcome('queued') : outcome('waiting', 'It is being submitted.');
}

interface Decision {
  outcome: Outcome;
  settled: boolean;
  stop: Stop | null;
}

function followStop(watch: Watch, wanted: Stop, seen: Observation, array: JobArray): Decision {
  const isFolderGone = seen.files === 'gone';
  // No claim can be revoked in a folder that is gone, and no job can begin there.
  const stop = isFolderGone && !watch.report ? { ...wanted, ifUnstarted: false } : wanted;
  const revoked = watch.report?.revoked === true || (isFolderGone && array.state === 'dropped');
  const stopped = revoked || (!stop.ifUnstarted && watch.absences > 0 && stop.cancel !== 'due');
  const report = currentReport(watch, array);
  if (standsAlone(report, array)) return { outcome: stop.outcome, settled: true, stop };
  const reported = (report?.exitCode ?? null) !== null;
  const cannotRun = stop.cancel !== 'due' && (!watch.claimMayBeLost || isGone(watch.absences));
  return {
    outcome: stopped || reported ? stop.outcome : whileUnfinished(watch, array),
    settled: revoked ? cannotRun || array.state === 'dropped' : stopped && seen.queue !== undefined,
    stop,
  };
}

/** Leaves out what is about another entry of the job, or about another chunk in it. */
export function evidenceIn(watch: Watch, array: JobArray, memoryPercent: number): Evidence {
  const report = currentReport(watch, array);
  // What the scheduler wrote before a requeue is still in the job's output.
  const requeued = watch.requeuedAfter > 0 || (watch.report?.entries ?? 0) > 1;
  const isAlone = standsAlone(report, array);
  const laterEnding = report?.wasSpared ? watch.ending?.afterOom : undefined;
  return {
    report,
    traces: watch.traces && (requeued || isAlone || laterEnding) ? { ...watch.traces, notice: null } : watch.traces,
    ending: isAlone ? null : (laterEnding ?? watch.ending),
    resources: array.resources,
    usedBytes: array.grouped ? null : watch.usedBytes,
    memoryPercent,
  };
}

function decide(watch: Watch, seen: Observation, circumstances: Circumstances): Decision {
  const { array, now, fileLatencyMs, memoryPercent } = circumstances;
  // Only an attempt whose job is surely gone is ever marked, though a restored database may not know that.
  const marked = watch.report?.marked && judge({ report: watch.report });
  if (marked) return { outcome: marked, settled: true, stop: null };

  const evidence = evidenceIn(watch, array, memoryPercent);
  const { report = null, ending } = evidence;
  const reported = report !== null && report.exitCode !== null;
  const absent = watch.absences > 0;
  const gone = isGone(watch.absences);
  const { readAt = now } = seen;
  const overdue =
    watch.quietSince !== null && readAt - watch.quietSince >= fileLatencyMs && seen.files !== 'unreadable';
  const judged = reported || absent ? judge(evidence) : null;
  const stopWith = (result: Outcome, ifUnstarted = false) =>
    followStop(watch, { outcome: result, ifUnstarted, cancel: 'due' }, seen, array);
  const unsettled = (result: Outcome, stop: Stop | null = null) => ({ outcome: result, settled: false, stop });

  // A claim may have been revoked by another chunkwatch, or by this one before its database was restored.
  const stop = watch.stop ?? (watch.report?.revoked ? withdrawal('waiting') : null);
  const mayStillReport = !reported && !overdue && !watch.report?.revoked && seen.files !== 'gone';
  // A shared job goes on after each chunk, so whatever ended it may have come after this one's end.
  const mayHaveEndedEarlier = array.grouped && mayStillReport;
  // A stop leaves a success alone, also one whose files are still on their way.
  const maySucceed =
    stop?.outcome.state === 'killed'
      ? mayStillReport && !judged && exitedWell(ending)
      : mayHaveEndedEarlier && stop?.outcome.state === 'waiting' && !stop.ifUnstarted;
  if (maySucceed) return unsettled(whileUnfinished(watch, array), stop);
  const tooLate = stop?.ifUnstarted ? watch.report?.revoked === false : judged?.state === 'done';
  if (stop && !tooLate) return followStop(watch, stop, seen, array);
  if (watch.listed?.state === 'error' && !exitedCleanly(report))
    return stopWith(judge({ result: inErrorState(watch.listed.reason) }));

  if (!watch.report && watch.groupBegan && absent) {
    const isSure = gone || (watch.accounted && judged?.cause !== 'node');
    if (!isSure) return unsettled(outcome('queued', 'The job that it shared has ended before its turn.'));
    return stopWith(judged?.state === 'killed' ? judged : outcome('waiting'), true);
  }
  // Long enough for any prolog, and for the job's first file to show.
  const mutedMs = watch.report || watch.groupBegan || watch.mutedSince === null ? 0 : readAt - watch.mutedSince;
  if (mutedMs > Math.max(30_000, 5 * fileLatencyMs) && !seen.files) {
    const detail = `Its job ran for ${formatDuration(mutedMs / 1000)} without beginning the chunk.`;
    return stopWith(judge({ result: { kind: 'unstarted', detail } }), true);
  }
  if (judged && standsAlone(report, array)) return { outcome: judged, settled: true, stop: null };
  if (judged && !mayHaveEndedEarlier) {
    if (judged.cause === 'node' && gone) return { ...stopWith(judged), outcome: judged };
    // The scheduler saw a success, so the failure on file is from before a requeue.
    const outdated = reported && !exitedCleanly(report) && exitedWell(ending);
    const confirmed = overdue || (watch.accounted && !outdated);
    return { outcome: judged, settled: absent && confirmed && judged.cause !== 'node', stop: null };
  }
  if (gone && overdue && seen.queue) {
    const neverRan = !report?.startedAt && seen.queue.accountingWorks && !array.isHearsay;
    return stopWith(judge({ ...evidence, silence: { neverRan, isFolderGone: seen.files === 'gone' } }));
  }
  return unsettled(whileUnfinished(watch, array));
}

export function measuredBy(report: Report | undefined): Partial<Measurements & Pick<LaunchedAttempt, 'cpuSeconds'>> {
  if (!report) return {};
  const { node, startedAt, endedAt, exitCode, peakBytes, cpuSeconds = null, phases, metrics, outputs } = report;
  return { node, startedAt, endedAt, exitCode, peakBytes, cpuSeconds, phases, metrics, outputs };
}

function measurements(attempt: LiveAttempt, watch: Watch, seen: Observation, array: JobArray) {
  const report = currentReport(watch, array);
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
    cpuSeconds: report?.cpuSeconds ?? null,
    phases: Object.assign(queue, report?.phases),
    metrics: report?.metrics ?? {},
    outputs: report?.outputs ?? [],
  };
}

export function reconcile(attempt: LiveAttempt, seen: Observation, circumstances: Circumstances): LaunchedAttempt {
  const { now, array } = circumstances;
  const listed = seen.queue && array.jobId !== null ? noteQueue(attempt.watch, seen.queue, now) : attempt.watch;
  const watch = upTo(noteFiles(listed, seen, now), now);
  const decision = decide(watch, seen, circumstances);
  const { state } = decision.outcome;
  // A chunk that seemed over may turn out to be going on. A kill then applies to its job, and a resume lapses.
  const goesOn = !hasEnded(state) && !decision.stop;
  const stop = goesOn && attempt.redone ? discarding : goesOn && watch.next === 'killed' ? killing : decision.stop;
  const next = (goesOn || state === 'done') && !attempt.redone ? null : watch.next;
  return {
    ...attempt,
    ...measurements(attempt, watch, seen, array),
    ...decision.outcome,
    errorLine: errorLineOf(decision.outcome, watch.traces),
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
export function wantsTraces(attempt: LiveAttempt, seen: Observation): boolean {
  const { watch } = attempt;
  const report = seen.report ?? watch.report;
  if (report?.revoked) return false;
  const gone = seen.queue ? !isAlive(seen.queue.job) : watch.absences > 0;
  if (!report || report.exitCode === null) return gone && seen.queue !== undefined;
  const justEnded = report.endedAt !== watch.report?.endedAt;
  return (justEnded || seen.queue !== undefined) && (!exitedCleanly(report) || report.mentionsMemory);
}
