import { type Attempt, hasEnded } from '../../model/attempt/attempt';
import { axisLabel, axisLength, coordinatesOf, membersOf, positionsOf } from '../../model/run/axes';
import { badInput, UserError } from '../../model/errors';
import { jobLabel } from '../../model/cluster/job';
import { byUrgency, type Cause, type ChunkState, causeOfCell, stateOfCell } from '../../model/attempt/states';
import { iso } from '../../model/units';
import type { AttemptView, ChunkDetail, ChunkPage, ChunkView } from '../../model/api/views';
import type { Home } from '../../system/paths';
import { raisedRequest } from '../runs/actions';
import { transfersOf } from '../outputs/paths';
import type { TrackedRun } from '../runs/tracked-run';
import { linksOfChunk } from '../steps/reasons';
import { columnOf, figuresOf } from './figures';

function attemptView({ driver }: TrackedRun, attempt: Attempt): AttemptView {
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
  return tracked.store.attempts.ofChunk(chunk);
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

export function chunkDetail(tracked: TrackedRun, index: number, home: Home): ChunkDetail {
  const { driver } = tracked;
  const view = chunkView(tracked, index);
  const last = attemptsOf(tracked, index).at(-1);
  const next = raisedRequest(tracked, index, last);
  const logPath = last && driver.filesOf(last).log;
  const log = logPath ? [{ name: 'log', bytes: null, remote: logPath, local: null }] : [];
  const outputs = last ? transfersOf(tracked, last, home) : [];
  return {
    ...view,
    why: why(tracked, view, last),
    nextMemoryBytes: next.memoryBytes,
    nextTimeSeconds: next.timeSeconds,
    pending: driver.pending().get(index) ?? null,
    variables: driver.variablesOf(index, last),
    ...linksOfChunk(tracked, index),
    files: [
      ...outputs.map(({ name, bytes, remote, local }) => ({
        name,
        bytes,
        remote,
        local: last?.fetched ? local : null,
      })),
      ...log,
    ],
  };
}

export interface ChunkQuery {
  offset: number;
  limit: number;
  states?: ChunkState[];
  cause?: Cause;
  sort: string;
  order: 'asc' | 'desc';
}

/** Each chunk's place in the order; NaN where it lacks the figure. */
async function rankOf(tracked: TrackedRun, sort: string): Promise<(chunk: number) => number> {
  const [kind = '', name = ''] = sort.split(/:(.*)/s);
  const { axes } = tracked.run.spec;
  const axisIndex = axes.findIndex((one) => membersOf(one).some((member) => member.name === name));
  const axis = axes.flatMap(membersOf).find((member) => member.name === name);
  if (kind === 'index') return (chunk) => chunk;
  if (kind === 'state') return (chunk) => byUrgency.indexOf(stateOfCell(tracked.cellOf(chunk)));
  if (kind === 'axis' && axis) {
    // Numbers sort by value, and other values as the run file lists them.
    const numbers = Array.from({ length: axisLength(axis) }, (_, position) => Number(axisLabel(axis, position)));
    const firsts = new Map(numbers.map((_, position) => [axisLabel(axis, position), position] as const).reverse());
    const ranks = numbers.some(Number.isNaN)
      ? numbers.map((_, position) => firsts.get(axisLabel(axis, position)))
      : numbers;
    return (chunk) => ranks[positionsOf(axes, chunk)[axisIndex] ?? 0] ?? 0;
  }
  if (kind === 'axis') throw badInput(`This run has no axis "${name}" to sort by.`);
  const figures = await figuresOf(tracked);
  if (kind === 'node') {
    const ranks = new Map<string | null, number>([...figures.nodes.keys()].sort().map((node, rank) => [node, rank]));
    return (chunk) => ranks.get(figures.node[chunk - 1] ?? null) ?? Number.NaN;
  }
  const values = columnOf(figures, sort);
  return (chunk) => values[chunk - 1] ?? Number.NaN;
}

export async function chunkPage(tracked: TrackedRun, query: ChunkQuery): Promise<ChunkPage> {
  const { offset, limit, states, cause, sort, order } = query;
  const rank = await rankOf(tracked, sort);
  const keys = new Float64Array(tracked.cells.length + 1);
  const chunks: number[] = [];
  tracked.cells.forEach((cell, i) => {
    if ((states && !states.includes(stateOfCell(cell))) || (cause && causeOfCell(cell) !== cause)) return;
    const key = rank(i + 1) * (order === 'asc' ? 1 : -1);
    // Those without the figure come last in either order.
    keys[i + 1] = Number.isNaN(key) ? Number.MAX_VALUE : key;
    chunks.push(i + 1);
  });
  chunks.sort((a, b) => (keys[a] ?? 0) - (keys[b] ?? 0));
  return {
    total: chunks.length,
    chunks: chunks.slice(offset, offset + limit).map((chunk) => chunkView(tracked, chunk)),
  };
}
