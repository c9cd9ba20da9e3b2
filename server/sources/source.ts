/** What every kind of run that can be adopted offers. A source gives evidence, and never a verdict. */
import type { z } from 'zod';
import type { Host } from '../hosts/host';
import type { AgainChoice } from '../model/api/again-views';
import type { ActionResult } from '../model/api/views';
import type { ChunkEvidence } from '../model/attempt/adopted';
import type { AdoptedAttempt, Outcome, Place } from '../model/attempt/attempt';
import type { Action, ResumePart } from '../model/attempt/states';
import type { ClusterConfig } from '../model/cluster/config';
import type { Ending, JobRef } from '../model/cluster/job';
import type { KnownJob } from '../model/cluster/known-job';
import type { Submission } from '../model/cluster/submission';
import type { Axis } from '../model/run/axes';
import type { Result } from '../model/run/collection';
import type { Request } from '../model/run/resources';
import type { Output, Run } from '../model/run/run';
import type { Stall } from '../model/run/stall';
import type { Entry, FolderReader } from './folder-reader';

/** What an action reached, and what the user should know of the rest. */
export interface Reached<Item> extends Pick<ActionResult, 'note' | 'again' | 'isUnsure'> {
  reached: Item[];
}

/** All that the user has said of a resume, besides what it is for. */
export interface Wish extends Request {
  part?: ResumePart;
  choice?: AgainChoice;
}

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
  /** The folder and the words of the job's submit command, as far as they are known. Of a live job, it may ask. */
  wordsOf(job: KnownJob): Promise<Partial<Submission>>;
  /** Does what the scheduler allows, and says what it did not. */
  act(action: Action, jobs: readonly KnownJob[], wish: Wish): Promise<Reached<KnownJob>>;
}

/** What a source may use of a cluster. Each run has its own, which lasts from look to look. */
export interface SourceContext {
  host: Host;
  jobs: Jobs;
  files: FolderReader;
  config: ClusterConfig;
  /** Submits a job script, with its directives changed to ask for this. Gives the job's id. */
  submit(script: string, request: Request): Promise<string>;
  /** Finds the scheduler's own verdict in what it wrote to a job's output. */
  readNotice(output: string): Ending | null;
}

/** What the user asked to adopt. For a source with no folder, `path` is a pattern of jobs. */
export interface Target extends Place {
  /** Someone else owns it, so it is only watched. */
  isForeign: boolean;
  /** How far back jobs count, on the cluster's clock. */
  since?: number;
  /** The file that led to it. */
  savedFile?: Buffer;
}

export type SourceRun<Origin> = Omit<Run, 'origin'> & { origin: Origin };

export type Definition<Origin> = Pick<SourceRun<Origin>, 'folder' | 'origin' | 'spec'> & Partial<Pick<Run, 'spent'>>;

/** The end of `log` is read if the chunk turns out to have failed. `earlier` are the tries before, oldest first. */
export type ChunkFiles = ChunkEvidence & { log?: Entry; earlier?: ChunkEvidence[] };

export interface RunEvidence<Origin> {
  /** In the order of the chunks. One that is left out stays as it is. */
  chunks: (ChunkFiles | undefined)[];
  /** Where the run has grown. Chunks keep their numbers. */
  grown?: { axes?: Axis[]; outputs?: Output[]; origin?: Origin };
  stall?: Stall | null;
  /** What the user should know, such as what cannot be done. */
  notice?: string | null;
  /** Tells the launching tool how its chunks stand, once that is stored. */
  tell?(outcomes: readonly Outcome[]): Promise<void>;
}

/** The chunks that an action applies to, each with its latest attempt. */
export type Chosen = ReadonlyMap<number, AdoptedAttempt | undefined>;

interface Recognition {
  tool: string;
  /** The one file that such a folder always has. */
  marker: string;
  /** A file that the tool can save, and that names the run's folder. */
  savedFile?: { name: string; recipe: string; folderIn(bytes: Buffer): Promise<string | null> };
  /** For a folder that may lie on this machine while its jobs run on a cluster: the host that it submits to. */
  submitHost?(folder: string): Promise<string>;
}

export interface SourceKind<Origin = unknown> {
  /** As stored with a run. */
  name: string;
  /** Null for a source with no folder. */
  recognise: Recognition | null;
  originSchema: z.ZodType<Origin>;
  adopt(target: Target, context: SourceContext): Promise<Definition<Origin>>;
  /** Writes nothing. A look that cannot be completed throws, with `FolderGone` if the run is surely no longer there. */
  observe(run: SourceRun<Origin>, context: SourceContext): Promise<RunEvidence<Origin>>;
  act(
    run: SourceRun<Origin>,
    context: SourceContext,
    action: Action,
    chunks: Chosen,
    wish: Wish,
  ): Promise<Reached<number>>;
  /** A resume leaves it to the cluster's board to run a chunk's job again. */
  runsJobsAgain?: boolean;
  /** Its states come from files as well, so it is looked at between polls. */
  readsFiles: boolean;
  /** Which outputs a run has shows only with its first result. */
  namesOutputsLate?: boolean;
  /** To be read before a resume. */
  resumeWarning?: string;
  /** How the run was set up, for its profile. */
  settings?(run: SourceRun<Origin>): Record<string, number>;
  /** Writes a further result beside the merged ones. `attempts` are the chunks' latest. */
  summarise?(
    run: SourceRun<Origin>,
    merged: readonly Result[],
    attempts: readonly (AdoptedAttempt | undefined)[],
  ): Summary;
  /** If a further try writes over a try's log: that file, and the others that go the same way. */
  reusedLogs?: (log: string) => string[];
  /** Deletes the chunks' outputs where the tool left them. */
  erase?(run: SourceRun<Origin>, context: SourceContext): Promise<void>;
}

export interface Summary {
  name: string;
  extension: string;
  /** It holds the chunks' outputs, and does not only list them. */
  holdsChunks: boolean;
  parts: AsyncIterable<Buffer | string> | Iterable<string>;
}
