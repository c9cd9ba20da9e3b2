/** What each array format offers to the merge and the preview. */
import { open } from 'node:fs/promises';
import { Damaged } from '../formats/bytes';
import type { Assembly } from './assemble';
import type { MergeJob, Progress } from './job';
import type { Faults } from './placement';
import type { Storage } from './storage';

export interface Workshop extends MergeJob {
  storage: Storage;
  faults: Faults;
  guess: boolean;
  /** Of reading the chunks. */
  progress: Progress;
}

export interface LabelledArray extends Assembly {
  title: string;
  names: (string | null)[];
  /** The dimensions, in C order, that axes lie along. */
  split: number[];
  /** Rows go down and columns across in this order. */
  isColumnMajor: boolean;
  /** NaN for what is missing. */
  valueAt(bytes: Buffer, at: number): number;
}

export interface Prepared {
  shape: number[] | null;
  /** What a preview shows; null for text. */
  array: LabelledArray | null;
  /** Of a table, with its header. */
  firstRows?(count: number): string[][];
  /** What fills the gaps, if that is no missing value. */
  gapNote?: string;
  write(path: string, progress: Progress): Promise<void>;
}

/** Reads the chunks and places them. Null when none can be used; `unmergeable` when they are not arrays at all. */
export type ArrayFormat = (workshop: Workshop) => Promise<Prepared | 'unmergeable' | null>;

/** Reads every chunk that has a file, a few at a time, and notes those that cannot be read. */
export async function readEach<Chunk>(
  { files, faults, progress }: Workshop,
  read: (path: string) => Chunk | Promise<Chunk>,
  atOnce = 1,
) {
  const chunks: [number, Chunk][] = [];
  let next = 0;
  const work = async () => {
    while (next < files.length) {
      const path = files[next];
      const chunk = ++next;
      try {
        if (path) chunks.push([chunk, await read(path)]);
      } catch (error) {
        const isGone = (error as NodeJS.ErrnoException).code === 'ENOENT';
        if (!(error instanceof Damaged) && !isGone) throw error;
        faults.set(chunk, error instanceof Damaged ? error.message : 'is gone');
      }
      progress(next / files.length);
    }
  };
  await Promise.all(Array.from({ length: atOnce }, work));
  return new Map(chunks.sort(([a], [b]) => a - b));
}

/** Each part is written while the next is being made. */
export async function writeParts(
  path: string,
  parts: Iterable<Uint8Array>,
  totalBytes: number,
  progress: Progress,
): Promise<void> {
  const file = await open(path, 'w');
  let writing = Promise.resolve();
  let written = 0;
  try {
    for (const part of parts) {
      await writing;
      writing = (async () => {
        for (let done = 0; done < part.length; ) done += (await file.write(part, done)).bytesWritten;
      })();
      progress(Math.min(1, (written += part.length) / totalBytes));
    }
    await writing;
  } finally {
    await writing.catch(() => {});
    await file.close();
  }
}
