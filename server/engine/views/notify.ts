import type { DeliveryView, NotifyView } from '../../model/api/notify-views';
import type { Delivery } from '../../model/notify/delivery';
import { siteOf } from '../../model/notify/settings';
import type { Messages } from '../messages/messages';

const mostMessages = 60;

export function deliveryView({
  id,
  at,
  whole,
  channel,
  cluster,
  message,
  state,
  tries,
  problem,
}: Delivery): DeliveryView {
  const { event, text } = message;
  return { id, at: new Date(at).toISOString(), event, run: whole, channel, cluster, text, state, tries, problem };
}

export function notifyView(messages: Messages): NotifyView {
  const { settings, problem } = messages.readSettings();
  return {
    webhook: settings.webhook && siteOf(settings.webhook),
    mail: settings.mail,
    command: settings.command?.line ?? null,
    problem,
    messages: messages.recent(mostMessages).map(deliveryView),
  };
}
