/** Sends what is stored, and tries again what fails. Each lane goes by itself, so a receiver that hangs delays no other. */
import { messageOf } from '../../model/errors';
import { groupBy } from '../../model/lists';
import { backOffMs, type Delivery, isGivenUp } from '../../model/notify/delivery';
import type { MessageStore } from '../../store/messages';
import type { Clock } from '../../system/clock';
import { Loop, untilWoken, waitAtMost } from '../../system/timing';

/** Asked before each try of what the relay may also send. `sent`: the relay has. `busy`: it may be about to. */
export type Claim = (whole: string, key: string, channel: 'webhook' | 'mail') => Promise<'mine' | 'sent' | 'busy'>;

interface Courier {
  /** The function that sends it, or null if it is no longer to be sent. */
  wayFor(delivery: Delivery): ((signal: AbortSignal) => Promise<void>) | null;
  /** Whether that run is still here. Its relay goes when it does. */
  knows(whole: string): boolean;
  onChange(): void;
}

/** For a receiver's answer. */
const patienceMs = 30_000;
const busyMs = 60_000;
const graceMs = 2000;

/** A run's messages keep their order. A cluster's mails take turns, so that they hold one of its shells at most. */
function laneOf({ channel, whole, cluster }: Delivery): string {
  return `${channel} ${channel === 'mail' ? cluster : whole}`;
}

export class Outbox {
  /** On the steady clock. After a restart, all are due. */
  private readonly dueAt = new Map<number, number>();
  private readonly lanes = new Map<string, Promise<void>>();
  private readonly underWay = new Set<AbortController>();
  private readonly loop: Loop;
  private isLooping = false;
  private state: 'open' | 'closing' | 'closed' = 'open';

  constructor(
    private readonly store: MessageStore,
    private readonly clock: Clock,
    private readonly courier: Courier,
    private readonly claim: Claim,
  ) {
    this.loop = new Loop(
      clock,
      () => Promise.resolve().then(() => this.step()),
      (error) => {
        console.error(`Messages: ${messageOf(error)}`);
        return busyMs;
      },
    );
  }

  start(): void {
    if (this.store.pending().length > 0) this.wake();
  }

  /** The loop begins with the first message. */
  wake(): void {
    if (!this.isLooping) this.loop.start();
    this.isLooping = true;
    this.loop.wake();
  }

  /** All that is pending is tried at once. */
  hurry(): void {
    this.dueAt.clear();
    this.wake();
  }

  /** One try, in no lane, for a user who waits. Nothing is stored of it until it is over. */
  async tryOnce(delivery: Delivery): Promise<Delivery> {
    const tried = await this.tried(delivery);
    const stored = this.state === 'closed' ? tried : this.store.add({ ...tried, own: {} });
    this.courier.onChange();
    return stored;
  }

  /** What is under way gets a moment to end, since it would otherwise be sent again. */
  async stop(): Promise<void> {
    this.state = 'closing';
    await this.loop.stop();
    await waitAtMost(this.clock, graceMs, Promise.all(this.lanes.values()));
    this.state = 'closed';
    for (const one of this.underWay) one.abort();
  }

  private step(): number {
    let next = untilWoken;
    for (const [lane, deliveries] of groupBy(this.store.pending(), laneOf)) {
      if (this.lanes.has(lane)) continue;
      const left = Math.min(...deliveries.map(({ id }) => this.dueAt.get(id) ?? 0)) - this.clock.steady();
      if (left > 0) next = Math.min(next, left);
      else this.open(lane, deliveries);
    }
    return next;
  }

  /** When one is due, all of its lane are tried, the oldest first. So one that always fails holds up no later one. */
  private open(lane: string, deliveries: readonly Delivery[]): void {
    const work = async () => {
      for (const delivery of deliveries) if (this.state === 'open') await this.deliver(delivery);
    };
    const over = work().finally(() => {
      this.lanes.delete(lane);
      this.wake();
    });
    this.lanes.set(lane, over);
  }

  private async deliver(delivery: Delivery): Promise<void> {
    const tried = await this.tried(delivery);
    if (this.state === 'closed') return;
    const waitMs = tried.tries > delivery.tries ? backOffMs(tried.tries) : busyMs;
    this.dueAt.set(delivery.id, this.clock.steady() + waitMs);
    // What was sent must not be sent again only because the disk is full, so its lane waits until this is stored.
    while (!this.saved(tried)) await new Promise<void>((resolve) => this.clock.after(busyMs, resolve));
    if (tried.state !== 'pending') this.dueAt.delete(delivery.id);
    this.courier.onChange();
  }

  private saved(delivery: Delivery): boolean {
    try {
      if (this.state !== 'closed') this.store.save(delivery);
      return true;
    } catch (error) {
      console.error(`Messages: ${messageOf(error)}`);
      return false;
    }
  }

  /** Gives it as it is after this try. */
  private async tried(delivery: Delivery): Promise<Delivery> {
    const { whole, key, channel } = delivery;
    const counted = { ...delivery, tries: delivery.tries + 1 };
    try {
      const send = this.courier.wayFor(delivery);
      if (!send) return { ...delivery, state: 'dropped', problem: null };
      const isShared = whole !== null && key !== null && channel !== 'command' && this.courier.knows(whole);
      const answer = isShared ? await this.claim(whole, key, channel) : 'mine';
      if (answer === 'sent') return { ...delivery, state: 'relayed', problem: null };
      if (answer === 'busy' || this.state === 'closed') return delivery;
      await this.inTime(send);
      return { ...counted, state: 'sent', problem: null };
    } catch (error) {
      return { ...counted, state: isGivenUp(counted) ? 'failed' : 'pending', problem: messageOf(error) };
    }
  }

  private async inTime(send: (signal: AbortSignal) => Promise<void>): Promise<void> {
    const controller = new AbortController();
    const late = new Promise<never>((_, reject) =>
      controller.signal.addEventListener('abort', () => reject(new Error(`No answer within ${patienceMs / 1000} s.`))),
    );
    const cancel = this.clock.after(patienceMs, () => controller.abort());
    this.underWay.add(controller);
    try {
      await Promise.race([late, send(controller.signal)]);
    } finally {
      cancel();
      this.underWay.delete(controller);
    }
  }
}
