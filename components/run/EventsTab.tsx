import { useState } from 'react';
import type { RunView } from '@/server/model/api/views';
import { mostEvents } from '@/server/model/run/events';
import { useEvents } from '../data/details';
import { titleOf } from '../steps/members';
import { StepTag } from '../steps/StepTag';
import { formatCount, formatMoment } from '../ui/format';
import { Unloaded } from '../ui/Placeholder';
import { useNow } from '../ui/useNow';

function Events({ run }: { run: RunView }) {
  const events = useEvents(run.id);
  const now = useNow(60_000);
  if (!events.data) return <Unloaded what="the events" query={events} />;
  return (
    <ol aria-label="Events" className="card divide-y px-4">
      {events.data.map(({ at, actor, text, step }, i) => (
        <li
          key={events.data.length - i}
          className="grid grid-cols-[6rem_1fr] gap-x-3 py-2 @xl:grid-cols-[6rem_6rem_1fr]"
        >
          <time dateTime={at} title={at} className="text-muted tabular-nums">
            {formatMoment(at, now)}
          </time>
          <span className={actor === 'you' ? 'font-medium' : 'text-muted'}>{actor}</span>
          <span className="col-span-2 wrap-anywhere whitespace-pre-wrap @xl:col-span-1">
            {step && (
              <>
                <StepTag step={step} />{' '}
              </>
            )}
            {text}
          </span>
        </li>
      ))}
      {events.data.length >= mostEvents && (
        <li className="caption py-2">Only the newest {formatCount(mostEvents)} events are shown.</li>
      )}
    </ol>
  );
}

export function EventsTab({ whole, run }: { whole: RunView; run: RunView }) {
  const [isOfStep, setOfStep] = useState(false);
  return (
    <>
      {run !== whole && (
        <label className="flex cursor-pointer items-center gap-1.5 self-start px-1 text-muted">
          <input type="checkbox" checked={isOfStep} onChange={({ target }) => setOfStep(target.checked)} />
          Only those of {titleOf(run)}
        </label>
      )}
      <Events run={isOfStep ? run : whole} />
    </>
  );
}
