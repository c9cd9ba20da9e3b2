/** A kind of run that something else launched: how to read its state, and how to act on its chunks. */
import type { Host } from '../hosts/host';
import type { Request } from '../model/run/resources';
import type { Attempt, Found, Outcome } from '../model/attempt/attempt';
import type { Axis } from '../model/run/axes';
import type { ClusterConfig } from '../model/cluster/config';
import type { Result } from '../model/run/collection';
import type { JobRef } from '../model/cluster/job';
import { type KnownJob, outcomeOfJob } from '../model/cluster/known-job';
import type { Output, Run } from '../model/run/run';
import type { Action } from '../model/attempt/states';
import type { ActionResult } from '../model/api/views';
import type { FolderReader } from './folder-reader';

/** The user's jobs on the run's cluster, as of the last good poll. */
export interface Jobs {
  /** When that poll began, on the cluster's clock. */
  readonly listedAt: number;
  /** The latest of that id; with a name, only if it has that name. */
  find(job: JobRef, name?: string): KnownJob | undefined;
  matching(pattern: string, since: number): KnownJob[];
  /** Where the job writes, if the scheduler has been asked already. */
  knownLogs(job: KnownJob): string[] | null;
  logsOf(job: KnownJob): Promise<string[]>;
  /** Does what the scheduler allows, and says what it did not. */
  act(action: Action, jobs: readonly KnownJob[], request: Request): Promise<ActionResult>;
}

export interface Surroundings {
  host: Host;
  jobs: Jobs;
  files: FolderReader;
  config: ClusterConfig;
  /** Submits a job script, with its directives changed to ask for this. Gives the job's id. */
  submit(script: string, request: Request): Promise<string>;
}

export type Definition = Pick<Run, 'source' | 'folder' | 'origin' | 'spec'> & { spent?: Run['spent'] };

/** What every adopted folder's `origin` has. */
export interface FolderOrigin {
  /** Someone else owns it, so it is only watched. */
  isForeign: boolean;
}

type Figures =
  'errorLine' | 'node' | 'submittedAt' | 'startedAt' | 'endedAt' | 'exitCode' | 'peakBytes' | 'phases' | 'outputs';

/** A chunk's latest try. With no `found`, it has had none. */
export type Sight = Outcome & Partial<Pick<Attempt, Figures>> & { found: Found | null };

export interface Picture {
  /** In the order of the chunks. */
  sights: Sight[];
  /** Where the run has grown. Chunks keep their numbers. */
  grown?: { axes?: Axis[]; outputs?: Output[]; origin?: unknown };
  /** Tells the launching tool what was seen, once that is stored. */
  tell?(): Promise<void>;
  /** What the user should know, such as what cannot be done. */
  notice?: string | null;
}

export interface Follower {
  kind: 'follower';
  /** Its states come from files as well, so it is looked at between polls. */
  readsFiles: boolean;
  /** Which outputs a run has shows only with its first result. */
  namesOutputsLate?: boolean;
  /** Writes nothing. A look that cannot be completed throws. */
  observe(run: Run, around: Surroundings): Promise<Picture>;
  /** To be read before a resume. */
  resumeWarning?: string;
  /** How the run was set up, for its profile. */
  settings?(run: Run): Record<string, number>;
  /** Writes a further result beside the merged ones. `attempts` are the chunks' latest. */
  summarise?(
    run: Run,
    merged: readonly Result[],
    attempts: readonly (Attempt | undefined)[],
  ): { name: string; extension: string; parts: AsyncIterable<Buffer | string> | Iterable<string> };
  /** Deletes the chunks' outputs where the tool left them. */
  remove?(run: Run, around: Surroundings): Promise<void>;
  /** `chunks` are those that the action applies to, each with its latest attempt. */
  act(
    run: Run,
    around: Surroundings,
    action: Action,
    chunks: ReadonlyMap<number, Attempt | undefined>,
    request: Request,
  ): Promise<ActionResult>;
}

/** All that the scheduler knows of a chunk's job. */
export function sightOfJob(job: KnownJob, key: string): Sight {
  const { id, task, name, node, submittedAt, startedAt, endedAt, memoryBytes, peakBytes } = job;
  const between = (phase: string, from: number | null, to: number | null) =>
    from === null || to === null ? {} : { [phase]: Math.max(0, to - from) / 1000 };
  return {
    ...outcomeOfJob(job),
    ...{ node, submittedAt, startedAt, endedAt, peakBytes },
    exitCode: job.ending?.exitCode ?? null,
    phases: { ...between('queue', submittedAt, startedAt), ...between('run', startedAt, endedAt) },
    found: { key, job: { id, task, name }, log: null, script: null, memoryBytes, timeSeconds: null },
  };
}
