/** What schedulers know, in terms common to all of them. Times are epoch milliseconds on the cluster's clock. */
import { type Range, toRanges } from '../ranges';
import { firstFew } from '../text';
import type { Origin } from './origin';
import type { Stays } from './stay';

/**
 * `blocked`: it waits for what will not come by itself, such as a job that has failed. `error`: its start went wrong, and
 * it stays in the queue. `unknown`: alive, in a state that we cannot name.
 */
export type JobState = 'queued' | 'held' | 'blocked' | 'running' | 'suspended' | 'error' | 'unknown' | 'ended';

/** It is in the queue, and has not started. */
export const isPending = (state: JobState) => state === 'queued' || state === 'held' || state === 'blocked';

/** `exited`: by itself, with any code. `unknown`: the scheduler's tables here do not say what its code means. */
export type Verdict = 'exited' | 'signal' | 'memory' | 'time' | 'node' | 'cancelled' | 'start' | 'unknown';

export interface Ending {
  verdict: Verdict;
  exitCode: number | null;
  /** A sentence that names the scheduler and what it reported. */
  detail: string;
  /** The scheduler says the same of jobs that ended otherwise, so it counts only where other signs agree. */
  isHint?: true;
  /** What ended a job that had gone on after a kill for memory. */
  afterOom?: Ending;
}

/** Any ending but an exit has no code. */
export const ended = (verdict: Verdict, detail: string): Ending => ({ verdict, exitCode: null, detail });

/** A plain job, or one task of an array. */
export interface JobRef {
  id: string;
  task: number | null;
}

export const orders = ['cancel', 'hold', 'release', 'suspend', 'continue'] as const;
export type Order = (typeof orders)[number];

export interface Job extends JobRef, Stays {
  name: string;
  state: JobState;
  reason: string | null;
  queue: string | null;
  node: string | null;
  submittedAt: number | null;
  startedAt: number | null;
  endedAt: number | null;
  memoryBytes: number | null;
  peakBytes: number | null;
  ending: Ending | null;
  /** A task's own job id, where it has one besides its array's. */
  rawId?: string;
  /** The host name of its first node, where that is not `node`. */
  host?: string;
  /** How often it was requeued, if ever. */
  restarts?: number;
  /** It waits for other jobs, and the listing would look the same if it were held as well. */
  mayBeHeld?: true;
  /** What the same answer told of its submission. The tasks of an array may share one. */
  origin?: Origin;
  /** Only in a listing that may fold them: the waiting tasks that it stands for, in ascending order. */
  tasks?: Range[];
}

/** The reason of a job that depends on others. */
export function waitsFor(ids: readonly string[]): string {
  const all = [...new Set(ids)];
  return `It waits for ${all.length === 1 ? 'job' : 'jobs'} ${firstFew(all, 5).join(', ')}.`;
}

export const isWaitForJobs = (reason: string | null) => /^It waits for jobs? /.test(reason ?? '');

/** A good listing can omit a live job, and a failed node's job is often requeued. */
export const listingsToBelieve = 3;

/** The one rule for when a job that has left no record is gone. `absences` are listings in a row that lacked it. */
export const isGone = (absences: number) => absences >= listingsToBelieve;

/** A poll that failed, or that a crash cut short, might have shown the job. `inARow` counts the good listings since. */
export const oneMoreAbsence = (absences: number, inARow: number) =>
  isGone(absences) ? absences : Math.min(absences + 1, inARow);

/** Null stands for a job that the listing lacks. */
export const isAlive = (job: Job | null): boolean => job !== null && job.state !== 'ended';

export type JobKey = Pick<Job, 'id' | 'task' | 'name'>;

export function jobWith(known: Pick<Job, 'id' | 'task' | 'name' | 'state'> & Partial<Job>): Job {
  // With every key in one literal, a listing of 50,000 takes half the memory.
  const blank = {
    id: '',
    task: null,
    name: '',
    state: 'unknown',
    reason: null,
    queue: null,
    node: null,
    submittedAt: null,
    startedAt: null,
    endedAt: null,
    memoryBytes: null,
    peakBytes: null,
    ending: null,
  } as Job;
  return Object.assign(blank, known);
}

/** The tasks of an array that one row of a listing names. With `folds`, one job stands for all that wait. */
export function jobsOfTasks(job: Job, tasks: readonly number[], folds: boolean): Job[] {
  const [first = null, second] = tasks;
  const isFolded = folds && second !== undefined && isPending(job.state);
  if (isFolded) return [jobWith({ ...job, task: first, tasks: toRanges(tasks) })];
  return tasks.map((task) => Object.assign(jobWith(job), { task }));
}

/** `88213[4]`. An id may keep a place for the task, as in `13[].server`. */
export function jobLabel({ id, task }: JobRef): string {
  if (task === null) return id;
  return id.includes('[]') ? id.replace('[]', `[${task}]`) : `${id}[${task}]`;
}

/** The reverse of `jobLabel`. */
export function readLabel(label: string): JobRef {
  const [, head, task, tail] = /^(.*)\[(\d+)\](.*)$/.exec(label) ?? [];
  if (head === undefined) return { id: label, task: null };
  return { id: tail ? `${head}[]${tail}` : head, task: Number(task) };
}
