/** Decides, within the transaction that changed a whole, whether that is worth a message. */
import { isDeepStrictEqual } from 'node:util';
import { sumCounts } from '../../model/attempt/states';
import { isInQueue } from '../../model/cluster/known-job';
import type { Endings } from '../../model/notify/delivery';
import type { RunNews } from '../../model/notify/message';
import type { RunEvent } from '../../model/run/events';
import { taskOf } from '../../model/run/job-array';
import type { Cluster } from '../clusters/cluster';
import type { Whole } from '../steps/whole';

const workOf = ({ members }: Whole) =>
  members.map(({ store, arrays }) => `${store.attempts.count()}/${arrays.size}`).join();

/** A failure that is not confirmed yet may still be retried. */
const hasFailedForGood = ({ members }: Whole) => members.some(({ counts, live }) => counts.failed > live.failedCount);

/** For a whole that is new here, or that an earlier version stored. However it stands now is no news. */
export function endingsSoFar(whole: Whole, isQuiet = false): Endings {
  const { state } = whole;
  const isAtRest = state !== 'running';
  return {
    count: Number(isAtRest),
    state,
    work: workOf(whole),
    hasFailed: hasFailedForGood(whole),
    isQuiet: isQuiet && !isAtRest,
  };
}

/** The last tries of a folder that was taken over count as queued until they are looked at, so the queue is asked. */
function isSeenToMove(whole: Whole, before: Endings, cluster: Cluster | undefined): boolean {
  const { counts, members } = whole;
  if (members.every(({ arrays }) => arrays.size === 0)) return counts.queued + counts.running > 0;
  const hasJobs = members.some((tracked) =>
    tracked.live.some((attempt) => {
      const array = tracked.arrayOf(attempt);
      const job =
        array.jobId && cluster?.board.find({ id: array.jobId, task: taskOf(array, attempt.task) }, array.name);
      return !!job && isInQueue(job);
    }),
  );
  return hasJobs || workOf(whole) !== before.work;
}

/** Null if nothing has changed. `events` are those of the transaction. */
export function newsOf(
  whole: Whole,
  events: ReadonlySet<RunEvent['type']>,
  stored: Endings | undefined,
  cluster: Cluster | undefined,
): { news: RunNews | null; endings: Endings } | null {
  const isNew = !stored || events.has('started') || events.has('adopted');
  const before = isNew ? endingsSoFar(whole, events.has('adopted')) : stored;
  const isQuiet = before.isQuiet && !events.has('action');
  const { state } = whole;
  const hasFailed = before.hasFailed || hasFailedForGood(whole);
  let news: RunNews | null = null;
  let endings: Endings;
  if (state === 'running') {
    // With nothing else to run, its end is about to be told.
    const goesOn = sumCounts(whole.counts, ['waiting', 'queued', 'running']) > 0;
    if (hasFailed && !before.hasFailed && goesOn) news = 'first-failure';
    endings = { ...before, hasFailed, isQuiet: isQuiet && !isSeenToMove(whole, before, cluster) };
  } else {
    // A `collect` makes a run go for a moment, and end with nothing tried. A skip may end it otherwise with no event.
    const work = workOf(whole);
    if (state !== before.state || (events.has('ended') && work !== before.work)) news = state;
    endings = { count: before.count + Number(news !== null), state, work, hasFailed, isQuiet: false };
  }
  return news || !isDeepStrictEqual(endings, stored) ? { news: isQuiet ? null : news, endings } : null;
}
