/** Forgetting a run, and cleaning away the folders of old ones. */
import { badInput } from '../../model/errors';
import type { Loss } from '../../model/run/collection';
import { isFetched } from '../../model/run/run';
import type { Clock } from '../../system/clock';
import type { Outputs } from '../outputs/registry';
import type { Whole } from '../steps/whole';
import { stillActive } from './driver';
import type { Named, Runs } from './registry';
import type { TrackedRun } from './tracked-run';

type Members = [TrackedRun, ...TrackedRun[]];

/** Steps share a folder, and rest on each other, so they go together. */
function membersOf({ whole, steps: [first], isWhole }: Named): Members {
  if (!isWhole && first.run.spec.step)
    throw badInput(`${first.run.spec.name} goes only with the whole run. Name that: ${whole.id}`);
  return [whole.first, ...whole.members.slice(1)];
}

export class Removal {
  constructor(
    private readonly runs: Runs,
    private readonly outputs: Outputs,
    private readonly clock: Clock,
  ) {}

  async remove(named: Named, withFiles: boolean, discard = false): Promise<void> {
    if (discard && !withFiles) throw badInput('--discard goes with --files.');
    const members = membersOf(named);
    this.checkIdle(members, withFiles);
    await members[0].driver.turns?.dismiss();
    // The relay may have had more to tell.
    this.checkIdle(members, withFiles);
    if (withFiles) {
      // So that no merge begins while its chunks go.
      for (const tracked of members) this.outputs.of(tracked).cancel();
      await this.outputs.safeguard.deleteFiles(members, discard);
    }
    this.runs.forget(members[0]);
  }

  /** What keeps it from being removed just now. */
  obstacles(named: Named, withFiles: boolean) {
    return this.obstaclesOf(membersOf(named), withFiles);
  }

  losses(named: Named): Promise<Loss[]> {
    this.checkIdle(membersOf(named), true);
    return this.outputs.safeguard.losses.ofRemoval(membersOf(named));
  }

  /** The runs that were merged whole longer ago than this, in every step that fetches, and that still have a folder. */
  cleanable(olderThanSeconds: number): Whole[] {
    const latest = this.clock.now() - 1000 * olderThanSeconds;
    const isOld = ({ run }: TrackedRun) => (run.collection.mergedAt ?? Infinity) < latest;
    return this.runs
      .wholes()
      .filter(
        ({ first, members }) =>
          first.driver.traits.can.includes('remove-files') &&
          !first.run.collection.cleaned &&
          members.some(isOld) &&
          members.every((one) => isOld(one) || (one.isFinished && !one.run.spec.outputs.some(isFetched))),
      );
  }

  async clean(named: Named): Promise<void> {
    const members = membersOf(named);
    if (members.some((tracked) => this.outputs.of(tracked).isUnderWay))
      throw badInput('It is being collected, so nothing is deleted.');
    if (members.length > 1 && !members.every(({ isFinished }) => isFinished))
      throw badInput('Some step is not done, so nothing is deleted.');
    await this.outputs.safeguard.deleteChunks(members, 'everything');
    for (const tracked of members)
      tracked.commit({ run: { collection: { ...tracked.run.collection, cleaned: true } } });
  }

  private checkIdle(members: Members, withFiles: boolean): void {
    const { isActive, isMerging, follower } = this.obstaclesOf(members, withFiles);
    if (isActive || isMerging) throw stillActive(members[0].run);
    if (follower) throw badInput(`${follower.name} waits for it. First: chunkwatch kill ${follower.id}`);
  }

  private obstaclesOf(members: Members, withFiles: boolean) {
    const follower = members
      .flatMap((tracked) => this.runs.followersOf(tracked))
      .find(({ awaited, counts }) => awaited && counts.waiting > 0);
    return {
      isActive: members.some(({ driver }) => driver.isBusy(withFiles)),
      isMerging: members.some((tracked) => this.outputs.of(tracked).isMerging),
      follower: follower ? { id: follower.id, name: follower.name } : null,
    };
  }
}
