/** Keeps a run within `maxRunning`, through the scheduler's own throttle on each of its arrays. */
import { hasEnded, type LiveAttempt } from '../../model/attempt/attempt';
import { startedStates } from '../../model/attempt/states';
import { sum } from '../../model/lists';
import type { Batch } from '../../model/run/batches';
import { shareThrottle } from '../../model/run/throttle';
import type { Scheduler } from '../../schedulers/scheduler';
import type { Clock } from '../../system/clock';
import type { Listing } from '../clusters/listing';
import type { TrackedRun } from '../runs/tracked-run';
import type { Turns } from './turns';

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
  const sharesJobs = tracked.live.size > 0 && [...tracked.arrays.values()].some(({ grouped }) => grouped);
  return sharesJobs ? sum([...jobsByArray(tracked, () => true).values()]) : tracked.live.size;
}

/** An id that is only hearsay may be another job's, so that array keeps its throttle until a listing shows it. */
export class Throttles {
  /** By array: when its throttle was last set, and whether a listing has come since. */
  private readonly lastSet = new Map<number, { at: number; isListed: boolean }>();

  constructor(
    private readonly tracked: TrackedRun,
    private readonly clock: Clock,
  ) {}

  /** After a throttle is lowered, only a listing shows that the tasks above it have ended. */
  lowerCeilings(listing: Listing): void {
    const arrays = [...this.tracked.arrays.values()].flatMap((array) => {
      if (array.throttle === null || array.ceiling === null || array.ceiling <= array.throttle) return [];
      const { at, isListed } = this.lastSet.get(array.number) ?? { at: 0, isListed: false };
      // Not the first: a scheduling pass that was under way may yet start tasks by the old throttle.
      if (!isListed) {
        this.lastSet.set(array.number, { at, isListed: at < listing.askedAt });
        return [];
      }
      const started = listing.index
        .named(array.name)
        .filter(({ state }) => ['running', 'suspended', 'unknown'].includes(state));
      // A listing may omit a job that runs.
      const isOmitted = (attempt: LiveAttempt) =>
        attempt.array === array.number && startedStates.includes(attempt.state) && !listing.find(array, attempt.task);
      const omitted = jobsByArray(this.tracked, isOmitted).get(array.number) ?? 0;
      const ceiling = Math.max(array.throttle, started.length + omitted);
      return ceiling < array.ceiling ? { of: array, set: { ceiling } } : [];
    });
    this.tracked.commit({ arrays });
  }

  /** Sets the live arrays' throttles, and gives the first batch's: null for no limit, 0 if it must wait. */
  async share(scheduler: Scheduler, turns: Turns, batches: readonly Batch[]): Promise<number | null> {
    const { tracked } = this;
    const { maxRunning } = tracked.run.spec;
    if (maxRunning === null) return this.lift(scheduler).then(() => null);
    const live = [...unfinishedByArray(tracked)].flatMap(([number, unfinished]) => {
      const array = tracked.arrays.get(number);
      return array ? { array, unfinished, ceiling: array.ceiling ?? unfinished } : [];
    });
    const planned = batches.map(({ tasks }) => ({ unfinished: tasks.length, ceiling: 0 }));
    const shares = shareThrottle([...live, ...planned], maxRunning);
    for (const [i, { array, unfinished, ceiling }] of live.entries()) {
      // To a scheduler, a throttle of 0 means no limit.
      const throttle = Math.max(1, shares[i] ?? 0);
      const isSet = throttle === Math.min(unfinished, array.throttle ?? unfinished);
      if (!scheduler.setThrottle || array.jobId === null || array.isHearsay || isSet) continue;
      this.lastSet.set(array.number, { at: Infinity, isListed: false });
      // Stored first, so that a crash in between errs on the side of too few.
      tracked.commit({ arrays: [{ of: array, set: { ceiling: Math.max(ceiling, throttle) } }] });
      await turns.takeTurn();
      await scheduler.setThrottle(array.jobId, throttle);
      tracked.commit({ arrays: [{ of: array, set: { throttle } }] });
      this.lastSet.set(array.number, { at: this.clock.steady(), isListed: false });
    }
    return shares[live.length] ?? 0;
  }

  private async lift(scheduler: Scheduler): Promise<void> {
    const { tracked } = this;
    for (const array of [...tracked.arrays.values()]) {
      if (array.throttle === null || array.jobId === null || array.isHearsay) continue;
      if (array.throttle < (unfinishedByArray(tracked).get(array.number) ?? 0))
        await scheduler.setThrottle?.(array.jobId, array.size);
      tracked.commit({ arrays: [{ of: array, set: { throttle: null, ceiling: null } }] });
    }
  }
}
