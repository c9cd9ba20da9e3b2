import type { RunState } from '../attempt/states';
import type { Message } from './message';
import type { Channel, NotifySettings } from './settings';

/** `relayed`: the relay has sent it. `failed`: it was given up. `dropped`: there is no longer a reason or a way to send it. */
export const deliveryStates = ['pending', 'sent', 'relayed', 'failed', 'dropped'] as const;

/** One message on one channel. */
export interface Delivery {
  id: number;
  at: number;
  /** Null for a test. */
  whole: string | null;
  /** Null for one that only this server sends. */
  key: string | null;
  channel: Channel;
  /** The cluster that it is about. For a mail, the one that sends it. */
  cluster: string;
  message: Message;
  /** The run file's own settings, for as long as it is pending, since the run may be removed first. */
  own: Partial<NotifySettings>;
  state: (typeof deliveryStates)[number];
  tries: number;
  problem: string | null;
}

/** How a run, with all its steps, last stopped running. A new message is due when that changes. */
export interface Endings {
  count: number;
  state: RunState;
  /** Differs once anything has been tried again. */
  work: string;
  /** Its first failure has been told, or was no news. */
  hasFailed: boolean;
  /** It was adopted, and has not been seen to move since. How it ends is then old news. */
  isQuiet: boolean;
}

/** About three days of tries for a receiver that is down. A command may have done part of its work each time. */
const mostTries: Record<Channel, number> = { webhook: 150, mail: 150, command: 5 };

export const isGivenUp = ({ message, channel, tries }: Delivery) =>
  message.event === 'test' || tries >= mostTries[channel];

export const backOffMs = (tries: number) => Math.min(30 * 60_000, 5000 * 2 ** (tries - 1));

/** Of a mail, all that is known is that the cluster took it. */
export function describeDelivery({
  state,
  tries,
  channel,
  cluster,
}: Pick<Delivery, 'state' | 'tries' | 'channel' | 'cluster'>): string {
  switch (state) {
    case 'pending':
      return tries === 0 ? 'Being sent' : `Failed ${tries === 1 ? 'once' : `${tries} times`}, and will be tried again`;
    case 'sent':
      return channel === 'mail' ? `Handed to the mail program on ${cluster}` : 'Sent';
    case 'relayed':
      return 'Sent by the relay';
    case 'failed':
      return tries > 1 ? `Given up after ${tries} tries` : 'Failed';
    case 'dropped':
      return 'Not sent: no longer needed, or no way to send it';
  }
}
