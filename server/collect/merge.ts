/** Merges one output. A result gets its name only when it is whole. */
import { constants, copyFileSync, mkdirSync, renameSync, rmSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { badInput, UserError } from '../model/errors';
import { gapsOf } from '../model/gaps';
import type { Workshop } from './array-format';
import { extensionOf, type Merged, type MergeJob, type Progress } from './job';
import { npy } from './npy';
import { rds } from './rds';
import { Storage } from './storage';
import { table } from './table';

export async function prepare(workshop: Workshop) {
  const extension = extensionOf(workshop.output.file).toLowerCase();
  try {
    if (extension === '.rds') return await rds(workshop);
    if (extension === '.npy') return await npy(workshop);
    if (extension === '.csv' || extension === '.tsv') return await table(workshop, extension === '.tsv');
    // HDF5 takes a while to load, and most runs never need it.
    return /^\.(?:nc4?|cdf)$/.test(extension) ? await (await import('./netcdf')).netcdf(workshop) : 'unmergeable';
  } catch (error) {
    throw error instanceof UserError
      ? badInput(`The output "${workshop.output.name}" cannot be merged: ${error.message}`)
      : error;
  }
}

/** A second merge to the same place replaces what a killed one left. */
export async function writeWhole(path: string, write: (partPath: string) => unknown): Promise<string> {
  const part = join(dirname(path), `.${basename(path)}.part`);
  try {
    await write(part);
    renameSync(part, path);
    return path;
  } finally {
    rmSync(part, { force: true });
  }
}

async function keepPerChunk({ files, output, folder }: MergeJob, progress: Progress): Promise<string> {
  const place = join(folder, output.name);
  mkdirSync(place, { recursive: true });
  for (const [i, file] of files.entries()) {
    if (file)
      await writeWhole(join(place, i + 1 + extensionOf(output.file)), (part) =>
        copyFileSync(file, part, constants.COPYFILE_FICLONE),
      );
    progress(i / files.length);
  }
  return place;
}

export async function merge(job: MergeJob, progress: Progress): Promise<Merged> {
  const { output, folder, files, partial } = job;
  mkdirSync(folder, { recursive: true });
  const workshop: Workshop = {
    ...job,
    storage: new Storage(folder),
    faults: new Map(),
    guess: false,
    progress: (share) => progress(share / 2),
  };
  try {
    const prepared = await prepare(workshop);
    const faults = gapsOf(output.name, workshop.faults);
    const hasGaps = faults.length > 0 || files.includes(null);
    if (prepared === null || (hasGaps && !partial)) return { path: null, faults, shape: null, note: null };
    if (prepared === 'unmergeable') {
      const sound = files.map((file, i) => (workshop.faults.has(i + 1) ? null : file));
      return {
        path: await keepPerChunk({ ...job, files: sound }, progress),
        faults,
        shape: null,
        note: 'These are no arrays or tables, so each chunk keeps its own file.',
      };
    }
    const path = await writeWhole(join(folder, output.name + extensionOf(output.file)), (part) =>
      prepared.write(part, (share) => progress(0.5 + share / 2)),
    );
    return { path, faults, shape: prepared.shape, note: (hasGaps ? prepared.gapNote : null) ?? null };
  } finally {
    workshop.storage.close();
  }
}
