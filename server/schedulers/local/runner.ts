/** Starts queued tasks as cores free up, and holds them to their limits. */
import { spawn } from 'node:child_process';
import { closeSync, openSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf } from '../../model/errors';
import type { Ending, Verdict } from '../../model/cluster/job';
import type { Database } from '../../system/sqlite';
import { familyOf, isStillRunning, listProcesses, type Process, signalGroups } from './processes';
import { type ArrayRow, allTasks, type TaskRow } from './queue';

interface Started {
  row: TaskRow;
  pid: number;
  startedAt: number;
  /** Started by a runner that died, so no exit event will come. */
  isOrphan: boolean;
  groups: Set<number>;
  peakBytes: number;
  stopping: { ending: Ending; killAt: number } | null;
}

const due = `${allTasks} where state = 'deferred' and notBefore <= ? and not exists
  (select 1 from json_each(awaited) join tasks as other on other.id = value where other.state != 'ended') order by id, task`;

const graceMs = 3000;
const keptForMs = 30 * 86_400_000;
const ended = (verdict: Verdict, detail: string, exitCode: number | null = null): Ending => ({
  verdict,
  exitCode,
  detail,
});

export class Runner {
  private readonly started = new Set<Started>();

  constructor(private readonly queue: Database) {
    const old = 'submittedAt < ? and not exists (select 1 from tasks where id = arrays.id and endedAt is null)';
    queue.run(`delete from arrays where ${old}`, Date.now() - keptForMs);
    for (const row of queue.all<TaskRow>(`${allTasks} where state in ('running', 'suspended')`)) {
      const { pid, startedAt } = row;
      if (pid && startedAt && isStillRunning(pid, startedAt)) this.track(row, pid, startedAt, true);
      else this.record(row, null, null);
    }
  }

  get isIdle(): boolean {
    return (
      this.started.size === 0 && this.queue.all(`select 1 from tasks where state = 'deferred' limit 1`).length === 0
    );
  }

  tick(): void {
    const orders = this.queue.all<TaskRow>(
      `${allTasks} where state in ('running', 'suspended') and wanted is not null`,
    );
    let processes: Process[] | undefined;
    for (const job of this.started) {
      const wanted = orders.find(({ id, task }) => id === job.row.id && task === job.row.task)?.wanted ?? null;
      const overTime = Date.now() - job.startedAt > 1000 * (job.row.timeSeconds ?? Infinity);
      if (!wanted && !overTime && !job.isOrphan && !job.stopping && job.row.memoryBytes === null) continue;
      processes ??= listProcesses();
      const family = familyOf(job.groups, processes);
      job.groups = new Set([job.pid, ...family.map(({ group }) => group)]);
      const bytes = family.reduce((sum, member) => sum + member.bytes, 0);
      job.peakBytes = Math.max(job.peakBytes, bytes);

      if (job.isOrphan && !family.some(({ pid }) => pid === job.pid)) this.finish(job, null);
      else if (job.stopping) signalGroups(Date.now() > job.stopping.killAt ? job.groups : [], 'SIGKILL');
      else if (wanted === 'cancel') this.stop(job, ended('cancelled', 'The job was cancelled.'), 'SIGTERM');
      else if (bytes > (job.row.memoryBytes ?? Infinity)) {
        this.stop(job, ended('memory', 'The local scheduler ended the job at its memory limit.'), 'SIGKILL');
      } else if (overTime)
        this.stop(job, ended('time', 'The local scheduler ended the job at its time limit.'), 'SIGTERM');
      else if (wanted) {
        signalGroups(job.groups, wanted === 'suspend' ? 'SIGSTOP' : 'SIGCONT');
        this.update(
          job.row,
          'state = ?, wanted = nullif(wanted, ?)',
          wanted === 'suspend' ? 'suspended' : 'running',
          wanted,
        );
      }
    }
    for (const row of this.queue.all<TaskRow>(due, Date.now())) if (this.hasRoomIn(row)) this.start(row);
    this.fillSlots();
  }

  private load(array: ArrayRow): number {
    return [...this.started].filter(({ row }) => row.id === array.id).length;
  }

  private hasRoomIn(array: ArrayRow): boolean {
    return this.load(array) < (array.throttle ?? Infinity);
  }

  /** The array with the fewest running goes next, so a resumed chunk need not wait for the rest of its run. */
  private fillSlots(): void {
    for (;;) {
      const used = [...this.started].reduce((sum, { row }) => sum + row.cores, 0);
      const [next] = this.queue
        .all<ArrayRow>(
          `select * from arrays where exists (select 1 from tasks where state = 'queued' and id = arrays.id)`,
        )
        .filter((array) => this.hasRoomIn(array))
        .sort((a, b) => this.load(a) - this.load(b));
      if (!next || used + next.cores > next.slots) return;
      const [row] = this.queue.all<TaskRow>(
        `${allTasks} where state = 'queued' and id = ? order by task limit 1`,
        next.id,
      );
      if (row) this.start(row);
    }
  }

  private start(row: TaskRow): void {
    const startedAt = Date.now();
    const claim = `update tasks set state = 'running', startedAt = ? where id = ? and task = ? and state = ?`;
    if (this.queue.run(claim, startedAt, row.id, row.task, row.state).changes === 0) return;
    const cannotStart = (error: unknown) => ended('start', `The job could not be started: ${messageOf(error)}`);
    try {
      const output = openSync(join(row.folder, `${row.task}.out`), 'a');
      const env = { ...process.env, LOCAL_JOB_ID: String(row.id), LOCAL_TASK_ID: String(row.task) };
      const child = spawn('bash', ['job.sh'], {
        cwd: row.folder,
        env,
        detached: true,
        stdio: ['ignore', output, output],
      });
      closeSync(output);
      child.on('error', (error) => this.record(row, cannotStart(error), null));
      if (!child.pid) return;
      this.update(row, 'pid = ?', child.pid);
      const job = this.track(row, child.pid, startedAt, false);
      child.on('exit', (code, signal) => {
        this.finish(
          job,
          signal ? ended('signal', `${signal} ended the job.`) : ended('exited', `The job exited with ${code}.`, code),
        );
        this.fillSlots();
      });
    } catch (error) {
      this.record(row, cannotStart(error), null);
    }
  }

  private track(row: TaskRow, pid: number, startedAt: number, isOrphan: boolean): Started {
    const job: Started = { row, pid, startedAt, isOrphan, groups: new Set([pid]), peakBytes: 0, stopping: null };
    this.started.add(job);
    return job;
  }

  private stop(job: Started, ending: Ending, signal: NodeJS.Signals): void {
    job.stopping = { ending, killAt: Date.now() + graceMs };
    signalGroups(job.groups, signal);
    // A suspended process cannot act on a signal.
    signalGroups(job.groups, 'SIGCONT');
  }

  private finish(job: Started, ending: Ending | null): void {
    signalGroups(job.groups, 'SIGKILL');
    this.started.delete(job);
    this.record(job.row, job.stopping?.ending ?? ending, job.peakBytes || null);
  }

  private record(row: TaskRow, ending: Ending | null, peakBytes: number | null): void {
    const change = `state = 'ended', wanted = null, endedAt = ?, peakBytes = ?, ending = ?`;
    this.update(row, change, Date.now(), peakBytes, ending && JSON.stringify(ending));
  }

  private update({ id, task }: TaskRow, change: string, ...values: (string | number | null)[]): void {
    this.queue.run(`update tasks set ${change} where id = ? and task = ?`, ...values, id, task);
  }
}
