import { isGone } from '../../model/cluster/job';
import type { Clock } from '../../system/clock';

/** Tells a run's folder that is gone for good from one that was moved for a moment. All that read the folder share it. */
export class FolderAbsence {
  private misses = 0;
  private since = 0;

  constructor(private readonly clock: Clock) {}

  noteFound(): void {
    this.misses = 0;
  }

  /** Gives whether it is gone for good. A slow answer says nothing of the time since `askedAt`. */
  noteMissing(askedAt: number, fileLatencyMs: number): boolean {
    if (this.misses++ === 0) this.since = this.clock.steady();
    return isGone(this.misses) && askedAt - this.since >= fileLatencyMs;
  }
}
