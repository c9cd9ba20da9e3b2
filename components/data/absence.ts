/** Notices that this browser has been away from the dashboard. All of its tabs share one record. */
import type { Absence } from '@/server/model/api/news-views';
import { call } from './api';
import { socket, whenConnected } from './socket';
import { createStore } from './store';
import { throttle } from './throttle';

const storageKey = 'chunkwatch.presence';
const shortestAbsenceMs = 600_000;

interface Presence {
  /** When the dashboard was last in view, and connected. */
  at: number;
  lastEvent: number;
  /** The latest, until it is dismissed. */
  absence: Absence | null;
  /** The Runs page has told of it. */
  isTold: boolean;
}

export const absence = createStore<Absence | null>(null);

function read(): Presence | null {
  try {
    const stored = JSON.parse(localStorage.getItem(storageKey) ?? 'null') as Presence | null;
    return stored && Number.isFinite(stored.at) && Number.isInteger(stored.lastEvent) ? stored : null;
  } catch {
    return null;
  }
}

function show() {
  const stored = read()?.absence ?? null;
  if (stored?.until !== absence.get()?.until) absence.set(stored);
}

function write(presence: Presence) {
  localStorage.setItem(storageKey, JSON.stringify(presence));
  show();
}

function change(part: Partial<Presence>) {
  const presence = read();
  if (presence) write({ ...presence, ...part });
}

export const dismissAbsence = () => change({ absence: null });

export const noteTold = () => change({ isTold: true });

const isPresent = () => socket().connected && document.visibilityState === 'visible';

function notePresence(lastEvent?: number) {
  if (!isPresent()) return;
  const at = Date.now();
  const before = read();
  if (!before) return lastEvent === undefined ? undefined : write({ at, lastEvent, absence: null, isTold: false });
  const now = { ...before, at, lastEvent: lastEvent ?? before.lastEvent };
  if (at - before.at < shortestAbsenceMs) return write(now);
  // One that nobody has been told of goes on.
  const untold = before.isTold ? null : before.absence;
  const start = untold ?? { after: before.lastEvent, since: new Date(before.at).toISOString() };
  write({ ...now, absence: { ...start, until: new Date(at).toISOString() }, isTold: false });
}

export function followPresence(): () => void {
  const askLastEvent = throttle(async () => {
    const last = isPresent() ? await call('GET /news/last').catch(() => null) : null;
    if (last) notePresence(last.id);
  }, 5000);
  const onPing = () => notePresence();
  const onReturn = () => {
    notePresence();
    askLastEvent();
  };
  show();
  socket().on('run', askLastEvent).on('removed', askLastEvent).io.on('ping', onPing);
  document.addEventListener('visibilitychange', onReturn);
  addEventListener('storage', show);
  const stopAsking = whenConnected(onReturn);
  return () => {
    stopAsking();
    removeEventListener('storage', show);
    document.removeEventListener('visibilitychange', onReturn);
    socket().off('run', askLastEvent).off('removed', askLastEvent).io.off('ping', onPing);
  };
}
