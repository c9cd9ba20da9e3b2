import { jobKey, type LiveAttempt } from '../../model/attempt/attempt';
import type { Absence } from '../../model/attempt/reconcile';
import { isAlive, oneMoreAbsence } from '../../model/cluster/job';
import type { Clock } from '../../system/clock';
import type { Listing } from '../clusters/listing';
import type { TrackedRun } from '../runs/tracked-run';
import type { LastTold } from './last-told';

const none: Absence = { listings: 0, since: 0 };

/**
 * The jobs that the latest listings lack. They are counted at each poll and not at each look, since a look may fail, or
 * pass over the one listing that had the job alive.
 */
export class Absences {
  private byJob = new Map<string, Absence>();

  constructor(
    private readonly tracked: TrackedRun,
    private readonly told: LastTold,
    private readonly clock: Clock,
  ) {}

  count(listing: Listing): void {
    const first = { listings: 1, since: Math.round(this.clock.steady()) };
    const counted = new Map<string, Absence>();
    for (const attempt of this.tracked.live.values()) {
      const array = this.tracked.arrayOf(attempt);
      if (array.jobId === null || !this.told.coversArray(listing, array.number)) continue;
      if (isAlive(listing.find(array, attempt.task))) continue;
      const before = this.of(attempt);
      const listings = oneMoreAbsence(before.listings, listing.inARow);
      counted.set(jobKey(attempt), listings === 1 ? first : { ...before, listings });
    }
    this.byJob = counted;
  }

  of(attempt: LiveAttempt): Absence {
    return this.byJob.get(jobKey(attempt)) ?? none;
  }
}
