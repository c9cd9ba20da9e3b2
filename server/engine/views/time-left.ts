import { forecast } from '../../model/analysis/forecast';
import type { RunView } from '../../model/api/views';
import type { TrackedRun } from '../runs/tracked-run';

const made = new WeakMap<TrackedRun, { until: number; value: RunView['timeLeft'] }>();

/** It is asked for at every change, and so is made anew only when that takes a small share of the time. */
export function timeLeft(tracked: TrackedRun): RunView['timeLeft'] {
  const { waiting, queued, running } = tracked.counts;
  if (waiting + queued + running === 0) return null;
  const last = made.get(tracked);
  const began = performance.now();
  if (last && began < last.until) return last.value;
  const stints = tracked.store.attempts
    .stints(500)
    .map(({ startedAt, endedAt }) => ({ start: startedAt / 1000, end: endedAt && endedAt / 1000 }));
  const value = forecast(stints, waiting + queued, tracked.driver.now() / 1000);
  made.set(tracked, { value, until: performance.now() + 50 * (performance.now() - began) });
  return value;
}
