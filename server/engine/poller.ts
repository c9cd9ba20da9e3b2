/** Asks a cluster's scheduler: one listing for all runs and tabs, and one accounting query when something has ended. */
import type { Host } from '../hosts/host';
import type { Job } from '../model/job';
import type { Scheduler } from '../schedulers/scheduler';
import { confirmArrays } from './confirm';
import type { JobBoard } from './job-board';
import { accountingWindow, explainErrors, QueueView } from './queue-view';
import { lowerCeilings } from './submitter';
import type { TrackedRun } from './tracked-run';

export const firstLookBackMs = 2 * 86_400_000;

export class Poller {
  listing: { at: number; tookMs: number; byId: Map<string, Job> } | null = null;
  private accountingFailures = 0;
  private historySince = Infinity;

  constructor(
    private readonly host: Host,
    private readonly board: JobBoard,
  ) {}

  async poll(scheduler: Scheduler, runs: readonly TrackedRun[]): Promise<QueueView> {
    const view = new QueueView(Date.now(), await scheduler.list(), scheduler);
    for (const tracked of runs) {
      confirmArrays(tracked, view);
      lowerCeilings(tracked, view);
    }
    await explainErrors(runs, view, scheduler);
    this.board.noteListing(view, view.askedAt + this.host.clockAheadMs);
    const window = this.board.widen(accountingWindow(runs, view));
    if (window) {
      const records = await scheduler.finished(window).catch(() => undefined);
      // One failure may pass. After two, chunks no longer wait for accounting.
      this.accountingFailures = records === undefined ? this.accountingFailures + 1 : 0;
      view.addAccounting(records === undefined && this.accountingFailures < 2 ? [] : (records ?? null));
      this.board.noteRecords(records ?? [], window.endedAfter);
    }
    const byId = new Map(view.jobs.map((job) => [job.id, job]));
    this.listing = { at: view.askedAt, tookMs: Date.now() - view.askedAt, byId };
    return view;
  }

  /** Takes in the jobs that ended before chunkwatch was watching. A site without accounting has none to give. */
  async lookBack(scheduler: Scheduler, since: number): Promise<void> {
    if (since >= this.historySince) return;
    this.historySince = since;
    const records = await scheduler.finished({ startedAfter: since, endedAfter: since }).catch(() => null);
    this.board.noteRecords(records ?? [], since);
  }
}
