/** What the server and a relay both do to the local queue. */
import { spawn } from 'node:child_process';
import { closeSync, openSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ended, type JobRef, type Order } from '../../model/cluster/job';
import { packageFile } from '../../system/paths';
import type { Database } from '../../system/sqlite';
import type { ArrayRequest } from '../scheduler';
import { allTasks, heartbeatFile, openQueue, type TaskRow } from './queue';

const cancelled = ended('cancelled', 'The job was cancelled before it started.');

const orders: Record<Order, string[]> = {
  cancel: [
    `state = 'ended', endedAt = unixepoch() * 1000, ending = '${JSON.stringify(cancelled)}' where state in ('queued', 'deferred', 'held')`,
    `wanted = 'cancel' where state in ('running', 'suspended')`,
  ],
  hold: [`state = 'held' where state in ('queued', 'deferred')`],
  release: [
    `state = (select iif(notBefore is null, 'queued', 'deferred') from arrays where id = tasks.id) where state = 'held'`,
  ],
  suspend: [`wanted = 'suspend' where state = 'running' and wanted is null`],
  continue: [`wanted = 'continue' where state = 'suspended' and wanted is null`],
};

/** A job starts when that time has come, and the arrays with those ids have ended. */
export interface Deferral {
  notBefore: number;
  awaited: number[];
}

export class Client {
  readonly queue: Database;

  constructor(
    private readonly folder: string,
    private readonly slots: number,
  ) {
    this.queue = openQueue(folder);
  }

  live(): TaskRow[] {
    const rows = this.queue.all<TaskRow>(
      `${allTasks} where state in ('queued', 'deferred', 'held', 'running', 'suspended')`,
    );
    if (rows.some(({ state }) => state !== 'held')) this.ensureRunner();
    return rows;
  }

  /** A deferred job is a relay's, which takes a moment, and must run however full the machine is. So it has no cores. */
  submit(arrayFolder: string, { name, size, throttle, resources }: ArrayRequest, deferral?: Deferral): number {
    const { queue, slots } = this;
    const cores = deferral ? 0 : Math.min(slots, (resources.cores ?? 1) * (resources.tasks ?? 1));
    const id = queue.transaction(() => {
      const { lastInsertRowid } = queue.run(
        'insert into arrays values (null, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)',
        ...[name, arrayFolder, cores, slots],
        ...[resources.memoryHardBytes ?? resources.memoryBytes, resources.timeSeconds, throttle, Date.now()],
        ...(deferral ? [deferral.notBefore, JSON.stringify(deferral.awaited)] : [null, null]),
      );
      const state = deferral ? 'deferred' : 'queued';
      for (let task = 1; task <= size; task++)
        queue.run('insert into tasks (id, task, state) values (?, ?, ?)', lastInsertRowid, task, state);
      return lastInsertRowid;
    });
    this.ensureRunner();
    return id;
  }

  control(order: Order, jobs: readonly JobRef[]): void {
    this.queue.transaction(() => {
      for (const { id, task } of jobs) {
        for (const change of orders[order]) {
          const sql = `update tasks set ${change} and id = ? and task between ? and ?`;
          this.queue.run(sql, Number(id), task ?? 1, task ?? 2 ** 31);
        }
      }
    });
    this.ensureRunner();
  }

  setThrottle(jobId: string, throttle: number): void {
    this.queue.run('update arrays set throttle = ? where id = ?', throttle, Number(jobId));
  }

  /** The runner is detached, so jobs outlive the server. A spare one finds the lock taken and exits. */
  private ensureRunner(): void {
    const { folder } = this;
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
}
