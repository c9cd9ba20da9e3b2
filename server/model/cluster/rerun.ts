/** One submission that runs a job, or some tasks of an array, again. It is stored before it is sent. */
import type { Range } from '../ranges';
import type { ScriptArray } from '../run/script';
import type { Submission } from './submission';

/** What a try is made from. */
export interface Basis {
  submission: Submission;
  /** The first array. Null for a plain job. */
  array: (Omit<ScriptArray, 'tasks'> & { tasks: Range[] }) | null;
}

export interface Rerun {
  /** Also the name of its receipt on the cluster. */
  key: string;
  name: string;
  /** The id of the job that it follows. */
  follows: string;
  /** Null for a plain job. */
  tasks: Range[] | null;
  /** On the cluster's clock. */
  sentAt: number;
  /** The script's file, as the command names it. */
  path: string;
  /** `open`: whether it made a job is not known yet. `lost`: it gave no answer, and no job has shown. */
  state: 'open' | 'sent' | 'lost';
  /** The new job's, once it is `sent`. */
  id: string | null;
  /** For the try after this one, which then needs nothing to have been captured of it. */
  basis: Basis;
}

/** `sweep (88213), tasks 3,8-9` */
export function titleOfStep(step: { name: string; id: string; tasks: string | null; count: number }): string {
  const { name, id, tasks, count } = step;
  return `${name} (${id})${tasks === null ? '' : `, ${count === 1 ? 'task' : 'tasks'} ${tasks}`}`;
}
