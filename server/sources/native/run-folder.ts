/** What the engine needs of the folder of a run that chunkwatch launches. docs/run-folder.md describes the files. */
import type { LaunchedAttempt, Report } from '../../model/attempt/attempt';
import type { Range } from '../../model/ranges';
import type { Presence, Removed } from '../../model/run/collection';
import type { JobArray } from '../../model/run/job-array';
import type { Run, Upload } from '../../model/run/run';

/** Names one attempt's files. */
export type AttemptKey = Pick<LaunchedAttempt, 'chunk' | 'array' | 'task'>;

/** With the name of the file that the scheduler writes for its task. */
export type PlacedAttempt = AttemptKey & { output: string };

export const placedIn = ({ output }: JobArray, { chunk, array, task }: AttemptKey): PlacedAttempt => ({
  chunk,
  array,
  task,
  output: output.replace('%', String(task)),
});

/** Some of an array's attempts. */
export interface ArrayChunks {
  array: number;
  chunks: readonly Range[];
}

export interface RawTraces {
  logTail: string;
  logBytes: number;
  schedulerOutput: string;
  aliveAt: number | null;
}

/** The chunks of one earlier step that some later chunks wait for, in their order. None is skipped. */
export interface InputGroup {
  run: Run;
  /** The array is 0 for a chunk that was marked done without a try. */
  chunks: (Omit<AttemptKey, 'task'> & Pick<LaunchedAttempt, 'outputs'>)[];
}

export interface Inputs {
  /** By chunk, one for each earlier step. Chunks with the same inputs share the object. */
  groups: ReadonlyMap<number, readonly InputGroup[]>;
  /** For how long a node waits for an input to show. */
  patienceSeconds: number;
}

export interface Staging {
  array: JobArray;
  attempts: readonly LaunchedAttempt[];
  /** The attempts that these replace, which must never run again. */
  replaced: readonly AttemptKey[];
  /** The lines of the job script after `#!`, and the shell words for its id, task and node. `asPlain` is for each chunk's shell. */
  script: { lines: string[]; asPlain: string[]; jobId: string; task: string; node: string };
  inputs?: Inputs;
  /** The caller staged an array of this number before, and never submitted it. */
  mayReplace: boolean;
}

/** An array as it was staged. It has a `jobId` only where a relay has seen it in the queue. */
export interface StagedArray {
  array: JobArray;
  stagedAt: number;
  attempts: Pick<LaunchedAttempt, 'chunk' | 'number' | 'task' | 'inputs'>[];
}

/** The chunks that the user had set aside when the run had this many arrays. */
export interface Holds {
  arrays: number;
  held: Range[];
  killed: Range[];
  skipped?: Range[];
}

export type StoredRun = Pick<Run, 'id' | 'createdAt' | 'version' | 'spec' | 'origin'>;

/** A `keep` file that still lies among an attempt's outputs. */
export interface Leftover extends Omit<AttemptKey, 'task'> {
  /** Where it belongs. */
  target: string;
}

/** The folder holds an array that the caller does not know of. */
export class FolderIsAhead extends Error {}

/** Maps are keyed by chunk. A call that cannot be completed throws, with `FolderGone` if that is why. */
export interface RunFolder {
  /** In the whole's folder: writes this version of every step's scripts, and these uploads. It makes the folders if need be. */
  publish(runs: readonly Run[], uploads: readonly Upload[]): Promise<void>;
  exists(): Promise<boolean>;
  /** Whether this version's scripts and uploads are all there. */
  isWhole(run: Run): Promise<boolean>;
  /** In the whole's folder: the run, or its steps and merges, as they were last published. */
  readRuns(): Promise<[StoredRun, ...StoredRun[]]>;
  /** The latest version of the scripts, and the arrays with numbers above `after`, in order. `hasRelay` is of the whole. */
  readArrays(after: number): Promise<{ version: number; hasRelay: boolean; arrays: StagedArray[] }>;
  /** From now on, only this chunkwatch may stage. */
  takeOver(run: Run): Promise<void>;
  /** Writes an array's `job.sh` into its folder. */
  stage(run: Run, staging: Staging): Promise<void>;
  /** Takes the claims that no job has taken. */
  revoke(attempts: readonly AttemptKey[]): Promise<void>;
  /** Asks their jobs to end these attempts, and no other. */
  askToStop(attempts: readonly AttemptKey[]): Promise<void>;
  /** `known` attempts have reported before; the others may not have. */
  readReports(known: readonly AttemptKey[], unknown: readonly ArrayChunks[]): Promise<Map<number, Report>>;
  /** Lets go of what was remembered about the status files of all other attempts. */
  keepOnly(isWanted: (chunk: number, array: number) => boolean): void;
  readTraces(attempts: readonly PlacedAttempt[]): Promise<Map<number, RawTraces>>;
  /** In the order of the attempts. */
  readLogEnds(attempts: readonly AttemptKey[], bytes: number): Promise<string[]>;
  /** Adds the user's word, and the outputs as they are now, to these attempts' reports. It moves their `keep` files. */
  markDone(run: Run, attempts: readonly AttemptKey[]): Promise<void>;
  writeHolds(run: Run, holds: Holds): Promise<void>;
  readHolds(): Promise<Holds | null>;
  findLeftovers(run: Run): Promise<Leftover[]>;
  /** Moves these attempts' `keep` files, as far as it can. */
  moveKept(run: Run, attempts: readonly Omit<AttemptKey, 'task'>[]): Promise<void>;
  /** Of the files at these paths, those that really lie within a folder. */
  findWithin(folder: string, paths: readonly string[]): Promise<string[]>;
  /** In the folder of a merge, for each of its outputs. */
  presenceOfMerged(run: Run): Promise<Presence[]>;
  /** Of files anywhere on the cluster; null where there is none. */
  sizesOf(paths: readonly string[]): Promise<(number | null)[]>;
  /** Throws if another chunkwatch has adopted the run, or has staged an array after this one. */
  checkKeeper(run: Run, lastArray: number): Promise<void>;
  /** Checks the same, and deletes only within the run's own folder. */
  erase(run: Run, lastArray: number, what: Removed): Promise<void>;
}
