/** A kind of run that chunkwatch launches itself: where its evidence lies, and how its chunks go to a scheduler. */
import type { Host } from '../hosts/host';
import type { Attempt, Report } from '../model/attempt/attempt';
import type { Range } from '../model/ranges';
import type { JobArray, Run, Upload } from '../model/run/run';

/** Names one attempt's files. */
export type AttemptKey = Pick<Attempt, 'chunk' | 'array' | 'task'>;

/** With the name of the file that the scheduler writes for its task. */
export type PlacedAttempt = AttemptKey & { output: string };

/** Some of an array's attempts. */
export interface Stretch {
  array: number;
  chunks: readonly Range[];
}

export interface RawTraces {
  logTail: string;
  logBytes: number;
  schedulerOutput: string;
  aliveAt: number | null;
}

export interface Staging {
  array: JobArray;
  attempts: readonly Attempt[];
  /** The attempts that these replace, which must never run again. */
  replaced: readonly AttemptKey[];
  /** The lines of the job script after `#!`, and the shell words for its id, task and node. */
  script: { lines: string[]; jobId: string; task: string; node: string };
}

/** Maps are keyed by chunk. A look that cannot be completed throws. */
export interface Launcher {
  kind: 'launcher';
  /** Writes this version of the run's scripts, and these uploads, into its folder. */
  publish(host: Host, run: Run, uploads: readonly Upload[]): Promise<void>;
  jobText(run: Run, array: number, script: Staging['script']): string;
  /** Adds the user's word, and the outputs as they are now, to these attempts' reports. */
  markDone(host: Host, run: Run, attempts: readonly AttemptKey[]): Promise<void>;
  arrayFolder(run: Run, array: number): string;
  /** Writes an array's `job.sh` into its folder. */
  stage(host: Host, run: Run, staging: Staging): Promise<void>;
  /** Takes the claims that no job has taken. */
  revoke(host: Host, run: Run, attempts: readonly AttemptKey[]): Promise<void>;
  /** `known` attempts have reported before; the others may not have. */
  readReports(
    host: Host,
    run: Run,
    known: readonly AttemptKey[],
    unknown: readonly Stretch[],
  ): Promise<Map<number, Report>>;
  readTraces(host: Host, run: Run, attempts: readonly PlacedAttempt[]): Promise<Map<number, RawTraces>>;
  /** Deletes on the cluster, and only within the run's own folder. */
  remove(host: Host, run: Run, what: 'outputs' | 'everything'): Promise<void>;
  variables(run: Run, attempt: Pick<Attempt, 'chunk' | 'number'>): [name: string, value: string][];
  /** Paths on the cluster. */
  files(run: Run, attempt: PlacedAttempt): { log: string; outputs: string; jobScript: string; schedulerOutput: string };
}
