/** What the user does to a run. Each is stored, and so acknowledged, before anything is sent to the cluster. */
import type { Host } from '../../hosts/host';
import { applyAction, restart, restingState } from '../../model/attempt/intents';
import { type Attempt, outcome } from '../../model/attempt/attempt';
import { badInput } from '../../model/errors';
import { parseChunkList } from '../../model/ranges';
import { noRequest, type Request, withRequest } from '../../model/run/resources';
import { doubled } from '../../model/run/retry';
import type { RunEvent } from '../../model/run/run';
import { type Action, type ChunkState, causeOfCell, reachedBy, stateOfCell, toCell } from '../../model/attempt/states';
import { formatDuration, formatSize, parseDuration, parseSize } from '../../model/units';
import type { ActionResult, ResumeRequest } from '../../model/api/views';
import { nameChunks, withdrawOutdated } from '../launched/retries';
import { unfinishedByArray } from '../launched/throttles';
import type { TrackedRun } from './tracked-run';

export const byUser = (text: string): RunEvent => ({ actor: 'you', text });

const verbs: Record<Action, string> = { kill: 'Killed', hold: 'Held', resume: 'Resumed' };

export function actionEvents(
  action: Action,
  chunks: readonly number[],
  { memoryBytes, timeSeconds }: Request,
): RunEvent[] {
  const amounts = [memoryBytes && formatSize(memoryBytes), timeSeconds && formatDuration(timeSeconds)].filter(Boolean);
  return chunks.length > 0
    ? [byUser(`${verbs[action]} ${nameChunks(chunks)}${amounts.length > 0 ? ` with ${amounts.join(' and ')}` : ''}.`)]
    : [];
}

/** What a resume with `raise` changes. */
export function raisedRequest(tracked: TrackedRun, chunk: number, last: Attempt | undefined): Request {
  return last?.found ? noRequest : doubled(tracked.resourcesOf(chunk), causeOfCell(tracked.cellOf(chunk)), last);
}

function chosenChunks({ cells }: TrackedRun, only: string | undefined): number[] {
  return only === undefined ? Array.from(cells, (_, i) => i + 1) : parseChunkList(only, cells.length);
}

/** The chunks that an action reaches, and the request that was typed for them. */
export function aim(
  tracked: TrackedRun,
  action: Action,
  { only, memory, time, cause, unfinished, redo }: ResumeRequest,
) {
  const typed = {
    memoryBytes: memory === undefined ? null : parseSize(memory),
    timeSeconds: time === undefined ? null : parseDuration(time),
  };
  const states: ChunkState[] = [
    ...reachedBy[action],
    ...(unfinished ? reachedBy.kill : []),
    ...(redo ? (['done'] as const) : []),
  ];
  const chosen = chosenChunks(tracked, only);
  const reached = chosen.filter((chunk) => {
    const cell = tracked.cellOf(chunk);
    return states.includes(stateOfCell(cell)) && (cause === undefined || causeOfCell(cell) === cause);
  });
  return { reached, skipped: chosen.length - reached.length, typed };
}

export function act(tracked: TrackedRun, action: Action, request: ResumeRequest): ActionResult {
  const { reached, skipped, typed } = aim(tracked, action, request);
  const attempts: Attempt[] = [];
  const cells = new Map<number, number>();
  const requests = new Map<number, Request>();
  const lastOf = (chunk: number) => tracked.store.attempts.ofChunk(chunk).at(-1);
  for (const chunk of reached) {
    const state = stateOfCell(tracked.cellOf(chunk));
    const raised = request.raise && state === 'failed' ? raisedRequest(tracked, chunk, lastOf(chunk)) : noRequest;
    const change = {
      memoryBytes: typed.memoryBytes ?? raised.memoryBytes,
      timeSeconds: typed.timeSeconds ?? raised.timeSeconds,
    };
    const current = tracked.resourcesOf(chunk);
    const asksOtherwise = withRequest(current, change) !== current;
    if (asksOtherwise) requests.set(chunk, tracked.requestWith(chunk, change));
    const live = tracked.live.get(chunk);
    if (state === 'done') {
      // A success that is not confirmed yet is let go too: its job has done all that it will.
      const last = live ?? lastOf(chunk);
      if (last?.state === 'done') attempts.push({ ...last, watch: null, redone: true });
      cells.set(chunk, toCell('waiting'));
    } else if (!live) cells.set(chunk, toCell(restingState[action]));
    else if (reachedBy[action].includes(state)) attempts.push(applyAction(live, action, asksOtherwise));
    else if (state !== 'waiting' || !live.watch.next) attempts.push(restart(live));
  }
  tracked.clicks++;
  const run =
    action === 'resume' && tracked.run.guard.message ? { guard: { isArmed: false, message: null } } : undefined;
  tracked.commit({ attempts, cells, requests, run, events: actionEvents(action, reached, typed) });
  return { reached: reached.length, skipped };
}

/** For chunks whose job is gone. Whatever outputs they left count as their result. */
export async function markDone(tracked: TrackedRun, host: Host, only: string): Promise<ActionResult> {
  const { launcher, run } = tracked;
  const chosen = chosenChunks(tracked, only);
  const isIdle = (chunk: number) =>
    !tracked.live.has(chunk) && ['failed', 'killed', 'held'].includes(stateOfCell(tracked.cellOf(chunk)));
  const lasts = chosen.filter(isIdle).flatMap((chunk) => tracked.store.attempts.ofChunk(chunk).at(-1) ?? []);
  if (lasts.length > 0) await launcher.markDone(host, run, lasts);
  const reports = lasts.length > 0 ? await launcher.readReports(host, run, lasts, []) : null;
  const reached = chosen.filter(isIdle);
  const attempts = lasts
    .filter(({ chunk }) => isIdle(chunk))
    .map((last) => ({
      ...last,
      ...outcome('done', `It was marked done by hand. Before that: ${last.evidence ?? last.state}`),
      ...{ outputs: reports?.get(last.chunk)?.outputs ?? [], fetched: false, redone: false },
    }));
  const events = reached.length > 0 ? [byUser(`Marked ${nameChunks(reached)} done.`)] : [];
  tracked.commit({ attempts, events, cells: new Map(reached.map((chunk) => [chunk, toCell('done')])) });
  const note = 'Only a chunk that failed, was killed or is held, and whose job is surely gone, can be marked done.';
  return {
    reached: reached.length,
    skipped: chosen.length - reached.length,
    ...(reached.length < chosen.length && { note }),
  };
}

export function setMaxRunning(tracked: TrackedRun, maxRunning: number | null): void {
  if (tracked.source.kind !== 'launcher') throw badInput('An adopted run keeps the limit that its own tool gave it.');
  // Every array runs at least one job, so more arrays than that must be made into fewer.
  const areTooMany = unfinishedByArray(tracked).size > (maxRunning ?? Infinity);
  tracked.clicks++;
  tracked.commit({
    run: { spec: { ...tracked.run.spec, maxRunning } },
    attempts: withdrawOutdated(tracked, () => areTooMany),
    events: [byUser(maxRunning === null ? 'Lifted the limit on jobs at once.' : `Set maxRunning to ${maxRunning}.`)],
  });
}
