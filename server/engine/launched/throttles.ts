/** Keeps a run within `maxRunning`, through the scheduler's own throttle on each of its arrays. */
import { hasEnded, type LiveAttempt } from '../../model/attempt/attempt';
import type { Batch } from '../../model/run/batches';
import { sum } from '../../model/lists';
import type { JobArray } from '../../model/run/run';
import { shareThrottle } from '../../model/run/throttle';
import type { Scheduler } from '../../schedulers/scheduler';
import type { QueueView } from '../clusters/listing';
import type { TrackedRun } from '../runs/tracked-run';

/** How many jobs of each array carry one of these attempts. */
function jobsByArray(tracked: TrackedRun, counts: (attempt: LiveAttempt) => boolean): Map<number, number> {
  const tasks = new Map<number, Set<number>>();
  for (const attempt of tracked.live.values()) {
    if (counts(attempt)) tasks.set(attempt.array, (tasks.get(attempt.array) ?? new Set<number>()).add(attempt.task));
  }
  return new Map([...tasks].map(([array, { size }]) => [array, size]));
}

export const unfinishedByArray = (tracked: TrackedRun) =>
  jobsByArray(tracked, ({ state, watch }) => !hasEnded(state) && !watch.report?.revoked);

export function jobsInQueue(tracked: TrackedRun): number {
  const sharesJobs = [...tracked.arrays.values()].some(({ grouped }) => grouped);
  return sharesJobs ? sum([...jobsByArray(tracked, () => true).values()]) : tracked.live.size;
}

const listedSinceLowering = new WeakSet<JobArray>();

/** After a throttle is lowered, only a listing shows that the tasks above it have ended. */
export function lowerCeilings(tracked: TrackedRun, view: QueueView): void {
  const arrays = [...tracked.arrays.values()].flatMap((array) => {
    if (array.throttle === null || array.ceiling === null || array.ceiling <= array.throttle) return [];
    // Not the first: a scheduling pass that was under way may yet start tasks by the old throttle.
    if (!listedSinceLowering.has(array)) {
      listedSinceLowering.add(array);
      return [];
    }
    const started = view.listing
      .named(array.name)
      .filter(({ state }) => ['running', 'suspended', 'unknown'].includes(state));
    const ceiling = Math.max(array.throttle, started.length);
    return ceiling < array.ceiling ? { ...array, ceiling } : [];
  });
  tracked.commit({ arrays });
}

/** Sets the live arrays' throttles, and gives the first batch's: null for no limit, 0 if it must wait. */
export async function shareThrottles(
  tracked: TrackedRun,
  scheduler: Scheduler,
  batches: readonly Batch[],
): Promise<number | null> {
  const { maxRunning } = tracked.run.spec;
  if (maxRunning === null) return liftThrottles(tracked, scheduler).then(() => null);
  const live = [...unfinishedByArray(tracked)].flatMap(([number, unfinished]) => {
    const array = tracked.arrays.get(number);
    return array ? { array, unfinished, ceiling: array.ceiling ?? unfinished } : [];
  });
  const planned = batches.map(({ tasks }) => ({ unfinished: tasks.length, ceiling: 0 }));
  const shares = shareThrottle([...live, ...planned], maxRunning);
  for (const [i, { array, unfinished, ceiling }] of live.entries()) {
    // To a scheduler, a throttle of 0 means no limit.
    const throttle = Math.max(1, shares[i] ?? 0);
    if (
      !scheduler.setThrottle ||
      array.jobId === null ||
      throttle === Math.min(unfinished, array.throttle ?? unfinished)
    )
      continue;
    // Stored first, so that a crash in between errs on the side of too few.
    const raised = { ...array, ceiling: Math.max(ceiling, throttle) };
    tracked.commit({ arrays: [raised] });
    await scheduler.setThrottle(array.jobId, throttle);
    tracked.commit({ arrays: [{ ...raised, throttle }] });
  }
  return shares[live.length] ?? 0;
}

async function liftThrottles(tracked: TrackedRun, scheduler: Scheduler): Promise<void> {
  for (const array of [...tracked.arrays.values()]) {
    if (array.throttle === null || array.jobId === null) continue;
    if (array.throttle < (unfinishedByArray(tracked).get(array.number) ?? 0))
      await scheduler.setThrottle?.(array.jobId, array.size);
    tracked.commit({ arrays: [{ ...array, throttle: null, ceiling: null }] });
  }
}
