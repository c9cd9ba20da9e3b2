/** This machine's disk, where chunks are fetched to and merged. */
import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, realpathSync, statfsSync, statSync } from 'node:fs';
import { access, chmod, constants, copyFile, mkdir, open, rename, rm, writeFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { checksumsOf } from '../../collect/checksums';
import { type Content, contentOf } from '../../collect/content';
import type { Merged, MergeJob, PreviewJob, Progress } from '../../collect/job';
import { inThread } from '../../collect/thread';
import { badInput, messageOf } from '../../model/errors';
import type { PreviewView } from '../../model/run/collection';
import type { Summary } from '../../sources/source';

export interface Disk {
  /** It makes the folder if need be. */
  freeBytes(folder: string): number;
  /** Null for a folder, and undefined where there is nothing. */
  sizeOf(path: string): number | null | undefined;
  changedAt(path: string): number | undefined;
  contentOf(path: string): Promise<Content>;
  /** As a job's `cksum` gives them. */
  checksumsOf(paths: readonly string[]): Promise<number[]>;
  /** Without links, if it exists. */
  realPath(path: string): string;
  merge(job: MergeJob, progress: Progress, signal: AbortSignal): Promise<Merged>;
  preview(job: PreviewJob, signal: AbortSignal): Promise<PreviewView>;
  writeDraft(path: string, parts: Summary['parts']): Promise<void>;
  /** Makes sure that a file, or the names in a folder, would outlast a loss of power. */
  flush(path: string): Promise<void>;
  /** These three destroy what is at a path, so only the safeguard may call them. */
  moveOver(from: string, to: string): Promise<void>;
  erase(path: string): Promise<void>;
  /** A user's own file keeps its permissions, and a link to it stays one. */
  rewrite(path: string, text: string): Promise<void>;
}

function statsOf(path: string) {
  return existsSync(path) ? statSync(path, { throwIfNoEntry: false }) : undefined;
}

export const localDisk: Disk = {
  freeBytes(folder) {
    mkdirSync(folder, { recursive: true });
    const { bavail, bsize } = statfsSync(folder);
    return bavail * bsize;
  },
  sizeOf(path) {
    const stats = statsOf(path);
    return stats?.isDirectory() ? null : stats?.size;
  },
  changedAt: (path) => statsOf(path)?.mtimeMs,
  contentOf,
  checksumsOf,
  realPath: (path) => (existsSync(path) ? realpathSync(path) : path),
  merge: (job, progress, signal) => inThread('merge', job, progress, signal),
  preview: (job, signal) => inThread('preview', job, undefined, signal),
  writeDraft: (path, parts) => writeFile(path, parts),
  async flush(path) {
    const file = await open(path, 'r');
    await file.sync().finally(() => file.close());
  },
  async moveOver(from, to) {
    await mkdir(dirname(to), { recursive: true });
    await rename(from, to).catch(async (error: NodeJS.ErrnoException) => {
      // A result's folder may be a link to another disk.
      if (error.code !== 'EXDEV') throw error;
      await copyFile(from, `${to}.part`);
      await rename(`${to}.part`, to);
    });
  },
  erase: (path) => rm(path, { recursive: true, force: true }),
  async rewrite(path, text) {
    const real = localDisk.realPath(path);
    const mode = statsOf(real)?.mode;
    const draft = join(dirname(real), `.${basename(real)}.${randomUUID()}`);
    try {
      if (mode !== undefined) await access(real, constants.W_OK);
      await writeFile(draft, text, { mode: 0o600, flush: true });
      if (mode !== undefined) await chmod(draft, mode);
      await rename(draft, real);
    } catch (error) {
      await rm(draft, { force: true });
      throw badInput(`${path} cannot be written: ${messageOf(error)}.`);
    }
  },
};
