/** Gives a run's waiting chunks to the scheduler, as arrays, within `maxRunning` and the room in the queue. */
import type { Host } from '../../hosts/host';
import { newAttempt } from '../../model/attempt/attempt';
import { arrayName, type Batch, intoBatches, largestArray } from '../../model/run/batches';
import type { ClusterConfig } from '../../model/cluster/config';
import { messageOf } from '../../model/errors';
import type { JobArray } from '../../model/run/run';
import { toCell } from '../../model/attempt/states';
import { jobScript } from '../../schedulers/job-script';
import type { Scheduler, SubmitReply } from '../../schedulers/scheduler';
import { accept, drop } from './confirm';
import { shareThrottles } from './throttles';
import type { TrackedRun } from '../runs/tracked-run';

export class Submitter {
  private backOff = { until: 0, ms: 0, arraySize: largestArray };

  constructor(
    private readonly tracked: TrackedRun,
    private readonly host: Host,
    private readonly config: ClusterConfig,
    private readonly pauseMs: number,
  ) {}

  /** Submits at most one array, so that a kill need not wait for the rest. Gives whether it sent one. */
  async step(scheduler: Scheduler, room: { free: number; limit: number }): Promise<boolean> {
    const { tracked } = this;
    const inDoubt = [...tracked.arrays.values()].some(({ state }) => state === 'sent');
    const batches = inDoubt || tracked.isUpdating || Date.now() < this.backOff.until ? [] : this.plan(scheduler, room);
    const { clicks } = tracked;
    const throttle = await shareThrottles(tracked, scheduler, batches);
    const [batch] = batches;
    // Where arrays have no throttle, one holds only what may run at once.
    if (batch && throttle && !scheduler.setThrottle) batch.tasks.length = Math.min(batch.tasks.length, throttle);
    if (batch && throttle !== 0) await this.submit(scheduler, batch, throttle, clicks);
    return batch !== undefined && throttle !== 0;
  }

  private plan(scheduler: Scheduler, room: { free: number; limit: number }): Batch[] {
    const { tracked } = this;
    // Waiting for some room saves a stream of tiny arrays.
    if (room.free < Math.min(tracked.counts.waiting, room.limit / 10, largestArray)) return [];
    const size = Math.min(scheduler.arrayLimit, this.backOff.arraySize);
    function* waiting() {
      for (let i = -1; (i = tracked.cells.indexOf(toCell('waiting'), i + 1)) >= 0; )
        if (!tracked.live.has(i + 1)) yield i + 1;
    }
    // Only the first batch is submitted. Where all ask for the same, the rest need no planning unless they share a limit.
    const { spec } = tracked.run;
    const isUniform = Object.keys(spec.varying).length === 0 && tracked.requests.size === 0;
    const maxJobs = isUniform ? Math.min(room.free, size * (spec.maxRunning ?? 1)) : room.free;
    return intoBatches(spec, waiting(), (chunk) => tracked.resourcesOf(chunk), size, maxJobs);
  }

  private async submit(
    scheduler: Scheduler,
    { resources, tasks }: Batch,
    throttle: number | null,
    clicks: number,
  ): Promise<void> {
    const { tracked, host } = this;
    const { run, launcher: source } = tracked;
    const number = tracked.arrays.size + 1;
    const name = arrayName(run.spec.name, run.id, number);
    const folder = source.arrayFolder(run, number);
    const script = jobScript(
      scheduler,
      { name, size: tasks.length, resources, throttle: scheduler.setThrottle ? throttle : null },
      folder,
      this.config.template,
    );
    const array: JobArray = {
      ...{
        number,
        output: script.output,
        resources,
        throttle,
        ceiling: throttle,
        size: tasks.length,
        plain: scheduler.singleIsPlain && tasks.length === 1,
        version: run.version,
        grouped: tasks.some((chunks) => chunks.length > 1),
      },
      ...{ name, state: 'sent', jobId: null, doubt: null },
    };
    const placed = tasks.flatMap((chunks, i) =>
      chunks.map((chunk) => ({ chunk, task: i + 1, last: tracked.store.attempts.ofChunk(chunk).at(-1) })),
    );
    const attempts = placed.map(({ chunk, task, last }) => newAttempt(chunk, (last?.number ?? 0) + 1, array, task));
    const replaced = placed.flatMap(({ last }) => last ?? []);
    await source.stage(host, run, { array, attempts, replaced, script });
    if (tracked.clicks !== clicks) return;

    const submittedAt = host.now();
    tracked.commit({ arrays: [array], attempts: attempts.map((attempt) => ({ ...attempt, submittedAt })) });
    const reply = await scheduler
      .submit(folder, array)
      .catch((error: unknown): SubmitReply => ({ kind: 'unclear', message: messageOf(error) }));
    // A job may have started and been seen while the command was still answering.
    if (tracked.arrays.get(number)?.state !== 'sent') return;
    this.noteReply(array, reply);
  }

  private noteReply(array: JobArray, reply: SubmitReply): void {
    const { tracked, backOff } = this;
    if (reply.kind === 'accepted') {
      this.backOff = { until: 0, ms: 0, arraySize: Math.min(largestArray, 2 * backOff.arraySize) };
      accept(tracked, array, { jobId: reply.jobId, isHearsay: true });
    } else if (reply.kind === 'busy') {
      // A site that limits queued jobs may take a smaller array.
      const ms = Math.min(Math.max(this.pauseMs, 2 * backOff.ms), 30 * this.pauseMs);
      this.backOff = { until: Date.now() + ms, ms, arraySize: Math.ceil(array.size / 2) };
      drop(tracked, array, null);
      if (backOff.ms === 0)
        tracked.commit({ events: [{ actor: 'chunkwatch', text: `Backing off: ${reply.message}` }] });
      tracked.setTrouble(
        'submit',
        `The scheduler takes no more jobs for now; chunkwatch will try again. ${reply.message}`,
      );
    } else {
      tracked.commit({
        arrays: [{ ...array, doubt: { message: reply.message, refused: reply.kind === 'refused', looks: 0 } }],
      });
      tracked.setTrouble('submit', `${reply.message} (Checking whether the jobs were submitted all the same.)`);
    }
  }
}
