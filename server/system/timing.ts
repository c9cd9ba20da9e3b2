import { setImmediate as breathe } from 'node:timers/promises';
import { batches } from '../model/lists';
import type { Clock } from './clock';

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
export class Mutex {
  private last: Promise<unknown> = Promise.resolve();

  run<Result>(task: () => Promise<Result>): Promise<Result> {
    const result = this.last.then(task);
    this.last = result.catch(() => {});
    return result;
  }
}

/** Waits until the task has ended, however it ends, but no longer than this. The task goes on. */
export function waitAtMost(clock: Clock, ms: number, task: Promise<unknown>): Promise<void> {
  return new Promise((resolve) => {
    const cancel = clock.after(ms, resolve);
    const end = () => {
      cancel();
      resolve();
    };
    task.then(end, end);
  });
}

/** For a loop's step: there is nothing to do until `wake` is called. */
export const untilWoken = Infinity;

/** Repeats a step, which gives the milliseconds until the next one. `wake` cuts the wait short. */
export class Loop {
  private stopped = false;
  private woken = false;
  private endWait = () => {};
  private finished = Promise.resolve();

  constructor(
    private readonly clock: Clock,
    private readonly step: () => Promise<number>,
    private readonly onError: (error: unknown) => number,
  ) {}

  start(): this {
    this.finished = this.repeat();
    return this;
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

  private async repeat(): Promise<void> {
    // The first step comes after whatever its owner is doing now.
    await Promise.resolve();
    while (!this.stopped) {
      this.woken = false;
      const delay = await this.step().catch(this.onError);
      if (!this.woken) await this.wait(delay);
    }
  }

  private wait(delay: number): Promise<void> {
    return new Promise((resolve) => {
      const cancel = delay === untilWoken ? null : this.clock.after(delay, resolve);
      this.endWait = () => {
        cancel?.();
        resolve();
      };
    });
  }
}
