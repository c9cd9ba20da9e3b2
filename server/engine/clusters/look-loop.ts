import type { Clock } from '../../system/clock';
import { Loop } from '../../system/timing';
import type { Listing } from './listing';

const afterErrorMs = 5000;

/** One run's looks. Each run has its own, so that a slow folder holds up no other. */
export class LookLoop {
  private readonly loop: Loop;
  private offered: Listing | null = null;
  private onTaken: (() => void) | null = null;

  /** `look` is given the newest listing that it has not had, if any. It gives the time until the next look. */
  constructor(clock: Clock, look: (listing: Listing | null) => Promise<number>, onError: (error: unknown) => void) {
    const step = async () => {
      const listing = this.offered;
      this.offered = null;
      try {
        return await look(listing);
      } finally {
        if (listing) this.release();
      }
    };
    this.loop = new Loop(clock, step, (error) => {
      onError(error);
      return afterErrorMs;
    });
  }

  start(): void {
    this.loop.start();
  }

  wake(): void {
    this.loop.wake();
  }

  stop(): Promise<void> {
    this.release();
    return this.loop.stop();
  }

  /** Resolves when a look has had it; at once for a run that is still busy with an earlier one. */
  offer(listing: Listing): Promise<void> {
    this.offered = listing;
    this.loop.wake();
    return this.onTaken ? Promise.resolve() : new Promise((resolve) => (this.onTaken = resolve));
  }

  private release(): void {
    this.onTaken?.();
    this.onTaken = null;
  }
}
