/**
 * The one place where a result, a chunk's output or a `keep` file is replaced or deleted. It keeps the promise that
 * no last copy goes unless the user was told, and asked for exactly that. Lint allows those calls nowhere else.
 */
import { dirname, join } from 'node:path';
import type { Draft } from '../../collect/job';
import { badInput } from '../../model/errors';
import { countIn, formatRanges, numbersIn, without } from '../../model/ranges';
import type { Loss, Removed, Result } from '../../model/run/collection';
import { isFetched } from '../../model/run/run';
import { wholeIdOf } from '../../model/steps/names';
import { shortened } from '../../model/text';
import { Mutex } from '../../system/timing';
import type { Environment } from '../environment';
import type { Runs } from '../runs/registry';
import type { TrackedRun } from '../runs/tracked-run';
import { Losses, type Members, mayStillNeed } from './losses';
import { heldBy, type Move, MovePlanner } from './moves';
import { chunksFolder } from './paths';
import type { ResultFiles } from './result-files';

export class Safeguard {
  readonly losses: Losses;
  private readonly planner: MovePlanner;
  /** So that no result is replaced between the check that it is there and the decision to delete its chunks. */
  private readonly mutex = new Mutex();

  constructor(
    private readonly files: ResultFiles,
    runs: Pick<Runs, 'all' | 'get' | 'wholeOf' | 'followersOf'>,
    private readonly here: Pick<Environment, 'home' | 'disk'>,
  ) {
    this.losses = new Losses(files, runs, here);
    this.planner = new MovePlanner(files, here);
  }

  /** Gives each draft its name, or else none of them. `replace` is the user's word that any file may be overwritten. */
  place(tracked: TrackedRun, drafts: readonly Draft[], replace: boolean): Promise<Result[]> {
    return this.mutex.run(async () => {
      const moves = await this.planner.plan(tracked, drafts, replace);
      const results: Result[] = [];
      for (const move of moves) results.push(await this.carryOut(tracked, move));
      return results;
    });
  }

  async dropDrafts(drafts: readonly Pick<Draft, 'path'>[]): Promise<void> {
    for (const { path } of drafts) await this.here.disk.erase(path);
  }

  /** Gives a folder of fetched chunks another name, where nothing has that yet. */
  async renameChunks(from: string, to: string): Promise<void> {
    const { disk } = this.here;
    if (disk.sizeOf(from) === null && disk.sizeOf(to) === undefined) await disk.moveOver(from, to);
  }

  /** `isAllowed`: the file holds only what the run has read from it, or the user has asked to overwrite it. */
  async saveRunFile(path: string, text: string, isAllowed: boolean): Promise<void> {
    if (!isAllowed) throw badInput(`${path} has been changed since the run read it, so it is not overwritten.`);
    await this.here.disk.rewrite(path, text);
  }

  /** For `remove --files`, which asks for the chunks to go. `discard` extends that to whatever else has no other copy. */
  async deleteFiles(members: Members, discard: boolean): Promise<void> {
    const losses = await this.losses.ofRemoval(members, true);
    const unasked = discard ? [] : losses.filter(({ needsDiscard }) => needsDiscard);
    if (unasked.length > 0) throw this.refusal(members[0], unasked);
    await this.erase(members, 'everything');
  }

  /** For `collect --remove` of one step and `clean` of a whole, which delete only what a result holds. */
  async deleteChunks(members: Members, what: Removed): Promise<void> {
    for (const tracked of members) {
      const losses = await this.losses.ofCleaning(tracked, what);
      if (losses.length > 0) throw this.refusal(tracked, losses);
    }
    await this.mutex.run(async () => {
      const collected = members.filter((tracked) => members.length === 1 || tracked.run.spec.outputs.some(isFetched));
      const before = collected.map((tracked) => ({ tracked, ...tracked.run.collection }));
      for (const { tracked, results, removed } of before)
        for (const result of removed ? [] : results) await this.secure(tracked, result);
      if (before.some(({ tracked, mergedAt }) => mergedAt === null || tracked.run.collection.mergedAt !== mergedAt))
        throw badInput('A chunk is being run again, or is in no result, so nothing is deleted.');
      const [later] = members.flatMap((tracked) => this.losses.needing(tracked));
      if (later) throw badInput(`Nothing is deleted. ${mayStillNeed(later)}`);
      // Stored first: after a crash, the chunks that are already gone must not read as damaged.
      for (const tracked of collected) {
        const collection = { ...tracked.run.collection, removed: true };
        tracked.commit({ run: { collection }, events: [{ type: 'deleted', what }] });
      }
    });
    await this.erase(members, what);
  }

  /** The steps' own folders lie within the one that `everything` deletes. */
  private async erase(members: Members, what: Removed): Promise<void> {
    for (const tracked of what === 'everything' ? [members[0]] : members) await tracked.driver.erase(what);
    for (const { run } of members) await this.here.disk.erase(chunksFolder(this.here.home, run));
  }

  private refusal({ run }: TrackedRun, losses: readonly Loss[]) {
    const anyway = `To delete all the same: chunkwatch remove ${wholeIdOf(run)} --files --discard`;
    return badInput(['Nothing is deleted.', ...losses.map(({ text }) => text), anyway].join(' '));
  }

  /** Throws unless the result is whole and as it was written, and makes sure that it is on the disk for good. */
  private async secure({ run, cells, counts }: TrackedRun, result: Result): Promise<void> {
    const files = this.files.of(run.id, result);
    const held = countIn(files.flatMap(({ chunks }) => chunks));
    const isWhole = held === cells.length - counts.skipped || held === 0;
    if (!isWhole || (await this.files.presenceOf(run.id, result, 'read')) !== 'there')
      throw badInput(`${result.path} has been moved or changed, so the chunks are not deleted. Collect the run again.`);
    const paths = files.map(({ path }) => path);
    for (const path of new Set([...paths, result.path, dirname(result.path)])) await this.here.disk.flush(path);
  }

  private async carryOut({ run, cells }: TrackedRun, { draft, path, surplus, spared }: Move): Promise<Result> {
    const { disk } = this.here;
    const place = this.files.placeOf(path);
    for (const file of surplus) await disk.erase(file.path);
    if (disk.sizeOf(place) === undefined) await disk.moveOver(draft.path, place);
    else for (const { name } of draft.files) await disk.moveOver(join(draft.path, name), join(place, name));
    const written = draft.files.map(({ name, ...file }) => ({
      ...file,
      path: join(place, name),
      run: run.id,
      result: draft.name,
      place,
    }));
    // Another run's record of the path stays, and shows that its result is no longer there.
    this.files.written.forget(this.files.written.of(run.id, place));
    this.files.written.save(written);

    const held = heldBy(draft);
    const lacks = held.length > 0 ? formatRanges(numbersIn(without([[1, cells.length]], held))) : '';
    const beside = spared
      ? [`${spared} holds chunks that this lacks, so it stays as it is. --replace overwrites it.`]
      : [];
    const warnings = [...beside, ...draft.warnings].map((text) => shortened(text, 1000));
    return {
      name: draft.name,
      path,
      bytes: draft.isFolder ? null : (draft.files[0]?.bytes ?? 0),
      shape: draft.shape,
      note: [...warnings, ...draft.notes].join('\n') || null,
      output: draft.output,
      warnings,
      lacks: lacks || null,
    };
  }
}
