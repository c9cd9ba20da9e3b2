import { Bell } from 'lucide-react';
import { useEffect, useRef, useState } from 'react';
import { followAnnouncements, keyOf } from '../data/announcements';
import { useClusters } from '../data/runs';
import { Button } from '../ui/Button';

/** The tag keeps several tabs from saying the same thing. */
function notify(text: string, tag: string) {
  if (typeof Notification === 'undefined' || Notification.permission !== 'granted') return;
  new Notification(text, { tag, icon: '/icon.svg' });
}

/** A login that was already needed when the page opened is no news. */
function useLoginNotifications() {
  const clusters = useClusters().data;
  const known = useRef<string[] | null>(null);
  useEffect(() => {
    if (!clusters) return;
    const names = clusters.filter(({ connection }) => connection === 'needs-login').map(({ name }) => name);
    for (const name of names) {
      if (known.current && !known.current.includes(name)) notify(`${name} needs a login`, name);
    }
    known.current = names;
  }, [clusters]);
}

/** Tells of a run's end, its first failure, and a login that is needed. Until that is allowed, it offers to. */
export function Notifications() {
  const [permission, setPermission] = useState(() =>
    typeof Notification === 'undefined' ? 'denied' : Notification.permission,
  );
  useEffect(() => followAnnouncements((announcement) => notify(announcement.text, keyOf(announcement))), []);
  useLoginNotifications();

  return (
    permission === 'default' && (
      <div className="hidden md:block">
        <Button small look="quiet" onClick={() => void Notification.requestPermission().then(setPermission)}>
          <Bell aria-hidden size={13} />
          Notify me when runs end
        </Button>
      </div>
    )
  );
}
