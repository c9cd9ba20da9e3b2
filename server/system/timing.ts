import { setImmediate as breathe } from 'node:timers/promises';
import { batches } from '../model/lists';

/** Works through a long list a few milliseconds at a time, so that a click is answered in between. */
export async function inSlices<Item>(items: readonly Item[], work: (slice: Item[]) => void): Promise<void> {
  let isFirst = true;
  for (const slice of batches(items, 100)) {
    if (!isFirst) await breathe();
    isFirst = false;
    work(slice);
  }
}

/** Runs tasks one at a time, in order. */
export class Turns {
  private last: Promise<unknown> = Promise.resolve();

  take<Result>(task: () => Promise<Result>): Promise<Result> {
    const result = this.last.then(task);
    this.last = result.catch(() => {});
    return result;
  }
}

/** Repeats a step, which gives the milliseconds until the next one. `wake` cuts the wait short. */
export class Loop {
  private stopped = false;
  private woken = false;
  private endWait = () => {};
  private readonly finished: Promise<void>;

  constructor(step: () => Promise<number>, onError: (error: unknown) => number) {
    this.finished = (async () => {
      // Lets the owner finish constructing itself.
      await Promise.resolve();
      while (!this.stopped) {
        this.woken = false;
        const delay = await step().catch(onError);
        if (!this.woken) await this.wait(delay);
      }
    })();
  }

  wake(): void {
    this.woken = true;
    this.endWait();
  }

  /** Resolves when the step under way has ended. */
  stop(): Promise<void> {
    this.stopped = true;
    this.wake();
    return this.finished;
  }

  private wait(delay: number): Promise<void> {
    return new Promise((resolve) => {
      const timer = setTimeout(resolve, Math.min(Math.max(0, delay), 3_600_000));
      this.endWait = () => {
        clearTimeout(timer);
        resolve();
      };
    });
  }
}
