/** Observe, reconcile, record: one look at a run's files, joined with a listing when there is a new one. */
import { isDeepStrictEqual } from 'node:util';
import { withLogMetrics } from '../../formats/log-metrics';
import type { Host } from '../../hosts/host';
import { readEnds } from '../../hosts/read-files';
import type { Attempt, LiveAttempt, Report, Traces } from '../../model/attempt/attempt';
import type { ClusterConfig } from '../../model/cluster/config';
import { messageOf } from '../../model/errors';
import { exitedCleanly } from '../../model/attempt/judge';
import { readLogSigns } from '../../model/attempt/log-signs';
import { reconcile, type Sighting, waitsAsBefore, wantsTraces } from '../../model/attempt/reconcile';
import { mebibyte } from '../../model/units';
import type { Scheduler } from '../../schedulers/scheduler';
import { inSlices } from '../../system/timing';
import { accept } from './confirm';
import { commitAndMend } from './retries';
import type { QueueView } from '../clusters/listing';
import type { TrackedRun } from '../runs/tracked-run';

export interface Lookout {
  host: Host;
  scheduler: Scheduler | null;
  config: ClusterConfig;
}

async function readReports(tracked: TrackedRun, host: Host, isListed: boolean) {
  const { launcher: source, run, live } = tracked;
  const toRevoke = live.withIntents().filter(({ watch }) => watch.stop && watch.report === null);
  if (toRevoke.length > 0) await source.revoke(host, run, toRevoke);
  const { metrics } = run.spec;
  // A report that has ended changes only if its job is requeued, which a listing shows. One that succeeded never does.
  const mayChange = ({ watch: { report, requeuedAfter } }: LiveAttempt) => {
    if (report === null || report.revoked || (exitedCleanly(report) && !metrics)) return false;
    return isListed || report.exitCode === null || report.entries <= requeuedAfter;
  };
  const reports = await source.readReports(host, run, live.withReports().filter(mayChange), live.withoutReports());
  if (!metrics) return reports;
  // At every look until it is settled, since a log may show later than the status file.
  const ended = [...reports].flatMap(([chunk, { exitCode }]) => (exitCode === null ? [] : (live.get(chunk) ?? [])));
  const logs = await readEnds(
    host,
    ended.map((attempt) => source.files(run, tracked.placed(attempt)).log),
    mebibyte,
  );
  for (const [i, { chunk }] of ended.entries())
    reports.set(chunk, withLogMetrics(reports.get(chunk) as Report, metrics, logs[i] ?? ''));
  return reports;
}

async function readTraces(
  tracked: TrackedRun,
  { host, scheduler }: Lookout,
  attempts: LiveAttempt[],
  reports: ReadonlyMap<number, Report>,
) {
  const hasBegun = (chunk: number) => reports.has(chunk) || Boolean(tracked.live.get(chunk)?.watch.report);
  const traces = new Map<number, Traces>();
  if (attempts.length === 0) return traces;
  for (const [chunk, raw] of await tracked.launcher.readTraces(
    host,
    tracked.run,
    attempts.map((attempt) => tracked.placed(attempt)),
  )) {
    const notice = scheduler?.readNotice?.(raw.schedulerOutput) ?? null;
    // A job that never began its chunk has only the scheduler's output to show.
    const log = readLogSigns(
      hasBegun(chunk) ? raw.logTail : raw.schedulerOutput,
      tracked.run.spec.retry.memoryPatterns,
    );
    traces.set(chunk, { log, notice, aliveAt: raw.aliveAt, logBytes: raw.logBytes });
  }
  return traces;
}

const jobOf = ({ array, task }: Attempt) => `${array} ${task}`;

/** The attempts that there is news of, and what was seen of each. The listing is older than the files read here. */
async function observe(tracked: TrackedRun, lookout: Lookout, view: QueueView | null) {
  const { live } = tracked;
  const lastArray = tracked.arrays.size;
  const reports = await readReports(tracked, lookout.host, view !== null);
  // What was read of a chunk says nothing of an attempt that has been submitted meanwhile.
  const reporting = [...reports.keys()]
    .flatMap((chunk) => live.get(chunk) ?? [])
    .filter(({ array }) => array <= lastArray);
  const isNewlyBegun = (attempt: LiveAttempt) =>
    !attempt.watch.report && reports.get(attempt.chunk)?.revoked === false && tracked.arrayOf(attempt).grouped;
  const begunJobs = new Set(reporting.filter(isNewlyBegun).map(jobOf));
  const groupBegan = (attempt: Attempt) => begunJobs.size > 0 && begunJobs.has(jobOf(attempt));
  const hasOtherNews = (attempt: LiveAttempt) =>
    groupBegan(attempt) ||
    (view !== null && !waitsAsBefore(attempt, view.find(tracked.arrayOf(attempt), attempt.task)));
  const silent = view || begunJobs.size > 0 ? live.filter((one) => !reports.has(one.chunk) && hasOtherNews(one)) : [];
  const runsAsBefore = ({ chunk, state, watch }: LiveAttempt) =>
    !view && state === 'running' && !watch.stop && watch.report?.lines === reports.get(chunk)?.lines;
  const concerned = [...reporting.filter((attempt) => !runsAsBefore(attempt)), ...silent];
  const untraced = (attempt: LiveAttempt): Sighting => ({
    groupBegan: groupBegan(attempt),
    queue: view?.sighting(tracked.arrayOf(attempt), attempt.task),
    report: reports.get(attempt.chunk),
  });
  const wanting = concerned.filter((attempt) => wantsTraces(attempt, untraced(attempt)));
  const traces = await readTraces(tracked, lookout, wanting, reports);
  const sighting = (attempt: LiveAttempt): Sighting => ({ ...untraced(attempt), traces: traces.get(attempt.chunk) });
  return { concerned, sighting };
}

/** Without the files nothing is decided, except that a killed job is gone. */
function withoutFiles(tracked: TrackedRun, view: QueueView | null) {
  return {
    concerned: view ? tracked.live.filter(({ watch }) => watch.stop?.ifUnstarted === false) : [],
    sighting: (attempt: LiveAttempt): Sighting => ({ queue: view?.sighting(tracked.arrayOf(attempt), attempt.task) }),
  };
}

/** Gives whether anything changed. Looks at one run never overlap. */
export async function look(tracked: TrackedRun, lookout: Lookout, view: QueueView | null): Promise<boolean> {
  const { concerned, sighting } = await observe(tracked, lookout, view).then(
    (seen) => (tracked.setTrouble('files', null), seen),
    (error: unknown) => (tracked.setTrouble('files', messageOf(error)), withoutFiles(tracked, view)),
  );
  let hasChanged = false;
  await inSlices(concerned, (slice) => {
    const { fileLatencyMs } = lookout.config;
    const circumstances = { now: Date.now(), fileLatencyMs, memoryPercent: tracked.run.spec.retry.memoryPercent };
    const changed = slice.flatMap(({ chunk, array }) => {
      // A click may have changed it meanwhile, or even replaced it.
      const attempt = tracked.live.get(chunk);
      if (attempt?.array !== array) return [];
      const next = reconcile(attempt, sighting(attempt), { ...circumstances, array: tracked.arrayOf(attempt) });
      return isDeepStrictEqual(next, attempt) ? [] : { next, attempt };
    });
    commitAndMend(tracked, { attempts: changed.map(({ next }) => next) }, lookout.config);
    hasChanged ||= changed.length > 0;

    // A claim proves that a submission went through, whatever its command said.
    for (const { attempt } of changed) {
      const array = tracked.arrayOf(attempt);
      const jobId = sighting(attempt).report?.jobId;
      if (jobId && array.jobId === null) accept(tracked, array, { jobId });
      else if (array.isHearsay && jobId === array.jobId) tracked.commit({ arrays: [{ ...array, isHearsay: false }] });
    }
  });
  return hasChanged;
}
