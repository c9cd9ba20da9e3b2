import type { Clock } from '../../system/clock';
import type { Clusters } from '../clusters/registry';
import { LaunchedDriver } from '../launched/driver';
import type { Runs } from '../runs/registry';
import type { TrackedRun } from '../runs/tracked-run';
import { Follower } from './follower';

/** Each launched run's follower. Other tools' runs have no series. */
export class Followers {
  private readonly followers = new Map<TrackedRun, Follower>();

  constructor(runs: Runs, clusters: Clusters, clock: Clock) {
    runs.on('added', (tracked) => {
      if (tracked.driver instanceof LaunchedDriver)
        this.followers.set(tracked, new Follower(tracked, clusters, runs.commits, clock));
    });
    runs.on('changed', (tracked, chunks) => {
      if (chunks.length > 0) this.of(tracked)?.wake();
    });
    runs.on('removed', (tracked) => {
      void this.of(tracked)?.stop();
      this.followers.delete(tracked);
    });
  }

  of(tracked: TrackedRun): Follower | undefined {
    return this.followers.get(tracked);
  }

  async stop(): Promise<void> {
    await Promise.all([...this.followers.values()].map((follower) => follower.stop()));
  }
}
