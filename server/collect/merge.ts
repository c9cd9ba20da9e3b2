/** Merges one output. */
import { constants, copyFileSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { badInput, UserError } from '../model/errors';
import { gapsOf } from '../model/run/gaps';
import { apt } from './apt';
import type { Workshop } from './array-format';
import { extensionOf, type Merged, type MergeJob, type Progress } from './job';
import { npy } from './npy';
import { rds } from './rds';
import { Storage } from './storage';
import { writeWhole } from './write-whole';

/** The libraries of tables and NetCDF take a while to load, and so are loaded only when they are needed. */
export async function prepare(workshop: Workshop) {
  const extension = extensionOf(workshop.output.file).toLowerCase();
  try {
    if (workshop.output.apart) return 'unmergeable';
    if (workshop.output.cells) return await apt(workshop);
    if (extension === '.rds') return await rds(workshop);
    if (extension === '.npy') return await npy(workshop);
    if (extension === '.csv' || extension === '.tsv')
      return await (await import('./table')).table(workshop, extension === '.tsv');
    return /^\.(?:nc4?|cdf)$/.test(extension) ? await (await import('./netcdf')).netcdf(workshop) : 'unmergeable';
  } catch (error) {
    throw error instanceof UserError
      ? badInput(`The output "${workshop.output.name}" cannot be merged: ${error.message}`)
      : error;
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
        note: 'Each chunk keeps its own file, under its number.',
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
