import { Check, CircleAlert, Clock, Minus } from 'lucide-react';
import type { DeliveryView } from '@/server/model/api/notify-views';
import { groupBy } from '@/server/model/lists';
import { describeDelivery } from '@/server/model/notify/delivery';
import { capitalise, formatMoment } from '../ui/format';
import { Section } from '../ui/Section';
import { useNow } from '../ui/useNow';

const icons = { pending: Clock, sent: Check, relayed: Check, failed: CircleAlert, dropped: Minus };

function Outcome({ delivery }: { delivery: DeliveryView }) {
  const { state, problem, channel } = delivery;
  const Icon = problem ? CircleAlert : icons[state];
  return (
    <li className={`flex gap-1.5 ${problem ? 'text-danger' : 'text-muted'}`}>
      <Icon aria-hidden size={14} className="mt-0.75 shrink-0" />
      <span className="min-w-0 wrap-anywhere">
        <b className="font-medium">{capitalise(channel)}:</b> {describeDelivery(delivery)}. {problem}
      </span>
    </li>
  );
}

/** As a chat shows it: what stands between backticks is code. */
function Text({ text }: { text: string }) {
  return (
    <p className="min-w-0 wrap-anywhere whitespace-pre-wrap">
      {text.split('`').map((part, i) =>
        i % 2 === 0 ? (
          part
        ) : (
          <code key={i} className="rounded bg-wash px-1 py-0.5 font-mono text-xs [font-variant-ligatures:none]">
            {part}
          </code>
        ),
      )}
    </p>
  );
}

/** One row for each message, with what became of it on each channel. */
export function Deliveries({ messages }: { messages: readonly DeliveryView[] }) {
  const now = useNow(60_000);
  const rows = [...groupBy(messages, ({ at, text }) => `${at} ${text}`)];
  return (
    <Section title="Latest messages">
      {rows.length === 0 && <p className="text-muted">None yet. Once they are set up, a test shows here.</p>}
      <ol aria-label="Messages" className="-my-2 divide-y empty:hidden">
        {rows.map(
          ([key, [first, ...others]]) =>
            first && (
              <li key={key} className="grid gap-x-4 gap-y-1 py-2 @3xl:grid-cols-[6rem_3fr_2fr]">
                <time dateTime={first.at} title={first.at} className="text-muted tabular-nums">
                  {formatMoment(first.at, now)}
                </time>
                <Text text={first.text} />
                <ul className="flex min-w-0 flex-col gap-1">
                  {[first, ...others]
                    .sort((a, b) => b.channel.localeCompare(a.channel))
                    .map((delivery) => (
                      <Outcome key={delivery.id} delivery={delivery} />
                    ))}
                </ul>
              </li>
            ),
        )}
      </ol>
    </Section>
  );
}
