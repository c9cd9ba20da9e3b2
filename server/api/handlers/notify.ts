import type { Engine } from '../../engine/engine';
import { deliveryView, notifyView } from '../../engine/views/notify';
import { saveNotifyConfig } from '../../formats/notify-config';
import type { notifyRoutes } from '../../model/api/routes/notify';
import type { Handlers } from './handler';

export function notifyHandlers({ home, messages, runs, clusters }: Engine): Handlers<typeof notifyRoutes> {
  const retry = () => {
    messages.outbox.hurry();
    messages.emit('changed');
    return notifyView(messages);
  };
  return {
    'GET /notify': () => notifyView(messages),
    'POST /notify/settings': ({ body }) => {
      saveNotifyConfig(home, body);
      return retry();
    },
    'POST /notify/test': async ({ body }) => {
      const whole = body.run === undefined ? undefined : runs.select(body.run).whole;
      const names = (await clusters.chosen(body.cluster ?? whole?.first.run.cluster)).map(({ config }) => config.name);
      const cluster = names.find((name) => name !== 'local') ?? 'local';
      return (await messages.test(cluster, whole)).map(deliveryView);
    },
    'POST /notify/retry': retry,
  };
}
