import type { Entry } from '../model/usage/entry';
import type { Database, Value } from '../system/sqlite';

export const pageLength = 100;

/** What each try of one run has used. */
export class UsageStore {
  constructor(
    private readonly database: Database,
    private readonly run: string,
  ) {}

  /** `isOpen`: the scheduler may yet say more of its job. */
  save(entry: Entry, isOpen: boolean): void {
    const key = [this.run, entry.chunk, entry.number];
    const sql = 'insert or replace into usage values (?, ?, ?, ?, ?, ?)';
    this.database.run(sql, ...key, entry.job?.key ?? null, Number(isOpen), JSON.stringify(entry));
  }

  delete({ chunk, number }: Entry): void {
    this.database.run('delete from usage where run = ? and chunk = ? and number = ?', this.run, chunk, number);
  }

  close(jobs: readonly string[]): void {
    const sql = `update usage indexed by open_usage set isOpen = 0
                 where run = ? and job in (select value from json_each(?)) and isOpen`;
    this.database.run(sql, this.run, JSON.stringify(jobs));
  }

  get(chunk: number, number: number): Entry | undefined {
    return this.select('', 'chunk = ? and number = ?', chunk, number)[0];
  }

  ofJob(job: string): Entry[] {
    return this.select('indexed by usage_by_job', 'job = ? order by chunk, number', job);
  }

  hasMoreThan(job: string, tries: number): boolean {
    const sql = 'select 1 from usage indexed by usage_by_job where run = ? and job = ? limit 1 offset ?';
    return this.database.all(sql, this.run, job, tries).length > 0;
  }

  /** One try of each job that is open. Each page is read when it is asked for, so it is as it is stored. */
  *open(): Generator<Entry[]> {
    const after = (job: string) =>
      this.select('indexed by open_usage', `isOpen and job > ? group by job order by job limit ${pageLength}`, job);
    for (let page = after(''); page.length > 0; page = after(page.at(-1)?.job?.key ?? '')) yield page;
  }

  /** What was spent on checkpoints by the chunks that have since succeeded, in core-seconds. */
  continuedToSuccess(): number {
    const sql = `select total((data ->> '$.shares[#-1].cores') * (data ->> '$.shares[#-1].seconds')) as seconds
                 from usage where run = ? and data ->> 'fate' = 'continued'
                 and chunk in (select chunk from usage where run = ? and data ->> 'fate' = 'done')`;
    return this.database.all<{ seconds: number }>(sql, this.run, this.run)[0]?.seconds ?? 0;
  }

  private select(index: string, condition: string, ...values: Value[]): Entry[] {
    return this.database
      .all<{ data: string }>(`select data from usage ${index} where run = ? and ${condition}`, this.run, ...values)
      .map(({ data }) => JSON.parse(data) as Entry);
  }
}
