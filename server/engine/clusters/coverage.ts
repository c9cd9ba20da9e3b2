/** How far back accounting must be asked, so that no job is missed that came and went between two listings. */
import type { Scheduler } from '../../schedulers/scheduler';
import { type JobStore, keptForMs } from '../../store/jobs';
import { accountingLagMs } from '../jobs/wanted-records';
import { type Listing, slackMs } from './listing';

export const firstLookBackMs = 2 * 86_400_000;

/** `qacct` and `bhist` read a whole file, however small the window. Where that is slow, they get this much more rest. */
const restFactor = 10;
const quickMs = 2000;
const tooLongMs = 40_000;
const savedEveryMs = 60_000;

/** Times are on the cluster's clock. */
export class Coverage {
  /** Every job that ended before this is known. */
  private until: number | null;
  private saved: number | null;
  /** Before this, a listing alone does not count: after a gap, accounting may be behind. */
  private doubtUntil = 0;
  private restUntil = 0;
  private hasFailed = false;
  /** The listing after which accounting last answered. */
  private answeredAt = -Infinity;

  constructor(private readonly store: JobStore) {
    this.until = this.saved = store.completeUntil();
  }

  since(now: number): number {
    this.until = Math.min(now, this.until ?? now - firstLookBackMs);
    return Math.max(this.until - slackMs, now - keptForMs);
  }

  /** Takes in a listing. Gives from when on accounting is to be asked, or null if there is no need, or not yet. */
  gapBefore({ listedAt, inARow }: Listing, scheduler: Scheduler): number | null {
    const since = this.since(listedAt);
    const { listsEndedForMs = scheduler.isPrivate ? Infinity : 0 } = scheduler;
    if (inARow === 1) this.doubtUntil = listedAt + (scheduler.isPrivate ? 0 : accountingLagMs);
    const until = this.until ?? 0;
    const isListed = until >= this.doubtUntil && listedAt - until + accountingLagMs < listsEndedForMs;
    if (isListed) this.advance(listedAt);
    if (isListed || listedAt < this.restUntil) return null;
    return this.isGlance(listedAt) ? this.answeredAt - accountingLagMs : since;
  }

  /** The listing had all that ended from `since` on. */
  noteWhole({ listedAt }: Listing): void {
    this.advance(listedAt);
  }

  /** Accounting has been asked about the gap before this listing. */
  noteQuery({ listedAt }: Listing, tookMs: number, hasFailed: boolean): void {
    this.restUntil = tookMs > quickMs ? listedAt + restFactor * tookMs : 0;
    // A database that has just come back may not have caught up with the scheduler yet.
    if (!hasFailed && !this.hasFailed && !this.isGlance(listedAt)) this.advance(listedAt);
    this.answeredAt = hasFailed || this.hasFailed ? -Infinity : listedAt;
    // A query that runs out of time would do so again, and no unseen job would be listed from then on.
    if (hasFailed && this.hasFailed && tookMs > tooLongMs)
      this.advance(Math.round((this.since(listedAt) + listedAt) / 2));
    this.hasFailed = hasFailed;
  }

  /**
   * Quick polls would have accounting go through the same minutes over and over. So soon after a whole query, they ask
   * only as far back as it usually lags. That vouches for nothing: the next whole query goes on from the last.
   */
  private isGlance(listedAt: number): boolean {
    const until = this.until ?? Infinity;
    return until <= this.answeredAt && this.answeredAt < listedAt && listedAt - until < accountingLagMs;
  }

  private advance(time: number): void {
    this.until = time;
    if (Math.abs(time - (this.saved ?? 0)) < savedEveryMs) return;
    this.store.saveCompleteUntil(time);
    this.saved = time;
  }
}
