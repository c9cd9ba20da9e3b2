/** Why an attempt ended. No single signal tells the causes apart, so this weighs all that there are. */
import { failure, type Outcome, outcome, type Report, type Traces } from './attempt';
import type { Ending, Verdict } from '../cluster/job';
import type { Resources } from '../run/run';
import { formatDuration, formatSize } from '../units';

export interface Evidence {
  report: Report | null;
  traces: Traces | null;
  ending: Ending | null;
  resources: Resources;
  usedBytes: number | null;
  /** A failure that has used this share of its limit counts as out of memory. */
  memoryPercent: number;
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

export function exitedCleanly(report: Report | null): boolean {
  return report?.exitCode === 0 && report.signal === null;
}

/** Null while the evidence does not say how the attempt ended. */
export function judge(evidence: Evidence): Outcome | null {
  const verdict = judgeSigns(evidence);
  const { report, resources, usedBytes, memoryPercent } = evidence;
  if (verdict?.cause !== 'exit' && verdict?.cause !== 'signal') return verdict;
  if (report?.warned)
    return failure('time', `It stopped when it was warned, after ${formatDuration(resources.timeSoftSeconds ?? 0)}.`);
  const limit = resources.memoryHardBytes ?? resources.memoryBytes;
  const used = Math.max(usedBytes ?? 0, report?.peakBytes ?? 0);
  if (!limit || 100 * used < memoryPercent * limit) return verdict;
  return failure('memory', `${verdict.evidence} It had used ${formatSize(used)} of its ${formatSize(limit)}.`);
}

function judgeSigns({ report, traces, ending, resources }: Evidence): Outcome | null {
  if (report?.marked) return outcome('done', 'It was marked done by hand.');
  const said = (verdict: Verdict) => [traces?.notice, ending].find((one) => one?.verdict === verdict)?.detail;
  const during = report?.lastPhase && report.lastPhase !== 'run' ? ` during ${report.lastPhase}` : '';
  const asked = (amount: string | 0 | null) => (amount ? ` It had asked for ${amount}.` : '');
  const outOfMemory = (detail: string) =>
    failure('memory', `${detail}${asked(resources.memoryBytes && formatSize(resources.memoryBytes))}`);
  const clean = exitedCleanly(report);

  // A limit or a kill overrules exit 0: a program may catch the signal and leave half a result.
  const memory = said('memory');
  if (memory) return outOfMemory(memory);
  if (report?.oomKilled) return outOfMemory(`The kernel killed one of its processes for memory${during}.`);
  const time = said('time');
  if (time) return failure('time', `${time}${asked(resources.timeSeconds && formatDuration(resources.timeSeconds))}`);
  const node = said('node');
  if (node && !clean) return failure('node', node);
  const cancelled = said('cancelled');
  if (cancelled) return outcome('killed', cancelled);

  if (!report || report.exitCode === null) {
    const start = said('start');
    if (start) return failure('start', start);
    const signal = said('signal');
    if (!signal) return null;
    return traces?.log.memoryLine
      ? outOfMemory(`Its log ends with: ${traces.log.memoryLine}`)
      : failure('signal', signal);
  }

  if (traces?.log.memoryLine && (!clean || traces.log.memoryFatal)) {
    return outOfMemory(`An allocation failed${during}, as its log shows.`);
  }
  if (report.signal !== null) return failure('signal', `The job received SIG${report.signal}${during}.`);
  if (report.exitCode > 128 && report.exitCode <= 128 + 64) {
    return failure(
      'signal',
      `It was ended by ${signalName(report.exitCode - 128)}${during} (exit ${report.exitCode}).`,
    );
  }
  if (report.exitCode !== 0) return failure('exit', `It exited with ${report.exitCode}${during}.`);
  if (report.missingOutputs.length > 0) {
    return failure('output', `It exited with 0, but left no ${report.missingOutputs.join(' or ')} in $CHUNK_OUT.`);
  }
  return outcome('done');
}

/** For a job that has been gone for `fileLatency` without reporting its end. `wouldHaveRecord`: if it had run. */
export function judgeSilence({ report, traces, ending, resources }: Evidence, wouldHaveRecord: boolean): Outcome {
  if (ending && ending.exitCode !== 0) {
    return report?.startedAt
      ? failure('exit', `${ending.detail} It did not record its end; the disk may be full.`)
      : failure(
          'start',
          `${ending.detail} It never began its chunk; check that the nodes can write to the run's folder.`,
        );
  }
  if (!report?.startedAt && !ending && wouldHaveRecord) {
    // Neither Grid Engine nor Slurm keeps a record of a task that is deleted while it waits.
    return outcome('killed', 'It left the queue before it started and has no record, as when a queued job is deleted.');
  }
  if (report?.startedAt && traces?.aliveAt && resources.timeSeconds !== null) {
    const ran = (traces.aliveAt - report.startedAt) / 1000;
    if (ran >= Math.max(resources.timeSeconds - 10, resources.timeSeconds * 0.8)) {
      return failure('time', `It vanished as it reached its limit of ${formatDuration(resources.timeSeconds)}.`);
    }
  }
  return failure('lost', 'The scheduler no longer lists its job, and the job never reported an end.');
}
