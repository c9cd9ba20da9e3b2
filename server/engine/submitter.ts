/** Gives a run's waiting chunks to the scheduler, as arrays, within `maxRunning` and the room in the queue. */
import type { Host } from '../hosts/host';
import { hasEnded, newAttempt } from '../model/attempt';
import type { ClusterConfig } from '../model/cluster';
import { messageOf } from '../model/errors';
import type { JobArray, Resources } from '../model/run';
import { toCell } from '../model/states';
import { shareThrottle } from '../model/throttle';
import { jobScript } from '../schedulers/job-script';
import type { Scheduler, SubmitReply } from '../schedulers/scheduler';
import { accept, drop } from './confirm';
import type { QueueView } from './queue-view';
import type { TrackedRun } from './tracked-run';

interface Batch {
  resources: Resources;
  chunks: number[];
}

// Bounds the folder of an array, and the work that one doubtful submission undoes.
const largestArray = 1000;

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

function unfinishedByArray(tracked: TrackedRun): Map<number, number> {
  const unfinished = new Map<number, number>();
  for (const { array, state, watch } of tracked.live.values()) {
    if (!hasEnded(state) && !watch.report?.revoked) unfinished.set(array, (unfinished.get(array) ?? 0) + 1);
  }
  return unfinished;
}

/** After a throttle is lowered, only a listing shows that the tasks above it have ended. */
export function lowerCeilings(tracked: TrackedRun, view: QueueView): void {
  const arrays = [...tracked.arrays.values()].flatMap((array) => {
    if (array.throttle === null || array.ceiling === null || array.ceiling <= array.throttle) return [];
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
    const batches = inDoubt || Date.now() < this.backOff.until ? [] : this.plan(scheduler, room);
    const { clicks } = tracked;
    const throttle = await this.share(scheduler, batches);
    const [batch] = batches;
    // Where arrays have no throttle, one holds only what may run at once.
    if (batch && throttle && !scheduler.setThrottle) batch.chunks.length = Math.min(batch.chunks.length, throttle);
    if (batch && throttle !== 0) await this.submit(scheduler, batch, throttle, clicks);
    return batch !== undefined && throttle !== 0;
  }

  private plan(scheduler: Scheduler, room: { free: number; limit: number }): Batch[] {
    const { tracked } = this;
    // Waiting for some room saves a stream of tiny arrays.
    if (room.free < Math.min(tracked.counts.waiting, room.limit / 10, largestArray)) return [];
    const size = Math.min(scheduler.arrayLimit, this.backOff.arraySize);
    const batches: Batch[] = [];
    const filling = new Map<string, Batch>();
    let left = Math.min(room.free, tracked.counts.waiting);
    for (let i = -1; left > 0 && (i = tracked.cells.indexOf(toCell('waiting'), i + 1)) >= 0; ) {
      if (tracked.live.has(i + 1)) continue;
      const resources = tracked.resourcesOf(i + 1);
      const key = `${resources.memoryBytes} ${resources.timeSeconds}`;
      let batch = filling.get(key);
      if (!batch || batch.chunks.length >= size) {
        batch = { resources, chunks: [] };
        batches.push(batch);
        filling.set(key, batch);
      }
      batch.chunks.push(i + 1);
      left--;
    }
    return batches;
  }

  /** Sets the live arrays' throttles, and gives the first batch's: null for no limit, 0 if it must wait. */
  private async share(scheduler: Scheduler, batches: readonly Batch[]): Promise<number | null> {
    const { tracked } = this;
    if (tracked.run.spec.maxRunning === null) return null;
    const live = [...unfinishedByArray(tracked)].flatMap(([number, unfinished]) => {
      const array = tracked.arrays.get(number);
      return array ? { array, unfinished, ceiling: array.ceiling ?? unfinished } : [];
    });
    const planned = batches.map(({ chunks }) => ({ unfinished: chunks.length, ceiling: 0 }));
    const shares = shareThrottle([...live, ...planned], tracked.run.spec.maxRunning);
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

  private async submit(
    scheduler: Scheduler,
    { resources, chunks }: Batch,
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
      { name, size: chunks.length, resources, throttle: scheduler.setThrottle ? throttle : null },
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
        size: chunks.length,
        plain: scheduler.singleIsPlain && chunks.length === 1,
      },
      ...{ name, state: 'sent', jobId: null, doubt: null },
    };
    const latest = chunks.map((chunk) => tracked.store.attempts.ofChunk(chunk).at(-1));
    const attempts = chunks.map((chunk, i) => newAttempt(chunk, (latest[i]?.number ?? 0) + 1, array, i + 1));
    const replaced = latest.flatMap((attempt) => attempt ?? []);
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
      accept(tracked, array, reply.jobId, null);
    } else if (reply.kind === 'busy') {
      // A site that limits queued jobs may take a smaller array.
      const ms = Math.min(Math.max(this.pauseMs, 2 * backOff.ms), 30 * this.pauseMs);
      this.backOff = { until: Date.now() + ms, ms, arraySize: Math.ceil(array.size / 2) };
      drop(tracked, array, null);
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
