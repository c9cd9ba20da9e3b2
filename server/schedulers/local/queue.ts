/** The local scheduler's queue. The server adds to it and gives orders; the runner, a process of its own, runs it. */
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { Database } from '../../system/sqlite';

export const migrations = [
  `create table arrays (
     id integer primary key autoincrement,
     name text not null,
     folder text not null,
     cores integer not null,
     slots integer not null,
     memoryBytes integer,
     timeSeconds real,
     throttle integer,
     submittedAt integer not null
   );
   create table tasks (
     id integer not null references arrays on delete cascade,
     task integer not null,
     state text not null,
     wanted text,
     pid integer,
     startedAt integer,
     endedAt integer,
     peakBytes integer,
     ending text,
     primary key (id, task)
   ) without rowid;
   create index tasks_by_state on tasks (state, id, task);
   create index tasks_by_end on tasks (endedAt) where endedAt is not null;`,
  `alter table arrays add column notBefore integer;
   alter table arrays add column awaited text;`,
];

export interface ArrayRow {
  id: number;
  name: string;
  folder: string;
  cores: number;
  /** How many cores the machine offered when this was submitted. */
  slots: number;
  memoryBytes: number | null;
  timeSeconds: number | null;
  throttle: number | null;
  submittedAt: number;
  /** Of a deferred job: its earliest start, and as JSON the ids of the arrays that must have ended. */
  notBefore: number | null;
  awaited: string | null;
}

export interface TaskRow extends ArrayRow {
  task: number;
  /** An older runner may still be at work, and would start a deferred job at once if that were `queued`. */
  state: 'queued' | 'deferred' | 'held' | 'running' | 'suspended' | 'ended';
  /** An order for a started task, which the runner has yet to carry out. */
  wanted: 'cancel' | 'suspend' | 'continue' | null;
  pid: number | null;
  startedAt: number | null;
  endedAt: number | null;
  peakBytes: number | null;
  /** JSON */
  ending: string | null;
}

export const allTasks = 'select * from tasks join arrays using (id)';

/** An older runner touches `runner.alive`, and so does not pass for one that starts deferred jobs. */
export const heartbeatFile = (folder: string) => join(folder, 'runner.beat');

export function openQueue(folder: string): Database {
  mkdirSync(folder, { recursive: true });
  const queue = new Database(join(folder, 'queue.db'));
  queue.migrate(migrations);
  return queue;
}
