/** Finds what a deletion would leave no copy of. It deletes nothing: the safeguard does that. */
import type { Loss, Removed } from '../../model/run/collection';
import { isFetched } from '../../model/run/run';
import { plural } from '../../model/units';
import { removedPath } from '../../sources/native/layout';
import type { Environment } from '../environment';
import type { Runs } from '../runs/registry';
import type { TrackedRun } from '../runs/tracked-run';
import { unfinishedAfter } from './needed';
import { chunksFolder } from './paths';
import type { ResultFiles } from './result-files';

/** All runs of one whole. */
export type Members = readonly [TrackedRun, ...TrackedRun[]];

export const mayStillNeed = ({ run }: TrackedRun) => `${run.spec.name} is not done, and may still need these outputs.`;

export class Losses {
  constructor(
    private readonly files: ResultFiles,
    private readonly runs: Pick<Runs, 'all' | 'get' | 'wholeOf' | 'followersOf'>,
    private readonly here: Pick<Environment, 'home' | 'disk'>,
  ) {}

  /** What `remove --files` would leave no copy of. */
  async ofRemoval(members: Members, isDeleting = false): Promise<Loss[]> {
    const losses: Loss[] = [];
    for (const tracked of members) {
      losses.push(...(await this.besideChunks(tracked, 'everything', isDeleting)));
      const ofChunks = await this.ofChunks(tracked);
      const step = tracked.run.spec.step?.name;
      losses.push(...ofChunks.map((loss) => (step ? { ...loss, text: `${step}: ${loss.text}` } : loss)));
      const later = this.needing(tracked).find((one) => !members.includes(one));
      if (later) losses.push({ text: mayStillNeed(later), needsDiscard: true });
    }
    return [...new Map(losses.map((loss) => [loss.text, loss])).values()];
  }

  /** What must not go with chunks that are deleted for being in a result. */
  async ofCleaning(tracked: TrackedRun, what: Removed): Promise<Loss[]> {
    const beside = await this.besideChunks(tracked, what, true);
    return what === 'everything' ? [...beside, ...this.unmerged(tracked)] : beside;
  }

  /** The chunks of a `mergeTo` that has not succeeded. */
  private unmerged(tracked: TrackedRun): Loss[] {
    const { run, counts } = tracked;
    const mergesThere = run.spec.outputs.some(({ keep, mergeTo }) => keep === null && mergeTo !== undefined);
    if (!mergesThere || counts.done === 0 || this.runs.wholeOf(tracked).mergeOf(tracked)?.counts.done === 1) return [];
    const text = `The outputs of its ${plural(counts.done, 'done chunk')} have not been merged on the cluster, so this is their only copy.`;
    return [{ text, needsDiscard: false }];
  }

  /** The unfinished runs that read its outputs. The doctor's job is in a registry of its own, and nothing comes after it. */
  needing(tracked: TrackedRun): TrackedRun[] {
    return this.runs.get(tracked.run.id) === tracked ? unfinishedAfter(this.runs, tracked) : [];
  }

  /** The results of any run, and the `keep` files, that lie in what would be deleted. */
  private async besideChunks(tracked: TrackedRun, what: Removed, isDeleting: boolean): Promise<Loss[]> {
    const { home, disk } = this.here;
    const { run, driver } = tracked;
    // The cluster may be this machine, or share its disks.
    const folders = [
      chunksFolder(home, run),
      ...(driver.traits.can.includes('remove-files') ? [removedPath(run.folder, what)] : []),
    ];
    const texts = folders.flatMap((folder) => {
      const inside = this.files.written
        .within(disk.realPath(folder))
        .find(({ path }) => disk.sizeOf(path) !== undefined);
      return inside ? `The result ${inside.place} lies within ${folder}. Move it elsewhere.` : [];
    });
    const others = this.runs
      .all()
      .flatMap((one) => (one !== tracked && one.run.cluster === run.cluster ? one.run : []));
    return [...texts, ...(await driver.beforeErasing(what, isDeleting, others))].map((text) => ({
      text,
      needsDiscard: true,
    }));
  }

  /** The chunks' outputs that no result holds. The user may not know that one was overwritten, so that needs `discard`. */
  private async ofChunks(tracked: TrackedRun): Promise<Loss[]> {
    const { run, counts, driver } = tracked;
    const { results, removed, mergedAt } = run.collection;
    const losses = this.unmerged(tracked);
    if (removed || !run.spec.outputs.some(isFetched) || counts.done === 0 || driver.traits.keepsOriginals)
      return losses;
    for (const result of results) {
      const presence = await this.files.presenceOf(run.id, result, 'read');
      if (presence === 'there') continue;
      const what = presence === 'gone' ? 'has been moved or deleted' : 'no longer holds what this run merged';
      losses.push({
        text: `${result.path} ${what}, so the chunks may be the only copy.`,
        needsDiscard: presence === 'changed',
      });
    }
    const unmerged = results.length > 0 ? 'are not all in a result' : 'have not been collected';
    if (mergedAt === null)
      losses.push({
        text: `The outputs of its ${plural(counts.done, 'done chunk')} ${unmerged}, so this is their only copy.`,
        needsDiscard: false,
      });
    return losses;
  }
}
