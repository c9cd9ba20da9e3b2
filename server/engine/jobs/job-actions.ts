/** Kill, hold and resume, for jobs that chunkwatch did not start. */
import type { ActionResult } from '../../model/api/views';
import type { Action, Verb } from '../../model/attempt/states';
import { isPending, isWaitForJobs, type JobRef, jobLabel, type Order } from '../../model/cluster/job';
import { isInQueue, type KnownJob, outcomeOfJob, wantsAnotherTry } from '../../model/cluster/known-job';
import { groupBy } from '../../model/lists';
import { toRanges } from '../../model/ranges';
import { firstFew } from '../../model/text';
import type { Scheduler } from '../../schedulers/scheduler';
import type { Reached, Wish } from '../../sources/source';
import type { JobStore } from '../../store/jobs';
import { type Reruns, whyNotAgain } from './again/reruns';
import { JobIndex } from './job-index';

interface Board {
  store: JobStore;
  reruns: Reruns;
  launcherOf(jobName: string): string | null;
  /** Notes an order that the scheduler has taken. */
  assume(jobs: readonly KnownJob[], order: Order): void;
}

/** Null where it does not apply. */
function orderFor(verb: Verb, job: KnownJob): Order | 'again' | null {
  if (verb === 'kill') return isInQueue(job) ? 'cancel' : null;
  const { state } = outcomeOfJob(job);
  // Nobody has held it, so there is nothing to release.
  if (job.state === 'blocked' && isInQueue(job)) return null;
  if (verb === 'hold') return state === 'queued' ? 'hold' : null;
  if (verb !== 'again' && state === 'held') return 'release';
  if (verb !== 'again' && state === 'suspended') return 'continue';
  return verb !== 'release' && wantsAnotherTry(job) ? 'again' : null;
}

/** Of a job that looks held, and that no release would start. */
function whyItWaits(verb: Verb, job: KnownJob): string | null {
  if ((verb !== 'resume' && verb !== 'release') || !isInQueue(job)) return null;
  if (job.state === 'blocked') return outcomeOfJob(job).evidence;
  return job.state === 'queued' && isWaitForJobs(job.reason) ? job.reason : null;
}

/** Why an action that applies to this job cannot be taken. `isWhole`: it is taken on the job's whole array. */
export function whyForbidden(
  scheduler: Scheduler,
  board: Board,
  verb: Verb,
  job: KnownJob,
  isWhole: boolean,
): string | null {
  const order = orderFor(verb, job);
  if (!order) return whyItWaits(verb, job);
  if (order === 'again') return whyNotAgain(scheduler, board, job);
  return scheduler.forbids?.(order, { id: job.id, task: isWhole ? null : job.task }) ?? null;
}

/** Adds what a script that knows nothing of `again` can print. */
export function withCommands(result: ActionResult): ActionResult {
  if (!result.again) return result;
  return {
    ...result,
    note: result.note ?? 'The scheduler cannot requeue some of the jobs, so they must be submitted again.',
    byHand: result.again.flatMap(({ commands }) => commands).join('\n'),
  };
}

const wouldLiftThrottle =
  "This scheduler would then start all of the array's later tasks at once, whatever its limit. Choose its first or its last waiting tasks.";

/** Leaves out the waiting tasks of an array whose throttle the order would lift. */
async function keepingThrottles(scheduler: Scheduler, board: Board, order: Order, jobs: readonly KnownJob[]) {
  let allowed: KnownJob[] = [];
  for (const [id, chosen] of groupBy(jobs, (job) => job.id)) {
    const all = board.store.withId(id).filter((job) => job.name === chosen[0]?.name && isInQueue(job));
    const tasks = new Set(chosen.map(({ task }) => task));
    const pieces = (isQueued: (job: KnownJob) => boolean) =>
      toRanges(all.filter(isQueued).flatMap(({ task }) => task ?? [])).length;
    const before = pieces(({ state }) => state === 'queued');
    const after = pieces(({ state, task }) => (tasks.has(task) ? order === 'release' : state === 'queued'));
    const lifts = before <= 1 && after > 1 && (await scheduler.inspect({ id, task: null })).isThrottled;
    allowed = allowed.concat(lifts ? chosen.filter(({ state }) => !isPending(state)) : chosen);
  }
  return allowed;
}

/** A scheduler takes a hold on a job that has started since the last poll without a word, so it is asked. */
async function missedByHold(scheduler: Scheduler, jobs: readonly KnownJob[]): Promise<KnownJob[]> {
  const listed = JobIndex.of(await scheduler.list());
  const stateOf = (job: KnownJob) => listed.get(job)?.state ?? 'ended';
  // Where one command does both, the hold has suspended it.
  const stopped = jobs.filter((job) => stateOf(job) === 'suspended');
  if (stopped.length > 0) await scheduler.control('continue', stopped);
  return jobs.filter((job) => !isPending(stateOf(job)));
}

async function giveOrder(
  scheduler: Scheduler,
  board: Board,
  verb: Verb,
  order: Order,
  jobs: readonly KnownJob[],
): Promise<Reached<KnownJob>> {
  const ordered: KnownJob[] = [];
  const harmless = scheduler.gapLiftsThrottle ? await keepingThrottles(scheduler, board, order, jobs) : jobs;
  let note = harmless.length < jobs.length ? wouldLiftThrottle : undefined;
  const allowed = [...groupBy(harmless, ({ id }) => id)].flatMap(([id, tasks]): JobRef[] => {
    const [first] = tasks;
    const forbidden = first && whyForbidden(scheduler, board, verb, first, false);
    const isWhole = () => board.store.withId(id).filter((job) => orderFor(verb, job) === order).length === tasks.length;
    if (forbidden && (!isWhole() || whyForbidden(scheduler, board, verb, first, true))) {
      note = forbidden;
      return [];
    }
    for (const task of tasks) ordered.push(task);
    return forbidden ? [{ id, task: null }] : tasks;
  });
  await scheduler.control(order, allowed);
  const missed = new Set(order === 'hold' && ordered.length > 0 ? await missedByHold(scheduler, ordered) : []);
  if (missed.size > 0)
    note = `The hold missed ${firstFew([...missed].map(jobLabel), 5).join(', ')}, which had just started or ended.`;
  const reached = ordered.filter((job) => !missed.has(job));
  board.assume(reached, order);
  return { reached, note };
}

export async function actOnJobs(
  scheduler: Scheduler,
  board: Board,
  action: Action,
  jobs: readonly KnownJob[],
  wish: Wish,
): Promise<Reached<KnownJob>> {
  const verb = wish.part ?? action;
  const results: Reached<KnownJob>[] = [];
  for (const [order, group] of groupBy(jobs, (job) => orderFor(verb, job))) {
    if (order === 'again') results.push(await board.reruns.run(scheduler, group, wish));
    else if (order) results.push(await giveOrder(scheduler, board, verb, order, group));
    else results.push({ reached: [], note: group.map((job) => whyItWaits(verb, job)).find(Boolean) ?? undefined });
  }
  return {
    ...results.find(({ again, isUnsure }) => again ?? isUnsure),
    reached: results.flatMap(({ reached }) => reached),
    note: results.flatMap(({ note }) => note ?? []).join(' ') || undefined,
  };
}
