/** Gives a run's waiting chunks to the scheduler, as arrays, within `maxRunning` and the room in the queue. */
import { isLaunched, newAttempt } from '../../model/attempt/attempt';
import { messageOf } from '../../model/errors';
import { type Batch, intoBatches, largestArray } from '../../model/run/batches';
import type { JobArray } from '../../model/run/job-array';
import type { Scheduler, SubmitReply } from '../../schedulers/scheduler';
import { arrayFolder } from '../../sources/native/layout';
import type { Room } from '../clusters/cluster';
import type { TrackedRun } from '../runs/tracked-run';
import { gateOf } from '../steps/gate';
import { PresentInputs } from '../steps/inputs';
import { planArray } from './array-plan';
import { accept, drop } from './confirm';
import type { Site } from './site';
import type { Throttles } from './throttles';

export const lastArrayOf = ({ arrays }: TrackedRun) => [...arrays.keys()].reduce((a, b) => Math.max(a, b), 0);

export class Submitter {
  private backOff = { until: 0, ms: 0, arraySize: largestArray };
  /** The number of an array that was staged here and not submitted, so that it may be written anew. */
  private unsent: number | null = null;
  /** A later step submits once between two polls, so that all the chunks which a poll makes ready go out together. */
  hasTurn = false;

  constructor(
    private readonly tracked: TrackedRun,
    private readonly throttles: Throttles,
    private readonly room: (site: Site) => Room,
  ) {}

  /** Submits at most one array. Gives whether there may be more to do at once. */
  async step(site: Site, scheduler: Scheduler): Promise<boolean> {
    const { tracked } = this;
    const { revision } = tracked;
    const isInDoubt = [...tracked.arrays.values()].some(({ state }) => state === 'sent');
    const mustWait = isInDoubt || site.clock.steady() < this.backOff.until || (this.hasInputs && !this.hasTurn);
    const batches = mustWait ? [] : this.plan(site, scheduler);
    const throttle = await this.throttles.share(scheduler, site.turns, batches);
    const [batch] = batches;
    if (!batch || throttle === 0) return false;
    // Where arrays have no throttle, one holds only what may run at once.
    if (throttle && !scheduler.setThrottle) batch.tasks.length = Math.min(batch.tasks.length, throttle);
    await this.submit(site, scheduler, batch, throttle, revision);
    const leavesMore = batches.length > 1 || batch.tasks.length === Math.min(scheduler.arrayLimit, largestArray);
    if (this.hasInputs && leavesMore && throttle === null) site.cluster.hurry();
    return true;
  }

  private get hasInputs(): boolean {
    return Boolean(gateOf(this.tracked)?.feeds.length);
  }

  private plan(site: Site, scheduler: Scheduler): Batch[] {
    const { tracked } = this;
    const room = this.room(site);
    // Waiting for some room saves a stream of tiny arrays.
    if (room.free < Math.min(tracked.readyCount, room.limit / 10, largestArray)) return [];
    const size = Math.min(scheduler.arrayLimit, this.backOff.arraySize);
    // Only the first batch is submitted. Where all ask for the same, the rest need no planning unless they share a limit.
    const { spec } = tracked.run;
    const isUniform = Object.keys(spec.varying).length === 0 && tracked.requests.size === 0;
    const maxJobs = isUniform ? Math.min(room.free, size * (spec.maxRunning ?? 1)) : room.free;
    return intoBatches(spec, tracked.readyChunks(), (chunk) => tracked.resourcesOf(chunk), size, maxJobs);
  }

  private async submit(site: Site, scheduler: Scheduler, batch: Batch, throttle: number | null, revision: number) {
    const { tracked } = this;
    // The relay then leaves the next number alone.
    await site.turns.takeTurn();
    const { run } = tracked;
    const number = lastArrayOf(tracked) + 1;
    const folder = arrayFolder(run.folder, number);
    const { template } = site.config;
    const { array, jobs, script } = planArray(scheduler, { run, number, batch, throttle, template });
    const placed = jobs.flatMap(({ task, chunks }) =>
      chunks.map((chunk) => ({ chunk, task, last: tracked.lastOf(chunk) })),
    );
    // An input may have changed since the batch was planned.
    if (tracked.revision !== revision) return;
    const present = new PresentInputs(tracked);
    const attempts = placed.map(({ chunk, task, last }) =>
      Object.assign(newAttempt(chunk, (last?.number ?? 0) + 1, array, task), { inputs: present.digestOf(chunk) }),
    );
    const inputs = this.hasInputs
      ? {
          groups: new Map(placed.map(({ chunk }) => [chunk, present.groupsOf(chunk)])),
          patienceSeconds: Math.ceil(site.config.fileLatencyMs / 1000),
        }
      : undefined;
    // A failed attempt's job may be requeued by hand, and must then find its claim gone.
    const replaced = placed.flatMap(({ last }) => last ?? []).filter(isLaunched);
    const mayReplace = this.unsent === number;
    this.unsent = null;
    await site.folder.stage(run, { array, attempts, replaced, script, inputs, mayReplace });
    this.unsent = number;

    // Another run may have taken the room meanwhile.
    if (this.room(site).free < array.size) return;
    const submittedAt = site.cluster.host.now();
    const addedAttempts = attempts.map((attempt) => ({ ...attempt, submittedAt }));
    if (!tracked.commit({ revision, addedArrays: [array], addedAttempts })) return;
    this.hasTurn = false;
    const reply = await site.told.submitting<SubmitReply>(number, async () => {
      await site.turns.takeTurn().catch((error: unknown) => {
        drop(tracked, array);
        throw error;
      });
      if (script.objection) return { kind: 'refused', message: script.objection };
      return scheduler
        .submit(folder, array)
        .catch((error: unknown) => ({ kind: 'unclear', message: messageOf(error) }));
    });
    site.cluster.pace.acted();
    this.noteReply(site, array, reply);
  }

  /** If a job has started and been seen while the command was still answering, these changes are refused. */
  private noteReply({ cluster, clock }: Site, array: JobArray, reply: SubmitReply): void {
    const { tracked, backOff } = this;
    if (reply.kind === 'accepted') {
      this.backOff = { until: 0, ms: 0, arraySize: Math.min(largestArray, 2 * backOff.arraySize) };
      return accept(tracked, array, { jobId: reply.jobId, isHearsay: true });
    }
    const { message } = reply;
    if (reply.kind === 'busy') {
      // A site that limits queued jobs may take a smaller array.
      const ms = Math.min(Math.max(cluster.pace.shortMs, 2 * backOff.ms), 30 * cluster.pace.shortMs);
      this.backOff = { until: clock.steady() + ms, ms, arraySize: Math.ceil(array.size / 2) };
      drop(tracked, array, backOff.ms === 0 ? [{ type: 'backing-off', message }] : []);
      tracked.setTrouble('submit', `The scheduler takes no more jobs for now; chunkwatch will try again. ${message}`);
    } else {
      const doubt = { message, refused: reply.kind === 'refused', looks: 0 };
      if (!tracked.commit({ arrays: [{ of: array, set: { doubt } }] })) return;
      tracked.setTrouble('submit', `${message} (Checking whether the jobs were submitted all the same.)`);
    }
    cluster.hurry();
  }
}
