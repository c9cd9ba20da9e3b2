/** Observe, reconcile, record: one look at a run's files, joined with a listing when there is a new one. */
import { isDeepStrictEqual } from 'node:util';
import { withLogMetrics } from '../formats/log-metrics';
import type { Host } from '../hosts/host';
import { readEnds } from '../hosts/read-files';
import type { Attempt, LiveAttempt, Report, Traces } from '../model/attempt';
import type { ClusterConfig } from '../model/cluster';
import { messageOf } from '../model/errors';
import { readLogSigns } from '../model/log-signs';
import { reconcile, type Sighting, wantsTraces } from '../model/reconcile';
import { mebibyte } from '../model/units';
import type { Scheduler } from '../schedulers/scheduler';
import { accept } from './confirm';
import { commitAndMend } from './mend';
import type { QueueView } from './queue-view';
import type { TrackedRun } from './tracked-run';

export interface Lookout {
  host: Host;
  scheduler: Scheduler | null;
  config: ClusterConfig;
}

async function readReports(tracked: TrackedRun, host: Host, view: QueueView | null): Promise<Map<number, Report>> {
  const { launcher: source, run } = tracked;
  const live = [...tracked.live.values()];
  const unclaimed = live.filter(({ watch }) => watch.report === null);
  const toRevoke = unclaimed.filter(({ watch }) => watch.stop);
  if (toRevoke.length > 0) await source.revoke(host, run, toRevoke);
  // A report that has ended changes only if its job is requeued, which a listing shows.
  const mayChange = ({ watch: { report, requeuedAfter } }: LiveAttempt) =>
    report !== null &&
    !report.revoked &&
    (view !== null || report.exitCode === null || report.entries <= requeuedAfter);
  const reports = await source.readReports(host, run, live.filter(mayChange), unclaimed);
  const { metrics } = run.spec;
  if (!metrics) return reports;
  const ended = live.filter(({ chunk }) => (reports.get(chunk)?.exitCode ?? null) !== null);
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

/** Gives whether anything changed. Looks at one run never overlap, and the listing is older than the files read here. */
export async function look(tracked: TrackedRun, lookout: Lookout, view: QueueView | null): Promise<boolean> {
  let reports = new Map<number, Report>();
  let traces = new Map<number, Traces>();
  let begunJobs = new Set<string>();
  const jobOf = ({ array, task }: Attempt) => `${array} ${task}`;
  const sighting = (attempt: LiveAttempt): Sighting => ({
    groupBegan: begunJobs.has(jobOf(attempt)),
    queue: view?.sighting(tracked.arrayOf(attempt), attempt.task),
    report: reports.get(attempt.chunk),
    traces: traces.get(attempt.chunk),
  });
  const concerned = () =>
    view || begunJobs.size > 0
      ? [...tracked.live.values()].filter(
          (attempt) => view ?? (reports.has(attempt.chunk) || begunJobs.has(jobOf(attempt))),
        )
      : [...reports.keys()].flatMap((chunk) => tracked.live.get(chunk) ?? []);

  try {
    reports = await readReports(tracked, lookout.host, view);
    const begun = [...reports].flatMap(([chunk, { revoked }]) => (revoked ? [] : (tracked.live.get(chunk) ?? [])));
    begunJobs = new Set(
      begun.filter((attempt) => tracked.arrayOf(attempt).grouped && !attempt.watch.report).map(jobOf),
    );
    traces = await readTraces(
      tracked,
      lookout,
      concerned().filter((attempt) => wantsTraces(attempt, sighting(attempt))),
      reports,
    );
    tracked.setTrouble('files', null);
  } catch (error) {
    reports = new Map();
    begunJobs.clear();
    tracked.setTrouble('files', messageOf(error));
  }

  const now = Date.now();
  const changed: Attempt[] = [];
  for (const attempt of concerned()) {
    // Without the files nothing is decided, except that a killed job is gone.
    if (tracked.troubles.files && attempt.watch.stop?.ifUnstarted !== false) continue;
    const next = reconcile(attempt, sighting(attempt), {
      array: tracked.arrayOf(attempt),
      now,
      fileLatencyMs: lookout.config.fileLatencyMs,
      memoryPercent: tracked.run.spec.retry.memoryPercent,
    });
    if (!isDeepStrictEqual(next, attempt)) changed.push(next);
  }
  commitAndMend(tracked, { attempts: changed }, lookout.config);

  // A claim proves that a submission went through, whatever its command said.
  for (const attempt of changed) {
    const jobId = reports.get(attempt.chunk)?.jobId;
    if (jobId && tracked.arrayOf(attempt).jobId === null) accept(tracked, tracked.arrayOf(attempt), jobId, null);
  }
  return changed.length > 0;
}
