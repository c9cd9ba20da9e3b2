import { formatDuration } from '@/server/model/units';

export const formatCount = (count: number) => count.toLocaleString('en');

export const capitalise = (text: string) => text.charAt(0).toUpperCase() + text.slice(1);

/** For forecasts and ages, where seconds beside minutes would claim too much. */
export function formatRoughly(seconds: number): string {
  const step = seconds < 90 ? 1 : 60;
  return formatDuration(Math.max(1, Math.round(seconds / step)) * step);
}

/** `09:12` today, `3 Mar, 09:12` on other days. */
export function formatMoment(iso: string, now: number): string {
  const moment = new Date(iso);
  const isToday = moment.toDateString() === new Date(now).toDateString();
  const day = isToday ? {} : ({ day: 'numeric', month: 'short' } as const);
  return moment.toLocaleString('en-GB', { ...day, hour: '2-digit', minute: '2-digit' });
}
