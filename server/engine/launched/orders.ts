/** Carries out the stored intents that need the scheduler: cancel, release and continue. It reads no file. */
import { jobKey, type LiveAttempt, outcome, type Stop, type Watch, watching } from '../../model/attempt/attempt';
import type { Order } from '../../model/cluster/job';
import { groupBy } from '../../model/lists';
import { type JobArray, taskOf } from '../../model/run/job-array';
import type { Scheduler } from '../../schedulers/scheduler';
import { changing } from '../runs/change';
import type { TrackedRun } from '../runs/tracked-run';
import { cancelsWithoutGaps } from './gaps';
import type { Site } from './site';

/** A chunk that is only held or withdrawn may have begun unseen, until its claim is known to be revoked. */
const mayCancel = ({ stop, report }: Watch) => stop !== null && (!stop.ifUnstarted || report?.revoked === true);

function orderFor(watch: Watch): Order | null {
  const { stop, release, listed } = watch;
  if (stop) return stop.cancel !== 'sent' && mayCancel(watch) ? 'cancel' : null;
  if (!release) return null;
  return listed?.state === 'suspended' ? 'continue' : 'release';
}

/** What to remember once the scheduler has taken an order. */
function ordered(attempt: LiveAttempt, order: Order): LiveAttempt {
  const { stop } = attempt.watch;
  if (order === 'cancel') return watching(attempt, { stop: stop && { ...stop, cancel: 'sent' } });
  return watching(
    { ...attempt, ...outcome(order === 'release' ? 'queued' : 'running') },
    { release: false, listed: null },
  );
}

/** The tasks that an order goes to, and the attempts that then need no further one. */
interface Plan {
  ending: { array: JobArray; task: number }[];
  handled: readonly LiveAttempt[];
}

const forAll = (tracked: TrackedRun, attempts: readonly LiveAttempt[]): Plan => ({
  ending: attempts.map((attempt) => ({ array: tracked.arrayOf(attempt), task: attempt.task })),
  handled: attempts,
});

const hasBegun = ({ watch }: LiveAttempt) => watch.report?.revoked === false;

/** The jobs that have a chunk which is to go on. */
const wantedJobs = (attempts: readonly LiveAttempt[]) =>
  new Set(attempts.filter(({ watch }) => !mayCancel(watch)).map(jobKey));

/** A job looks every two seconds whether it is asked to end a chunk, and kills it outright after ten more. */
const timeToStopMs = 30_000;

/** Asks the jobs that run several chunks at once to end these alone. Gives the chunks for which that may still happen. */
async function askToStop(tracked: TrackedRun, { folder, clock, config }: Site, due: readonly LiveAttempt[]) {
  const hasNeighbours = (attempt: LiveAttempt) => (tracked.arrayOf(attempt).resources.atOnce ?? 1) > 1;
  const running = due.filter((attempt) => hasBegun(attempt) && hasNeighbours(attempt));
  const wanted = wantedJobs(running.length > 0 ? tracked.live.filter(hasNeighbours) : []);
  const askable = running.filter((attempt) => wanted.has(jobKey(attempt)));
  const unasked = askable.filter(({ watch }) => watch.stop?.askedAt === undefined);
  const now = Math.round(clock.steady());
  if (unasked.length > 0) {
    try {
      await folder.askToStop(unasked);
    } catch {
      // A kill must work without the run's folder too.
      return new Set<number>();
    }
    const asked = (present: LiveAttempt) =>
      watching(present, { stop: present.watch.stop && { ...present.watch.stop, askedAt: now } });
    tracked.commit({ attempts: unasked.map((attempt) => changing(attempt, asked)) });
  }
  // The request may be slow to show on the node, and so may the answer here.
  const isInTime = ({ watch }: LiveAttempt) =>
    Math.abs(now - (watch.stop?.askedAt ?? now)) < 2 * config.fileLatencyMs + timeToStopMs;
  return new Set(askable.filter(isInTime).map(({ chunk }) => chunk));
}

/**
 * A shared job is ended for a chunk that has begun and is not among those `stopping`, or when none of its chunks is wanted.
 * Any other chunk is just revoked, and the job passes it over. The innocent chunks of an ended job are submitted again.
 */
function planCancels(
  tracked: TrackedRun,
  scheduler: Scheduler,
  due: readonly LiveAttempt[],
  stopping: ReadonlySet<number>,
): Plan {
  const isShared = (attempt: LiveAttempt) => tracked.arrayOf(attempt).grouped;
  const sharing = due.some(isShared) ? tracked.live.filter(isShared) : [];
  const [groups, wanted] = [groupBy(sharing, jobKey), wantedJobs(sharing)];
  const endsJob = (attempt: LiveAttempt) =>
    !isShared(attempt) || (hasBegun(attempt) && !stopping.has(attempt.chunk)) || !wanted.has(jobKey(attempt));
  const { spared, further } = cancelsWithoutGaps(
    tracked,
    scheduler.gapLiftsThrottle ? due.filter(endsJob) : [],
    mayCancel,
  );
  const isEnded = (attempt: LiveAttempt) => endsJob(attempt) && !spared.has(attempt);
  const ending = due.filter(isEnded);
  const innocent = [...new Set(ending.map(jobKey))]
    .flatMap((job) => groups.get(job) ?? [])
    .filter(({ watch }) => !watch.stop);
  const stop: Stop = { outcome: outcome('waiting'), ifUnstarted: false, cancel: 'due' };
  // Stored first: after a crash, they must not read as killed by the user.
  tracked.commit({ attempts: innocent.map((attempt) => changing(attempt, (present) => watching(present, { stop }))) });
  return {
    ending: [...forAll(tracked, ending).ending, ...further],
    handled: [...due.filter((attempt) => isEnded(attempt) || attempt.watch.report), ...innocent],
  };
}

/** `names` are from a recent listing: an id that it shows under another name has been reused, and is left alone. */
export async function carryOutOrders(
  tracked: TrackedRun,
  scheduler: Scheduler,
  names: ReadonlyMap<string, string>,
  site: Site,
): Promise<boolean> {
  let acted = false;
  for (const order of ['cancel', 'release', 'continue'] as const) {
    const isDue = (attempt: LiveAttempt) =>
      orderFor(attempt.watch) === order && tracked.arrayOf(attempt).jobId !== null;
    const findDue = () => tracked.live.withIntents().filter(isDue);
    if (findDue().length === 0) continue;
    const stopping = await askToStop(tracked, site, order === 'cancel' ? findDue() : []);
    const due = findDue();
    const { ending, handled } =
      order === 'cancel' ? planCancels(tracked, scheduler, due, stopping) : forAll(tracked, due);
    if (handled.length === 0) continue;
    const jobs = ending.flatMap(({ array, task }) => {
      const { jobId: id, name } = array;
      return id !== null && (names.get(id) ?? name) === name ? { id, task: taskOf(array, task) } : [];
    });
    await scheduler.control(order, jobs);
    site.told.ordered(handled);
    const taken = (present: LiveAttempt) => (isDue(present) ? ordered(present, order) : present);
    tracked.commit({ attempts: handled.map((attempt) => changing(attempt, taken)) });
    acted = true;
  }
  return acted;
}
