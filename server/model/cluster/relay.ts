/** What the relay does for a cluster and what it costs, for the page and the doctor alike. */
import { formatDuration, plural } from '../units';

export const defaultEverySeconds = 1800;

export const relayedWork = 'retries, later steps, mergeTo and chunks beyond maxQueued';

export function timerRate(everySeconds: number): string {
  const aDay = 86_400 / everySeconds;
  if (aDay < 1) return `a timer job every ${formatDuration(everySeconds)}`;
  return `${plural(Math.round(aDay), 'timer job')} a day (one every ${formatDuration(everySeconds)})`;
}

/** Null has no timer. */
export function describeRelayCost(everySeconds: number | null): string {
  const jobs =
    everySeconds === null
      ? 'no timer jobs, only one job whenever its arrays have ended, so a retry waits until then'
      : `${timerRate(everySeconds)}, and one more job whenever its arrays have ended`;
  return `Each running run costs ${jobs}. A job takes seconds and one core. The relay keeps 3 places of maxQueued for each run.`;
}
