import type { Announcement } from '../../model/api/messages';
import type { EventView } from '../../model/api/views';
import { actorOf, announcementOf, describeEvent, mostEvents, type RunEvent } from '../../model/run/events';
import { wholeIdOf, wholeNameOf } from '../../model/steps/names';
import type { StoredEvent } from '../../store/events';
import type { Named } from '../runs/registry';
import type { TrackedRun } from '../runs/tracked-run';

/** These are stored with the first step. */
const isOfWhole = ({ type }: RunEvent) => type === 'ended' || type === 'awaited';

/**
 * Newest first, by time, since the relay's are stored late and step by step. A first failure is only for notifications:
 * the page shows the failures themselves.
 */
export function eventViews({ whole, steps, isWhole }: Named): EventView[] {
  const isOne = !isWhole && steps[0].run.spec.step !== undefined;
  return whole
    .withMerges(steps)
    .flatMap(({ store, run }) =>
      store.events.ofRun(run.id, mostEvents).map((stored) => ({ ...stored, spec: run.spec })),
    )
    .filter(({ event }) => event.type !== 'first-failure' && !(isOne && isOfWhole(event)))
    .sort((a, b) => b.at - a.at || b.id - a.id)
    .slice(0, mostEvents)
    .map(({ at, event, spec }) => ({
      at: new Date(at).toISOString(),
      type: event.type,
      actor: actorOf(event),
      text: describeEvent(event, spec.axes),
      ...(spec.step && (isWhole || spec !== steps[0].run.spec) && !isOfWhole(event) && { step: spec.step.name }),
    }));
}

export function announcementsOf({ run }: TrackedRun, events: readonly StoredEvent[]): Announcement[] {
  return events.flatMap(({ id, event }) => {
    const text = announcementOf(event, wholeNameOf(run.spec));
    return text ? { id, run: wholeIdOf(run), type: event.type, text } : [];
  });
}
