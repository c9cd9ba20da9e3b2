import type { LaunchedAttempt } from '../../model/attempt/attempt';
import type { Clock } from '../../system/clock';
import type { Asked } from '../clusters/listing';

/**
 * When the scheduler was last told something about each array and chunk. Polls run beside submissions and orders, and a
 * listing that was asked for before one of those ended says nothing of its jobs.
 */
export class LastTold {
  private readonly arrays = new Map<number, number>();
  private readonly chunks = new Map<number, number>();

  constructor(private readonly clock: Clock) {}

  async submitting<Reply>(array: number, submit: () => Promise<Reply>): Promise<Reply> {
    this.arrays.set(array, Infinity);
    try {
      return await submit();
    } finally {
      this.arrays.set(array, this.clock.steady());
    }
  }

  ordered(attempts: readonly LaunchedAttempt[]): void {
    const now = this.clock.steady();
    for (const { chunk } of attempts) this.chunks.set(chunk, now);
  }

  coversArray({ askedAt }: Asked, array: number): boolean {
    return (this.arrays.get(array) ?? 0) < askedAt;
  }

  covers(listing: Asked, { array, chunk }: LaunchedAttempt): boolean {
    return this.coversArray(listing, array) && (this.chunks.get(chunk) ?? 0) < listing.askedAt;
  }

  /** No older listing is still to come. */
  forgetBefore({ askedAt }: Asked): void {
    for (const times of [this.arrays, this.chunks]) for (const [key, at] of times) if (at < askedAt) times.delete(key);
  }
}
