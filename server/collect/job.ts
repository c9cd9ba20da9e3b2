/** What the server and a merging thread tell each other. */
import type { Axis } from '../model/run/axes';
import type { Gap } from '../model/run/collection';
import type { Output } from '../model/run/run';

export interface MergeJob {
  axes: Axis[];
  output: Output;
  /** Each chunk's file on this machine, in order; null where it has none. */
  files: (string | null)[];
  /** Chunks that are missing or faulty leave gaps, and do not stop the merge. */
  partial: boolean;
  /** Where the result goes. */
  folder: string;
}

export interface Merged {
  /** Null when faults stopped it. */
  path: string | null;
  /** Those that the merge found; not the chunks that had no file. */
  faults: Gap[];
  /** Of an array. */
  shape: number[] | null;
  note: string | null;
}

export type Message = { share: number } | { result: unknown } | { failure: string; isInput: boolean };

/** From 0 to 1. */
export type Progress = (share: number) => void;

/** With its dot, and both parts of `.vcf.gz`. */
export const extensionOf = (file: string) =>
  /(?:\.[A-Za-z]\w*(?=\.(?:gz|bz2|xz|zst)$))?\.[^./]+$/.exec(file)?.[0] ?? '';
