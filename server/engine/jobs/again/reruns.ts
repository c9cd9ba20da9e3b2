/** Runs jobs again that were submitted by hand: by a requeue where the scheduler takes one, and else by a new submission. */
import type { AgainPlan, AgainStep } from '../../../model/api/again-views';
import { isDefaultName } from '../../../model/cluster/families';
import { type Job, jobLabel } from '../../../model/cluster/job';
import { isInQueue, type KnownJob, wantsAnotherTry } from '../../../model/cluster/known-job';
import { groupBy } from '../../../model/lists';
import { isRelayJobOf } from '../../../model/run/batches';
import { firstFew, sentence } from '../../../model/text';
import { plural } from '../../../model/units';
import type { Again, Scheduler } from '../../../schedulers/scheduler';
import type { Reached, Wish } from '../../../sources/source';
import { Mutex } from '../../../system/timing';
import { JobIndex } from '../job-index';
import { Outbox } from './outbox';
import { mostSteps, planSteps, type Step } from './plan';
import type { Site } from './site';

const inDoubt =
  'The command may have made a job, which chunkwatch is looking for. It can be sent again if none shows within five minutes.';

/** Why a job that has failed is not run again. */
export function whyNotAgain(scheduler: Scheduler, site: Pick<Site, 'launcherOf'>, job: KnownJob): string | null {
  const run = site.launcherOf(job.name);
  if (run && isRelayJobOf(job.name, run))
    return "This job belongs to a run's relay, which submits the next one itself.";
  if (run) return 'chunkwatch started this job. Resume it from its run.';
  if (job.nextId) return `It has been submitted again, as job ${job.nextId}.`;
  return scheduler.again || scheduler.requeue ? null : 'This scheduler cannot run an ended job again.';
}

/** Whether a listing shows that the job has gone on since it was stored, as it has after a requeue. */
function hasGoneOn(job: KnownJob, listed: Job | undefined): boolean {
  if (isInQueue(job)) return listed?.state !== job.state;
  if (!listed) return false;
  const hasStartedAgain = (listed.startedAt ?? 0) > (job.startedAt ?? job.endedAt ?? Infinity);
  return listed.state !== 'ended' || hasStartedAgain || (listed.restarts ?? 0) > (job.restarts ?? 0);
}

const byJob = (jobs: readonly KnownJob[]) => [...groupBy(jobs, ({ id, name }) => `${id} ${name}`).values()];

/** What is said of one request. */
type Notes = Set<string>;

const told = (notes: Notes) => firstFew([...notes], 4).join(' ') || undefined;

export class Reruns {
  readonly outbox: Outbox;
  /** Requests take turns, so that each finds what the one before it has done. */
  private readonly mutex = new Mutex();
  /** The jobs that the scheduler would not requeue, each with its start time then. After a new start, it is asked again. */
  private readonly notRequeued = new JobIndex<number | null>();
  private isSettling = false;

  constructor(private readonly site: Site) {
    this.outbox = new Outbox(site);
  }

  /** What `run` would do. */
  plan(scheduler: Scheduler, jobs: readonly KnownJob[], wish: Wish): Promise<AgainPlan> {
    return this.mutex.run(async () => {
      const notes: Notes = new Set();
      const steps = await this.stepsFor(scheduler, await this.free(scheduler, jobs, notes), wish, notes);
      return { steps: steps.map((step) => this.viewOf(scheduler, step, wish)), note: told(notes) };
    });
  }

  /** Without `agreed`, it only requeues. It gives the steps for the jobs that it has left. */
  run(scheduler: Scheduler, jobs: readonly KnownJob[], wish: Wish): Promise<Reached<KnownJob>> {
    return this.mutex.run(async () => {
      const { again } = scheduler;
      const notes: Notes = new Set();
      const agreed = wish.choice?.agreed && new Set(wish.choice.agreed);
      let left = await this.unchanged(scheduler, await this.free(scheduler, jobs, notes), notes);
      const planned = agreed ? await this.stepsFor(scheduler, left, wish, notes) : [];
      const steps = planned.filter(({ view }) => agreed?.has(view.key));
      if (steps.length < Math.min(planned.length, agreed?.size ?? 0))
        notes.add('Something has changed since the command was shown. Look at it again.');

      const asked = this.requeueable(scheduler, agreed ? steps.flatMap((step) => step.jobs) : left, wish);
      const reached = new Set(asked.length > 0 ? await scheduler.requeue?.(asked, wish) : []);
      left = left.filter((job) => !reached.has(job));
      // A requeue that seems to fail may have taken effect.
      if (reached.size < asked.length) left = await this.unchanged(scheduler, left, notes);
      for (const job of asked) if (!reached.has(job)) this.notRequeued.set(job, job.startedAt);

      const isLeft = new Set<Job>(left);
      const whole = steps.filter((step) => !step.view.missing && step.jobs.every((job) => isLeft.has(job)));
      for (const job of again ? await this.submit(scheduler, again, whole, notes) : []) reached.add(job);
      const rest = left.filter((job) => !reached.has(job) && !this.outbox.isInDoubt(job));
      const waiting = await this.stepsFor(scheduler, rest, wish, notes);
      const index = JobIndex.of([...reached]);
      return {
        reached: jobs.filter((job) => index.get(job)),
        note: told(notes),
        isUnsure: jobs.some((job) => this.outbox.isInDoubt(job)) || undefined,
        again: waiting.length > 0 ? waiting.map((step) => this.viewOf(scheduler, step, wish)) : undefined,
      };
    });
  }

  /** It never fails. */
  async afterPoll({ again }: Scheduler, listedAt: number): Promise<void> {
    if (!again || !this.outbox.hasOpen || this.isSettling) return;
    this.isSettling = true;
    const settle = async () => {
      await this.outbox.settle(again);
      this.outbox.giveUpOverdue(listedAt);
      await this.outbox.tidy();
    };
    await this.mutex.run(settle).catch(() => {});
    this.isSettling = false;
  }

  /** Those that may run again, as they are stored now. */
  private async free(scheduler: Scheduler, jobs: readonly KnownJob[], notes: Notes): Promise<KnownJob[]> {
    // What cannot be settled now stays in doubt.
    if (scheduler.again) await this.outbox.settle(scheduler.again).catch(() => {});
    const distinct = JobIndex.of(jobs);
    return [...distinct.keys()].flatMap((key) => {
      const job = this.site.store.get(key);
      if (!job || !wantsAnotherTry(job)) return [];
      const why = this.outbox.isInDoubt(job) ? inDoubt : whyNotAgain(scheduler, this.site, job);
      if (why) notes.add(why);
      return why ? [] : job;
    });
  }

  /** The last poll may be from before a requeue or a submission, ours or the user's, so the scheduler is asked now. */
  private async unchanged(scheduler: Scheduler, jobs: readonly KnownJob[], notes: Notes): Promise<KnownJob[]> {
    if (jobs.length === 0) return [];
    const listed = await scheduler.list();
    const index = JobIndex.of(listed);
    const names = new Set(jobs.map(({ name }) => name));
    const unseen = listed.filter((job) => names.has(job.name) && !this.site.store.get(job));
    const newcomers = new Map(unseen.map(({ id, name, task }) => [`${task} ${name}`, id]));
    return jobs.filter((job) => {
      const isNameless = job.task === null && isDefaultName(job.name);
      const newcomer = isNameless ? undefined : newcomers.get(`${job.task} ${job.name}`);
      if (hasGoneOn(job, index.get(job))) notes.add(`Job ${jobLabel(job)} has been started again already.`);
      else if (newcomer) notes.add(`Job ${newcomer} has just been submitted, under the same name. Look at it first.`);
      else return true;
      return false;
    });
  }

  /** A job that is no longer listed is forgotten, and its id may be another's by now. */
  private requeueable(scheduler: Scheduler, jobs: readonly KnownJob[], wish: Wish): KnownJob[] {
    if (wish.choice?.script ?? wish.choice?.args) return [];
    return jobs.filter(
      (job) =>
        scheduler.requeueCommand?.(job, wish) && this.site.isListed(job) && this.notRequeued.get(job) !== job.startedAt,
    );
  }

  private async stepsFor(scheduler: Scheduler, jobs: readonly KnownJob[], wish: Wish, notes: Notes): Promise<Step[]> {
    if (jobs.length === 0) return [];
    if (!scheduler.again) {
      notes.add('The scheduler no longer has the job.');
      return [];
    }
    const groups = byJob(jobs);
    if (groups.length > mostSteps)
      notes.add(`${mostSteps} are submitted at a time. Do the same again for the other ${groups.length - mostSteps}.`);
    return planSteps(this.site, scheduler, scheduler.again.rules, groups.slice(0, mostSteps), wish);
  }

  private viewOf(scheduler: Scheduler, { view, jobs }: Step, wish: Wish): AgainStep {
    const requeue = this.requeueable(scheduler, jobs, wish).flatMap(
      (job) => scheduler.requeueCommand?.(job, wish) ?? [],
    );
    return { ...view, requeue };
  }

  /** It stops at the first command that is not accepted, since the next would most likely fare the same. */
  private async submit(scheduler: Scheduler, again: Again, steps: readonly Step[], notes: Notes): Promise<KnownJob[]> {
    const sent: KnownJob[][] = [];
    const ids: string[] = [];
    for (const sending of steps.flatMap(({ sendings }) => sendings)) {
      const stuck = sending.jobs.filter(isInQueue);
      if (stuck.length > 0) await scheduler.control('cancel', stuck);
      const reply = await this.outbox.send(again, sending);
      if (reply.kind !== 'accepted') {
        notes.add(`${sentence(reply.message)}${reply.kind === 'unclear' ? ` ${inDoubt}` : ''}`);
        break;
      }
      sent.push(sending.jobs);
      ids.push(reply.jobId);
    }
    if (ids.length > 0) notes.add(`Submitted ${plural(ids.length, 'job')}: ${firstFew(ids, 5).join(', ')}.`);
    await this.outbox.tidy();
    return sent.flat();
  }
}
