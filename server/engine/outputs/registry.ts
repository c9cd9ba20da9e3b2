import { UserError } from '../../model/errors';
import { Mutex } from '../../system/timing';
import type { Clusters } from '../clusters/registry';
import type { Environment } from '../environment';
import type { Runs } from '../runs/registry';
import type { TrackedRun } from '../runs/tracked-run';
import { Collector } from './collector';

/** Each run's collector. */
export class Outputs {
  private readonly collectors = new Map<TrackedRun, Collector>();

  constructor(runs: Runs, clusters: Clusters, { home, clock, disk }: Environment) {
    const parts = { home, clock, disk, clusters, merges: new Mutex(), previews: new Mutex() };
    runs.on('added', (tracked) => {
      const collector = new Collector(tracked, parts);
      this.collectors.set(tracked, collector);
      collector.start();
    });
    runs.on('changed', (tracked) => this.collectors.get(tracked)?.noteChange());
    runs.on('removed', (tracked) => {
      void this.collectors.get(tracked)?.stop();
      this.collectors.delete(tracked);
    });
  }

  of(tracked: TrackedRun): Collector {
    const collector = this.collectors.get(tracked);
    if (!collector) throw new UserError('not-found', `The run ${tracked.run.id} has been removed.`);
    return collector;
  }

  async stop(): Promise<void> {
    await Promise.all([...this.collectors.values()].map((collector) => collector.stop()));
  }
}
