/** What differs between a run that chunkwatch launches and one that it has adopted. Nothing else asks which a run is. */
import type { AgainPlan } from '../../model/api/again-views';
import type { AwayView } from '../../model/api/away-views';
import type { ResumeRequest } from '../../model/api/requests';
import type { ActionResult, ChunkView } from '../../model/api/views';
import type { Attempt, JobInfo } from '../../model/attempt/attempt';
import type { Ability, Action } from '../../model/attempt/states';
import type { JobRef } from '../../model/cluster/job';
import type { KnownJob } from '../../model/cluster/known-job';
import { badInput } from '../../model/errors';
import type { Removed, Result } from '../../model/run/collection';
import type { Request } from '../../model/run/resources';
import type { Output, Resources, Run } from '../../model/run/run';
import { wholeIdOf, wholeNameOf } from '../../model/steps/names';
import type { Summary } from '../../sources/source';
import type { Change } from './change';
import type { FolderAbsence } from './folder-absence';

/** The job that an attempt ran in, what that asked for, and the version of the run file that it had. */
interface AttemptJob extends Request {
  job: JobRef | null;
  version: number | null;
}

/** Paths on the cluster. */
export interface AttemptFiles extends Pick<JobInfo, 'log' | 'logMarks'> {
  jobScript: string | null;
  schedulerOutput: string | null;
  /** Where no tool names a log, the job whose own logs and script stand in. */
  job?: KnownJob;
}

/** What the views say of a run besides its chunks. */
export interface Traits {
  can: readonly Ability[];
  /** Of the run file. */
  version: number | null;
  resumeWarning: string | null;
  /** Which outputs it has shows only with its first result. */
  namesOutputsLate: boolean;
  /** Its tool's own files stay when its chunks are deleted here, so they can be fetched again. */
  keepsOriginals: boolean;
  settings: Record<string, number>;
}

export const stillActive = (run: Run) =>
  badInput(`${wholeNameOf(run.spec)} is still active. First: chunkwatch kill ${wholeIdOf(run)}`);

/** `Own` is the kind of attempt that its run has. */
export interface Driver<Own extends Attempt = Attempt> {
  readonly traits: Traits;
  readonly folderAbsence: FolderAbsence;
  /** Of a run that can have a relay. */
  readonly turns?: { readonly away: AwayView; dismiss(): Promise<void> };
  /** The scheduler has, or is to get, some of its jobs. */
  readonly isActive: boolean;
  /** Begins to observe the run, and to carry out what is stored for it. */
  start(): void;
  stop(): Promise<void>;
  /** Resolves once what is stored can be collected. Throws if that cannot be made sure of. */
  refresh(): Promise<void>;
  /** It is stored before it is acknowledged. */
  act(action: Action, request: ResumeRequest): Promise<ActionResult>;
  /** Other steps have made some of its chunks ready, or have outdated some. */
  noteInputs?(): void;
  /** Where it can `run-again`: the commands that a resume would send. */
  planAgain?(request: ResumeRequest): Promise<AgainPlan>;
  /** The actions that the cluster has yet to confirm, by chunk. */
  pending(): ReadonlyMap<number, Action>;
  /** With what the scheduler's own flags in `extra` ask for. */
  withFigures?(typed: Resources): Resources;
  /** Why each of the chunks that the scheduler will not start by itself cannot start. */
  blocked(): string[];
  /** Commits endings that were found elsewhere, with whatever follows from them. */
  record(change: Change): void;
  /** Its job may still write. */
  isLive(attempt: Own): boolean;
  jobOf(attempt: Own): AttemptJob;
  /** As far as they are known without asking the scheduler. */
  filesOf(attempt: Own): AttemptFiles;
  findFiles(attempt: Own): AttemptFiles | Promise<AttemptFiles>;
  outputPath(attempt: Own, output: Output): string;
  variablesOf(chunk: number, last: Own | undefined): Record<string, string>;
  /** Why a chunk is in a state that no attempt explains. */
  explain(chunk: ChunkView, last: Own | undefined): string | null;
  /** The further result that the run's own tool would give. */
  summarise(merged: readonly Result[], spent: Run['spent']): Summary | null;
  /** Forgetting it, or also deleting its files, would leave jobs unattended. */
  isBusy(withFiles: boolean): boolean;
  /**
   * Throws if this chunkwatch may not delete on the cluster now. Gives the `keep` files that would be lost, a sentence
   * each. `isDeleting`: it first moves those that it can to safety. `others` are the cluster's other runs.
   */
  beforeErasing(what: Removed, isDeleting: boolean, others: readonly Run[]): Promise<string[]>;
  /** Deletes on the cluster. Only the safeguard may call it. */
  erase(what: Removed): Promise<void>;
  /** The time on the cluster's clock, which the times of its attempts are on. */
  now(): number;
}
