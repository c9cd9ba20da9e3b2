/** Asks a cluster's scheduler: one listing for all runs and tabs, and one accounting query when something has ended. */
import type { Host } from '../../hosts/host';
import type { Scheduler } from '../../schedulers/scheduler';
import type { Clock } from '../../system/clock';
import type { JobBoard } from '../jobs/job-board';
import { type Asked, Listing, slackMs } from './listing';
import type { Member } from './member';

export const firstLookBackMs = 2 * 86_400_000;

/** What is kept of the last poll. */
export interface LastPoll extends Asked {
  /** The time of day, for display. */
  at: number;
  tookMs: number;
  /** Of the listed jobs, by id. */
  names: Map<string, string>;
}

export class Poller {
  last: LastPoll | null = null;
  private goodInARow = 0;
  private accountingFailures = 0;
  private historySince = Infinity;
  /** Null once it has caught up. */
  private lastSeenEnd: number | null;

  constructor(
    private readonly host: Host,
    private readonly board: JobBoard,
    private readonly clock: Clock,
  ) {
    this.lastSeenEnd = board.store.lastEnd();
  }

  async poll(scheduler: Scheduler, members: Iterable<Member>): Promise<Listing> {
    const { clock } = this;
    const at = clock.now();
    const askedAt = clock.steady();
    const inARow = this.goodInARow + 1;
    this.goodInARow = 0;
    const jobs = await scheduler.list();
    // Worked out afterwards, since the answer may be the first to tell the cluster's time.
    const listedAt = Math.round(this.host.now() - (clock.steady() - askedAt));
    const listing = new Listing({ askedAt, listedAt }, jobs, inARow, scheduler);
    for (const member of members) await member.prepare?.(listing, scheduler);
    await this.board.noteListing(listing);
    const { window } = listing;
    if (window) {
      const records = await scheduler.finished(window).catch(() => undefined);
      // One failure may pass. After two, chunks no longer wait for accounting.
      this.accountingFailures = records === undefined ? this.accountingFailures + 1 : 0;
      listing.addAccounting(records === undefined && this.accountingFailures < 2 ? [] : (records ?? null));
      await this.board.noteRecords(records ?? [], window.startedAfter);
    }
    const names = new Map<string, string>();
    for (const { id, name } of jobs) names.set(id, name);
    this.last = { at, askedAt, listedAt, names, tookMs: Math.round(clock.steady() - askedAt) };
    this.goodInARow = inARow;
    return listing;
  }

  /** Once, for the time since this home last watched the cluster. */
  async catchUp(scheduler: Scheduler): Promise<void> {
    const since = this.host.now() - firstLookBackMs;
    const lastSeen = this.lastSeenEnd;
    this.lastSeenEnd = null;
    if (lastSeen !== null) await this.takeIn(scheduler, since, Math.max(since, lastSeen - slackMs));
  }

  /** Takes in the jobs that ended before chunkwatch was watching. A site without accounting has none to give. */
  async lookBack(scheduler: Scheduler, since: number): Promise<void> {
    if (since < this.historySince) await this.takeIn(scheduler, since, since);
  }

  private async takeIn(scheduler: Scheduler, startedAfter: number, endedAfter: number): Promise<void> {
    this.historySince = Math.min(this.historySince, endedAfter);
    const records = await scheduler.finished({ startedAfter, endedAfter }).catch(() => null);
    await this.board.noteRecords(records ?? [], startedAfter);
  }
}
