import { valuePatternsOf } from '../../formats/log-metrics';
import { type Attempt, hasEnded, isLive, type LaunchedAttempt } from '../../model/attempt/attempt';
import type { Run } from '../../model/run/run';

// So that lines which are not understood are noticed also in a run of short chunks.
const alwaysRead = 5;

/** One that has succeeded has said whether it gave any values, so a run without metrics pays nothing for each chunk. */
export function mayHaveFigures({ startedAt, state, chunk, metrics }: LaunchedAttempt, { spec }: Run): boolean {
  if (startedAt === null) return false;
  return (
    state !== 'done' ||
    chunk <= alwaysRead ||
    Object.keys(metrics).length > 0 ||
    valuePatternsOf(spec.metrics).length > 0
  );
}

/** Whether an attempt has just been settled, and may have left values to read. */
export function leavesFigures(
  change: { before: Attempt | undefined; after: Attempt },
  run: Run,
): change is { before: Attempt | undefined; after: LaunchedAttempt } {
  const { before, after } = change;
  const isNewlySettled = !isLive(after) && hasEnded(after.state) && (!before || isLive(before));
  return after.kind === 'launched' && isNewlySettled && mayHaveFigures(after, run);
}
