/** Works out where each draft may go without costing a last copy. It only reads: the safeguard does the moving. */
import { basename, dirname, join } from 'node:path';
import type { Draft, DraftFile } from '../../collect/job';
import { badInput } from '../../model/errors';
import { numbersIn, type Range } from '../../model/ranges';
import { isSkipped } from '../../model/steps/readiness';
import { plural } from '../../model/units';
import type { Written } from '../../store/written';
import type { Environment } from '../environment';
import type { TrackedRun } from '../runs/tracked-run';
import { localPath } from './paths';
import type { ResultFiles } from './result-files';

/** A draft, and where it may go. */
export interface Move {
  draft: Draft;
  path: string;
  /** The run's earlier files in that folder which the draft does not replace. They are deleted. */
  surplus: Written[];
  /** The earlier result that it is written beside, since that holds more. */
  spared: string | null;
}

export const heldBy = ({ files }: Draft): Range[] => files.flatMap(({ chunks }) => chunks);

export class MovePlanner {
  constructor(
    private readonly files: ResultFiles,
    private readonly here: Pick<Environment, 'home' | 'disk'>,
  ) {}

  /** Throws if some file is in the way, unless the user has asked to `replace` it. */
  async plan(tracked: TrackedRun, drafts: readonly Draft[], replace: boolean): Promise<Move[]> {
    const moves: Move[] = [];
    for (const draft of drafts) moves.push(await this.moveFor(tracked, draft, replace));
    if (!replace) await this.checkFree(tracked.run.id, moves);
    return moves;
  }

  /**
   * A result that holds chunks which the draft lacks stays, and the draft takes the next name that is free for it. To
   * skip a chunk is to ask for a result without it, but not to lose its last copy.
   */
  private async moveFor(tracked: TrackedRun, draft: Draft, replace: boolean): Promise<Move> {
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
}
