import { isGone } from '../../model/cluster/job';
import { FolderGone } from '../../model/errors';
import type { Clock } from '../../system/clock';

/** Tells a run's folder that is gone for good from one that was moved for a moment. All that read the folder share it. */
export class FolderAbsence {
  private misses = 0;
  private since = 0;
  private lastAskedAt = 0;

  constructor(private readonly clock: Clock) {}

  /** Counts the readings in a row that miss the folder. One that fails in another way may have found it. */
  async reading<Result>(read: () => Promise<Result>): Promise<Result> {
    const askedAt = this.clock.steady();
    try {
      const result = await read();
      this.misses = 0;
      return result;
    } catch (error) {
      this.misses = error instanceof FolderGone ? this.misses + 1 : 0;
      if (this.misses === 1) this.since = this.clock.steady();
      // A slow answer says nothing of the time since it was asked for.
      this.lastAskedAt = askedAt;
      throw error;
    }
  }

  isForGood(fileLatencyMs: number): boolean {
    return isGone(this.misses) && this.lastAskedAt - this.since >= fileLatencyMs;
  }
}
