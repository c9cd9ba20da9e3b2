/** Kill, hold and resume. Each is stored, and so acknowledged, before anything is sent to the cluster. */
import { applyAction, type Request, raised, restingState } from '../model/actions';
import { type Attempt, secondsRun } from '../model/attempt';
import { parseChunkList } from '../model/ranges';
import { type Action, causeOfCell, reachedBy, stateOfCell, toCell } from '../model/states';
import { parseDuration, parseSize } from '../model/units';
import type { ActionResult, ResumeRequest } from '../model/views';
import type { TrackedRun } from './tracked-run';

/** What a resume with `raise` asks for. */
export function raisedRequest(tracked: TrackedRun, chunk: number, last: Attempt | undefined): Request {
  const used = { peakBytes: last?.peakBytes ?? null, seconds: last ? secondsRun(last) : null };
  return raised(tracked.resourcesOf(chunk), causeOfCell(tracked.cellOf(chunk)), used);
}

/** The chunks that an action reaches, and the request that was typed for them. */
export function aim(tracked: TrackedRun, action: Action, { only, memory, time }: ResumeRequest) {
  const total = tracked.cells.length;
  const chosen = only === undefined ? Array.from({ length: total }, (_, i) => i + 1) : parseChunkList(only, total);
  const typed: Partial<Request> = {
    ...(memory === undefined ? {} : { memoryBytes: parseSize(memory) }),
    ...(time === undefined ? {} : { timeSeconds: parseDuration(time) }),
  };
  const reached = chosen.filter((chunk) => reachedBy[action].includes(stateOfCell(tracked.cellOf(chunk))));
  return { reached, skipped: chosen.length - reached.length, typed };
}

export function act(tracked: TrackedRun, action: Action, request: ResumeRequest): ActionResult {
  const { reached, skipped, typed } = aim(tracked, action, request);
  const { raise } = request;
  const attempts: Attempt[] = [];
  const cells = new Map<number, number>();
  const requests = new Map<number, Request>();
  for (const chunk of reached) {
    const current = tracked.resourcesOf(chunk);
    const ranOut = raise && causeOfCell(tracked.cellOf(chunk)) !== null;
    const { memoryBytes, timeSeconds } = {
      ...(ranOut ? raisedRequest(tracked, chunk, tracked.store.attempts.ofChunk(chunk).at(-1)) : current),
      ...typed,
    };
    const asksOtherwise = memoryBytes !== current.memoryBytes || timeSeconds !== current.timeSeconds;
    if (asksOtherwise) requests.set(chunk, { memoryBytes, timeSeconds });
    const live = tracked.live.get(chunk);
    if (live) attempts.push(applyAction(live, action, asksOtherwise));
    else cells.set(chunk, toCell(restingState[action]));
  }
  tracked.clicks++;
  tracked.commit({ attempts, cells, requests });
  return { reached: reached.length, skipped };
}
