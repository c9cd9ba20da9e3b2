/** Forgetting a run, and cleaning away the folders of old ones. */
import { badInput } from '../../model/errors';
import type { Loss } from '../../model/run/collection';
import type { Clock } from '../../system/clock';
import type { Outputs } from '../outputs/registry';
import { stillActive } from './driver';
import type { Runs } from './registry';
import type { TrackedRun } from './tracked-run';

export class Removal {
  constructor(
    private readonly runs: Runs,
    private readonly outputs: Outputs,
    private readonly clock: Clock,
  ) {}

  async remove(tracked: TrackedRun, withFiles: boolean, discard = false): Promise<void> {
    if (discard && !withFiles) throw badInput('--discard goes with --files.');
    this.checkIdle(tracked, withFiles);
    if (withFiles) {
      // So that no merge begins while its chunks go.
      this.outputs.of(tracked).cancel();
      await this.outputs.safeguard.deleteFiles(tracked, discard);
    }
    this.runs.forget(tracked);
  }

  losses(tracked: TrackedRun): Promise<Loss[]> {
    this.checkIdle(tracked, true);
    return this.outputs.safeguard.lossesOf(tracked);
  }

  /** The runs that were merged whole longer ago than this, and that still have a folder. */
  cleanable(olderThanSeconds: number): TrackedRun[] {
    const latest = this.clock.now() - 1000 * olderThanSeconds;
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
    if (this.outputs.of(tracked).isUnderWay) throw badInput('It is being collected, so nothing is deleted.');
    await this.outputs.safeguard.deleteChunks(tracked, 'everything');
    tracked.commit({ run: { collection: { ...tracked.run.collection, cleaned: true } } });
  }

  private checkIdle(tracked: TrackedRun, withFiles: boolean): void {
    if (tracked.driver.isBusy(withFiles) || this.outputs.of(tracked).isMerging) throw stillActive(tracked.run);
  }
}
