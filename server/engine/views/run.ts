import { adviceFor } from '../../model/analysis/advice';
import { axisLength, membersOf } from '../../model/run/axes';
import { commonest, groupBy } from '../../model/lists';
import { formatRanges, numbersIn } from '../../model/ranges';
import { causeOfCell, toCell } from '../../model/attempt/states';
import { round } from '../../model/analysis/statistics';
import { sharedBy, signatureOf } from '../../model/analysis/triage';
import type { Attempt } from '../../model/attempt/attempt';
import type { FailureGroup, RunView } from '../../model/api/views';
import { isPicture } from '../../model/run/outputs';
import { submitFolderOf } from '../../model/run/run';
import { axesAsNamed } from '../../model/run/sparse';
import { describeStall, type Stall } from '../../model/run/stall';
import { wholeIdOf } from '../../model/steps/names';
import { plural } from '../../model/units';
import { shortDigest } from '../../system/digest';
import type { Home } from '../../system/paths';
import { raisedRequest } from '../runs/actions';
import { chunksFolder } from '../outputs/paths';
import type { TrackedRun } from '../runs/tracked-run';
import { usageOf } from './cost';
import { figuresOf } from './figures';
import { redoWarning } from './outputs';
import { rateLimited } from './rate-limited';
import { timeLeft } from './time-left';

/** A folder that is gone matters to every chunk that is not done. A tool that has stopped matters once nothing else moves. */
function stallOf({ run, counts, cells, state }: TrackedRun): Stall | null {
  const matters =
    run.stall?.remedy === 'update'
      ? counts.done + counts.skipped < cells.length
      : counts.waiting > 0 && state !== 'running';
  return matters ? run.stall : null;
}

function describeBlocked({ counts, driver }: TrackedRun): string | null {
  const reasons = counts.held > 0 ? driver.blocked() : [];
  if (reasons.length === 0) return null;
  const remedy = driver.traits.can.includes('correct') ? 'Correct the run, or resume it with another request.' : '';
  const why = `${reasons.length > 1 ? 'One of them: ' : ''}${commonest(reasons)}`;
  return `${plural(reasons.length, 'chunk')} cannot start. ${why} ${remedy}`.trim();
}

/** Of the run by itself. `views/whole.ts` adds what it has of its merge and the other steps. */
export function runView(tracked: TrackedRun, home: Home): RunView {
  const { run, counts, troubles, driver } = tracked;
  const { can, version, resumeWarning } = driver.traits;
  const { spec, tally } = run;
  const stall = stallOf(tracked);
  const axes = axesAsNamed(spec.axes);
  const guarded = [...numbersIn(run.guard.held ?? [])].filter((chunk) => tracked.cellOf(chunk) === toCell('held'));
  return {
    id: run.id,
    name: spec.name,
    source: run.source,
    cluster: run.cluster,
    folder: run.folder || null,
    submitFolder: submitFolderOf(run),
    createdAt: new Date(run.createdAt).toISOString(),
    startedAt: new Date(Math.min(tally.firstAt ?? Infinity, run.createdAt)).toISOString(),
    state: tracked.state,
    stale: driver.isActive ? (troubles.queue ?? troubles.files ?? troubles.orders ?? null) : null,
    watchedOnly: can.length === 0,
    can: [...can],
    resumeWarning,
    redoWarning: can.includes('redo') ? redoWarning(tracked) : null,
    warnings: spec.warnings ?? [],
    notice:
      (stall && describeStall(stall, wholeIdOf(run))) ??
      run.guard.message ??
      describeBlocked(tracked) ??
      (counts.waiting > 0 ? troubles.submit : null) ??
      troubles.disk ??
      troubles.fetch ??
      troubles.source ??
      null,
    ...(guarded.length > 0 && { guarded: formatRanges(guarded) }),
    setupFailure: run.setupFailure,
    stall,
    total: tracked.cells.length,
    shape: axes.map((axis) => ({ name: axis.name, length: axisLength(axis) })),
    columns: axes.flatMap((axis) => membersOf(axis).slice(1)).map(({ name }) => name),
    pictures: spec.outputs.filter(isPicture).map(({ name }) => name),
    version,
    counts: { ...counts },
    advice: [...adviceFor(run, tracked.cells.length), ...Object.values(run.series.omissions)],
    pending: driver.pending().size,
    maxRunning: spec.maxRunning,
    memoryBytes: spec.resources.memoryBytes ?? tally.askedBytes ?? null,
    peakBytes: tally.peakBytes,
    meanSeconds: tally.timed > 0 ? round(tally.seconds / tally.timed) : null,
    timeLeft: timeLeft(tracked),
    usage: usageOf([tracked]),
    collection: {
      fetched: tally.fetched,
      merged: run.collection.mergedAt !== null,
      bytes: tally.fetchedBytes,
      folder: spec.outputs.some(({ mergeTo }) => mergeTo === undefined) ? chunksFolder(home, run) : null,
    },
    series: { curves: run.series.curves, revision: run.series.revision },
    ...(spec.step && { step: { name: spec.step.name, whole: spec.step.whole, after: spec.step.after } }),
    ...(run.awaits && { awaits: run.awaits }),
  };
}

const maxGroups = 12;

const largest = (values: (number | null)[]) =>
  values.reduce((most, value) => Math.max(most ?? 0, value ?? 0) || null, null);

/** By cause and by error line; the largest group first. Without `nodesInUse`, no group is said to share a node. */
export function groupFailures(tracked: TrackedRun, nodesInUse = 0, failures?: Attempt[]): FailureGroup[] {
  if (tracked.counts.failed === 0) return [];
  const { axes } = tracked.run.spec;
  const attempts = new Map((failures ?? tracked.store.attempts.failures()).map((attempt) => [attempt.chunk, attempt]));
  const failed: number[] = [];
  tracked.cells.forEach((cell, i) => causeOfCell(cell) && failed.push(i + 1));
  const bySignature = groupBy(failed, (chunk) => {
    const cause = causeOfCell(tracked.cellOf(chunk));
    const attempt = attempts.get(chunk);
    return attempt?.cause === cause ? signatureOf(attempt, axes) : cause;
  });
  const groups = [...bySignature].sort(([, a], [, b]) => b.length - a.length);
  // Hundreds of different messages are no summary, so the rare ones are joined by cause.
  const rare = groupBy(
    groups.slice(maxGroups).flatMap(([, chunks]) => chunks),
    (chunk) => `rare ${tracked.cellOf(chunk)}`,
  );
  return [...groups.slice(0, maxGroups), ...rare].map(([signature, chunks], i) => {
    const cause = causeOfCell(tracked.cellOf(chunks[0] ?? 0)) ?? 'lost';
    const example = cause === 'submit' || i >= maxGroups ? undefined : attempts.get(chunks[0] ?? 0);
    const next = chunks.map((chunk) => raisedRequest(tracked, chunk, attempts.get(chunk)));
    return {
      key: shortDigest(signature ?? ''),
      cause,
      exitCode: cause === 'exit' ? (example?.exitCode ?? null) : null,
      count: chunks.length,
      chunks: formatRanges(chunks),
      shared: sharedBy(
        axes,
        chunks,
        chunks.map((chunk) => attempts.get(chunk)?.node ?? null),
        nodesInUse,
      ),
      evidence:
        cause === 'submit'
          ? tracked.run.refusal
          : (example?.evidence ?? (i >= maxGroups ? 'Their messages differ.' : null)),
      errorLine: example?.errorLine ?? null,
      nextMemoryBytes: largest(next.map(({ memoryBytes }) => memoryBytes)),
      nextTimeSeconds: largest(next.map(({ timeSeconds }) => timeSeconds)),
    };
  });
}

export const failureGroups = rateLimited(async (tracked: TrackedRun) => {
  if (tracked.counts.failed === 0) return [];
  const failures = tracked.store.attempts.failures();
  const nodes = new Set(failures.flatMap(({ node }) => node ?? []));
  // Only if all failed on one node does it take every chunk's figures to tell whether there were others.
  if (nodes.size === 1 && failures.length > 1) return groupFailures(tracked, (await figuresOf(tracked)).nodes.size);
  return groupFailures(tracked, nodes.size, failures);
});
