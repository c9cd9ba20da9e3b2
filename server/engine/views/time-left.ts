import { forecast, type Stint } from '../../model/analysis/forecast';
import { latestOf, stepTimeLeft } from '../../model/analysis/steps-left';
import type { RunView } from '../../model/api/views';
import { secondsRun } from '../../model/attempt/attempt';
import { sum } from '../../model/lists';
import { timeOutsIn } from '../../model/run/retry';
import type { StoredStint } from '../../store/attempts';
import type { TrackedRun } from '../runs/tracked-run';
import { gateOf } from '../steps/gate';
import type { Whole } from '../steps/whole';

const made = new WeakMap<TrackedRun, { until: number; value: RunView['timeLeft'] }>();

/** A chunk that was continued counts as if its tries had been one. */
function stintOf({ run, store }: TrackedRun, { chunk, number, startedAt, endedAt }: StoredStint): Stint {
  const earlier = run.spec.retry.continue && number > 1 ? store.attempts.ofChunk(chunk).slice(0, number - 1) : [];
  const saved = sum(timeOutsIn(earlier).map((attempt) => secondsRun(attempt) ?? 0));
  return { start: startedAt / 1000 - saved, end: endedAt && endedAt / 1000 };
}

/** It is asked for at every change, and so is made anew only when that takes a small share of the time. */
export function timeLeft(tracked: TrackedRun): RunView['timeLeft'] {
  const { waiting, queued, running } = tracked.counts;
  if (waiting + queued + running === 0) return null;
  const last = made.get(tracked);
  const began = performance.now();
  if (last && began < last.until) return last.value;
  const stints = tracked.store.attempts.stints(500).map((stint) => stintOf(tracked, stint));
  const value = forecast(stints, waiting + queued, tracked.driver.now() / 1000);
  made.set(tracked, { value, until: performance.now() + 50 * (performance.now() - began) });
  return value;
}

/** Null before any chunk is done, and while one has run for over twice as long, since they then say nothing of it. */
function usualSeconds({ run: { tally }, live, driver }: TrackedRun): number | null {
  const mean = tally.timed > 0 ? tally.seconds / tally.timed : null;
  const overdueSince = driver.now() - 2000 * (mean ?? 0);
  return live
    .withReports()
    .some(({ state, startedAt }) => state === 'running' && (startedAt ?? Infinity) < overdueSince)
    ? null
    : mean;
}

/** For the steps of a whole, each with the wait for those before it. */
export function timesLeft({ members, awaited }: Whole) {
  const known = new Map<TrackedRun, ReturnType<typeof stepTimeLeft>>();
  for (const tracked of members) {
    const { counts, links } = tracked;
    const left = counts.waiting + counts.queued + counts.running;
    if (!links || left === 0 || tracked.state !== 'running') continue;
    const feeds = gateOf(tracked)?.feeds ?? [];
    const earlier = feeds.flatMap(({ earlier: step, link }) => {
      const time = known.get(step);
      return time ? { ...time, overlaps: link.keys > 1 } : [];
    });
    const mean = usualSeconds(tracked);
    known.set(
      tracked,
      stepTimeLeft({ own: awaited ? null : timeLeft(tracked), mean: awaited ? null : mean, left }, earlier),
    );
  }
  return {
    of: (tracked: TrackedRun) => latestOf([known.get(tracked) ?? []].flat()),
    ofAll: () => latestOf([...known.values()]),
  };
}
