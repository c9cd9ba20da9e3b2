/** Which chunks an action is aimed at, for every kind of run. */
import type { AgainRequest, ResumeRequest } from '../../model/api/requests';
import type { Attempt } from '../../model/attempt/attempt';
import {
  type Action,
  type ChunkState,
  causeOfCell,
  cellAtRest,
  reachedBy,
  reachedByVerb,
  stateOfCell,
} from '../../model/attempt/states';
import { badInput } from '../../model/errors';
import { parseChunkList } from '../../model/ranges';
import { chunksOf, type RunEvent } from '../../model/run/events';
import { noRequest, type Request } from '../../model/run/resources';
import { raised } from '../../model/run/retry';
import { parseDuration, parseSize } from '../../model/units';
import type { Wish } from '../../sources/source';
import type { TrackedRun } from './tracked-run';

export function actionEvents(action: Action, chunks: readonly number[], wish: Wish): RunEvent[] {
  const { part, memoryBytes, timeSeconds } = wish;
  const request = { memoryBytes, timeSeconds };
  return chunks.length > 0 ? [{ type: 'action', action, part, chunks: chunksOf(chunks), request }] : [];
}

/** What a resume with `raise` changes. Another tool's request is not ours to double. */
export function raisedRequest(tracked: TrackedRun, chunk: number, last: Attempt | undefined): Request {
  if (last?.kind === 'adopted') return noRequest;
  const next = tracked.resourcesOf(chunk);
  return raised(last ? tracked.arrayOf(last).resources : next, next, causeOfCell(tracked.cellOf(chunk)), last);
}

export function chosenChunks({ cells }: TrackedRun, only: string | undefined): number[] {
  return only === undefined ? Array.from(cells, (_, i) => i + 1) : parseChunkList(only, cells.length);
}

const typedRequest = ({ memory, time }: AgainRequest): Request => ({
  memoryBytes: memory === undefined ? null : parseSize(memory),
  timeSeconds: time === undefined ? null : parseDuration(time),
});

export function wishOf(request: AgainRequest): Wish {
  const { part, script, scriptText, args, agreed } = request;
  if (scriptText !== undefined && script === undefined) throw badInput('`scriptText` needs `script`, to name it.');
  return { ...typedRequest(request), part, choice: { script, scriptText, args, agreed } };
}

/** The chunks that an action reaches, and the request that was typed for them. A skipped one must be named. */
export function aim(
  tracked: TrackedRun,
  action: Action,
  request: ResumeRequest,
  alsoReaches?: (chunk: number) => boolean,
) {
  const { only, part, cause, unfinished, redo } = request;
  const typed = typedRequest(request);
  if ((request.script ?? request.args) && !tracked.driver.traits.can.includes('run-again'))
    throw badInput('--script and arguments are for jobs that were submitted by hand. For a run file, use --update.');
  const states: ChunkState[] = [
    ...reachedByVerb[part ?? action],
    ...(unfinished ? reachedBy.kill : []),
    ...(redo ? (['done'] as const) : []),
  ];
  const chosen = chosenChunks(tracked, only);
  const reached = chosen.filter((chunk) => {
    const cell = tracked.cellOf(chunk);
    const isBroughtBack = action === 'resume' && !part && only !== undefined && cell === cellAtRest('skipped');
    return (
      (isBroughtBack || states.includes(stateOfCell(cell)) || alsoReaches?.(chunk)) &&
      (cause === undefined || causeOfCell(cell) === cause)
    );
  });
  return { reached, skipped: chosen.length - reached.length, typed };
}
