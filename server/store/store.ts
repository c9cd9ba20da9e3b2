import { randomBytes } from 'node:crypto';
import { noProgress, type Progress, type Run, type RunSpec } from '../model/run/run';
import type { Clock } from '../system/clock';
import type { Database } from '../system/sqlite';
import { EventStore } from './events';
import { JobStore } from './jobs';
import { MessageStore } from './messages';
import { migrations } from './migrations';
import { RunStore } from './run-store';
import { WrittenStore } from './written';

type RunRow = Pick<Run, 'id' | 'source' | 'cluster' | 'createdAt' | 'folder'> &
  Record<'spec' | 'origin' | 'progress', string>;

export class Store {
  readonly events: EventStore;
  readonly written: WrittenStore;
  readonly messages: MessageStore;

  constructor(
    private readonly database: Database,
    private readonly clock: Clock,
  ) {
    database.migrate(migrations);
    this.events = new EventStore(database, clock);
    this.written = new WrittenStore(database);
    this.messages = new MessageStore(database);
  }

  transaction<Result>(work: () => Result): Result {
    return this.database.transaction(work);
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
      .map(({ spec, origin, progress, ...row }) => ({
        ...row,
        // What a later version added is missing in an older run.
        ...noProgress,
        ...(JSON.parse(progress) as Partial<Progress>),
        spec: JSON.parse(spec) as RunSpec,
        origin: JSON.parse(origin) as unknown,
      }));
  }

  addRun(run: Run): void {
    const { id, source, cluster, createdAt, folder } = run;
    this.database.transaction(() => {
      this.database.run(`insert into runs values (?, ?, ?, ?, ?, '', '', '')`, id, source, cluster, createdAt, folder);
      this.of(id).saveDefinition(run);
      this.of(id).saveProgress(run);
    });
  }

  wasAdopted(cluster: string, folder: string): boolean {
    return this.database.all('select 1 from adopted where cluster = ? and folder = ?', cluster, folder).length > 0;
  }

  noteAdopted(cluster: string, folder: string): void {
    this.database.run('insert or ignore into adopted values (?, ?)', cluster, folder);
  }

  removeRun(id: string): void {
    this.database.run('delete from runs where id = ?', id);
  }

  jobsOf(cluster: string): JobStore {
    return new JobStore(this.database, cluster, this.clock);
  }

  of(run: string): RunStore {
    return new RunStore(this.database, run, this.events);
  }

  close(): void {
    // So that the one file is the whole database, for whoever copies or replaces it.
    this.database.exec('pragma wal_checkpoint(truncate)');
    this.database.close();
  }
}
