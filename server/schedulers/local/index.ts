import { spawn } from 'node:child_process';
import { openSync, closeSync, statSync, writeFileSync } from 'node:fs';
import { availableParallelism, hostname, totalmem } from 'node:os';
import { join } from 'node:path';
import type { ClusterConfig } from '../../model/cluster/config';
import { type Ending, ended, type Job, jobWith, type Order } from '../../model/cluster/job';
import { sum } from '../../model/lists';
import { quote } from '../../model/text';
import { type Home, packageFile } from '../../system/paths';
import type { Scheduler, SchedulerKind } from '../scheduler';
import { allTasks, heartbeatFile, openQueue, type TaskRow } from './queue';

const cancelled = ended('cancelled', 'The job was cancelled before it started.');

const orders: Record<Order, string[]> = {
  cancel: [
    `state = 'ended', endedAt = unixepoch() * 1000, ending = '${JSON.stringify(cancelled)}' where state in ('queued', 'held')`,
    `wanted = 'cancel' where state in ('running', 'suspended')`,
  ],
  hold: [`state = 'held' where state = 'queued'`],
  release: [`state = 'queued' where state = 'held'`],
  suspend: [`wanted = 'suspend' where state = 'running' and wanted is null`],
  continue: [`wanted = 'continue' where state = 'suspended' and wanted is null`],
};

function toJob(row: TaskRow): Job {
  const { task, name, state, submittedAt, startedAt, endedAt, memoryBytes, peakBytes } = row;
  return jobWith({
    task,
    name,
    state,
    submittedAt,
    startedAt,
    endedAt,
    memoryBytes,
    peakBytes,
    id: String(row.id),
    reason: state === 'queued' ? 'It waits for its turn on this machine.' : null,
    node: startedAt === null ? null : hostname(),
    ending: row.ending === null ? null : (JSON.parse(row.ending) as Ending),
  });
}

/** The runner is detached, so jobs outlive the server. A spare one finds the lock taken and exits. */
function ensureRunner(folder: string): void {
  const beat = statSync(heartbeatFile(folder), { throwIfNoEntry: false });
  if (beat && Math.abs(Date.now() - beat.mtimeMs) < 3000) return;
  writeFileSync(heartbeatFile(folder), '');
  const log = openSync(join(folder, 'runner.log'), 'a');
  const runner = spawn(process.execPath, [packageFile('dist', 'local-runner.js'), folder], {
    cwd: '/',
    detached: true,
    stdio: ['ignore', log, log],
  });
  runner.on('error', (error) => console.error('The local runner did not start:', error)).unref();
  closeSync(log);
}

/** Turns a throw into a rejection, as callers of a scheduler expect. */
const promised = <Result>(work: () => Result) => new Promise<Result>((resolve) => resolve(work()));

function open(cluster: ClusterConfig, home: Home): Scheduler {
  const folder = home.localQueue;
  const queue = openQueue(folder);
  const slots = cluster.slots ?? availableParallelism();
  return {
    version: null,
    isPrivate: true,
    peakCountsCache: false,
    singleIsPlain: false,
    arrayLimit: Number.MAX_SAFE_INTEGER,
    list: () =>
      promised(() => {
        const rows = queue.all<TaskRow>(`${allTasks} where state in ('queued', 'held', 'running', 'suspended')`);
        if (rows.some(({ state }) => state !== 'held')) ensureRunner(folder);
        return rows.map(toJob);
      }),
    finished: ({ endedAfter }) =>
      promised(() => queue.all<TaskRow>(`${allTasks} where endedAt >= ?`, endedAfter).map(toJob)),
    scriptParts: () => ({
      header: [],
      resources: [],
      // A login profile may reset PATH, which would hide the environment that the user has activated.
      prelude: [`export CHUNKWATCH_PATH=${quote(process.env.PATH ?? '')}`],
      jobId: '"$LOCAL_JOB_ID"',
      task: '"$LOCAL_TASK_ID"',
      node: '"$HOSTNAME"',
      output: '%.out',
    }),
    submit: (arrayFolder, { name, size, throttle, resources }) =>
      promised(() => {
        const id = queue.transaction(() => {
          const { lastInsertRowid } = queue.run(
            'insert into arrays values (null, ?, ?, ?, ?, ?, ?, ?, ?)',
            ...[name, arrayFolder, Math.min(slots, (resources.cores ?? 1) * (resources.tasks ?? 1)), slots],
            ...[resources.memoryHardBytes ?? resources.memoryBytes, resources.timeSeconds, throttle, Date.now()],
          );
          for (let task = 1; task <= size; task++) {
            queue.run(`insert into tasks (id, task, state) values (?, ?, 'queued')`, lastInsertRowid, task);
          }
          return lastInsertRowid;
        });
        ensureRunner(folder);
        return { kind: 'accepted', jobId: String(id) };
      }),
    control: (order, jobs) =>
      promised(() => {
        queue.transaction(() => {
          for (const { id, task } of jobs) {
            for (const change of orders[order]) {
              queue.run(
                `update tasks set ${change} and id = ? and task between ? and ?`,
                Number(id),
                task ?? 1,
                task ?? 2 ** 31,
              );
            }
          }
        });
        ensureRunner(folder);
      }),
    inspect: () => promised(() => ({ reason: null })),
    slots: () =>
      promised(() => {
        const started = queue.all<TaskRow>(`${allTasks} where state in ('running', 'suspended')`);
        const free = Math.max(0, slots - sum(started.map(({ cores }) => cores)));
        return { total: slots, free, bytesPerCore: totalmem() / slots };
      }),
    setThrottle: (jobId, throttle) =>
      promised(() => void queue.run('update arrays set throttle = ? where id = ?', throttle, Number(jobId))),
  };
}

export const local: SchedulerKind = {
  name: 'local',
  label: 'this machine',
  probe: null,
  open: (_exec, cluster, home) => promised(() => open(cluster, home)),
};
