/** Puts chunks back to waiting, held or skipped, whatever they are doing. */
import { discard } from '../../model/attempt/intents';
import { cellAtRest, type Rest, toCell } from '../../model/attempt/states';
import { chunksOf, type RunEvent } from '../../model/run/events';
import { type AttemptChange, type Change, changing } from '../runs/change';
import type { TrackedRun } from '../runs/tracked-run';

/** Their jobs are ended, and their results no longer count. */
export function putToRest(tracked: TrackedRun, rests: ReadonlyMap<number, Rest>): Change {
  const attempts: AttemptChange[] = [];
  const cells = new Map<number, number>();
  for (const [chunk, rest] of rests) {
    const live = tracked.live.get(chunk);
    if (live) attempts.push(changing(live, (present) => discard(present, rest)));
    else cells.set(chunk, cellAtRest(rest));
  }
  return { attempts, cells };
}

/** The same, for what follows from a change elsewhere. The event names the chunks that lose a result or a job. */
export function outdate(tracked: TrackedRun, rests: ReadonlyMap<number, Rest>, by: 'inputs' | 'values'): void {
  if (rests.size === 0) return;
  const losesWork = (chunk: number) =>
    tracked.cellOf(chunk) === toCell('done') || tracked.live.get(chunk)?.redone === false;
  const chunks = [...rests].flatMap(([chunk, rest]) => (rest !== 'without-inputs' && losesWork(chunk) ? chunk : []));
  const events: RunEvent[] = chunks.length > 0 ? [{ type: 'outdated', chunks: chunksOf(chunks), by }] : [];
  tracked.commit({ ...putToRest(tracked, rests), events });
}
