import type { Job } from '../model/cluster/job';
import type { Rerun } from '../model/cluster/rerun';
import type { Database, Value } from '../system/sqlite';

/** The submissions by which one cluster's jobs were run again. */
export class RerunStore {
  constructor(
    private readonly database: Database,
    private readonly cluster: string,
  ) {}

  save(rerun: Rerun): void {
    const { key, name, follows, id, state } = rerun;
    const sql = 'insert or replace into reruns values (?, ?, ?, ?, ?, ?, ?)';
    this.database.run(sql, this.cluster, key, name, follows, id, state, JSON.stringify(rerun));
  }

  remove({ key }: Rerun): void {
    this.database.run('delete from reruns where cluster = ? and key = ?', this.cluster, key);
  }

  inState(state: Rerun['state']): Rerun[] {
    return this.select('state = ?', state);
  }

  /** The one that made this job. */
  of({ id, name }: Pick<Job, 'id' | 'name'>): Rerun | undefined {
    return this.select(`state = 'sent' and id = ? and name = ?`, id, name)[0];
  }

  forgetUnused(): void {
    this.database.run(
      'delete from reruns where (cluster, coalesce(id, follows), name) not in (select cluster, id, name from jobs)',
    );
  }

  private select(condition: string, ...values: Value[]): Rerun[] {
    return this.database
      .all<{ data: string }>(`select data from reruns where cluster = ? and ${condition}`, this.cluster, ...values)
      .map(({ data }) => JSON.parse(data) as Rerun);
  }
}
