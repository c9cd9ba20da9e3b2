import type { Announcement } from '../../model/api/messages';
import type { EventView } from '../../model/api/views';
import { actorOf, announcementOf, describeEvent } from '../../model/run/events';
import type { StoredEvent } from '../../store/events';
import type { TrackedRun } from '../runs/tracked-run';

/** Newest first. A first failure is only for notifications: the page shows the failures themselves. */
export function eventViews({ store, run }: TrackedRun): EventView[] {
  return store.events
    .ofRun(run.id, 1000)
    .filter(({ event }) => event.type !== 'first-failure')
    .map(({ at, event }) => ({
      at: new Date(at).toISOString(),
      type: event.type,
      actor: actorOf(event),
      text: describeEvent(event, run.spec.axes),
    }));
}

export function announcementsOf({ run }: TrackedRun, events: readonly StoredEvent[]): Announcement[] {
  return events.flatMap(({ id, event }) => {
    const text = announcementOf(event, run.spec.name);
    return text ? { id, run: run.id, type: event.type, text } : [];
  });
}
