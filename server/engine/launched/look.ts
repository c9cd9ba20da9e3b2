/** Observe, reconcile, record: one look at a run's files, joined with a listing when there is a new one. */
import { withLogMetrics } from '../../formats/log-metrics';
import { jobKey, type LiveAttempt, type Report, type Traces } from '../../model/attempt/attempt';
import { describeSetupFailure, exitedCleanly } from '../../model/attempt/judge';
import { type Observation, reconcile, waitsAsBefore, wantsTraces } from '../../model/attempt/reconcile';
import { isSame } from '../../model/objects';
import { nameOfChunk } from '../../model/run/names';
import { isUpToDate } from '../../model/run/job-array';
import { mebibyte } from '../../model/units';
import { tracesFrom } from '../../sources/native/history';
import { placedIn } from '../../sources/native/run-folder';
import { inSlices } from '../../system/timing';
import type { Listing } from '../clusters/listing';
import { changing } from '../runs/change';
import type { TrackedRun } from '../runs/tracked-run';
import { confirmByClaim } from './confirm';
import { commitAndRetry } from './retries';
import { type Site, traceReading } from './site';

/** The attempts that there is news of, and what was seen of each. */
export interface Look {
  concerned: LiveAttempt[];
  /** By chunk. */
  reports: ReadonlyMap<number, Report>;
  observation(attempt: LiveAttempt): Observation;
}

const queueOf = (tracked: TrackedRun, { told, absences }: Site, listing: Listing | null, attempt: LiveAttempt) =>
  listing && told.covers(listing, attempt)
    ? listing.observation(tracked.arrayOf(attempt), attempt.task, absences.of(attempt))
    : undefined;

async function readReports(tracked: TrackedRun, { folder }: Site, isListed: boolean) {
  const { run, live } = tracked;
  const toRevoke = live.withIntents().filter(({ watch }) => watch.stop && watch.report === null);
  if (toRevoke.length > 0) await folder.revoke(toRevoke);
  const { metrics } = run.spec;
  // A report that has ended changes only if its job is requeued, which a listing shows. One that succeeded never does.
  const mayChange = ({ watch: { report, requeuedAfter } }: LiveAttempt) => {
    if (report === null || report.revoked || (exitedCleanly(report) && !metrics)) return false;
    return isListed || report.exitCode === null || report.entries <= requeuedAfter;
  };
  folder.keepOnly((chunk, array) => live.get(chunk)?.array === array);
  const reports = await folder.readReports(live.withReports().filter(mayChange), live.withoutReports());
  if (!metrics) return reports;
  // At every look until it is settled, since a log may show later than the status file.
  const ended = [...reports].flatMap(([chunk, { exitCode }]) => (exitCode === null ? [] : (live.get(chunk) ?? [])));
  const logs = await folder.readLogEnds(ended, mebibyte);
  for (const [i, { chunk }] of ended.entries())
    reports.set(chunk, withLogMetrics(reports.get(chunk) as Report, metrics, logs[i] ?? ''));
  return reports;
}

async function readTraces(
  tracked: TrackedRun,
  { folder, cluster }: Site,
  attempts: readonly LiveAttempt[],
  reports: ReadonlyMap<number, Report>,
): Promise<Map<number, Traces>> {
  if (attempts.length === 0) return new Map();
  const raw = await folder.readTraces(attempts.map((attempt) => placedIn(tracked.arrayOf(attempt), attempt)));
  const reading = traceReading(cluster.connection.openScheduler, tracked.run.spec.retry.memoryPatterns);
  const traces = new Map<number, Traces>();
  for (const { chunk, watch } of attempts) {
    const own = raw.get(chunk);
    if (own) traces.set(chunk, tracesFrom(own, reports.has(chunk) || watch.report !== null, reading));
  }
  return traces;
}

/** The listing is older than the files read here, so a job that it lacks has written all that it will. */
export async function lookAtFiles(tracked: TrackedRun, site: Site, listing: Listing | null): Promise<Look> {
  const { live } = tracked;
  const arraysBefore = new Set(tracked.arrays.keys());
  const readAt = Math.round(site.clock.steady());
  const reports = await readReports(tracked, site, listing !== null);
  // Nothing was read of an attempt that has been submitted meanwhile.
  const wasRead = ({ array }: LiveAttempt) => arraysBefore.has(array);
  const reporting = [...reports.keys()].flatMap((chunk) => live.get(chunk) ?? []).filter(wasRead);
  const isNewlyBegun = (attempt: LiveAttempt) =>
    !attempt.watch.report && reports.get(attempt.chunk)?.revoked === false && tracked.arrayOf(attempt).grouped;
  const begunJobs = new Set(reporting.filter(isNewlyBegun).map(jobKey));
  const groupBegan = (attempt: LiveAttempt) => begunJobs.size > 0 && begunJobs.has(jobKey(attempt));
  const hasOtherNews = (attempt: LiveAttempt) =>
    groupBegan(attempt) ||
    (listing !== null && !waitsAsBefore(attempt, listing.find(tracked.arrayOf(attempt), attempt.task)));
  const isSilentWithNews = (attempt: LiveAttempt) =>
    !reports.has(attempt.chunk) && hasOtherNews(attempt) && wasRead(attempt);
  const silent = listing || begunJobs.size > 0 ? live.filter(isSilentWithNews) : [];
  const runsAsBefore = ({ chunk, state, watch }: LiveAttempt) =>
    !listing && state === 'running' && !watch.stop && watch.report?.lines === reports.get(chunk)?.lines;
  const concerned = [...reporting.filter((attempt) => !runsAsBefore(attempt)), ...silent];
  const seen = (attempt: LiveAttempt, traces?: Traces): Observation => ({
    readAt,
    groupBegan: groupBegan(attempt),
    queue: queueOf(tracked, site, listing, attempt),
    report: reports.get(attempt.chunk),
    traces,
  });
  const wanting = concerned.filter((attempt) => wantsTraces(attempt, seen(attempt)));
  const traces = await readTraces(tracked, site, wanting, reports);
  return {
    concerned,
    reports,
    observation: (attempt) => seen(attempt, traces.get(attempt.chunk)),
  };
}

/** While the files cannot be read nothing is decided, except that a killed job is gone. */
export function withoutFiles(
  tracked: TrackedRun,
  site: Site,
  listing: Listing | null,
  files: 'unreadable' | 'gone',
): Look {
  const isConcerned = ({ watch }: LiveAttempt) => files === 'gone' || watch.stop?.ifUnstarted === false;
  return {
    concerned: listing ? tracked.live.filter(isConcerned) : [],
    reports: new Map(),
    observation: (attempt) => ({ queue: queueOf(tracked, site, listing, attempt), files }),
  };
}

/** It shows while the chunk still runs, since all that follow will have the same setup. */
function noteSetupFailure(tracked: TrackedRun, attempt: LiveAttempt, look: Look): void {
  const failure = tracked.run.setupFailure ? null : look.reports.get(attempt.chunk)?.setupFailure;
  if (!failure || !isUpToDate(tracked.arrayOf(attempt), tracked.run)) return;
  const setupFailure = `Setup failed in chunk ${nameOfChunk(tracked.run.spec.axes, attempt.chunk)}, so results may come from the wrong environment. ${describeSetupFailure(failure)}`;
  tracked.commit({ run: { setupFailure } });
}

/** Gives whether anything changed. */
export async function recordLook(tracked: TrackedRun, { config, clock }: Site, look: Look): Promise<boolean> {
  let hasChanged = false;
  await inSlices(look.concerned, (slice) => {
    // First, since a report that has succeeded is not read again after a crash in between.
    for (const attempt of slice) {
      const array = tracked.arrayOf(attempt);
      const isInDoubt = array.jobId === null || array.isHearsay;
      const jobId = isInDoubt && (look.reports.get(attempt.chunk) ?? attempt.watch.report)?.jobId;
      if (jobId) confirmByClaim(tracked, array, jobId);
      noteSetupFailure(tracked, attempt, look);
    }
    const now = Math.round(clock.steady());
    const { memoryPercent } = tracked.run.spec.retry;
    const reconciled = (attempt: LiveAttempt) => {
      const seen = look.observation(attempt);
      const array = tracked.arrayOf(attempt);
      const next = reconcile(attempt, seen, { array, now, memoryPercent, fileLatencyMs: config.fileLatencyMs });
      return isSame(next, attempt) ? attempt : next;
    };
    const changed = commitAndRetry(
      tracked,
      { attempts: slice.map((attempt) => changing(attempt, reconciled)) },
      config,
    );
    hasChanged ||= changed.length > 0;
  });
  return hasChanged;
}
