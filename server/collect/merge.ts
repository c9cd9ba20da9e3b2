/** Merges one output into drafts. It replaces and deletes nothing else. */
import { constants, copyFileSync, mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { badInput, UserError } from '../model/errors';
import { countIn, toRanges } from '../model/ranges';
import { numberingOf, withoutGrowth } from '../model/run/axes';
import { describeGap } from '../model/run/gaps';
import { chunkFileName, extensionOf, formatOf } from '../model/run/outputs';
import { firstFew } from '../model/text';
import { apt } from './apt';
import { contentOf } from './content';
import { Findings } from './findings';
import type { Joined, Prepared, MergeContext } from './format';
import { type Draft, type DraftFile, draftPath, type Merged, type MergeJob, type Progress } from './job';
import { npy } from './npy';
import { rds } from './rds';
import { Storage } from './storage';

/** The libraries of tables and NetCDF take a while to load, and so are loaded only when they are needed. */
async function byFormat(context: MergeContext): Promise<Prepared> {
  const { output } = context;
  const format = formatOf(output.file);
  const alone = (joined: Joined | null) => ({ joined, keepsFiles: false });
  const besideFiles = (joined: Joined | null) => ({ joined, keepsFiles: true });
  if (format === '.json') return besideFiles(await (await import('./tables/json')).json(context));
  if (output.apart || output.as !== undefined) return besideFiles(null);
  if (output.cells) return alone(await apt(context));
  if (format === '.rds') return rds(context);
  if (format === '.npy') return alone(await npy(context));
  if (format === '.csv' || format === '.tsv') return alone(await (await import('./tables/csv')).csv(context));
  if (format === '.nc') return alone(await (await import('./netcdf')).netcdf(context));
  if (format === '.parquet') return besideFiles(await (await import('./tables/parquet')).parquet(context));
  return besideFiles(null);
}

/** The formats are given the chunks in the order of their places, as if the run had never grown. */
export function prepare(context: MergeContext): Promise<Prepared> {
  const { axes, files, findings, partial, skipped = [] } = context;
  return byFormat({
    ...context,
    axes: withoutGrowth(axes),
    files: files.map((_, i) => files[findings.numberOf(i + 1) - 1] ?? null),
    partial: partial || skipped.length > 0,
  }).catch((error: unknown) => {
    throw error instanceof UserError
      ? badInput(`The output "${context.output.name}" cannot be merged: ${error.message}`)
      : error;
  });
}

async function copyEach({ axes, files, output }: MergeJob, chunks: number[], folder: string, progress: Progress) {
  mkdirSync(folder);
  const copies: DraftFile[] = [];
  for (const chunk of chunks) {
    const name = chunkFileName(output, axes, chunk);
    // Exclusively, since two names may be one on a disk that ignores case.
    copyFileSync(files[chunk - 1] ?? '', join(folder, name), constants.COPYFILE_FICLONE | constants.COPYFILE_EXCL);
    copies.push({ name, chunks: [[chunk, chunk]], ...(await contentOf(join(folder, name))) });
    progress(copies.length / chunks.length);
  }
  return copies;
}

export async function merge(job: MergeJob, progress: Progress): Promise<Merged> {
  const { output, folder, files, partial, runId } = job;
  mkdirSync(folder, { recursive: true });
  const findings = new Findings(job.axes);
  const storage = new Storage(folder);
  const begun: string[] = [];
  const begin = (extension: string) => {
    const path = draftPath(folder, output.name + extension, runId);
    rmSync(path, { recursive: true, force: true });
    begun.push(path);
    return { path, output: output.name, stem: output.name, extension };
  };
  const writing: Progress = (share) => progress(0.5 + share / 2);
  try {
    const reading: Progress = (share) => progress(share / 2);
    const prepared = await prepare({ ...job, storage, findings, isPreview: false, progress: reading });
    const { joined } = prepared;
    // Files that are kept apart need not fit together, so only the stacking fails.
    const keepsFiles = prepared.keepsFiles && !job.isOneFile;
    const unstacked = keepsFiles ? findings.gaps(output.name).filter(({ remedy }) => remedy === 'change') : [];
    if (keepsFiles) findings.misfits.clear();
    const gaps = findings.gaps(output.name);
    const places = numberingOf(job.axes);
    const chunks = files.flatMap((file, i) => (file && !findings.rejects(places.placeOf(i + 1)) ? i + 1 : []));
    const isWhole = chunks.length + countIn(job.skipped ?? []) === files.length;
    if (chunks.length === 0 || (!isWhole && !partial)) return { drafts: [], gaps };

    const drafts: Draft[] = [];
    if (keepsFiles) {
      const place = begin('');
      drafts.push({
        ...place,
        name: output.name,
        isFolder: true,
        files: await copyEach(job, chunks, place.path, joined ? () => {} : writing),
        shape: null,
        notes: [`Each chunk keeps its own file, ${output.as ? `named ${output.as}` : 'under its number'}.`],
        warnings: firstFew(
          unstacked.map((gap) => describeGap(gap, job.axes)),
          5,
        ).map((line) => `They are not stacked into one table. ${line}`),
      });
    }
    if (joined && unstacked.length === 0) {
      const place = begin(joined.extension ?? extensionOf(output.file));
      const content = await joined.write(place.path, writing);
      drafts.push({
        ...place,
        name: keepsFiles ? place.stem + place.extension : output.name,
        isFolder: false,
        files: [{ name: '', chunks: toRanges(chunks), ...content }],
        shape: joined.shape,
        notes: [...findings.notes],
        warnings: [...findings.warnings],
      });
    }
    return { drafts, gaps };
  } catch (error) {
    for (const path of begun) rmSync(path, { recursive: true, force: true });
    throw error;
  } finally {
    storage.close();
  }
}
