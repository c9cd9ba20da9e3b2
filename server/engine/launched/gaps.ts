/**
 * Keeps `maxRunning` on a scheduler whose throttle holds only while an array's queued tasks are one range. Tasks are
 * cancelled from either end. One in the middle stays in the queue with its claim revoked, and ends as soon as it starts.
 */
import type { LiveAttempt, Watch } from '../../model/attempt/attempt';
import { groupBy } from '../../model/lists';
import { numbersIn, toRanges } from '../../model/ranges';
import type { JobArray } from '../../model/run/job-array';
import type { Listing } from '../clusters/listing';
import type { TrackedRun } from '../runs/tracked-run';
import { withdrawOutdated } from './retries';

/** Each round of such tasks costs a pass of the scheduler. Beyond this many, it is quicker to submit the rest anew. */
const mostIdleRounds = 10;

const isQueued = ({ watch }: LiveAttempt) =>
  watch.report?.revoked !== false &&
  !watch.groupBegan &&
  watch.absences === 0 &&
  (watch.listed?.state ?? 'queued') === 'queued';

function submitAnew(tracked: TrackedRun, { number }: JobArray, tasks: readonly number[]): void {
  const chosen = new Set(tasks);
  tracked.commit({ attempts: withdrawOutdated(tracked, ({ array, task }) => array === number && chosen.has(task)) });
}

interface Cancels {
  /** Their jobs must stay. */
  spared: Set<LiveAttempt>;
  /** Tasks that were spared earlier may be among these. */
  further: { array: JobArray; task: number }[];
}

export function cancelsWithoutGaps(
  tracked: TrackedRun,
  ending: readonly LiveAttempt[],
  mayCancel: (watch: Watch) => boolean,
): Cancels {
  const cancels: Cancels = { spared: new Set(), further: [] };
  for (const [array, attempts] of groupBy(ending.filter(isQueued), (attempt) => tracked.arrayOf(attempt))) {
    if (array.throttle === null) continue;
    const wanted = tracked.live.ofArray(array.number).filter(({ watch }) => !mayCancel(watch));
    const kept = new Set(wanted.map(({ task }) => task));
    const queued = [...new Set(wanted.filter(isQueued).map(({ task }) => task))];
    const [first, last] = [Math.min(...queued), Math.max(...queued)];
    const isBetween = (task: number) => first < task && task < last;
    const unwanted = [...numbersIn(array.numbers ?? [[1, array.size]])].filter((task) => !kept.has(task));
    const idle = unwanted.filter(isBetween);
    for (const attempt of attempts) if (isBetween(attempt.task)) cancels.spared.add(attempt);
    if (attempts.some(({ task }) => !isBetween(task)))
      cancels.further.push(...unwanted.flatMap((task) => (isBetween(task) ? [] : { array, task })));
    if (idle.length <= mostIdleRounds * array.throttle) continue;
    const firstIdle = Math.min(...idle);
    const later = queued.filter((task) => task > firstIdle);
    submitAnew(tracked, array, later);
  }
  return cancels;
}

/** For a gap that was made by hand, or before the run had a limit. */
export function closeGaps(tracked: TrackedRun, listing: Listing): void {
  const throttled = tracked.live.filter((attempt) => tracked.arrayOf(attempt).throttle !== null);
  for (const [array, attempts] of groupBy(throttled, (attempt) => tracked.arrayOf(attempt))) {
    // A task that is requeued is kept apart from that range.
    const begun = new Set(attempts.flatMap(({ task, watch }) => (watch.report?.revoked === false ? task : [])));
    const listed = listing.index.named(array.name).filter(({ id, state }) => id === array.jobId && state === 'queued');
    const [, ...later] = toRanges(listed.flatMap(({ task }) => (task === null || begun.has(task) ? [] : task)));
    if (later.length > 0) submitAnew(tracked, array, [...numbersIn(later)]);
  }
}
