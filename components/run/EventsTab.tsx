import { useEvents } from '../data/details';
import { formatMoment } from '../ui/format';
import { Unloaded } from '../ui/Placeholder';
import { useNow } from '../ui/useNow';

export function EventsTab({ run }: { run: string }) {
  const events = useEvents(run);
  const now = useNow(60_000);
  if (!events.data) return <Unloaded what="the events" query={events} />;
  return (
    <ol aria-label="Events" className="card divide-y px-4">
      {events.data.map(({ at, actor, text }, i) => (
        <li
          key={events.data.length - i}
          className="grid grid-cols-[6rem_1fr] gap-x-3 py-2 @xl:grid-cols-[6rem_6rem_1fr]"
        >
          <time dateTime={at} title={at} className="text-muted tabular-nums">
            {formatMoment(at, now)}
          </time>
          <span className={actor === 'you' ? 'font-medium' : 'text-muted'}>{actor}</span>
          <span className="col-span-2 wrap-anywhere whitespace-pre-wrap @xl:col-span-1">{text}</span>
        </li>
      ))}
    </ol>
  );
}
