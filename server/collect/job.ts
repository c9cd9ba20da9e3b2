/** What the server and a merging thread tell each other. */
import type { Range } from '../model/ranges';
import type { Axis } from '../model/run/axes';
import type { Gap } from '../model/run/collection';
import type { Output } from '../model/run/run';
import type { SliceChoice } from '../model/run/slices';
import type { Content } from './content';

export interface MergeJob {
  runId: string;
  axes: Axis[];
  output: Output;
  /** Each chunk's file on this machine, in order; null where it has none. */
  files: (string | null)[];
  /** Chunks that are missing or cannot be used leave gaps, and do not stop the merge. */
  partial: boolean;
  /** These leave gaps in any case. */
  skipped?: Range[];
  /** Where each chunk would keep its own file, only the table of them is made. */
  isOneFile?: boolean;
  /** Where the result goes. */
  folder: string;
}

export interface PreviewJob extends MergeJob {
  choice?: SliceChoice;
}

export interface DraftFile extends Content {
  /** Within a draft that is a folder; otherwise empty. */
  name: string;
  /** The chunks whose output it holds; none if it only lists them. */
  chunks: Range[];
}

/** A result that is whole, under a hidden name. Only the safeguard gives it its own, which may replace a file. */
export interface Draft {
  name: string;
  /** Null for one that sums up the whole run. */
  output: string | null;
  /** Its path is to be the folder of `path`, and then these two. */
  stem: string;
  extension: string;
  path: string;
  isFolder: boolean;
  files: DraftFile[];
  /** Of an array. */
  shape: number[] | null;
  notes: string[];
  warnings: string[];
}

export interface Merged {
  /** None when gaps stopped it. An output's own result is first. */
  drafts: Draft[];
  /** Those that the merge found; not the chunks that had no file. */
  gaps: Gap[];
}

export type Message = { share: number } | { result: unknown } | { failure: string; isInput: boolean };

/** From 0 to 1. */
export type Progress = (share: number) => void;

/** No output's name begins with a dot. A second try replaces what a killed one left. */
export const draftPath = (folder: string, fileName: string, runId: string) => `${folder}/.${fileName}.${runId}.part`;
