/** What every scheduler offers. A method that cannot give a complete answer throws; it never gives a partial one. */
import type { TextAnswer } from '../hosts/host';
import type { Request } from '../model/run/resources';
import type { ClusterConfig } from '../model/cluster/config';
import type { Ending, Job, JobRef, Order } from '../model/cluster/job';
import type { Origin } from '../model/cluster/origin';
import type { Numbering } from '../model/run/task-numbers';
import type { ScriptDialect } from '../model/run/directives';
import type { Resources } from '../model/run/run';
import type { Home } from '../system/paths';
import type { AgainRules } from './again/rules';
import type { ArrayRequest } from './array-request';
import type { Figure } from './figures';
import type { RelayCommands } from './relay-commands';

/** Runs bash in the user's login environment on the cluster. */
export type Exec = (script: string) => Promise<TextAnswer>;

export type { ArrayRequest };

interface ScriptParts {
  /** Directives for the name, the array, and each task's own output, in the folder of the submission. */
  header: string[];
  /** Directives for what the job asks for. A cluster's `template` replaces these. */
  resources: string[];
  /** Shell lines that follow all directives. */
  prelude: string[];
  /** Shell words for the job's id as listings give it, the task's number (1 in a plain job) and the node's name. */
  jobId: string;
  task: string;
  node: string;
  /** The name of a task's own output, with % for its number. */
  output: string;
}

/**
 * Only `accepted` is certain: a command that fails may still have submitted.
 * `refused` would be refused again; `busy` may pass later; `unclear` is anything else.
 */
export type SubmitReply =
  { kind: 'accepted'; jobId: string } | { kind: 'refused' | 'busy' | 'unclear'; message: string };

/** How a job that was submitted by hand is submitted again. */
export interface Again {
  rules: AgainRules;
  /** Runs bash that ends as the submit command does. */
  send(script: string): Promise<SubmitReply>;
}

/** No job of interest started, or ended, before these times. Each scheduler uses the one that it can filter by. */
export interface Window {
  startedAfter: number;
  endedAfter: number;
}

/** The size of accounting's records, by the second in which their jobs ended. */
export type Tally = ReadonlyMap<number, number>;

export interface JobDetails {
  /** Why it waits or is in error. */
  reason: string | null;
  origin?: Origin;
  /** What it asked for, where the listing does not tell. */
  memoryBytes?: number | null;
  /** Its array has a limit on running tasks. Told only where a gap would lift that. */
  isThrottled?: boolean;
}

/** Asks about many jobs in one call. */
export interface Inspection {
  /** The most jobs for one call. */
  limit: number;
  /** It tells only of scripts, so a job whose script is known needs none. */
  isForScripts?: boolean;
  /** By id. A job that the scheduler has forgotten is left out. */
  of(jobs: readonly Job[]): Promise<Map<string, JobDetails>>;
}

export interface ListOptions {
  /** For a scheduler with `listsHistory`. */
  endedAfter?: number;
  /** Is told of each scheduler command after the first. */
  onFurtherCall?: () => void;
  /** The waiting tasks of an array may come as one job, with `tasks`. */
  folds?: boolean;
}

/** Over the nodes that are up. */
export interface Slots {
  free: number;
  total: number;
  bytesPerCore: number | null;
}

export const trialIsLeft = 97;

export interface Scheduler {
  readonly version: string | null;
  /** Only chunkwatch submits to it, so it needs no polling while no run is active. */
  readonly isPrivate?: boolean;
  /** An ending in a listing is as good as accounting's. */
  readonly listsEndings?: boolean;
  /** For how long a job stays in the listing after its end, at least. */
  readonly listsEndedForMs?: number;
  /** Its listing has all that accounting knows of the jobs that ended after a given time. */
  readonly listsHistory?: boolean;
  /** Its figure for peak memory may include the page cache, which any job that writes files fills. */
  readonly peakCountsCache: boolean;
  /** The scheduler refuses an array of one task, so that is sent as a plain job. */
  readonly singleIsPlain: boolean;
  /** The most tasks in one array. */
  readonly arrayLimit: number;
  /** Where a task's real number matters to what runs in it: which numbers an array can have. */
  numbering?(job: { resources: Resources; isScript: boolean }): Numbering | null;
  /** Its kind's, which `openScheduler` adds. */
  readonly scripts?: ScriptDialect;
  /** The text of the files from which a plain submission in this folder would take default options. */
  defaultOptions?(folder: string | null): Promise<string>;
  /** Its flags that ask for memory or time. */
  readonly figures?: readonly Figure[];
  /** An array's throttle holds only while its queued tasks are one unbroken range. */
  readonly gapLiftsThrottle?: boolean;
  /**
   * Bash that submits `job.sh` of the current folder so that it does not start, and deletes it. A dry run would not
   * prove that this host may submit. It exits with `trialIsLeft` if it cannot delete the job.
   */
  readonly submitTrial?: string;
  /** All of the user's live jobs, and any ended ones that the scheduler still shows. */
  list(options?: ListOptions): Promise<Job[]>;
  /** From accounting: the last record of each of the user's jobs. Null on a site that keeps none. */
  finished(window: Window): Promise<Job[] | null>;
  /** As `finished`, but it may leave out records that `known` has counted, of jobs that ended before `wantedAfter`. */
  newlyFinished?(window: Window, wantedAfter: number, known: Tally): Promise<{ records: Job[]; tally: Tally } | null>;
  scriptParts(request: ArrayRequest, folder: string): ScriptParts;
  /** Why a script with these lines must not be submitted, if so. */
  objection?(lines: readonly string[]): string | null;
  /** Submits `job.sh` of this folder. */
  submit(folder: string, request: ArrayRequest): Promise<SubmitReply>;
  /** A job that is already gone is no error. The next listing shows whether the order took effect. */
  control(order: Order, jobs: readonly JobRef[]): Promise<void>;
  /** Null where arrays have no throttle. */
  readonly setThrottle: ((jobId: string, throttle: number) => Promise<void>) | null;
  /** Why a user may not give this order to this job, if so. */
  forbids?(order: Order, job: JobRef): string | null;
  /** Runs ended or stuck jobs again, and gives those that it could. Null in `request` leaves that as it was. */
  requeue?(jobs: readonly Job[], request: Request): Promise<Job[]>;
  /** What `requeue` runs for this job. Null where a requeue cannot give it that request. */
  requeueCommand?(job: Job, request: Request): string | null;
  readonly again?: Again;
  readonly relay: RelayCommands;
  /** What a listing does not say about one job. Nothing, once the scheduler has forgotten it. */
  inspect(job: JobRef): Promise<JobDetails>;
  /** Left out where the listing tells all that there is to know of a submission. */
  readonly inspection?: Inspection;
  /** Asks accounting, or the job's report, for what `origin` lacks. Null if there is nothing. */
  recall?(job: Job, origin: Origin): Promise<Origin | null>;
  /** Adds what follows from all that is known of a job so far. It asks nothing. */
  infer?(job: Job, origin: Origin): Origin;
  slots(): Promise<Slots>;
  /** Finds the scheduler's own verdict in what it wrote to a job's output. */
  readNotice?(output: string): Ending | null;
}

export interface SchedulerKind {
  /** As in config.yaml. */
  name: string;
  label: string;
  /** A shell condition that holds where this scheduler is the one in use. */
  probe: string | null;
  /** What `open` throws where its commands are installed, and no cluster is set up for them. */
  unconfigured?: RegExp;
  /** How it reads batch scripts, if it has directives of its own. */
  scripts?: ScriptDialect;
  open(exec: Exec, cluster: ClusterConfig, home: Home): Promise<Scheduler>;
}
