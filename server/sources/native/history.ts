/** The attempts that a run's folder records, with all that their files say. */
import type { Report, Traces } from '../../model/attempt/attempt';
import { exitedCleanly } from '../../model/attempt/judge';
import { readLogSigns } from '../../model/attempt/log-signs';
import type { Ending } from '../../model/cluster/job';
import { toRanges } from '../../model/ranges';
import type { JobArray } from '../../model/run/job-array';
import { type AttemptKey, placedIn, type RawTraces, type RunFolder } from './run-folder';

export interface TraceReading {
  memoryPatterns: readonly string[];
  readNotice(output: string): Ending | null;
}

/** A job that never began its chunk has only the scheduler's output to show. */
export function tracesFrom(raw: RawTraces, hasBegun: boolean, reading: TraceReading): Traces {
  return {
    log: readLogSigns(hasBegun ? raw.logTail : raw.schedulerOutput, reading.memoryPatterns),
    notice: reading.readNotice(raw.schedulerOutput),
    aliveAt: raw.aliveAt,
    logBytes: raw.logBytes,
  };
}

export interface AttemptFiles {
  report: Report | undefined;
  traces: Traces | undefined;
}

/** By chunk, for attempts of one array. Logs are read only where they could change the verdict. */
export async function readAttemptFiles(
  folder: RunFolder,
  array: JobArray,
  attempts: readonly Omit<AttemptKey, 'array'>[],
  reading: TraceReading,
): Promise<Map<number, AttemptFiles>> {
  const chunks = toRanges(attempts.map(({ chunk }) => chunk));
  const reports = await folder.readReports([], [{ array: array.number, chunks }]);
  const doubtful = attempts.filter(({ chunk }) => {
    const report = reports.get(chunk);
    return report && !report.revoked && (!exitedCleanly(report) || report.mentionsMemory);
  });
  const traces = await folder.readTraces(doubtful.map((one) => placedIn(array, { ...one, array: array.number })));
  return new Map(
    attempts.map(({ chunk }) => {
      const raw = traces.get(chunk);
      return [chunk, { report: reports.get(chunk), traces: raw && tracesFrom(raw, true, reading) }];
    }),
  );
}

/** No job ran it, and none will. */
export const wasTakenBack = (report: Report | null | undefined) => report?.revoked === true && !report.marked;
