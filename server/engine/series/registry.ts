import type { Clock } from '../../system/clock';
import type { Clusters } from '../clusters/registry';
import { LaunchedDriver } from '../launched/driver';
import type { Runs } from '../runs/registry';
import type { TrackedRun } from '../runs/tracked-run';
import { SeriesLoop } from './loop';

/** Each launched run's loop. Other tools' runs have no series. */
export class SeriesLoops {
  private readonly loops = new Map<TrackedRun, SeriesLoop>();

  constructor(runs: Runs, clusters: Clusters, clock: Clock) {
    runs.on('added', (tracked) => {
      if (tracked.driver instanceof LaunchedDriver)
        this.loops.set(tracked, new SeriesLoop(tracked, clusters, runs.commits, clock));
    });
    runs.on('changed', (tracked, chunks) => {
      if (chunks.length > 0) this.of(tracked)?.noteChanged(chunks);
    });
    runs.on('removed', (tracked) => {
      void this.of(tracked)?.stop();
      this.loops.delete(tracked);
    });
  }

  of(tracked: TrackedRun): SeriesLoop | undefined {
    return this.loops.get(tracked);
  }

  async stop(): Promise<void> {
    await Promise.all([...this.loops.values()].map((loop) => loop.stop()));
  }
}
