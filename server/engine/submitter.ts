/** Gives a run's waiting chunks to the scheduler, as arrays, within `maxRunning` and the room in the queue. */
import type { Host } from '../hosts/host';
import { hasEnded, type LiveAttempt, newAttempt } from '../model/attempt';
import { totalChunks } from '../model/axes';
import type { ClusterConfig } from '../model/cluster';
import { messageOf } from '../model/errors';
import { sum } from '../model/lists';
import { groupOf, type JobArray, type Resources, type RunSpec } from '../model/run';
import { toCell } from '../model/states';
import { shareThrottle } from '../model/throttle';
import { jobScript } from '../schedulers/job-script';
import type { Scheduler, SubmitReply } from '../schedulers/scheduler';
import { accept, drop } from './confirm';
import type { QueueView } from './queue-view';
import type { TrackedRun } from './tracked-run';

interface Batch {
  resources: Resources;
  /** The chunks of each job. */
  tasks: number[][];
}

// Bounds the folder of an array, and the work that one doubtful submission undoes.
export const largestArray = 1000;

/** Letters, digits and dashes, starting with a letter: valid everywhere. The end makes it unique. */
export function arrayName(runName: string, runId: string, number: number): string {
  const words = runName
    .normalize('NFD')
    .replace(/\p{M}/gu, '')
    .replace(/[^A-Za-z0-9]+/g, '-');
  const stem = words.slice(0, 24).replace(/^-|-$/g, '');
  return `${/^[A-Za-z]/.test(stem) ? stem : `run${stem}`}-${runId}-${number}`;
}

/** The id of the run that a job's name would belong to, if chunkwatch made that name. */
export const runIdIn = (jobName: string) => /-([a-z][a-z2-9]{5})-\d+$/.exec(jobName)?.[1];

/** How many jobs of each array carry one of these attempts. */
function jobsByArray(tracked: TrackedRun, counts: (attempt: LiveAttempt) => boolean): Map<number, number> {
  const tasks = new Map<number, Set<number>>();
  for (const attempt of tracked.live.values()) {
    if (counts(attempt)) tasks.set(attempt.array, (tasks.get(attempt.array) ?? new Set<number>()).add(attempt.task));
  }
  return new Map([...tasks].map(([array, { size }]) => [array, size]));
}

export const unfinishedByArray = (tracked: TrackedRun) =>
  jobsByArray(tracked, ({ state, watch }) => !hasEnded(state) && !watch.report?.revoked);

export function jobsInQueue(tracked: TrackedRun): number {
  const sharesJobs = [...tracked.arrays.values()].some(({ grouped }) => grouped);
  return sharesJobs ? sum([...jobsByArray(tracked, () => true).values()]) : tracked.live.size;
}

/** The chunks, as jobs that ask for the same, in arrays of at most `size` jobs. It stops after `maxJobs`. */
export function intoBatches(
  spec: RunSpec,
  chunks: Iterable<number>,
  resourcesOf: (chunk: number) => Resources,
  size: number,
  maxJobs: number,
): Batch[] {
  const total = totalChunks(spec.axes);
  const batches: Batch[] = [];
  const filling = new Map<string, { batch: Batch; group: number }>();
  let [jobs, last] = [0, { resources: spec.resources, key: JSON.stringify(spec.resources) }];
  for (const chunk of chunks) {
    const [resources, group] = [resourcesOf(chunk), groupOf(spec.grouping, chunk, total)];
    if (resources !== last.resources) last = { resources, key: JSON.stringify(resources) };
    const open = filling.get(last.key);
    if (open?.group === group) {
      open.batch.tasks.at(-1)?.push(chunk);
      continue;
    }
    if (++jobs > maxJobs) break;
    const batch = open && open.batch.tasks.length < size ? open.batch : { resources, tasks: [] };
    if (batch.tasks.push([chunk]) === 1) batches.push(batch);
    filling.set(last.key, { batch, group });
  }
  return batches;
}

const listedSinceLowering = new WeakSet<JobArray>();

/** After a throttle is lowered, only a listing shows that the tasks above it have ended. */
export function lowerCeilings(tracked: TrackedRun, view: QueueView): void {
  const arrays = [...tracked.arrays.values()].flatMap((array) => {
    if (array.throttle === null || array.ceiling === null || array.ceiling <= array.throttle) return [];
    // Not the first: a scheduling pass that was under way may yet start tasks by the old throttle.
    if (!listedSinceLowering.has(array)) {
      listedSinceLowering.add(array);
      return [];
    }
    const started = view.listing
      .named(array.name)
      .filter(({ state }) => ['running', 'suspended', 'unknown'].includes(state));
    const ceiling = Math.max(array.throttle, started.length);
    return ceiling < array.ceiling ? { ...array, ceiling } : [];
  });
  tracked.commit({ arrays });
}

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
    const throttle = await this.share(scheduler, batches);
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

  /** Sets the live arrays' throttles, and gives the first batch's: null for no limit, 0 if it must wait. */
  private async share(scheduler: Scheduler, batches: readonly Batch[]): Promise<number | null> {
    const { tracked } = this;
    const { maxRunning } = tracked.run.spec;
    if (maxRunning === null) return this.liftThrottles(scheduler).then(() => null);
    const live = [...unfinishedByArray(tracked)].flatMap(([number, unfinished]) => {
      const array = tracked.arrays.get(number);
      return array ? { array, unfinished, ceiling: array.ceiling ?? unfinished } : [];
    });
    const planned = batches.map(({ tasks }) => ({ unfinished: tasks.length, ceiling: 0 }));
    const shares = shareThrottle([...live, ...planned], maxRunning);
    for (const [i, { array, unfinished, ceiling }] of live.entries()) {
      // To a scheduler, a throttle of 0 means no limit.
      const throttle = Math.max(1, shares[i] ?? 0);
      if (
        !scheduler.setThrottle ||
        array.jobId === null ||
        throttle === Math.min(unfinished, array.throttle ?? unfinished)
      )
        continue;
      // Stored first, so that a crash in between errs on the side of too few.
      const raised = { ...array, ceiling: Math.max(ceiling, throttle) };
      tracked.commit({ arrays: [raised] });
      await scheduler.setThrottle(array.jobId, throttle);
      tracked.commit({ arrays: [{ ...raised, throttle }] });
    }
    return shares[live.length] ?? 0;
  }

  private async liftThrottles(scheduler: Scheduler): Promise<void> {
    const { tracked } = this;
    for (const array of [...tracked.arrays.values()]) {
      if (array.throttle === null || array.jobId === null) continue;
      if (array.throttle < (unfinishedByArray(tracked).get(array.number) ?? 0))
        await scheduler.setThrottle?.(array.jobId, array.size);
      tracked.commit({ arrays: [{ ...array, throttle: null, ceiling: null }] });
    }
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
