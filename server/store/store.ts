import { randomBytes } from 'node:crypto';
import type { Run, RunSpec } from '../model/run';
import { Database } from '../system/sqlite';
import { migrations } from './migrations';
import { RunStore } from './run-store';

type RunRow = Pick<Run, 'id' | 'source' | 'cluster' | 'createdAt' | 'folder'> & { spec: string; progress: string };

export class Store {
  private readonly database: Database;

  constructor(path: string) {
    this.database = new Database(path);
    this.database.migrate(migrations);
  }

  /** Lasts across restarts, so that open pages stay logged in. */
  token(): string {
    this.database.run(`insert or ignore into settings values ('token', ?)`, randomBytes(32).toString('base64url'));
    const [row] = this.database.all<{ value: string }>(`select value from settings where key = 'token'`);
    if (!row) throw new Error('The access token could not be stored.');
    return row.value;
  }

  /** Oldest first. */
  runs(): Run[] {
    return this.database
      .all<RunRow>('select * from runs order by createdAt, rowid')
      .map(({ spec, progress, ...row }) => ({
        ...row,
        ...(JSON.parse(progress) as Pick<Run, 'refusal' | 'tally' | 'spent'>),
        spec: JSON.parse(spec) as RunSpec,
      }));
  }

  addRun(run: Run): void {
    const { id, source, cluster, createdAt, folder, spec } = run;
    this.database.transaction(() => {
      this.database.run(
        `insert into runs values (?, ?, ?, ?, ?, ?, '')`,
        id,
        source,
        cluster,
        createdAt,
        folder,
        JSON.stringify(spec),
      );
      this.of(id).saveProgress(run);
    });
  }

  of(run: string): RunStore {
    return new RunStore(this.database, run);
  }

  close(): void {
    this.database.close();
  }
}
