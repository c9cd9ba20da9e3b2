/**
 * The one place where a result, a chunk's output or a `keep` file is replaced or deleted. It keeps the eighth promise:
 * no last copy goes unless the user was told, and asked for exactly that. Lint allows those calls nowhere else.
 */
import { basename, dirname, join } from 'node:path';
import type { Draft, DraftFile } from '../../collect/job';
import { badInput } from '../../model/errors';
import { countIn, formatRanges, numbersIn, type Range, without } from '../../model/ranges';
import type { Loss, Removed, Result } from '../../model/run/collection';
import { isFetched } from '../../model/run/run';
import { wholeIdOf } from '../../model/steps/names';
import { isSkipped } from '../../model/steps/readiness';
import { shortened } from '../../model/text';
import { plural } from '../../model/units';
import { removedPath } from '../../sources/native/layout';
import type { Written } from '../../store/written';
import { Mutex } from '../../system/timing';
import type { Environment } from '../environment';
import type { Runs } from '../runs/registry';
import type { TrackedRun } from '../runs/tracked-run';
import { unfinishedAfter } from './needed';
import { chunksFolder, localPath } from './paths';
import type { ResultFiles } from './result-files';

/** A draft, and where it may go. */
interface Move {
  draft: Draft;
  path: string;
  /** The run's own files there that the draft has nothing in place of. */
  surplus: Written[];
  /** The earlier result that it is written beside, since that holds more. */
  spared: string | null;
}

type Members = readonly [TrackedRun, ...TrackedRun[]];

const mayStillNeed = ({ run }: TrackedRun) => `${run.spec.name} is not done, and may still need these outputs.`;

const heldBy = ({ files }: Draft): Range[] => files.flatMap(({ chunks }) => chunks);

export class Safeguard {
  /** So that no result is replaced between the check that it is there and the decision to delete its chunks. */
  private readonly mutex = new Mutex();

  constructor(
    private readonly files: ResultFiles,
    private readonly runs: Pick<Runs, 'all' | 'get' | 'wholeOf' | 'followersOf'>,
    private readonly here: Pick<Environment, 'home' | 'disk'>,
  ) {}

  /** Gives each draft its name, or else none of them. `replace` is the user's word that any file may be overwritten. */
  place(tracked: TrackedRun, drafts: readonly Draft[], replace: boolean): Promise<Result[]> {
    return this.mutex.run(async () => {
      const moves: Move[] = [];
      for (const draft of drafts) moves.push(await this.plan(tracked, draft, replace));
      if (!replace) await this.checkFree(tracked.run.id, moves);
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

  /** What `remove --files` would leave no copy of. `members` are all runs of one whole. */
  async lossesOf(members: Members, isDeleting = false): Promise<Loss[]> {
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

  /** For `remove --files`, which asks for the chunks to go. `discard` extends that to whatever else has no other copy. */
  async deleteFiles(members: Members, discard: boolean): Promise<void> {
    const losses = await this.lossesOf(members, true);
    const unasked = discard ? [] : losses.filter(({ needsDiscard }) => needsDiscard);
    if (unasked.length > 0) throw this.refusal(members[0], unasked);
    await this.erase(members, 'everything');
  }

  /** For `collect --remove` of one step and `clean` of a whole, which delete only what a result holds. */
  async deleteChunks(members: Members, what: Removed): Promise<void> {
    for (const tracked of members) {
      const losses = [
        ...(await this.besideChunks(tracked, what, true)),
        ...(what === 'everything' ? this.unmerged(tracked) : []),
      ];
      if (losses.length > 0) throw this.refusal(tracked, losses);
    }
    await this.mutex.run(async () => {
      const collected = members.filter((tracked) => members.length === 1 || tracked.run.spec.outputs.some(isFetched));
      const before = collected.map((tracked) => ({ tracked, ...tracked.run.collection }));
      for (const { tracked, results, removed } of before)
        for (const result of removed ? [] : results) await this.secure(tracked, result);
      if (before.some(({ tracked, mergedAt }) => mergedAt === null || tracked.run.collection.mergedAt !== mergedAt))
        throw badInput('A chunk is being run again, or is in no result, so nothing is deleted.');
      const [later] = members.flatMap((tracked) => this.needing(tracked));
      if (later) throw badInput(`Nothing is deleted. ${mayStillNeed(later)}`);
      // Stored first: after a crash, the chunks that are already gone must not read as damaged.
      for (const tracked of collected) {
        const collection = { ...tracked.run.collection, removed: true };
        tracked.commit({ run: { collection }, events: [{ type: 'deleted', what }] });
      }
    });
    await this.erase(members, what);
  }

  /** The chunks of a `mergeTo` that has not succeeded. */
  private unmerged(tracked: TrackedRun): Loss[] {
    const { run, counts } = tracked;
    const mergesThere = run.spec.outputs.some(({ keep, mergeTo }) => keep === null && mergeTo !== undefined);
    if (!mergesThere || counts.done === 0 || this.runs.wholeOf(tracked).mergeOf(tracked)?.counts.done === 1) return [];
    const text = `The outputs of its ${plural(counts.done, 'done chunk')} have not been merged on the cluster, so this is their only copy.`;
    return [{ text, needsDiscard: false }];
  }

  /** The doctor's job is in a registry of its own, and nothing comes after it. */
  private needing(tracked: TrackedRun): TrackedRun[] {
    return this.runs.get(tracked.run.id) === tracked ? unfinishedAfter(this.runs, tracked) : [];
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

  /** The chunks' outputs that no result holds. That one has been overwritten is more than the user can be taken to know. */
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

  /**
   * A result that holds chunks which the draft lacks stays, and the draft takes the next name that is free for it. To
   * skip a chunk is to ask for a result without it, but not to lose its last copy.
   */
  private async plan(tracked: TrackedRun, draft: Draft, replace: boolean): Promise<Move> {
    const { run } = tracked;
    const output = run.spec.outputs.find(({ name }) => name === draft.output);
    const hasCopy = (chunk: number) =>
      !output || this.here.disk.sizeOf(localPath(this.here.home, run, output, chunk)) !== undefined;
    const isMissed = (chunk: number) => !held.has(chunk) && !(isSkipped(tracked.cellOf(chunk)) && hasCopy(chunk));
    const { stem, extension } = draft;
    const held = new Set(numbersIn(heldBy(draft)));
    const names = new Set(draft.files.map(({ name }) => name));
    let spared: string | null = null;
    for (let count = 0; ; count++) {
      const path = join(
        dirname(draft.path),
        stem + (count === 0 ? '' : `.partial${count > 1 ? count : ''}`) + extension,
      );
      const fuller: Written[] = [];
      for (const file of this.files.of(run.id, { path })) {
        const holdsMore = [...numbersIn(file.chunks)].some((chunk) => !held.has(chunk));
        // A chunk's file has another name once the values in that name have changed.
        const isRenamed = draft.isFolder && !names.has(basename(file.path));
        if (file.result === draft.name && (holdsMore || isRenamed) && (await this.files.isIntact(file)))
          fuller.push(file);
      }
      if (!replace && fuller.some(({ chunks }) => [...numbersIn(chunks)].some(isMissed))) {
        spared ??= path;
        continue;
      }
      const size = this.here.disk.sizeOf(path);
      if (size !== undefined && (size === null) !== draft.isFolder)
        throw badInput(
          `${path} is a ${size === null ? 'folder' : 'file'} already. Move it, or give --out another folder.`,
        );
      return { draft, path, spared, surplus: draft.isFolder ? fuller : [] };
    }
  }

  /** It names every file in the way, since the `--replace` that it offers overwrites them all. */
  private async checkFree(run: string, moves: readonly Move[]): Promise<void> {
    const inTheWay: string[] = [];
    for (const { draft, path } of moves) {
      const place = this.files.placeOf(path);
      const found: string[] = [];
      for (const file of draft.files) found.push(...(await this.inTheWay(run, draft, join(place, file.name), file)));
      if (found.length > 3)
        found.splice(2, Infinity, `So it is with ${plural(found.length - 2, 'further file')} in ${place}.`);
      inTheWay.push(...found);
    }
    if (inTheWay.length === 0) return;
    const [each, them] = inTheWay.length > 1 ? ['Each', 'them'] : ['It', 'it'];
    throw badInput(
      `${inTheWay.join(' ')} ${each} may be the only copy. Move ${them}, give --out another folder, or add --replace to overwrite ${them}.`,
    );
  }

  /** Nothing if the path is free, or holds the same content, or this result as the run last wrote it. */
  private async inTheWay(run: string, { name }: Draft, path: string, fresh: DraftFile): Promise<string[]> {
    const { disk } = this.here;
    const size = disk.sizeOf(path);
    if (size === undefined) return [];
    const owners: Written[] = [];
    for (const claim of this.files.written.at(path)) if (await this.files.isIntact(claim)) owners.push(claim);
    const other = owners.find((owner) => owner.run !== run || owner.result !== name);
    if (owners.length > 0 && !other) return [];
    if (size === fresh.bytes && (await disk.contentOf(path)).checksum === fresh.checksum) return [];
    const whose = other
      ? `is the result "${other.result}" of run ${other.run}`
      : 'is there already, and is not as this run wrote it';
    return [`${path} ${whose}.`];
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
