import type { Axis } from '../run/axes';
import type { Output } from '../run/run';

/** What the job of a `mergeTo` is to do. A chunk that it does not list is skipped. */
export interface MergeOrder {
  runId: string;
  axes: Axis[];
  outputs: {
    output: Output;
    target: string;
    /** With what each job recorded of its file. That is nothing for a `keep` file. */
    files: { chunk: number; path: string; bytes: number | null; checksum: number | null }[];
  }[];
}
