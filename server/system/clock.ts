/** Time is passed in, so that the simulation can make it jump. */
export interface Clock {
  /** The time of day, in epoch milliseconds. It may be set back, so it is for display and never for intervals. */
  now(): number;
  /** For intervals. It begins at the time of day, never goes back, and counts the time that the machine sleeps. */
  steady(): number;
  /** Gives the function that cancels it. */
  after(ms: number, act: () => void): () => void;
}

const leastSleepMs = 1000;
// Timers stand still during sleep, so a long one is taken in parts.
const longestTimerMs = 5000;

/** `monotonic` stands still while the machine sleeps, which shows as the time of day running ahead of it. */
export function clockFrom(now: () => number, monotonic: () => number): Clock {
  let skew = now() - monotonic();
  let offset = skew;

  function steady(): number {
    const ticks = monotonic();
    const skewBefore = skew;
    skew = now() - ticks;
    if (skew - skewBefore > leastSleepMs) offset += skew - skewBefore;
    return ticks + offset;
  }

  function after(ms: number, act: () => void): () => void {
    const due = steady() + ms;
    const wait = (left: number): NodeJS.Timeout =>
      left <= longestTimerMs
        ? setTimeout(act, Math.max(0, left))
        : setTimeout(() => (timer = wait(due - steady())), longestTimerMs);
    let timer = wait(ms);
    return () => clearTimeout(timer);
  }

  return { now, steady, after };
}

export const systemClock = clockFrom(
  () => Date.now(),
  () => performance.now(),
);
