/** What every scheduler offers. A method that cannot give a complete answer throws; it never gives a partial one. */
import type { TextAnswer } from '../hosts/host';
import type { ClusterConfig } from '../model/cluster';
import type { Ending, Job, JobRef } from '../model/job';
import type { Resources } from '../model/run';
import type { Home } from '../system/paths';

/** Runs bash in the user's login environment on the cluster. */
export type Exec = (script: string) => Promise<TextAnswer>;

export interface ArrayRequest {
  name: string;
  size: number;
  throttle: number | null;
  resources: Resources;
}

export interface ScriptParts {
  /** The lines after `#!`. They send each task's own output to `<task>.out`, in the folder of the submission. */
  header: string[];
  /** Shell words for the array's id, the task's number and the node's name. */
  jobId: string;
  task: string;
  node: string;
}

/**
 * Only `accepted` is certain: a command that fails may still have submitted.
 * `refused` would be refused again; `busy` may pass later; `unclear` is anything else.
 */
export type SubmitReply =
  { kind: 'accepted'; jobId: string } | { kind: 'refused' | 'busy' | 'unclear'; message: string };

export type Order = 'cancel' | 'hold' | 'release' | 'suspend' | 'continue';

/** No job of interest started, or ended, before these times. Each scheduler uses the one that it can filter by. */
export interface Window {
  startedAfter: number;
  endedAfter: number;
}

export interface Scheduler {
  /** The most tasks in one array. */
  readonly arrayLimit: number;
  /** All of the user's live jobs, and any ended ones that the scheduler still shows. */
  list(): Promise<Job[]>;
  /** From accounting: the last record of each of the user's jobs. Null on a site that keeps none. */
  finished(window: Window): Promise<Job[] | null>;
  scriptParts(request: ArrayRequest): ScriptParts;
  /** Submits `job.sh` of this folder. */
  submit(folder: string, request: ArrayRequest): Promise<SubmitReply>;
  /** A job that is already gone is no error. The next listing shows whether the order took effect. */
  control(order: Order, jobs: readonly JobRef[]): Promise<void>;
  setThrottle(jobId: string, throttle: number): Promise<void>;
  /** Why a job waits or is in error, where the listing does not say. */
  explain?(jobId: string): Promise<string | null>;
  /** Finds the scheduler's own verdict in what it wrote to a job's output. */
  readNotice?(output: string): Ending | null;
}

export interface SchedulerKind {
  /** As in config.yaml. */
  name: string;
  label: string;
  /** A shell condition that holds where this scheduler is the one in use. */
  probe: string | null;
  open(exec: Exec, cluster: ClusterConfig, home: Home): Promise<Scheduler>;
}
