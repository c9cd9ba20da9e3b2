import type { Run } from '../../model/run/run';
import type { TrackedRun } from '../runs/tracked-run';

const smallRun = 2000;
const longestPauseMs = 10_000;

/**
 * For a view that every tab asks for at every change. While a large run goes, making it takes a
 * twentieth of the server's time at most. Meanwhile the last is given, and the pages are told when to ask again.
 */
export function rateLimited<View>(
  make: (tracked: TrackedRun) => Promise<View>,
): (tracked: TrackedRun) => Promise<View> {
  const kept = new WeakMap<TrackedRun, { run: Run; view: Promise<View> }>();
  return (tracked) => {
    if (tracked.cells.length <= smallRun) return make(tracked);
    const last = kept.get(tracked);
    if (last && (tracked.driver.isActive || last.run === tracked.run)) return last.view;
    const began = performance.now();
    const made = { run: tracked.run, view: make(tracked) };
    kept.set(tracked, made);
    const release = () => {
      if (kept.get(tracked) === made) kept.delete(tracked);
      if (tracked.run !== made.run) tracked.announce();
    };
    const keep = () => setTimeout(release, Math.min(longestPauseMs, 20 * (performance.now() - began))).unref();
    made.view.then(keep, release);
    return made.view;
  };
}

/** For a view that is cut to what a chart has room for. With `isEvery` it is whole, and made anew. */
export function cutOrEvery<View>(make: (tracked: TrackedRun, isEvery: boolean) => Promise<View>) {
  const cut = rateLimited((tracked) => make(tracked, false));
  return (tracked: TrackedRun, isEvery = false) => (isEvery ? make(tracked, true) : cut(tracked));
}
