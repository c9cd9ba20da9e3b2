import { type Attempt, hasEnded } from '../../model/attempt/attempt';
import { coordinatesOf } from '../../model/run/axes';
import { UserError } from '../../model/errors';
import { jobLabel } from '../../model/cluster/job';
import { causeOfCell, stateOfCell } from '../../model/attempt/states';
import { iso } from '../../model/units';
import type { AttemptView, ChunkDetail, ChunkView } from '../../model/api/views';
import { keptOutputs } from '../../sources/native/kept';
import type { Home } from '../../system/paths';
import { raisedRequest } from '../runs/actions';
import { copyOf } from '../outputs/copies';
import { transfersOf } from '../outputs/paths';
import type { TrackedRun } from '../runs/tracked-run';
import { linksOfChunk } from '../steps/reasons';
import { usageOfTry } from './cost';

function attemptView({ driver, store }: TrackedRun, attempt: Attempt): AttemptView {
  const { job, memoryBytes, timeSeconds, version } = driver.jobOf(attempt);
  const { number, state, node, cause, evidence, errorLine, exitCode, peakBytes, phases } = attempt;
  return {
    number,
    state,
    node,
    cause,
    evidence,
    errorLine,
    exitCode,
    peakBytes,
    ...usageOfTry(store.usage.get(attempt.chunk, number)),
    phases,
    jobId: job && jobLabel(job),
    submittedAt: iso(attempt.submittedAt),
    startedAt: iso(attempt.startedAt),
    endedAt: iso(attempt.endedAt),
    provisional: hasEnded(state) && driver.isLive(attempt),
    memoryBytes,
    timeSeconds,
    metrics: attempt.metrics,
    version,
  };
}

export function attemptsOf(tracked: TrackedRun, chunk: number): Attempt[] {
  const total = tracked.cells.length;
  if (chunk < 1 || chunk > total)
    throw new UserError('not-found', `This run has chunks 1 to ${total}, and no chunk ${chunk}.`);
  return tracked.store.attempts.shownOfChunk(chunk);
}

export function chunkView(tracked: TrackedRun, index: number): ChunkView {
  const cell = tracked.cellOf(index);
  return {
    index,
    at: coordinatesOf(tracked.run.spec.axes, index),
    state: stateOfCell(cell),
    cause: causeOfCell(cell),
    attempts: attemptsOf(tracked, index).map((attempt) => attemptView(tracked, attempt)),
  };
}

function why({ driver }: TrackedRun, view: ChunkView, last: Attempt | undefined): string | null {
  const isItsDoing = last?.state === view.state && last.cause === view.cause && !(last.redone && view.state !== 'done');
  return isItsDoing ? last.evidence : driver.explain(view, last);
}

/** Why a merge on the cluster waits or has failed, or what it has to say of its result. */
export function describeMerge(merge: TrackedRun): string | null {
  const view = chunkView(merge, 1);
  const last = merge.lastOf(1);
  return (view.cause === 'exit' ? last?.errorLine : null) ?? why(merge, view, last);
}

/** Its outputs, where they are now, and then its log. */
function filesOf(tracked: TrackedRun, attempt: Attempt, home: Home): ChunkDetail['files'] {
  const { run, driver } = tracked;
  const { chunk, state, fetched } = attempt;
  const recorded = transfersOf(tracked, attempt, home).map(({ name, bytes, remote }) => {
    const output = run.spec.outputs.find((one) => one.name === name);
    return { name, bytes, remote, local: output && fetched ? copyOf(tracked, home, output, chunk) : null };
  });
  const kept = state === 'done' ? keptOutputs(run) : [];
  const outputs = [
    ...recorded,
    ...kept.map(({ name, pathOf }) => ({ name, bytes: null, remote: pathOf(chunk), local: null })),
  ];
  const { log } = driver.filesOf(attempt);
  return [
    ...outputs.map((file) => ({ ...file, isOutput: true })),
    ...(log ? [{ name: 'log', bytes: null, remote: log, local: null, isOutput: false }] : []),
  ];
}

export function chunkDetail(tracked: TrackedRun, index: number, home: Home): ChunkDetail {
  const { driver } = tracked;
  const view = chunkView(tracked, index);
  const last = attemptsOf(tracked, index).at(-1);
  const next = raisedRequest(tracked, index, last);
  return {
    ...view,
    why: why(tracked, view, last),
    nextMemoryBytes: next.memoryBytes,
    nextTimeSeconds: next.timeSeconds,
    pending: driver.pending().get(index) ?? null,
    variables: driver.variablesOf(index, last),
    ...linksOfChunk(tracked, index),
    files: last ? filesOf(tracked, last, home) : [],
  };
}
