/**
 * The one place that decides how an attempt ended, for every kind of run and for the user's own jobs. No single sign
 * tells the causes apart, so it weighs all that there are.
 */
import type { Ending, Verdict } from '../cluster/job';
import { noResources, type Resources } from '../run/run';
import { formatDuration, formatSize } from '../units';
import { type Outcome, outcome, type Report, type Traces } from './attempt';
import { readLogSigns } from './log-signs';
import type { Cause } from './states';

/** An ending that someone states outright: the launching tool, the submit command, a transfer or the user. */
interface StatedResult {
  kind: 'succeeded' | 'error' | 'stopped' | 'refused' | 'unstarted' | 'damaged';
  detail: string | null;
  /** For an error: the program's own words. */
  message?: string | null;
}

/** The job is gone, and its files have had time to show. */
interface Silence {
  /** It was never seen to start, and would have left a record if it had. */
  neverRan: boolean;
  isFolderGone?: boolean;
}

/** What is left out is not known. */
export interface Evidence {
  /** What shows a success: by default the job's report, or else its tool's result file or its exit code alone. */
  proof?: 'report' | 'result' | 'exit code';
  result?: StatedResult;
  report?: Report | null;
  traces?: Traces | null;
  ending?: Ending | null;
  /** A sign of a crash that may be an earlier try's. It counts only where the scheduler has nothing against the job. */
  crash?: string;
  /** chunkwatch had told the scheduler to cancel its job. */
  wasOrdered?: boolean;
  silence?: Silence;
  resources?: Resources;
  usedBytes?: number | null;
  /** A failure that has used this share of its limit counts as out of memory. */
  memoryPercent?: number;
}

const signalNames: Record<number, string> = {
  1: 'HUP',
  2: 'INT',
  4: 'ILL',
  6: 'ABRT',
  7: 'BUS',
  8: 'FPE',
  9: 'KILL',
  11: 'SEGV',
  13: 'PIPE',
  15: 'TERM',
  24: 'XCPU',
};

export function signalName(signal: number): string {
  return signal in signalNames ? `SIG${signalNames[signal]}` : `signal ${signal}`;
}

export function exitedCleanly(report: Report | null | undefined): boolean {
  return report?.exitCode === 0 && report.signal === null && !report.neverBegan && !report.paused && !report.stopped;
}

/** With any code, and no signal to its job had a part in it. */
export const endedByItself = (report: Report | null | undefined) =>
  report?.signal === null && report.exitCode !== null && (report.exitCode <= 128 || report.outlived === true);

export const exitedWell = (ending: Ending | null | undefined) => ending?.verdict === 'exited' && ending.exitCode === 0;

const failure = (cause: Cause, evidence: string | null): Outcome => ({ state: 'failed', cause, evidence });

/** Null while the evidence does not say how the attempt ended. */
export function judge(evidence: Evidence & ({ result: StatedResult } | { silence: Silence })): Outcome;
export function judge(evidence: Evidence): Outcome | null;
export function judge(evidence: Evidence): Outcome | null {
  // A result stands whatever becomes of the job, which may go on to other chunks.
  if (evidence.result) return byResult(evidence.result);
  const verdict = bySigns(evidence);
  if (verdict) return withSetupFailure(byLimits(verdict, evidence), evidence.report);
  return evidence.silence ? bySilence(evidence, evidence.silence) : null;
}

/** The line that most likely explains a failure. */
export function errorLineOf({ state, cause }: Outcome, traces: Traces | null | undefined): string | null {
  if (state !== 'failed' || !traces) return null;
  return (cause === 'memory' ? traces.log.memoryLine : null) ?? traces.log.errorLine;
}

function byResult({ kind, detail, message }: StatedResult): Outcome {
  switch (kind) {
    case 'succeeded':
      return outcome('done', detail);
    case 'stopped':
      return outcome('killed', detail);
    case 'error':
      return failure(readLogSigns(message ?? '').memoryLine ? 'memory' : 'exit', detail);
    case 'refused':
      return failure('submit', detail);
    case 'unstarted':
      return failure('start', detail);
    case 'damaged':
      return failure('output', detail);
  }
}

const asked = (amount: string | 0 | null) => (amount ? ` It had asked for ${amount}.` : '');

function outOfMemory(detail: string, { resources = noResources }: Evidence): Outcome {
  const { memoryBytes, atOnce = 1 } = resources;
  const shared = atOnce > 1 ? ` Its job ran up to ${atOnce} chunks at once.` : '';
  return failure('memory', `${detail}${asked(memoryBytes && formatSize(memoryBytes))}${shared}`);
}

const endedByProfile = 'Its command never began: the login profile ended the shell. Write "return" for "exit" there.';
const endedBySetup =
  'Its command never began: the shell ended before it, with exit 0. Take "exit" or "exec" out of "setup", "setupOnce" and the login profile; "return" leaves them early.';

export const describeSetupFailure = ({ isOnce, line, text, exitCode }: NonNullable<Report['setupFailure']>) =>
  `Line ${line} of "${isOnce ? 'setupOnce' : 'setup'}" failed with exit ${exitCode}${text && `: ${text}`}`;

function withSetupFailure(verdict: Outcome, report: Report | null | undefined): Outcome {
  if (!report?.setupFailure) return verdict;
  return { ...verdict, evidence: `${verdict.evidence ?? ''} ${describeSetupFailure(report.setupFailure)}`.trim() };
}

function bySigns(evidence: Evidence): Outcome | null {
  const { report, traces, ending, resources = noResources } = evidence;
  if (report?.marked) return outcome('done', 'It was marked done by hand.');
  const endings = [traces?.notice, ending].flatMap((one) => one ?? []);
  const said = (verdict: Verdict) => endings.find((one) => one.verdict === verdict && !one.isHint)?.detail;
  const during = report?.lastPhase && report.lastPhase !== 'run' ? ` during ${report.lastPhase}` : '';
  const clean = exitedCleanly(report);

  // A limit or a kill overrules exit 0: a program may catch the signal and leave half a result.
  const memory = said('memory');
  if (memory) return outOfMemory(memory, evidence);
  if (report?.stopped) return outcome('killed', 'It was killed from chunkwatch.');
  if (report?.isOomInDoubt)
    return outOfMemory('The kernel killed a process for memory, which may have been one of its own.', evidence);
  if (report?.oomKilled) return outOfMemory(`The kernel killed one of its processes for memory${during}.`, evidence);
  const time = said('time');
  if (time) return failure('time', `${time}${asked(resources.timeSeconds && formatDuration(resources.timeSeconds))}`);
  const node = said('node');
  if (node && !clean) return failure('node', node);
  const cancelled = said('cancelled');
  if (cancelled) return outcome('killed', cancelled);
  if (ending?.verdict === 'cancelled') {
    if (evidence.wasOrdered) return outcome('killed', 'It was killed from chunkwatch.');
    // Our wrapper outlives a command that is killed, so this was aimed at the whole job.
    if ((evidence.proof ?? 'report') === 'report') return outcome('killed', ending.detail);
    return unlessOutOfMemory(failure('signal', ending.detail), evidence);
  }
  const unknown = said('unknown');
  if (unknown && !endedByItself(report)) return unlessOutOfMemory(failure('unknown', unknown), evidence);

  if (!report || report.exitCode === null) {
    const start = said('start');
    if (start) return failure('start', start);
    const signal = said('signal');
    return signal ? unlessOutOfMemory(failure('signal', signal), evidence) : byExitCode(evidence);
  }

  if (report.paused)
    return failure('time', 'It exited with 0 after the warning of its time limit, so it may only have saved its work.');
  if (traces?.log.memoryLine && (!clean || traces.log.memoryFatal)) {
    return outOfMemory(`An allocation failed${during}, as its log shows.`, evidence);
  }
  if (report.signal !== null) return failure('signal', `The job received SIG${report.signal}${during}.`);
  if (report.exitCode > 128 && report.exitCode <= 128 + 64) {
    return failure(
      'signal',
      `It was ended by ${signalName(report.exitCode - 128)}${during} (exit ${report.exitCode}).`,
    );
  }
  if (report.endedInProfile) {
    return report.exitCode === 0
      ? failure('start', endedByProfile)
      : failure('exit', `It exited with ${report.exitCode} in the login profile, so its command never began.`);
  }
  if (report.exitCode !== 0) return failure('exit', `It exited with ${report.exitCode}${during}.`);
  if (report.neverBegan) return failure('start', endedBySetup);
  if (report.missingOutputs.length > 0) {
    return failure('output', `It exited with 0, but left no ${report.missingOutputs.join(' or ')} in $CHUNK_OUT.`);
  }
  const handled = traces?.log.memoryLine;
  const remark = handled ? `It went on after this line of its log, and exited with 0: ${handled}` : null;
  return outcome('done', report.remarks?.join(' ') ?? remark);
}

function unlessOutOfMemory(verdict: Outcome, evidence: Evidence): Outcome {
  const line = evidence.traces?.log.memoryLine;
  return line ? outOfMemory(`Its log ends with: ${line}`, evidence) : verdict;
}

/** For a job that writes no report. Of one that does, the exit code says little until the report has had time to show. */
function byExitCode(evidence: Evidence): Outcome | null {
  const { proof = 'report', ending, crash } = evidence;
  if (proof === 'report' || !ending) return null;
  if (!exitedWell(ending)) return unlessOutOfMemory(failure('exit', ending.detail), evidence);
  if (crash) return unlessOutOfMemory(failure('exit', crash), evidence);
  return proof === 'exit code' ? outcome('done') : null;
}

/** By SIGKILL, as the kernel does it. */
const wasKilledOutright = ({ report, ending }: Evidence) =>
  (report?.exitCode ?? ending?.exitCode) === 128 + 9 || ending?.detail.includes(signalName(9)) === true;

/** A figure in `extra` may be no limit, or only a part of it. */
const memoryLimitOf = ({ inExtra, memoryHardBytes, memoryBytes }: Resources) =>
  inExtra?.memoryBytes?.isAlone ? null : (memoryHardBytes ?? memoryBytes);

/** From how many bytes on a failure counts as out of memory, if from any. */
export function fullMemory(resources: Resources, memoryPercent: number | undefined): number | null {
  const limit = memoryLimitOf(resources);
  return limit && memoryPercent ? Math.ceil((memoryPercent * limit) / 100) : null;
}

/** A plain failure may be the program's answer to a limit that it had reached. */
function byLimits(verdict: Outcome, evidence: Evidence): Outcome {
  const { report, traces, resources = noResources, usedBytes, memoryPercent } = evidence;
  if (verdict.cause !== 'exit' && verdict.cause !== 'signal') return verdict;
  if (report?.warned)
    return failure('time', `It stopped when it was warned, after ${formatDuration(resources.timeSoftSeconds ?? 0)}.`);
  const hint = traces?.notice?.verdict === 'memory' ? traces.notice.detail : null;
  if (hint && wasKilledOutright(evidence)) return outOfMemory(`${verdict.evidence} ${hint}`, evidence);
  const limit = memoryLimitOf(resources);
  const used = Math.max(usedBytes ?? 0, report?.peakBytes ?? 0);
  if (!limit || used < (fullMemory(resources, memoryPercent) ?? Infinity)) return verdict;
  return failure('memory', `${verdict.evidence} It had used ${formatSize(used)} of its ${formatSize(limit)}.`);
}

const lostWithout = {
  report: 'The scheduler no longer lists its job, and the job never reported an end.',
  result: 'Its job is not in the queue, the scheduler has no record of it, and it left no result.',
  'exit code': 'It has ended, and the scheduler keeps no record of how. It may have succeeded.',
};

function bySilence(evidence: Evidence, { neverRan, isFolderGone }: Silence): Outcome {
  const { proof = 'report', report, traces, ending, crash, resources = noResources } = evidence;
  if (isFolderGone) return failure('lost', "Its job has ended, and the run's folder is gone with all that it wrote.");
  if (ending && proof === 'result')
    return unlessOutOfMemory(failure('exit', 'Its job ended without a result.'), evidence);
  if (ending && !report?.startedAt && (proof === 'report' || !exitedWell(ending))) {
    const hint = `Check that the nodes can write to the run's folder, and that no login profile or template exits.`;
    return failure('start', `${ending.detail} Nothing shows that it began its chunk. ${hint}`);
  }
  if (ending && !exitedWell(ending))
    return failure('exit', `${ending.detail} It did not record its end; the disk may be full.`);
  // Neither Grid Engine nor Slurm keeps a record of a task that is deleted while it waits.
  if (neverRan && !ending)
    return outcome('killed', 'It left the queue before it was seen to start, as when a queued job is deleted.');
  if (crash) return unlessOutOfMemory(failure('exit', crash), evidence);
  if (report?.startedAt && traces?.aliveAt && resources.timeSeconds !== null) {
    const ran = (traces.aliveAt - report.startedAt) / 1000;
    if (ran >= Math.max(resources.timeSeconds - 10, resources.timeSeconds * 0.8)) {
      return failure('time', `It vanished as it reached its limit of ${formatDuration(resources.timeSeconds)}.`);
    }
  }
  if (report?.signal) return failure('signal', `The job received SIG${report.signal}.`);
  return failure('lost', lostWithout[proof]);
}

/** For a job that stays in the queue and will never start. */
export const inErrorState = (reason: string | null): StatedResult => ({
  kind: 'unstarted',
  detail: reason ?? 'The scheduler put the job in an error state.',
});

const cannotStartWords = 'It cannot start.';

/** It keeps its place in the queue, since an administrator may yet lift what is in its way. */
export const cannotStart = (reason: string | null) => outcome('held', `${cannotStartWords} ${reason ?? ''}`.trim());

export const isBlocked = ({ state, evidence }: Outcome) =>
  state === 'held' && evidence?.startsWith(cannotStartWords) === true;

/** The scheduler's reason for each that cannot start. */
export const whyBlocked = (outcomes: readonly (Outcome | undefined)[]) =>
  outcomes.flatMap((one) => (one && isBlocked(one) ? (one.evidence ?? '').slice(cannotStartWords.length).trim() : []));
