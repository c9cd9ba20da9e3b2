/** A launched run, as its cluster sees it: what it takes from each poll, and the orders that it gives. */
import { messageOf } from '../../model/errors';
import type { Scheduler } from '../../schedulers/scheduler';
import type { Listing } from '../clusters/listing';
import type { Member } from '../clusters/member';
import type { TrackedRun } from '../runs/tracked-run';
import type { Absences } from './absences';
import { confirmArrays } from './confirm';
import { closeGaps } from './gaps';
import type { LastTold } from './last-told';
import { carryOutOrders } from './orders';
import { explainErrors, wantRecords } from './records';
import type { Site } from './site';
import type { Submitter } from './submitter';
import { jobsInQueue, type Throttles } from './throttles';
import type { Watcher } from './watcher';
import type { Writer } from './writer';

interface Parts {
  watcher: Watcher;
  writer: Writer;
  submitter: Submitter;
  throttles: Throttles;
  told: LastTold;
  absences: Absences;
  site(): Site;
}

export class LaunchedMember implements Member {
  constructor(
    private readonly tracked: TrackedRun,
    private readonly parts: Parts,
  ) {}

  get isActive(): boolean {
    return this.tracked.driver.isActive;
  }

  get queueUse() {
    const { tracked } = this;
    return { jobs: jobsInQueue(tracked), wantsMore: tracked.readyCount > 0 && !tracked.run.stall };
  }

  noteRoom(): void {
    if (this.tracked.readyCount > 0) this.parts.writer.wake(true);
  }

  noteProblem(problem: string): void {
    this.tracked.setTrouble('queue', this.isActive ? problem : null);
  }

  async prepare(listing: Listing, scheduler: Scheduler): Promise<void> {
    if (!this.isActive) return;
    const { tracked } = this;
    const { told, absences, throttles, watcher } = this.parts;
    confirmArrays(tracked, listing, told);
    absences.count(listing);
    throttles.lowerCeilings(listing);
    if (scheduler.gapLiftsThrottle) closeGaps(tracked, listing);
    await explainErrors(wantRecords(tracked, listing, told, watcher.recent), scheduler);
  }

  noteListing(listing: Listing): Promise<void> {
    this.parts.submitter.hasTurn = false;
    return this.parts.watcher.looks.offer(listing);
  }

  afterPoll(): void {
    this.parts.submitter.hasTurn = true;
    if (this.tracked.links) this.noteRoom();
  }

  async giveOrders(scheduler: Scheduler, names: ReadonlyMap<string, string>): Promise<boolean> {
    const { tracked, parts } = this;
    try {
      if (tracked.live.withIntents().length > 0) await parts.site().turns.tryTurn();
      const hasActed = await carryOutOrders(tracked, scheduler, names, parts.site());
      tracked.setTrouble('orders', null);
      return hasActed;
    } catch (error) {
      tracked.setTrouble('orders', messageOf(error));
      return false;
    }
  }
}
