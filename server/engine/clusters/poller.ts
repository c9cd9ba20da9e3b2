/** Asks a cluster's scheduler: one listing for all runs and tabs, and one accounting query when something has ended. */
import type { Host } from '../../hosts/host';
import type { Job } from '../../model/cluster/job';
import type { Scheduler } from '../../schedulers/scheduler';
import { confirmArrays } from '../launched/confirm';
import type { JobBoard } from '../jobs/job-board';
import { explainErrors, QueueView, slackMs, wantRecords } from './listing';
import { lowerCeilings } from '../launched/throttles';
import type { TrackedRun } from '../runs/tracked-run';

export const firstLookBackMs = 2 * 86_400_000;

export class Poller {
  listing: { at: number; tookMs: number; byId: Map<string, Job> } | null = null;
  private earlierListings: number[] = [];
  private accountingFailures = 0;
  private historySince = Infinity;
  /** Null once it has caught up. */
  private lastSeenEnd: number | null;

  constructor(
    private readonly host: Host,
    private readonly board: JobBoard,
  ) {
    this.lastSeenEnd = board.store.lastEnd();
  }

  async poll(scheduler: Scheduler, runs: readonly TrackedRun[]): Promise<QueueView> {
    const view = new QueueView(Date.now(), await scheduler.list(), this.earlierListings, scheduler);
    for (const tracked of runs) {
      confirmArrays(tracked, view);
      lowerCeilings(tracked, view);
    }
    await explainErrors(runs, view, scheduler);
    await this.board.noteListing(view, view.askedAt + this.host.clockAheadMs);
    this.earlierListings = [this.board.listedAt, ...this.earlierListings.slice(0, 2)];
    wantRecords(runs, view);
    const { window } = view;
    if (window) {
      const records = await scheduler.finished(window).catch(() => undefined);
      // One failure may pass. After two, chunks no longer wait for accounting.
      this.accountingFailures = records === undefined ? this.accountingFailures + 1 : 0;
      view.addAccounting(records === undefined && this.accountingFailures < 2 ? [] : (records ?? null));
      await this.board.noteRecords(records ?? [], window.startedAfter);
    }
    const byId = new Map<string, Job>();
    for (const job of view.jobs) byId.set(job.id, job);
    this.listing = { at: view.askedAt, tookMs: Date.now() - view.askedAt, byId };
    return view;
  }

  /** Once, for the time since this home last watched the cluster. */
  async catchUp(scheduler: Scheduler): Promise<void> {
    const [since, lastSeen] = [this.host.now() - firstLookBackMs, this.lastSeenEnd];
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
