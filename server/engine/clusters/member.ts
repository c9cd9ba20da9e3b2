import type { Scheduler } from '../../schedulers/scheduler';
import type { Listing } from './listing';

/** A run, as its cluster sees it. The cluster waits for none of these to touch a run's files. */
export interface Member {
  readonly isActive: boolean;
  /** Between the listing and the accounting query, which it may ask to cover its jobs. */
  prepare?(listing: Listing, scheduler: Scheduler): Promise<void>;
  /** Resolves when the run has been looked at with it. */
  noteListing(listing: Listing): Promise<void>;
  /** All runs have been looked at with the listing, as far as they were waited for. */
  afterPoll?(): void;
  /** Why there is no listing. */
  noteProblem(problem: string): void;
  /** `names` are those of the listed jobs, by id. Gives whether it gave any order. It does not throw. */
  giveOrders?(scheduler: Scheduler, names: ReadonlyMap<string, string>): Promise<boolean>;
  /** For a run that takes a share of `maxQueued`. */
  readonly queueUse?: { jobs: number; wantsMore: boolean };
  /** For a relay: the places under `maxQueued` that its own jobs need. */
  readonly reservedJobs?: number;
  noteRoom?(): void;
}
