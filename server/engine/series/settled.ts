import { valuePatternsOf } from '../../formats/log-metrics';
import { type Attempt, hasEnded, isLive, type LaunchedAttempt } from '../../model/attempt/attempt';
import type { Run } from '../../model/run/run';

// So that lines which are not understood are noticed also in a run of short chunks.
const alwaysRead = 5;

/**
 * Whether an attempt has just been settled, and may have left values to read. One that was stopped may not have said so.
 * A run without metrics thus pays nothing for each chunk.
 */
export function leavesFigures(
  change: { before: Attempt | undefined; after: Attempt },
  { spec }: Run,
): change is { before: Attempt | undefined; after: LaunchedAttempt } {
  const { before, after } = change;
  const isNewlySettled = !isLive(after) && hasEnded(after.state) && (!before || isLive(before));
  if (after.kind !== 'launched' || !isNewlySettled || after.startedAt === null) return false;
  const hasSaidSo = Object.keys(after.metrics).length > 0 || valuePatternsOf(spec.metrics).length > 0;
  return hasSaidSo || after.state !== 'done' || after.chunk <= alwaysRead;
}
