import type { Job, JobKey } from '../model/cluster/job';
import { isSettled, type KnownJob, outcomeOfJob } from '../model/cluster/known-job';
import type { ChunkState } from '../model/attempt/states';
import type { Clock } from '../system/clock';
import type { Database, Value } from '../system/sqlite';

const keptForMs = 30 * 86_400_000;

type Identity = Pick<Job, 'id' | 'name'>;

/** The user's jobs on one cluster, which outlast the scheduler's own memory. */
export class JobStore {
  constructor(
    private readonly database: Database,
    private readonly cluster: string,
    private readonly clock: Clock,
  ) {}

  save(jobs: readonly KnownJob[]): void {
    if (jobs.length === 0) return;
    this.database.transaction(() => {
      for (const job of jobs) {
        const at = job.endedAt ?? job.startedAt ?? job.submittedAt ?? this.clock.now();
        this.database.run(
          'insert or replace into jobs values (?, ?, ?, ?, ?, ?, ?, ?)',
          ...[this.cluster, job.id, job.name, job.task ?? -1, outcomeOfJob(job).state, Number(isSettled(job)), at],
          JSON.stringify(job),
        );
      }
    });
  }

  forgetOld(): void {
    this.database.run(
      'delete from jobs where cluster = ? and settled and at < ?',
      this.cluster,
      this.clock.now() - keptForMs,
    );
    this.database.run('delete from job_logs where (cluster, id, name) not in (select cluster, id, name from jobs)');
  }

  get({ id, name, task }: JobKey): KnownJob | undefined {
    return this.select('id = ? and name = ? and task = ?', id, name, task ?? -1)[0];
  }

  latest(id: string, task: number | null): KnownJob | undefined {
    return this.select('id = ? and task = ? order by settled, at desc limit 1', id, task ?? -1)[0];
  }

  unsettled(): JobKey[] {
    const sql = 'select id, name, nullif(task, -1) as task from jobs where cluster = ? and settled = 0';
    return this.database.all(sql, this.cluster);
  }

  /** Of the jobs that are known to have ended; 0 if there are none. */
  lastEnd(): number {
    const sql = 'select max(at) as at from jobs where cluster = ? and settled';
    return this.database.all<{ at: number | null }>(sql, this.cluster)[0]?.at ?? 0;
  }

  /** A job, or every task of an array. */
  withId(id: string): KnownJob[] {
    return this.select('id = ? order by at', id);
  }

  /** `pattern` is a name with * and ?, or an id. Oldest first. */
  matching(pattern: string, since: number): KnownJob[] {
    const ids = `id = ? or id glob ? || '[.[]*'`;
    const glob = pattern.replaceAll('[', '[[]');
    return this.select(
      `(name glob ? or ${ids}) and (at >= ? or not settled) order by cast(id as integer), task`,
      glob,
      pattern,
      glob,
      since,
    );
  }

  all(): KnownJob[] {
    return this.select('true order by cast(id as integer) desc, task');
  }

  /** For each of the newest jobs and arrays, and each state in it: how many tasks, and one of them. */
  tallies(limit: number): { state: ChunkState; count: number; job: KnownJob }[] {
    const newest =
      'select id, name from jobs where cluster = ? group by id, name order by min(settled), max(at) desc limit ?';
    const sql = `select state, count(*) as count, data, max(at) from jobs where cluster = ? and (id, name) in (${newest})
                 group by id, name, state`;
    return this.database
      .all<{ state: ChunkState; count: number; data: string }>(sql, this.cluster, this.cluster, limit)
      .map(({ state, count, data }) => ({ state, count, job: JSON.parse(data) as KnownJob }));
  }

  /** Null if the scheduler has not been asked. */
  logs({ id, name }: Identity): string[] | null {
    const sql = 'select paths from job_logs where cluster = ? and id = ? and name = ?';
    const [row] = this.database.all<{ paths: string }>(sql, this.cluster, id, name);
    return row ? (JSON.parse(row.paths) as string[]) : null;
  }

  saveLogs({ id, name }: Identity, paths: readonly string[]): void {
    this.database.run(
      'insert or replace into job_logs values (?, ?, ?, ?)',
      this.cluster,
      id,
      name,
      JSON.stringify(paths),
    );
  }

  private select(condition: string, ...values: Value[]): KnownJob[] {
    return this.database
      .all<{ data: string }>(`select data from jobs where cluster = ? and ${condition}`, this.cluster, ...values)
      .map(({ data }) => JSON.parse(data) as KnownJob);
  }
}
