import { pendingAction } from '../../model/actions';
import { axisLength } from '../../model/axes';
import { groupBy } from '../../model/lists';
import { formatRanges } from '../../model/ranges';
import { causeOfCell, causes } from '../../model/states';
import { round, timeLeft } from '../../model/statistics';
import type { FailureGroup, RunView } from '../../model/views';
import type { Home } from '../../system/paths';
import { raisedRequest } from '../actions';
import { outputsFolder } from '../fetcher';
import type { TrackedRun } from '../tracked-run';

export function runView(tracked: TrackedRun, home: Home): RunView {
  const { run, counts, troubles } = tracked;
  const { spec, tally } = run;
  let pending = 0;
  for (const attempt of tracked.live.values()) if (pendingAction(attempt)) pending++;
  return {
    id: run.id,
    name: spec.name,
    source: run.source,
    cluster: run.cluster,
    folder: run.folder || null,
    createdAt: new Date(run.createdAt).toISOString(),
    state: tracked.state,
    stale: tracked.isActive ? (troubles.queue ?? troubles.files ?? null) : null,
    notice: (counts.waiting > 0 ? troubles.submit : null) ?? troubles.fetch ?? troubles.source ?? null,
    total: tracked.cells.length,
    shape: spec.axes.map((axis) => ({ name: axis.name, length: axisLength(axis) })),
    counts: { ...counts },
    pending,
    maxRunning: spec.maxRunning,
    memoryBytes: spec.resources.memoryBytes,
    peakBytes: tally.peakBytes,
    meanSeconds: tally.timed > 0 ? round(tally.seconds / tally.timed) : null,
    timeLeft: timeLeft(tally, counts, tracked.concurrency),
    collection: {
      fetched: tally.fetched,
      merged: false,
      bytes: tally.fetchedBytes,
      folder: spec.outputs.length > 0 ? outputsFolder(home, run) : null,
    },
  };
}

const largest = (values: (number | null)[]) =>
  values.reduce((most, value) => Math.max(most ?? 0, value ?? 0) || null, null);

/** By cause, and for exits by code; the largest group first. */
export function failureGroups(tracked: TrackedRun): FailureGroup[] {
  const attempts = new Map(tracked.store.attempts.failures().map((attempt) => [attempt.chunk, attempt]));
  const failed: number[] = [];
  tracked.cells.forEach((cell, i) => causeOfCell(cell) && failed.push(i + 1));
  const byCause = groupBy(failed, (chunk) => causeOfCell(tracked.cellOf(chunk)));
  const groups = causes.flatMap((cause) => {
    const byCode = groupBy(byCause.get(cause) ?? [], (chunk) =>
      cause === 'exit' ? (attempts.get(chunk)?.exitCode ?? null) : null,
    );
    return [...byCode].map(([exitCode, chunks]): FailureGroup => {
      const example = attempts.get(chunks[0] ?? 0);
      const next = chunks.map((chunk) => raisedRequest(tracked, chunk, attempts.get(chunk)));
      return {
        cause,
        exitCode,
        count: chunks.length,
        chunks: formatRanges(chunks),
        evidence: cause === 'submit' ? tracked.run.refusal : (example?.evidence ?? null),
        errorLine: cause === 'submit' ? null : (example?.errorLine ?? null),
        nextMemoryBytes: cause === 'memory' ? largest(next.map(({ memoryBytes }) => memoryBytes)) : null,
        nextTimeSeconds: cause === 'time' ? largest(next.map(({ timeSeconds }) => timeSeconds)) : null,
      };
    });
  });
  return groups.sort((a, b) => b.count - a.count);
}
