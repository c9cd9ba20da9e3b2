/** The loop that follows a launched run's series. It is apart from the looks, so that no long file holds up a state. */
import { FolderGone, messageOf } from '../../model/errors';
import { batches } from '../../model/lists';
import { attemptName } from '../../sources/native/layout';
import type { Followed } from '../../store/series';
import type { Clock } from '../../system/clock';
import { Loop, Mutex, untilWoken } from '../../system/timing';
import type { Cluster } from '../clusters/cluster';
import type { Clusters } from '../clusters/registry';
import type { Commits } from '../runs/commits';
import type { TrackedRun } from '../runs/tracked-run';
import { readSeries } from './read';

const afterErrorMs = 30_000;
const attemptsAtOnce = 500;

export class SeriesLoop {
  /** Why the series may be incomplete. */
  problem: string | null = null;
  private readonly loop: Loop;
  private readonly reading = new Mutex();
  /** The running attempts that have been read since `roundAt`. One that has just begun need not wait for the next round. */
  private readonly inRound = new Set<string>();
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

  wake(): void {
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
      this.wake();
    });
  }

  private get cluster(): Cluster | undefined {
    const { cluster, collection } = this.tracked.run;
    return collection.cleaned ? undefined : this.clusters.get(cluster);
  }

  private running(): Followed[] {
    return this.tracked.live.withReports().filter(({ startedAt }) => startedAt !== null);
  }

  private async step(): Promise<number> {
    const { cluster, clock, inRound } = this;
    if (!cluster) return untilWoken;
    const { filePollMs } = cluster.config;
    // Every change of the run wakes this loop, which is no reason to try a failed read again.
    const began = clock.steady();
    if (began < this.failedAt + filePollMs) return this.failedAt + filePollMs - began;
    if (began >= this.roundAt + filePollMs) {
      this.roundAt = began;
      inRound.clear();
    }
    const running = this.running();
    const unseen = running.filter((attempt) => !inRound.has(attemptName(attempt)));
    for (const attempt of unseen) inRound.add(attemptName(attempt));
    await this.read(cluster, unseen, clock.now());

    const untilRound = running.length > 0 ? this.roundAt + filePollMs - clock.steady() : untilWoken;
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
