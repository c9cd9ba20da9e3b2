import { UserError } from '../../model/errors';
import type { WrittenStore } from '../../store/written';
import { Mutex } from '../../system/timing';
import type { Clusters } from '../clusters/registry';
import type { Environment } from '../environment';
import type { Runs } from '../runs/registry';
import type { TrackedRun } from '../runs/tracked-run';
import { Collector } from './collector';
import { recordEarlierResults } from './earlier-versions';
import { ResultFiles } from './result-files';
import { Safeguard } from './safeguard';

/** Each run's collector, and what they share. */
export class Outputs {
  readonly files: ResultFiles;
  readonly safeguard: Safeguard;
  private readonly collectors = new Map<TrackedRun, Collector>();

  constructor(runs: Runs, clusters: Clusters, written: WrittenStore, { home, clock, disk }: Environment) {
    const files = new ResultFiles(written, disk);
    const safeguard = new Safeguard(files, runs, { home, disk });
    const parts = { home, clock, disk, clusters, files, safeguard, merges: new Mutex(), previews: new Mutex() };
    this.files = files;
    this.safeguard = safeguard;
    runs.on('added', (tracked) => {
      recordEarlierResults(tracked, files);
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
