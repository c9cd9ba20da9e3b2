import type { JobKey } from '../model/cluster/job';
import { isSettled, type KnownJob, outcomeOfJob } from '../model/cluster/known-job';
import type { ChunkState } from '../model/attempt/states';
import type { Clock } from '../system/clock';
import type { Database, Value } from '../system/sqlite';
import { JobFeed } from './job-feed';
import { OriginStore } from './origins';
import { RerunStore } from './reruns';

export const keptForMs = 30 * 86_400_000;

/** The user's jobs on one cluster, which outlast the scheduler's own memory. */
export class JobStore {
  readonly feed: JobFeed;
  readonly origins: OriginStore;
  readonly reruns: RerunStore;

  constructor(
    private readonly database: Database,
    private readonly cluster: string,
    private readonly clock: Clock,
  ) {
    this.feed = new JobFeed(database, cluster);
    this.origins = new OriginStore(database, cluster);
    this.reruns = new RerunStore(database, cluster);
  }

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
    this.feed.noteSaved(jobs);
  }

  forgetOld(): void {
    this.database.run(
      'delete from jobs where cluster = ? and settled and at < ?',
      this.cluster,
      this.clock.now() - keptForMs,
    );
    this.origins.forgetUnused();
    this.reruns.forgetUnused();
  }

  get({ id, name, task }: JobKey): KnownJob | undefined {
    return this.select('id = ? and name = ? and task = ?', id, name, task ?? -1)[0];
  }

  /** In one transaction, since each takes locks that cost more than the reading. */
  getEach(keys: readonly JobKey[]): (KnownJob | undefined)[] {
    return this.database.transaction(() => keys.map((key) => this.get(key)));
  }

  latest(id: string, task: number | null): KnownJob | undefined {
    return this.select('id = ? and task = ? order by settled, at desc limit 1', id, task ?? -1)[0];
  }

  unsettled(): JobKey[] {
    const sql = 'select id, name, nullif(task, -1) as task from jobs where cluster = ? and settled = 0';
    return this.database.all(sql, this.cluster);
  }

  /** Those whose logs have not been read for an error line. Oldest first. */
  unreadFailures(): KnownJob[] {
    return this.select(`state = 'failed' and json_type(data, '$.errorLine') is null order by at`);
  }

  /** Every job that ended before this time has been stored. Null before the first poll. */
  completeUntil(): number | null {
    const sql = 'select until from jobs_complete where cluster = ?';
    return this.database.all<{ until: number }>(sql, this.cluster)[0]?.until ?? null;
  }

  saveCompleteUntil(time: number): void {
    this.database.run('insert or replace into jobs_complete values (?, ?)', this.cluster, time);
  }

  /** A job, or every task of an array. */
  withId(id: string): KnownJob[] {
    return this.select('id = ? order by at', id);
  }

  named(name: string): KnownJob[] {
    return this.select('name = ?', name);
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

  private select(condition: string, ...values: Value[]): KnownJob[] {
    return this.database
      .all<{ data: string }>(`select data from jobs where cluster = ? and ${condition}`, this.cluster, ...values)
      .map(({ data }) => JSON.parse(data) as KnownJob);
  }
}
