import type { Attempt, JobInfo, LaunchedAttempt, Watch } from '../model/attempt/attempt';
import { batches } from '../model/lists';
import { joined } from '../model/objects';
import type { Database, Value } from '../system/sqlite';

const plainColumns = [
  'chunk',
  'number',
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
  'cpuSeconds',
] as const;
const columns = [
  ...plainColumns,
  'phases',
  'metrics',
  'outputs',
  'fetched',
  'redone',
  'array',
  'task',
  'inputs',
  'watch',
  'found',
];

const saving = `insert or replace into attempts (run, ${columns.join()}) values (?${', ?'.repeat(columns.length)})`;

type Row = Pick<Attempt, (typeof plainColumns)[number]> & {
  phases: string;
  metrics: string;
  outputs: string;
  fetched: number;
  redone: number;
  array: number;
  task: number;
  inputs: number | null;
  watch: string | null;
  found: string | null;
};

/** An adopted attempt is one that has `found`. */
function fromRow({ array, task, inputs, watch, found, ...row }: Row): Attempt {
  const common = joined(row, {
    phases: JSON.parse(row.phases) as Attempt['phases'],
    outputs: JSON.parse(row.outputs) as Attempt['outputs'],
    metrics: JSON.parse(row.metrics) as Attempt['metrics'],
    fetched: row.fetched === 1,
    redone: row.redone === 1,
  });
  return found === null
    ? joined(common, {
        kind: 'launched' as const,
        array,
        task,
        inputs,
        watch: watch === null ? null : (JSON.parse(watch) as Watch),
      })
    : joined(common, { kind: 'adopted' as const, info: JSON.parse(found) as JobInfo });
}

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
export type AttemptFigures = Pick<LaunchedAttempt, (typeof figureColumns)[number] | 'phases' | 'metrics'> & {
  askedBytes: number | null;
};

export type Placed = Pick<LaunchedAttempt, 'chunk' | 'array' | 'outputs'>;

export type StoredStint = Pick<Attempt, 'chunk' | 'number' | 'endedAt'> & { startedAt: number };

type Ends = Record<'done' | 'failed' | 'later', number>;

/** An attempt's own metrics are those that its job reported at its end. Until then, or without that, its series say. */
const latestMetrics = `json_patch(coalesce((select data -> 'latest' from readings r
  where (r.run, r.chunk, r.array) = (a.run, a.chunk, a.array)), '{}'), a.metrics)`;

const storedColumns = columns.join();
const shownColumns = columns.map((column) => (column === 'metrics' ? `${latestMetrics} as metrics` : column)).join();

const isLatest =
  'not exists (select 1 from attempts later where (later.run, later.chunk) = (a.run, a.chunk) and later.number > a.number)';

/** The attempts of one run. */
export class AttemptStore {
  /** No later chunk has an attempt. */
  private triedUpTo: number | undefined;

  constructor(
    private readonly database: Database,
    private readonly run: string,
  ) {}

  save(attempt: Attempt): void {
    if (this.triedUpTo !== undefined) this.triedUpTo = Math.max(this.triedUpTo, attempt.chunk);
    const values: Value[] = [this.run];
    for (const column of plainColumns) values.push(attempt[column]);
    values.push(
      JSON.stringify(attempt.phases),
      JSON.stringify(attempt.metrics),
      JSON.stringify(attempt.outputs),
      Number(attempt.fetched),
      Number(attempt.redone),
    );
    if (attempt.kind === 'adopted') values.push(0, 0, null, null, JSON.stringify(attempt.info));
    else values.push(attempt.array, attempt.task, attempt.inputs, attempt.watch && JSON.stringify(attempt.watch), null);
    this.database.run(saving, ...values);
  }

  delete({ chunk, number }: Attempt): void {
    this.database.run('delete from attempts where run = ? and chunk = ? and number = ?', this.run, chunk, number);
  }

  /** Oldest first. */
  ofChunk(chunk: number): Attempt[] {
    return this.select({}, 'chunk = ? order by number', chunk);
  }

  /** For showing, and not for saving again: with the values that have arrived while they ran. */
  shownOfChunk(chunk: number): Attempt[] {
    return this.select({ selected: shownColumns }, 'chunk = ? order by number', chunk);
  }

  ofChunks(first: number, last: number): Attempt[] {
    return this.select({}, 'chunk between ? and ? order by chunk, number', first, last);
  }

  last(chunk: number): Attempt | undefined {
    const sql = 'select coalesce(max(chunk), 0) as chunk from attempts where run = ?';
    this.triedUpTo ??= this.database.all<{ chunk: number }>(sql, this.run)[0]?.chunk ?? 0;
    if (chunk > this.triedUpTo) return undefined;
    return this.select({}, 'chunk = ? order by number desc limit 1', chunk)[0];
  }

  *live(): Generator<Attempt> {
    const after = (chunk: number) =>
      this.select(
        { index: 'indexed by live_attempts' },
        'watch is not null and chunk > ? order by chunk limit 1000',
        chunk,
      );
    for (let page = after(0); page.length > 0; page = after(page.at(-1)?.chunk ?? 0)) yield* page;
  }

  unfetched(afterChunk: number, limit: number): Attempt[] {
    const unfetched = `state = 'done' and fetched = 0 and watch is null and outputs != '[]' and redone = 0`;
    return this.select(
      { index: 'indexed by unfetched_attempts' },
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

  /**
   * Where the outputs of these chunks' last attempts lie, unless those were redone. A later chunk may have 100,000
   * inputs, and one JSON text comes out of SQLite many times faster than as many rows.
   */
  *placed(chunks: readonly number[]): Generator<Placed> {
    const sql = `select json_group_array(json_object('chunk', chunk, 'array', array, 'outputs', json(outputs))) as list
                 from attempts a where run = ? and chunk in (select value from json_each(?))
                 and found is null and not redone and ${isLatest}`;
    for (const some of batches(chunks, 1000)) {
      const [{ list = '[]' } = {}] = this.database.all<{ list: string }>(sql, this.run, JSON.stringify(some));
      yield* JSON.parse(list) as Placed[];
    }
  }

  /** The chunks that have a settled attempt which is no result. */
  chunksWithVoidTries(): number[] {
    return this.listOf('distinct chunk', `watch is null and (state != 'done' or redone)`);
  }

  arraysOfResults(): [chunk: number, array: number][] {
    return this.listOf('json_array(chunk, array)', `state = 'done' and not redone`);
  }

  /** The last attempts that failed. */
  failures(): Attempt[] {
    return this.select({ index: 'indexed by failed_attempts' }, `state = 'failed' and ${isLatest}`);
  }

  count(): number {
    const sql = 'select count(*) as count from attempts where run = ?';
    return this.database.all<{ count: number }>(sql, this.run)[0]?.count ?? 0;
  }

  /** Of the last attempt of each of these chunks. */
  figures(first: number, last: number): AttemptFigures[] {
    const sql = `select ${figureColumns.join()}, phases, ${latestMetrics} as metrics, found ->> 'memoryBytes' as askedBytes from attempts a
                 where run = ? and chunk between ? and ? and not redone and ${isLatest}`;
    return this.database
      .all<Omit<AttemptFigures, 'phases' | 'metrics'> & Pick<Row, 'phases' | 'metrics'>>(sql, this.run, first, last)
      .map((row) => ({
        ...row,
        phases: JSON.parse(row.phases) as Attempt['phases'],
        metrics: JSON.parse(row.metrics) as Attempt['metrics'],
      }));
  }

  /** Those that are running, and the latest that succeeded. */
  stints(limit: number): StoredStint[] {
    const begun = 'from attempts indexed by begun_attempts where run = ? and startedAt is not null';
    return [
      ...this.database.all<StoredStint>(
        `select chunk, number, startedAt, null as endedAt ${begun} and state = 'running'`,
        this.run,
      ),
      ...this.database.all<StoredStint>(
        `select chunk, number, startedAt, endedAt ${begun} and state = 'done' and endedAt is not null order by endedAt desc limit ?`,
        this.run,
        limit,
      ),
    ];
  }

  /** How many tries that ended in that time stand as a success or a failure, and how many tries ended later. */
  endsBetween(since: number, until: number): Ends {
    const sql = `select total(stands and state = 'done') as done,
                   total(stands and state = 'failed') as failed, total(not within) as later
                 from (select state, endedAt <= ? as within, endedAt <= ? and not redone and ${isLatest} as stands
                   from attempts a indexed by begun_attempts
                   where run = ? and startedAt is not null and state in ('done', 'failed', 'killed') and endedAt > ?)`;
    return this.database.all<Ends>(sql, until, until, this.run, since)[0] ?? { done: 0, failed: 0, later: 0 };
  }

  span(first: number, last: number): { from: number | null; to: number | null } {
    const sql = `select min(submittedAt) as "from", max(endedAt) as "to" from attempts where run = ? and chunk between ? and ?`;
    return this.database.all<{ from: number; to: number }>(sql, this.run, first, last)[0] ?? { from: null, to: null };
  }

  private listOf<Entry>(entry: string, condition: string): Entry[] {
    const sql = `select json_group_array(${entry}) as list from attempts where run = ? and ${condition}`;
    return JSON.parse(this.database.all<{ list: string }>(sql, this.run)[0]?.list ?? '[]') as Entry[];
  }

  private select({ index = '', selected = storedColumns }, condition: string, ...values: number[]): Attempt[] {
    const sql = `select ${selected} from attempts a ${index} where run = ? and ${condition}`;
    return this.database.all<Row>(sql, this.run, ...values).map(fromRow);
  }
}
