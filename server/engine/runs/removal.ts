/** Forgetting a run, and cleaning away the folders of old ones. */
import { badInput } from '../../model/errors';
import type { Environment } from '../environment';
import { deleteChunks, deleteFiles } from '../outputs/deletion';
import type { Outputs } from '../outputs/registry';
import type { Runs } from './registry';
import type { TrackedRun } from './tracked-run';

export class Removal {
  constructor(
    private readonly runs: Runs,
    private readonly outputs: Outputs,
    private readonly here: Pick<Environment, 'home' | 'clock' | 'disk'>,
  ) {}

  async remove(tracked: TrackedRun, withFiles: boolean): Promise<void> {
    const { id, spec } = tracked.run;
    if (tracked.driver.isBusy(withFiles) || this.outputs.of(tracked).isMerging)
      throw badInput(`${spec.name} is still active. First: chunkwatch kill ${id}`);
    if (withFiles) await deleteFiles(tracked, 'everything', this.here);
    this.runs.forget(tracked);
  }

  /** The runs that were merged whole longer ago than this, and that still have a folder. */
  cleanable(olderThanSeconds: number): TrackedRun[] {
    const latest = this.here.clock.now() - 1000 * olderThanSeconds;
    return this.runs
      .all()
      .filter(
        ({ run: { collection }, driver }) =>
          driver.traits.can.includes('remove-files') &&
          !collection.cleaned &&
          (collection.mergedAt ?? Infinity) < latest,
      );
  }

  async clean(tracked: TrackedRun): Promise<void> {
    await deleteChunks(tracked, 'everything', this.here);
    tracked.commit({ run: { collection: { ...tracked.run.collection, cleaned: true } } });
  }
}
