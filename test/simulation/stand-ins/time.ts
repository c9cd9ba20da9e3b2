// Time that jumps from one event to the next.
import { setImmediate as drain } from 'node:timers/promises';

export const second = 1000;
export const minute = 60 * second;

export class SimulatedTime {
  now = Date.UTC(2026, 0, 5);
  /** The latest first, so that the next is taken from the end. */
  events = [];

  /** Gives the function that cancels it. Events of the same moment keep their order. */
  after(ms, act) {
    const event = { at: this.now + Math.max(0, Math.ceil(ms)), act };
    this.events.splice(this.events.findLastIndex(({ at }) => at > event.at) + 1, 0, event);
    return () => {
      const index = this.events.lastIndexOf(event);
      if (index >= 0) this.events.splice(index, 1);
    };
  }

  /** Runs the next event, and all that it sets going before anything waits again. */
  async step() {
    const event = this.events.pop();
    this.now = event?.at ?? this.now + minute;
    event?.act();
    await drain();
  }
}

/** Mulberry32: neighbouring seeds give unrelated numbers. */
export function dice(seed) {
  let state = seed;
  const random = () => {
    state = (state + 0x6d2b79f5) | 0;
    let mixed = Math.imul(state ^ (state >>> 15), 1 | state);
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), 61 | mixed);
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  };
  const between = (low, high) => low + Math.floor(random() * (high - low + 1));
  return { between, chance: (share) => random() < share, pick: (choices) => choices[between(0, choices.length - 1)] };
}
