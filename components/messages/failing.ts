import type { DeliveryView } from '@/server/model/api/notify-views';
import { channels } from '@/server/model/notify/settings';

/** For each channel in trouble, a message that shows it: one that still fails, or else its latest, if that was given up. */
export function failing(messages: readonly DeliveryView[]): DeliveryView[] {
  return channels.flatMap((channel) => {
    const own = messages.filter((one) => one.channel === channel);
    const isGivenUp = own[0]?.state === 'failed' && own[0].event !== 'test';
    return own.find(({ state, problem }) => state === 'pending' && problem) ?? own.slice(0, Number(isGivenUp));
  });
}
