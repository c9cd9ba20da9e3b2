import type { Announcement } from '@/server/model/api/messages';
import { socket } from './socket';

/** The id of a removed run's event may be given out again, so it is not enough. */
export const keyOf = ({ run, id }: Announcement) => `${run} ${id}`;

/** Passes on each announcement once, also those that were made while the socket was down. */
export function followAnnouncements(listener: (announcement: Announcement) => void): () => void {
  const seen = new Set<string>();
  const onAnnouncement = (announcement: Announcement) => {
    if (seen.has(keyOf(announcement))) return;
    seen.add(keyOf(announcement));
    listener(announcement);
  };

  // A break may be noticed hours late, as after a laptop's sleep, so it counts from the last sign of life.
  let heardAt = Date.now();
  const onPing = () => {
    heardAt = Date.now();
  };
  const onConnect = () => void socket().emit('replay', Date.now() - heardAt);

  socket().on('announcement', onAnnouncement).on('connect', onConnect);
  socket().io.on('ping', onPing);
  return () => {
    socket().io.off('ping', onPing);
    socket().off('announcement', onAnnouncement).off('connect', onConnect);
  };
}
