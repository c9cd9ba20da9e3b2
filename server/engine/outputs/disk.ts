/** This machine's disk, where chunks are fetched to and merged. */
import { mkdirSync, statfsSync, statSync } from 'node:fs';
import { open, readdir, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { Merged, MergeJob, Progress } from '../../collect/job';
import { inThread } from '../../collect/thread';
import { writeWhole } from '../../collect/write-whole';
import type { PreviewView } from '../../model/run/collection';
import type { Summary } from '../../sources/source';

export interface Disk {
  /** It makes the folder if need be. */
  freeBytes(folder: string): number;
  /** Null for a folder, and undefined where there is nothing. */
  sizeOf(path: string): number | null | undefined;
  merge(job: MergeJob, progress: Progress, signal: AbortSignal): Promise<Merged>;
  preview(job: MergeJob, signal: AbortSignal): Promise<PreviewView>;
  write(path: string, parts: Summary['parts']): Promise<unknown>;
  /** Makes sure that a file, or a folder's files, would outlast a loss of power. */
  flush(path: string): Promise<void>;
  remove(folder: string): Promise<void>;
}

async function sync(path: string): Promise<void> {
  const file = await open(path, 'r');
  await file.sync().finally(() => file.close());
}

export const localDisk: Disk = {
  freeBytes(folder) {
    mkdirSync(folder, { recursive: true });
    const { bavail, bsize } = statfsSync(folder);
    return bavail * bsize;
  },
  sizeOf(path) {
    const stats = statSync(path, { throwIfNoEntry: false });
    return stats?.isDirectory() ? null : stats?.size;
  },
  merge: (job, progress, signal) => inThread('merge', job, progress, signal),
  preview: (job, signal) => inThread('preview', job, undefined, signal),
  write: (path, parts) => writeWhole(path, (part) => writeFile(part, parts)),
  async flush(path) {
    for (const name of statSync(path).isDirectory() ? await readdir(path) : []) await sync(join(path, name));
    await sync(path);
    await sync(dirname(path));
  },
  remove: (folder) => rm(folder, { recursive: true, force: true }),
};
