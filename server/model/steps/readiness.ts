/** When a chunk may start, and when its inputs make it run again or be skipped. */
import { type Attempt, isLive } from '../attempt/attempt';
import { wantedAfter } from '../attempt/intents';
import { cellAtRest, type Rest, stateOfCell, toCell } from '../attempt/states';

export const isSkipped = (cell: number) => stateOfCell(cell) === 'skipped';

/** Later chunks need not wait for it. A success counts once the scheduler has confirmed it. */
export const isSettledInput = (cell: number, hasLiveAttempt: boolean) =>
  isSkipped(cell) || (cell === toCell('done') && !hasLiveAttempt);

interface InputNews {
  /** What its last attempt was given is no longer what a new one would be. */
  isOutdated: boolean;
  /** All its inputs from some step are skipped. */
  lacksInputs: boolean;
}

/** What the chunk must become. Null if it stays as it is. A hold, a kill and a skip are the user's, and stand. */
export function restAfter(cell: number, live: Attempt | undefined, news: InputNews): Rest | null {
  if (cell === cellAtRest('skipped')) return null;
  if (news.lacksInputs !== (cell === cellAtRest('without-inputs')))
    return news.lacksInputs ? 'without-inputs' : 'waiting';
  if (!news.isOutdated) return null;
  if (live && isLive(live)) return live.redone ? null : wantedAfter(live);
  return ['done', 'failed'].includes(stateOfCell(cell)) ? 'waiting' : null;
}
