import { createHash } from 'node:crypto';
import type { Job, JobKey } from '../model/cluster/job';
import type { Origin } from '../model/cluster/origin';
import type { Database } from '../system/sqlite';

type Identity = Pick<Job, 'id' | 'name'>;

const ofJob = 'cluster = ? and id = ? and name = ?';

/** How the jobs on one cluster were submitted, and where they write. It is kept for as long as the job is. */
export class OriginStore {
  constructor(
    private readonly database: Database,
    private readonly cluster: string,
  ) {}

  get({ id, name }: Identity): Origin | undefined {
    const sql = `select data, text from job_origins left join scripts on hash = script where ${ofJob}`;
    const [row] = this.database.all<{ data: string; text: string | null }>(sql, this.cluster, id, name);
    return row && { ...(JSON.parse(row.data) as Origin), ...(row.text !== null && { script: row.text }) };
  }

  save({ id, name }: Identity, origin: Origin): void {
    const { script } = origin;
    const hash = script ? createHash('sha256').update(script).digest('base64') : null;
    const data = JSON.stringify({ ...origin, script: undefined, environment: undefined });
    this.together(() => {
      if (script) this.database.run('insert or ignore into scripts values (?, ?)', hash, script);
      this.database.run(
        'insert or replace into job_origins values (?, ?, ?, ?, ?)',
        this.cluster,
        id,
        name,
        data,
        hash,
      );
    });
  }

  /** Patterns, as in log-paths.ts. Null while they are not settled. */
  logs({ id, name }: Identity): string[] | null {
    const [row] = this.database.all<{ paths: string }>(
      `select paths from job_logs where ${ofJob}`,
      this.cluster,
      id,
      name,
    );
    return row ? (JSON.parse(row.paths) as string[]) : null;
  }

  saveLogs({ id, name }: Identity, patterns: readonly string[]): void {
    const sql = 'insert or replace into job_logs values (?, ?, ?, ?)';
    this.database.run(sql, this.cluster, id, name, JSON.stringify(patterns));
  }

  /**
   * Whether another job that has started writes by this pattern. With a task, only one of that number counts. An earlier
   * try does not, since what the file ends with is then of this job.
   */
  isShared({ id, name, task, startedAt }: JobKey & Pick<Job, 'startedAt'>, pattern: string): boolean {
    const sql = (index: string, place: number) =>
      `select 1 from job_logs l indexed by ${index} cross join jobs j using (cluster, id, name)
       where l.cluster = ? and json_extract(paths, '$[${place}]') = ? and (l.id, l.name) != (?, ?)
         and j.task between ? and ? and json_extract(j.data, '$.startedAt') is not null
         and not (j.name = ? and coalesce(json_extract(j.data, '$.endedAt') < ?, false)) limit 1`;
    const values = [this.cluster, pattern, id, name, task ?? -1, task ?? Number.MAX_SAFE_INTEGER, name, startedAt];
    return ['jobs_by_output', 'jobs_by_errors'].some(
      (index, i) => this.database.all(sql(index, i), ...values).length > 0,
    );
  }

  /** Where the latest jobs were submitted, ran or wrote. */
  recentFolders(most: number): string[] {
    const sql = `select value from (select data from job_origins where cluster = ? order by cast(id as integer) desc limit 5000),
                 json_each(data) where key in ('folder', 'workFolder') and type = 'text' group by value limit ?`;
    return this.database.all<{ value: string }>(sql, this.cluster, most).map(({ value }) => value);
  }

  forget({ id, name }: Identity): void {
    for (const table of ['job_logs', 'job_origins'])
      this.database.run(`delete from ${table} where ${ofJob}`, this.cluster, id, name);
  }

  forgetUnused(): void {
    for (const table of ['job_logs', 'job_origins'])
      this.database.run(`delete from ${table} where (cluster, id, name) not in (select cluster, id, name from jobs)`);
    this.database.run(
      'delete from scripts where hash not in (select script from job_origins where script is not null)',
    );
  }

  together(work: () => void): void {
    this.database.transaction(work);
  }
}
