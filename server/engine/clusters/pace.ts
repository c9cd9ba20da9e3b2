import type { Clock } from '../../system/clock';

const leastGapMs = 2000;

/** When the scheduler may be asked: once per `poll`, as centres demand, and sooner for a little while after an action. */
export class Pace {
  /** The time between two listings while it hurries. */
  readonly shortMs: number;
  private polledAt = 0;
  private actedAt = 0;
  private hurriedUntil = 0;
  private pausedUntil = 0;
  private endedAt = -Infinity;

  constructor(
    private readonly pollMs: number,
    private readonly clock: Clock,
  ) {
    this.shortMs = Math.min(10_000, pollMs);
  }

  untilPoll(): number {
    const usual = this.polledAt < this.hurriedUntil ? this.shortMs : this.pollMs;
    // Accounting may lag the end by some seconds, so the gaps double from there.
    const interval = Math.min(usual, Math.max(leastGapMs, this.polledAt - this.endedAt));
    // A listing straight after an order would not show its effect yet. A stream of orders must not put it off for ever.
    const settled = Math.min(this.actedAt + Math.min(1000, this.shortMs / 2), this.polledAt + this.pollMs + 1000);
    return Math.max(this.polledAt + interval, settled) - this.clock.steady();
  }

  polled(): void {
    this.polledAt = this.clock.steady();
  }

  acted(): void {
    this.actedAt = this.clock.steady();
  }

  hurry(): void {
    this.hurriedUntil = this.clock.steady() + 2 * this.shortMs;
  }

  /** A run lacks only the scheduler's word. It gets a few listings sooner, which can happen once in a `poll`. */
  awaitEnd(): void {
    this.hurry();
    const now = this.clock.steady();
    if (now - this.endedAt >= this.pollMs) this.endedAt = now;
  }

  /** For the user's own actions, which also end a pause. */
  attend(): void {
    this.hurry();
    this.pausedUntil = 0;
  }

  /** After a failure. A lost link costs the scheduler nothing, so it is tried again sooner. */
  pause(linkIsDown: boolean): void {
    this.pausedUntil =
      this.clock.steady() + (linkIsDown || this.clock.steady() < this.hurriedUntil ? this.shortMs : this.pollMs);
  }

  pauseLeft(): number {
    return this.pausedUntil - this.clock.steady();
  }
}
