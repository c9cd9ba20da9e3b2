import { type Attempt, isLive, type LiveAttempt } from '../model/attempt';
import type { Database } from '../system/sqlite';

const plainColumns = [
  'chunk',
  'number',
  'array',
  'task',
  'state',
  'cause',
  'evidence',
  'errorLine',
  'node',
  'submittedAt',
  'startedAt',
  'endedAt',
  'exitCode',
  'peakBytes',
] as const;
const columns = [...plainColumns, 'phases', 'metrics', 'outputs', 'fetched', 'redone', 'watch', 'found'];

type Row = Pick<Attempt, (typeof plainColumns)[number]> & {
  phases: string;
  metrics: string;
  outputs: string;
  fetched: number;
  redone: number;
  watch: string | null;
  found: string | null;
};

const fromRow = (row: Row): Attempt => ({
  ...row,
  phases: JSON.parse(row.phases) as Attempt['phases'],
  outputs: JSON.parse(row.outputs) as Attempt['outputs'],
  metrics: JSON.parse(row.metrics) as Attempt['metrics'],
  fetched: row.fetched === 1,
  redone: row.redone === 1,
  watch: row.watch === null ? null : (JSON.parse(row.watch) as Attempt['watch']),
  found: row.found === null ? null : (JSON.parse(row.found) as Attempt['found']),
});

const figureColumns = [
  'chunk',
  'number',
  'array',
  'state',
  'node',
  'submittedAt',
  'startedAt',
  'endedAt',
  'peakBytes',
] as const;
export type Figures = Pick<Attempt, (typeof figureColumns)[number] | 'phases' | 'metrics'> & {
  askedBytes: number | null;
};

const isLatest =
  'not exists (select 1 from attempts later where (later.run, later.chunk) = (a.run, a.chunk) and later.number > a.number)';

const sortValues = {
  attempts: 'number',
  node: 'node',
  duration: 'endedAt - startedAt',
  memory: 'peakBytes',
  phase: '(select value from json_each(phases) where key = ?)',
  metric: '(select value from json_each(metrics) where key = ?)',
};

export type AttemptSort = keyof typeof sortValues;
export const isAttemptSort = (key: string): key is AttemptSort => Object.hasOwn(sortValues, key);

/** The attempts of one run. */
export class AttemptStore {
  constructor(
    private readonly database: Database,
    private readonly run: string,
  ) {}

  save(attempt: Attempt): void {
    this.database.run(
      `insert or replace into attempts (run, ${columns.join()}) values (?${', ?'.repeat(columns.length)})`,
      this.run,
      ...plainColumns.map((column) => attempt[column]),
      JSON.stringify(attempt.phases),
      JSON.stringify(attempt.metrics),
      JSON.stringify(attempt.outputs),
      Number(attempt.fetched),
      Number(attempt.redone),
      attempt.watch && JSON.stringify(attempt.watch),
      attempt.found && JSON.stringify(attempt.found),
    );
  }

  delete({ chunk, number }: Attempt): void {
    this.database.run('delete from attempts where run = ? and chunk = ? and number = ?', this.run, chunk, number);
  }

  /** Oldest first. */
  ofChunk(chunk: number): Attempt[] {
    return this.select('', 'chunk = ? order by number', chunk);
  }

  live(): LiveAttempt[] {
    return this.select('indexed by live_attempts', 'watch is not null').filter(isLive);
  }

  unfetched(afterChunk: number, limit: number): Attempt[] {
    const unfetched = `state = 'done' and fetched = 0 and watch is null and outputs != '[]' and redone = 0`;
    return this.select(
      'indexed by unfetched_attempts',
      `${unfetched} and chunk > ? order by chunk limit ?`,
      afterChunk,
      limit,
    );
  }

  /** The outputs that count: those of each chunk's last attempt, if that succeeded. */
  results(): Pick<Attempt, 'chunk' | 'outputs' | 'fetched'>[] {
    const sql = `select chunk, outputs, fetched from attempts a where run = ? and state = 'done' and not redone and ${isLatest}`;
    return this.database
      .all<Pick<Row, 'chunk' | 'outputs' | 'fetched'>>(sql, this.run)
      .map(({ chunk, outputs, fetched }) => ({
        chunk,
        outputs: JSON.parse(outputs) as Attempt['outputs'],
        fetched: fetched === 1,
      }));
  }

  /** The last attempts that failed. */
  failures(): Attempt[] {
    return this.select('', `state = 'failed' and ${isLatest}`);
  }

  /** Of each chunk's last attempt. */
  figures(): Figures[] {
    const sql = `select ${figureColumns.join()}, phases, metrics, found ->> 'memoryBytes' as askedBytes from attempts a
                 where run = ? and not redone and ${isLatest} order by chunk`;
    return this.database
      .all<Omit<Figures, 'phases' | 'metrics'> & Pick<Row, 'phases' | 'metrics'>>(sql, this.run)
      .map((row) => ({
        ...row,
        phases: JSON.parse(row.phases) as Attempt['phases'],
        metrics: JSON.parse(row.metrics) as Attempt['metrics'],
      }));
  }

  /** Those that are running, and the latest that succeeded. */
  stints(limit: number): { startedAt: number; endedAt: number | null }[] {
    const begun = 'from attempts where run = ? and startedAt is not null';
    return [
      ...this.database.all<{ startedAt: number; endedAt: null }>(
        `select startedAt, null as endedAt ${begun} and state = 'running'`,
        this.run,
      ),
      ...this.database.all<{ startedAt: number; endedAt: number }>(
        `select startedAt, endedAt ${begun} and state = 'done' and endedAt is not null order by endedAt desc limit ?`,
        this.run,
        limit,
      ),
    ];
  }

  /** Up to two: enough to tell one node from several. */
  nodesInUse(): number {
    return this.database.all('select distinct node from attempts where run = ? and node is not null limit 2', this.run)
      .length;
  }

  span(): { first: number | null; last: number | null } {
    const sql = 'select min(submittedAt) as first, max(endedAt) as last from attempts where run = ?';
    return this.database.all<{ first: number; last: number }>(sql, this.run)[0] ?? { first: null, last: null };
  }

  /** The chunks whose last attempt has this figure, smallest first. */
  sortedChunks(sort: AttemptSort, phase: string): number[] {
    const sql = `select chunk, ${sortValues[sort]} as value from attempts a
                 where run = ? and value is not null and ${isLatest} order by value, chunk`;
    return this.database
      .all<{ chunk: number }>(sql, ...(sort === 'phase' || sort === 'metric' ? [phase] : []), this.run)
      .map(({ chunk }) => chunk);
  }

  private select(index: string, condition: string, ...values: number[]): Attempt[] {
    const sql = `select ${columns.join()} from attempts a ${index} where run = ? and ${condition}`;
    return this.database.all<Row>(sql, this.run, ...values).map(fromRow);
  }
}
