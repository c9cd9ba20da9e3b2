import type { DeliveryView, NotifyView } from '../model/api/notify-views';
import { badInput } from '../model/errors';
import { describeDelivery } from '../model/notify/delivery';
import { shortened } from '../model/text';
import { connect } from './client';
import { exitCodes, type JsonFlag, report, table } from './output';

const outcomeOf = (delivery: DeliveryView) => [describeDelivery(delivery), delivery.problem].filter(Boolean).join('. ');

function describeSettings({ webhook, mail, command, problem, messages }: NotifyView): string {
  const settings = [
    ['webhook', webhook ? `at ${webhook} (the address is not shown)` : '-'],
    ['mail', mail ?? '-'],
    ['command', command ?? '-'],
  ];
  const rows = messages
    .slice(0, 20)
    .map((one) => [
      new Date(one.at).toLocaleString('en-GB', { dateStyle: 'medium', timeStyle: 'short' }),
      shortened(one.text.split('\n', 1).join(), 50),
      one.channel,
      outcomeOf(one),
    ]);
  const hint = 'Set messages up on the Messages page, or in config.yaml. Example: notify: {mail: me@example.org}';
  return [
    table(settings),
    problem,
    !(webhook ?? mail ?? command) && hint,
    rows.length > 0 && table([['WHEN', 'MESSAGE', 'BY', 'STATE'], ...rows]),
  ]
    .filter(Boolean)
    .join('\n\n');
}

export async function notify(flags: JsonFlag & { test?: boolean; run?: string; cluster?: string }): Promise<void> {
  const { test, run, cluster } = flags;
  if (!test && (run ?? cluster) !== undefined) throw badInput('--run and --cluster go with --test.');
  const client = await connect();
  if (!test) {
    const view = await client.call('GET /notify');
    return report(flags, view, () => describeSettings(view));
  }
  const results = await client.call('POST /notify/test', { body: { run, cluster } });
  report(flags, results, () => table(results.map((one) => [one.channel, outcomeOf(one)])));
  if (results.some(({ state }) => state !== 'sent')) process.exitCode = exitCodes.failed;
}
