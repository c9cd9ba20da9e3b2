/** What each format offers to the merge and the preview. */
import { open, stat } from 'node:fs/promises';
import { crc32 } from 'node:zlib';
import { Damaged, Unsupported, WrongFormat } from '../formats/bytes';
import { type Axis, axisLabel } from '../model/run/axes';
import type { Assembly } from './assemble';
import type { Content } from './content';
import type { Findings } from './findings';
import type { MergeJob, Progress } from './job';
import type { Placement } from './placement';
import type { Storage } from './storage';

/** A merge's job, and what a format works with while it does that. */
export interface MergeContext extends MergeJob {
  storage: Storage;
  findings: Findings;
  /** Nothing will be written, so a table need not be read to its end. */
  isPreview: boolean;
  /** Of reading the chunks. */
  progress: Progress;
}

export interface Coordinates {
  /** Null in a gap. */
  labelAt(this: void, index: number): string | null;
  unit?: string;
}

/** Of the dimension that an axis of the run becomes. */
export const coordinatesAlong = (axis: Axis | undefined): Coordinates | null =>
  axis ? { labelAt: (index) => axisLabel(axis, index) } : null;

export interface LabelledArray extends Assembly {
  title: string;
  unit?: string;
  /** Where its reader counts from, if not from 0. */
  firstIndex?: number;
  names: (string | null)[];
  /** For each axis of the run, the dimension that it lies along, in C order; -1 if this array has none for it. */
  split: number[];
  /** Rows go down and columns across in this order. */
  isColumnMajor: boolean;
  /** NaN for what is missing. */
  valueAt(bytes: Buffer, at: number): number;
  coordinatesOf(dimension: number): Coordinates | null;
}

/** What a preview shows of numbers: any of these arrays, and the first by default. */
export interface Drawn extends Pick<Placement, 'spanOf'> {
  arrays: LabelledArray[];
}

/** The chunks as one array or table, ready to be written. */
export interface Joined {
  shape: number[] | null;
  /** Of its file, where that is not the chunks' own. */
  extension?: string;
  drawn?: Drawn;
  /** Of a table, with its header. */
  firstRows?(count: number): Promise<string[][]> | string[][];
  write(path: string, progress: Progress): Promise<Content>;
}

export interface Prepared {
  /** Null when no chunk can be used, or such files are not joined at all. */
  joined: Joined | null;
  /** The output's result is a folder with each chunk's file. A table of them is then a further one. */
  keepsFiles: boolean;
}

/** Reads the chunks and places them. Null when none can be used. */
export type Format = (context: MergeContext) => Promise<Joined | null>;

/** Does what may show a chunk's file to be unusable, and notes why it is. */
export async function attempt<Result>(findings: Findings, chunk: number, read: () => Result | Promise<Result>) {
  try {
    return await read();
  } catch (error) {
    if (error instanceof Unsupported) findings.misfit(chunk, error.message);
    else if (error instanceof Damaged) findings.fault(chunk, error.message);
    else if ((error as NodeJS.ErrnoException).code === 'ENOENT') findings.fault(chunk, 'is gone');
    else throw error;
    return undefined;
  }
}

/** Reads every chunk that has a file, a few at a time, and notes those that cannot be read. */
export async function readEach<Chunk extends object>(
  { files, findings, progress }: MergeContext,
  read: (path: string) => Chunk | Promise<Chunk>,
  atOnce = 1,
) {
  const chunks: [number, Chunk][] = [];
  const foreign = new Map<number, string>();
  const readOne = async (chunk: number, path: string) => {
    try {
      chunks.push([chunk, await read(path)]);
    } catch (error) {
      if (!(error instanceof WrongFormat)) throw error;
      foreign.set(chunk, error.message);
    }
  };
  let next = 0;
  const work = async () => {
    while (next < files.length) {
      const path = files[next];
      const chunk = ++next;
      if (path) await attempt(findings, chunk, () => readOne(chunk, path));
      progress(next / files.length);
    }
  };
  await Promise.all(Array.from({ length: atOnce }, work));
  // Beside good files such a one was spoilt. If none is good, the program writes another format.
  for (const [chunk, why] of foreign) {
    if (chunks.length > 0) findings.fault(chunk, why);
    else findings.misfit(chunk, `${why}. Write that format, or end the file's name as its format does`);
  }
  return new Map(chunks.sort(([a], [b]) => a - b));
}

/** Each part is written while it is checksummed and the next is being made. */
export async function writeParts(
  path: string,
  parts: Iterable<Uint8Array> | AsyncIterable<Uint8Array>,
  totalBytes: number,
  progress: Progress,
): Promise<Content> {
  const file = await open(path, 'w');
  let writing = Promise.resolve();
  let written = 0;
  let checksum = 0;
  try {
    for await (const part of parts) {
      await writing;
      writing = (async () => {
        for (let done = 0; done < part.length; ) done += (await file.write(part, done)).bytesWritten;
      })();
      // Its failure is thrown at the next turn, and must not count as unhandled until then.
      writing.catch(() => {});
      // zlib starts afresh when it is given no memory at all.
      if (part.length > 0) checksum = crc32(part, checksum);
      progress(Math.min(1, (written += part.length) / totalBytes));
    }
    await writing;
  } finally {
    await writing.catch(() => {});
    await file.close();
  }
  return { bytes: written, checksum, changedAt: (await stat(path)).mtimeMs };
}
