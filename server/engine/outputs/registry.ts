import { join } from 'node:path';
import { UserError } from '../../model/errors';
import type { CollectRequest } from '../../model/run/collection';
import { stepNameOf } from '../../model/steps/names';
import type { WrittenStore } from '../../store/written';
import { Mutex } from '../../system/timing';
import type { Clusters } from '../clusters/registry';
import type { Environment } from '../environment';
import type { Runs } from '../runs/registry';
import type { TrackedRun } from '../runs/tracked-run';
import { Collector } from './collector';
import { recordEarlierResults } from './earlier-versions';
import { fetchedOutputs } from './merging';
import { ResultFiles } from './result-files';
import { Safeguard } from './safeguard';

/** Each run's collector, and what they share. */
export class Outputs {
  readonly files: ResultFiles;
  readonly safeguard: Safeguard;
  private readonly waiting = new Set<TrackedRun>();
  private readonly collectors = new Map<TrackedRun, Collector>();

  constructor(
    readonly runs: Runs,
    clusters: Clusters,
    written: WrittenStore,
    { home, clock, disk }: Environment,
  ) {
    const files = new ResultFiles(written, disk);
    const safeguard = new Safeguard(files, runs, { home, disk });
    const parts = { home, clock, disk, clusters, runs, files, safeguard, merges: new Mutex(), previews: new Mutex() };
    this.files = files;
    this.safeguard = safeguard;
    runs.on('added', (tracked) => {
      recordEarlierResults(tracked, files);
      const collector = new Collector(tracked, parts);
      this.collectors.set(tracked, collector);
      collector.start();
    });
    runs.on('changed', (tracked) => {
      // A request may wait for a merge or a later step.
      for (const one of this.waiting.add(tracked)) {
        const collector = this.collectors.get(one);
        collector?.noteChange();
        if (!collector?.isUnderWay) this.waiting.delete(one);
      }
    });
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

  /** Steps whose results would get one name each have a folder of their own in `out`. */
  async request(steps: readonly TrackedRun[], request: CollectRequest): Promise<void> {
    const namesOf = (tracked: TrackedRun) => fetchedOutputs(tracked).map(({ name }) => name.toLowerCase());
    for (const tracked of steps) {
      const clashes = steps.some(
        (other) => other !== tracked && namesOf(other).some((name) => namesOf(tracked).includes(name)),
      );
      const out = request.out && clashes ? join(request.out, stepNameOf(tracked.run.spec)) : request.out;
      await this.of(tracked).request({ ...request, ...(out && { out }) });
    }
  }

  async stop(): Promise<void> {
    await Promise.all([...this.collectors.values()].map((collector) => collector.stop()));
  }
}
