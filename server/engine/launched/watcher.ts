/** The loop that looks at a run's files, and wakes the writer when there is news. */
import { hasEnded } from '../../model/attempt/attempt';
import { FolderGone, messageOf } from '../../model/errors';
import type { Clock } from '../../system/clock';
import { untilWoken } from '../../system/timing';
import { type Listing, RecentListings } from '../clusters/listing';
import { LookLoop } from '../clusters/look-loop';
import { FolderAbsence } from '../runs/folder-absence';
import type { TrackedRun } from '../runs/tracked-run';
import type { LastTold } from './last-told';
import { type Look, lookAtFiles, recordLook, withoutFiles } from './look';
import type { Site } from './site';
import { noteGone, type Writer } from './writer';

export class Watcher {
  readonly looks: LookLoop;
  readonly folderAbsence: FolderAbsence;
  /** The listings with which the files could be read. */
  readonly recent = new RecentListings();

  constructor(
    private readonly tracked: TrackedRun,
    private readonly writer: Pick<Writer, 'wake'>,
    private readonly told: LastTold,
    private readonly clock: Clock,
    private readonly site: () => Site | null,
  ) {
    this.folderAbsence = new FolderAbsence(clock);
    this.looks = new LookLoop(
      clock,
      (listing) => this.look(listing),
      (error) => tracked.setTrouble('files', messageOf(error)),
    );
  }

  private async observe(site: Site, listing: Listing | null): Promise<Look> {
    const { tracked } = this;
    try {
      const look = await this.folderAbsence.reading(() => lookAtFiles(tracked, site, listing));
      tracked.setTrouble('files', null);
      if (listing) this.recent.add(listing);
      return look;
    } catch (error) {
      tracked.setTrouble('files', messageOf(error));
      if (!(error instanceof FolderGone)) return withoutFiles(tracked, site, listing, 'unreadable');
      noteGone(tracked, error);
      const isForGood = this.folderAbsence.isForGood(site.config.fileLatencyMs);
      return withoutFiles(tracked, site, listing, isForGood ? 'gone' : 'unreadable');
    }
  }

  /** Gives the time until the next look. */
  private async look(listing: Listing | null): Promise<number> {
    const { tracked, clock } = this;
    const site = this.site();
    const began = clock.steady();
    // What the relay has done comes first, or its retries would be decided a second time.
    if (site?.turns.isBeingHeard) site.turns.wake();
    else if (site && tracked.live.size > 0) {
      if (tracked.live.withIntents().length > 0) await site.turns.tryTurn();
      const isGoing = () => tracked.live.some(({ state }) => !hasEnded(state));
      const wasGoing = isGoing();
      const { waiting } = tracked.counts;
      if (await recordLook(tracked, site, await this.observe(site, listing))) {
        // Only the scheduler's word is missing, so the run's end need not wait for a whole poll.
        if ((!listing || wasGoing) && tracked.live.size > 0 && !isGoing()) site.cluster.awaitEnd();
        // A chunk of a shared job is settled without a poll, and may need a retry.
        this.writer.wake(tracked.counts.waiting > waiting);
        site.cluster.noteChange();
      }
    }
    if (listing) {
      this.told.forgetBefore(listing);
      if (site?.cluster.answering) tracked.setTrouble('queue', null);
      this.writer.wake(true);
      await tracked.recount();
    }
    if (!site || tracked.live.size === 0) {
      tracked.setTrouble('files', null);
      return untilWoken;
    }
    const { filePollMs } = site.config;
    return Math.max(filePollMs / 5, began + filePollMs - clock.steady());
  }
}
