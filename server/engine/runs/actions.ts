/** Which chunks an action is aimed at, for every kind of run. */
import type { ResumeRequest } from '../../model/api/views';
import type { Attempt } from '../../model/attempt/attempt';
import { type Action, type ChunkState, causeOfCell, reachedBy, stateOfCell } from '../../model/attempt/states';
import { parseChunkList } from '../../model/ranges';
import { chunksOf, type RunEvent } from '../../model/run/events';
import { noRequest, type Request } from '../../model/run/resources';
import { doubled } from '../../model/run/retry';
import { parseDuration, parseSize } from '../../model/units';
import type { TrackedRun } from './tracked-run';

export const actionEvents = (action: Action, chunks: readonly number[], request: Request): RunEvent[] =>
  chunks.length > 0 ? [{ type: 'action', action, chunks: chunksOf(chunks), request }] : [];

/** What a resume with `raise` changes. Another tool's request is not ours to double. */
export function raisedRequest(tracked: TrackedRun, chunk: number, last: Attempt | undefined): Request {
  if (last?.kind === 'adopted') return noRequest;
  return doubled(tracked.resourcesOf(chunk), causeOfCell(tracked.cellOf(chunk)), last);
}

export function chosenChunks({ cells }: TrackedRun, only: string | undefined): number[] {
  return only === undefined ? Array.from(cells, (_, i) => i + 1) : parseChunkList(only, cells.length);
}

/** The chunks that an action reaches, and the request that was typed for them. */
export function aim(tracked: TrackedRun, action: Action, request: ResumeRequest) {
  const { only, memory, time, cause, unfinished, redo } = request;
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
