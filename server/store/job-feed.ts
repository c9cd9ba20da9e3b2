import type { KnownJob } from '../model/cluster/known-job';
import type { Database } from '../system/sqlite';

const batchSize = 500;

/** One cluster's jobs, for a reader that keeps its own summary of them: first all that are stored, then each change. */
export class JobFeed {
  private readonly listeners: ((jobs: readonly KnownJob[]) => void)[] = [];

  constructor(
    private readonly database: Database,
    private readonly cluster: string,
  ) {}

  /** Each batch is read when it is asked for, so it is never older than a change that was told before it. */
  *stored(): Generator<KnownJob[]> {
    const sql = `select data from jobs where cluster = ? and (id, name, task) > (?, ?, ?)
                 order by id, name, task limit ${batchSize}`;
    let last: KnownJob | undefined;
    do {
      const jobs = this.database
        .all<{ data: string }>(sql, this.cluster, last?.id ?? '', last?.name ?? '', last?.task ?? -1)
        .map(({ data }) => JSON.parse(data) as KnownJob);
      last = jobs[batchSize - 1];
      yield jobs;
    } while (last);
  }

  onSave(listener: (jobs: readonly KnownJob[]) => void): void {
    this.listeners.push(listener);
  }

  noteSaved(jobs: readonly KnownJob[]): void {
    for (const listener of this.listeners) listener(jobs);
  }
}
