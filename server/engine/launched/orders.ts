/** Carries out the stored intents that need the scheduler: cancel, release and continue. */
import { type LiveAttempt, outcome, type Stop, type Watch, watching } from '../../model/attempt/attempt';
import type { Job, Order } from '../../model/cluster/job';
import { groupBy } from '../../model/lists';
import { taskOf } from '../../model/run/run';
import type { Scheduler } from '../../schedulers/scheduler';
import type { TrackedRun } from '../runs/tracked-run';

function orderFor({ stop, release, report, listed }: Watch): Order | null {
  if (stop) return stop.cancel !== 'sent' && (!stop.ifUnstarted || report?.revoked) ? 'cancel' : null;
  if (!release) return null;
  return listed?.state === 'suspended' ? 'continue' : 'release';
}

/** What to remember once the scheduler has taken an order. */
function ordered(attempt: LiveAttempt, order: Order): LiveAttempt {
  const { stop } = attempt.watch;
  if (order === 'cancel') return watching(attempt, { stop: stop && { ...stop, cancel: 'sent' } });
  return watching(
    { ...attempt, state: order === 'release' ? 'queued' : 'running', evidence: null },
    { release: false, listed: null },
  );
}

/**
 * A shared job is ended for a chunk that has begun, or when none of its chunks is wanted. Any other chunk is
 * just revoked, and the job passes it over. The innocent chunks of an ended job are submitted again.
 */
function planCancels(tracked: TrackedRun, due: readonly LiveAttempt[]) {
  const jobOf = ({ array, task }: LiveAttempt) => `${array} ${task}`;
  const isShared = (attempt: LiveAttempt) => tracked.arrayOf(attempt).grouped;
  const groups = groupBy(due.some(isShared) ? tracked.live.filter(isShared) : [], jobOf);
  const endsJob = (attempt: LiveAttempt) =>
    !isShared(attempt) ||
    attempt.watch.report?.revoked === false ||
    groups.get(jobOf(attempt))?.every(({ watch }) => watch.stop);
  const ending = due.filter(endsJob);
  const innocent = [...new Set(ending.map(jobOf))]
    .flatMap((job) => groups.get(job) ?? [])
    .filter(({ watch }) => !watch.stop);
  const stop: Stop = { outcome: outcome('waiting'), ifUnstarted: false, cancel: 'due' };
  // Stored first: after a crash, they must not read as killed by the user.
  tracked.commit({ attempts: innocent.map((attempt) => watching(attempt, { stop })) });
  return { ending, handled: [...due.filter((attempt) => endsJob(attempt) || attempt.watch.report), ...innocent] };
}

/** `listed` is a recent listing: an id that it shows under another name has been reused, and is left alone. */
export async function carryOutOrders(
  tracked: TrackedRun,
  scheduler: Scheduler,
  listed: ReadonlyMap<string, Job>,
): Promise<boolean> {
  let acted = false;
  for (const order of ['cancel', 'release', 'continue'] as const) {
    const isDue = (attempt: LiveAttempt) =>
      orderFor(attempt.watch) === order && tracked.arrayOf(attempt).jobId !== null;
    const due = tracked.live.withIntents().filter(isDue);
    if (due.length === 0) continue;
    const { ending, handled } = order === 'cancel' ? planCancels(tracked, due) : { ending: due, handled: due };
    if (handled.length === 0) continue;
    const jobs = ending.flatMap((attempt) => {
      const array = tracked.arrayOf(attempt);
      const { jobId: id, name } = array;
      return id !== null && (listed.get(id)?.name ?? name) === name ? { id, task: taskOf(array, attempt.task) } : [];
    });
    await scheduler.control(order, jobs);
    const current = handled.flatMap(({ chunk }) => tracked.live.get(chunk) ?? []);
    tracked.commit({ attempts: current.filter(isDue).map((attempt) => ordered(attempt, order)) });
    acted = true;
  }
  return acted;
}
