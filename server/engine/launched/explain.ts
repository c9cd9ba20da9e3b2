import type { ChunkView } from '../../model/api/views';
import type { LaunchedAttempt } from '../../model/attempt/attempt';
import { describeStall } from '../../model/run/stall';
import { wholeIdOf } from '../../model/steps/names';
import type { TrackedRun } from '../runs/tracked-run';
import { whyItWaits } from '../steps/reasons';
import type { Whole } from '../steps/whole';

/** Why a chunk is in a state that no attempt explains. */
export function explain(
  whole: Whole,
  tracked: TrackedRun,
  { index: chunk, state, cause }: ChunkView,
  last: LaunchedAttempt | undefined,
): string | null {
  const { run, troubles } = tracked;
  if (cause === 'submit') return run.refusal;
  if (state === 'done') return 'It was marked done by hand.';
  if (state === 'held') return run.guard.message ?? 'It was held from chunkwatch, and has no job in the queue.';
  if (state === 'killed') return 'It was killed from chunkwatch before it had a job.';
  if (state !== 'waiting' && state !== 'skipped') return null;
  const reason = whyItWaits(whole, tracked, chunk);
  if (reason || state === 'skipped') return reason ?? 'It was skipped. A resume that names it brings it back.';
  if (last?.watch) return 'It is submitted again as soon as its last job is surely gone.';
  if (run.stall) return describeStall(run.stall, wholeIdOf(run));
  if (run.spec.step?.after.length && !troubles.submit)
    return 'Its inputs are done, and it goes out with the next array.';
  return troubles.submit ?? 'It is submitted when there is room.';
}
