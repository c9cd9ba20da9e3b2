import { Bell } from 'lucide-react';
import { useEffect, useRef, useState } from 'react';
import { describeCounts } from '@/server/model/attempt/states';
import { useClusters, useRuns } from '../data/runs';
import { Button } from '../ui/Button';

/** Tells of a run's end, its first failure, and a login that is needed. Until that is allowed, it offers to. */
export function Notifications() {
  const [permission, setPermission] = useState(() =>
    typeof Notification === 'undefined' ? 'denied' : Notification.permission,
  );
  const [runs, clusters] = [useRuns().data, useClusters().data];
  const told = useRef<Set<string> | null>(null);

  useEffect(() => {
    if (!runs || !clusters) return;
    const news = new Map([
      ...runs.flatMap(({ id, name, state, counts }): [string, string][] => {
        const failing: [string, string][] = counts.failed > 0 ? [[`${id} failing`, `${name}: a chunk has failed`]] : [];
        return state === 'running' ? failing : [[`${id} ended`, `${name} is ${state}: ${describeCounts(counts)}`]];
      }),
      ...clusters.flatMap(({ name, connection }): [string, string][] =>
        connection === 'needs-login' ? [[name, `${name} needs a login`]] : [],
      ),
    ]);
    // The tag keeps several tabs from saying the same thing.
    for (const [tag, text] of news)
      if (told.current && !told.current.has(tag) && permission === 'granted')
        new Notification(text, { tag, icon: '/icon.svg' });
    const failedBefore = [...(told.current ?? [])].filter((tag) => tag.endsWith(' failing'));
    told.current = new Set([...news.keys(), ...failedBefore]);
  }, [runs, clusters, permission]);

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
