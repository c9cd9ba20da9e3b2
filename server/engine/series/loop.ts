/** The loop that follows a launched run's series. It is apart from the looks, so that no long file holds up a state. */
import type { LiveAttempt } from '../../model/attempt/attempt';
import { FolderGone, messageOf } from '../../model/errors';
import { batches } from '../../model/lists';
import type { Followed } from '../../store/series';
import type { Clock } from '../../system/clock';
import { Loop, Mutex, untilWoken } from '../../system/timing';
import type { Cluster } from '../clusters/cluster';
import type { Clusters } from '../clusters/registry';
import type { Commits } from '../runs/commits';
import type { TrackedRun } from '../runs/tracked-run';
import { readSeries } from './read';
import { mayHaveFigures } from './settled';

const afterErrorMs = 30_000;
const attemptsAtOnce = 500;

export class SeriesLoop {
  /** Why the series may be incomplete. */
  problem: string | null = null;
  private readonly loop: Loop;
  private readonly reading = new Mutex();
  /** The array of each chunk's attempt that has been read since `roundAt`. */
  private readonly inRound = new Map<number, number>();
  /** The chunks that have begun since, which need not wait for the next round. */
  private readonly begun = new Set<number>();
  private roundAt = -Infinity;
  private failedAt = -Infinity;

  constructor(
    private readonly tracked: TrackedRun,
    private readonly clusters: Clusters,
    private readonly commits: Commits,
    private readonly clock: Clock,
  ) {
    this.loop = new Loop(
      clock,
      () => this.reading.run(() => this.step()),
      (error) => {
        this.problem = messageOf(error);
        this.failedAt = clock.steady();
        if (tracked.driver.isActive) return this.cluster?.config.filePollMs ?? afterErrorMs;
        return error instanceof FolderGone ? untilWoken : afterErrorMs;
      },
    ).start();
  }

  noteChanged(chunks: readonly number[]): void {
    for (const chunk of chunks) {
      const attempt = this.tracked.live.get(chunk);
      if (this.isFollowed(attempt) && this.inRound.get(chunk) !== attempt.array) this.begun.add(chunk);
    }
    this.loop.wake();
  }

  stop(): Promise<void> {
    return this.loop.stop();
  }

  /** Reads all that there is by now, also of attempts that ended under a version which kept no series. */
  catchUp(): Promise<void> {
    return this.reading.run(async () => {
      const { cluster, tracked } = this;
      if (!cluster) return;
      tracked.store.series.noteUnread();
      try {
        await this.read(cluster, this.running(), Infinity);
      } catch (error) {
        this.problem = messageOf(error);
      }
      this.loop.wake();
    });
  }

  private get cluster(): Cluster | undefined {
    const { cluster, collection } = this.tracked.run;
    return collection.cleaned ? undefined : this.clusters.get(cluster);
  }

  private readonly isFollowed = (attempt: LiveAttempt | undefined): attempt is LiveAttempt =>
    attempt !== undefined && attempt.watch.report !== null && mayHaveFigures(attempt, this.tracked.run);

  private running(): Followed[] {
    return this.tracked.live.withReports().filter(this.isFollowed);
  }

  private async step(): Promise<number> {
    const { cluster, clock, inRound } = this;
    if (!cluster) return untilWoken;
    const { filePollMs } = cluster.config;
    // Every change of the run wakes this loop, which is no reason to try a failed read again.
    const began = clock.steady();
    if (began < this.failedAt + filePollMs) return this.failedAt + filePollMs - began;
    const isNewRound = began >= this.roundAt + filePollMs;
    if (isNewRound) {
      this.roundAt = began;
      inRound.clear();
    }
    const unseen = isNewRound
      ? this.running()
      : Array.from(this.begun, (chunk) => this.tracked.live.get(chunk)).filter(this.isFollowed);
    this.begun.clear();
    for (const { chunk, array } of unseen) inRound.set(chunk, array);
    await this.read(cluster, unseen, clock.now());

    const untilRound = inRound.size > 0 ? this.roundAt + filePollMs - clock.steady() : untilWoken;
    const untilDue = (this.tracked.store.series.nextDue() ?? Infinity) - clock.now();
    // A slow folder gets a rest, and a quick one is read on time.
    const restMs = Math.min(filePollMs / 5, clock.steady() - began);
    return Math.max(1, restMs, Math.min(untilRound, untilDue));
  }

  private async read({ remote, config }: Cluster, running: readonly Followed[], dueBy: number): Promise<void> {
    const { tracked, commits, clock } = this;
    const { series } = tracked.store;
    const files = remote.growingFiles(tracked.run.folder);
    for (const some of batches(running, attemptsAtOnce)) await readSeries(tracked, some, files, commits);
    for (const some of batches(series.due(dueBy), attemptsAtOnce)) {
      const readAt = clock.now();
      await readSeries(tracked, some, files, commits).catch((error: unknown) => {
        // A folder that is deleted soon after its run's end has taken nothing with it, if all was read once.
        if (!(error instanceof FolderGone) || some.some(({ dueAt }) => dueAt === 0)) throw error;
      });
      series.noteRead(some, readAt, readAt + config.fileLatencyMs);
    }
    this.problem = null;
  }
}
