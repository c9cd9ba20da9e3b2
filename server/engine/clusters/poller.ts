/** Asks a cluster's scheduler: one listing for all runs and tabs, and at most one accounting query. */
import type { Host } from '../../hosts/host';
import type { Job } from '../../model/cluster/job';
import type { JobDetails, Scheduler, Tally, Window } from '../../schedulers/scheduler';
import type { Clock } from '../../system/clock';
import type { JobBoard } from '../jobs/job-board';
import { Coverage } from './coverage';
import { type Asked, Listing } from './listing';
import type { Member } from './member';

/** Commands of the scheduler. What the listing and accounting leave of them goes to inspecting new jobs. */
const callsPerPoll = 3;

/** What is kept of the last poll. */
export interface LastPoll extends Asked {
  /** The time of day, for display. */
  at: number;
  tookMs: number;
  /** Of the listed jobs, by id. */
  names: Map<string, string>;
}

/** One call explains all jobs that are in error, however many runs ask. */
function inspectingErrors(scheduler: Scheduler, listed: readonly Job[], onCall: () => void): Scheduler['inspect'] {
  const { inspection } = scheduler;
  if (!inspection || inspection.isForScripts) return (job) => scheduler.inspect(job).finally(onCall);
  const answers = new Map<string, JobDetails>();
  return async ({ id }) => {
    if (!answers.has(id)) {
      const inError = listed.filter((job) => job.state === 'error' && !answers.has(job.id));
      const first = [...inError.filter((job) => job.id === id), ...inError];
      const jobs = [...new Map(first.map((job) => [job.id, job])).values()].slice(0, inspection.limit);
      const told = await inspection.of(jobs).finally(onCall);
      for (const job of jobs) answers.set(job.id, told.get(job.id) ?? { reason: null });
    }
    return answers.get(id) ?? { reason: null };
  };
}

export class Poller {
  last: LastPoll | null = null;
  private goodInARow = 0;
  private accountingFailures = 0;
  private historySince = Infinity;
  private readonly coverage: Coverage;
  /** Of the records that the board has stored. */
  private tally: Tally = new Map();
  private callsLeft = 0;
  private hasAskedAccounting = false;
  /** How far back the next listing must reach, where it has the history. */
  private wantedSince = Infinity;

  constructor(
    private readonly host: Host,
    private readonly board: JobBoard,
    private readonly clock: Clock,
  ) {
    this.coverage = new Coverage(board.store);
  }

  /** The last poll has left room for one more call. */
  get mayCall(): boolean {
    return this.callsLeft > 0;
  }

  async poll(scheduler: Scheduler, members: Iterable<Member>): Promise<Listing> {
    const { clock } = this;
    const at = clock.now();
    const askedAt = clock.steady();
    const inARow = this.goodInARow + 1;
    this.goodInARow = 0;
    this.callsLeft = callsPerPoll - 1;
    const onFurtherCall = () => void this.callsLeft--;
    const jobs = await scheduler.list({
      ...(scheduler.listsHistory && { endedAfter: Math.min(this.coverage.since(this.host.now()), this.wantedSince) }),
      onFurtherCall,
      folds: true,
    });
    // Worked out afterwards, since the answer may be the first to tell the cluster's time.
    const listedAt = Math.round(this.host.now() - (clock.steady() - askedAt));
    const listing = new Listing({ askedAt, listedAt }, jobs, inARow, scheduler);
    const sparing: Scheduler = { ...scheduler, inspect: inspectingErrors(scheduler, jobs, onFurtherCall) };
    for (const member of members) await member.prepare?.(listing, sparing);
    await this.board.noteListing(listing, scheduler);
    await this.askAccounting(scheduler, listing);
    const names = new Map<string, string>();
    for (const { id, name } of jobs) names.set(id, name);
    this.last = { at, askedAt, listedAt, names, tookMs: Math.round(clock.steady() - askedAt) };
    this.goodInARow = inARow;
    return listing;
  }

  /** Takes in the jobs that ended before chunkwatch was watching. A site without accounting has none to give. */
  async lookBack(scheduler: Scheduler, since: number): Promise<void> {
    if (since >= this.historySince) return;
    const records = await scheduler.finished({ startedAfter: since, endedAfter: since }).catch(() => undefined);
    if (records !== undefined) this.historySince = Math.min(this.historySince, since);
    await this.board.noteRecords(records ?? [], since, scheduler);
  }

  /** Where the scheduler can, it leaves out the records that are stored already, and that no job waits for. */
  private async query(scheduler: Scheduler, window: Window, listing: Listing) {
    if (!scheduler.newlyFinished) return { records: await scheduler.finished(window), tally: this.tally };
    const againFrom = listing.wantedAgainFrom((key) => this.board.wanted.mayHaveCome(key));
    return scheduler.newlyFinished(window, againFrom, this.tally);
  }

  /** One query serves the jobs that have left the listing, and those that never were in one. */
  private async askAccounting(scheduler: Scheduler, listing: Listing): Promise<void> {
    const wanted = listing.window;
    if (scheduler.listsHistory) {
      this.wantedSince = wanted?.endedAfter ?? Infinity;
      this.coverage.noteWhole(listing);
      return;
    }
    // With room for only one call, it takes turns with the inspection.
    const standsBack = !wanted && this.callsLeft < 2 && this.hasAskedAccounting && this.board.capture.isWaiting;
    const gap = this.coverage.gapBefore(listing, scheduler);
    this.hasAskedAccounting = !standsBack && (wanted !== null || gap !== null);
    if (!this.hasAskedAccounting) return;
    const window = {
      startedAfter: Math.min(wanted?.startedAfter ?? Infinity, gap ?? Infinity),
      endedAfter: Math.min(wanted?.endedAfter ?? Infinity, gap ?? Infinity),
    };
    this.callsLeft--;
    const askedAt = this.clock.steady();
    const answer = await this.query(scheduler, window, listing).catch(() => undefined);
    const records = answer && answer.records;
    const tookMs = this.clock.steady() - askedAt;
    if (wanted) {
      // One failure may pass. After two, chunks no longer wait for accounting.
      this.accountingFailures = records === undefined ? this.accountingFailures + 1 : 0;
      listing.addAccounting(records === undefined && this.accountingFailures < 2 ? [] : (records ?? null));
    }
    await this.board.noteRecords(records ?? [], window.startedAfter, scheduler);
    this.tally = answer?.tally ?? this.tally;
    if (gap === null) return;
    this.coverage.noteQuery(listing, tookMs, records === undefined);
    if (records !== undefined) this.historySince = Math.min(this.historySince, gap);
  }
}
