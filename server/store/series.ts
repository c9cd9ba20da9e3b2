/**
 * The series of one run. A series keeps its newest points in its own row, and seals them in a block now and then, so that a
 * reading writes little. Its outline covers the sealed points, and is all that a chart needs of them.
 */
import type { Metrics } from '../model/analysis/metrics';
import { storedWidth, thin } from '../model/analysis/series';
import type { LaunchedAttempt } from '../model/attempt/attempt';
import type { Database } from '../system/sqlite';

/** A withdrawn attempt's number is used again, so series go by the array, as the attempt's files do. */
type Key = Pick<LaunchedAttempt, 'chunk' | 'array'>;

export type Followed = Key & Pick<LaunchedAttempt, 'state' | 'cause' | 'endedAt'>;

/** How far a file has been read. */
export interface FilePlace {
  offset: number;
  /** What lies between the two is a line that has no end yet. */
  size: number;
  /** The last bytes before `offset`, as Latin-1. */
  overlap: string;
  /** It was read to its end after its attempt's. */
  isFinal?: true;
  /** It has passed a limit. */
  isGivenUp?: true;
}

export interface Reading {
  places: { metrics?: FilePlace; log?: FilePlace };
  points: number;
  latest: Metrics;
}

/** What one attempt gave under one name. */
export interface StoredPart extends Key {
  id: number;
  name: string;
  count: number;
}

export type BegunTry = Key & Pick<LaunchedAttempt, 'number' | 'state' | 'redone' | 'inputs'>;

const blockPoints = 128;

const toBytes = (numbers: ArrayLike<number>) => new Uint8Array(Float64Array.from(numbers).buffer);
const toNumbers = (bytes: Uint8Array | null | undefined) => new Float64Array(new Uint8Array(bytes ?? []).buffer);

/** An outline, and after it the points (value, time…) that end at step `count`. */
function extended(outline: Float64Array, points: ArrayLike<number>, count: number): Float64Array {
  const all = new Float64Array(outline.length + points.length);
  all.set(outline);
  for (let i = 0; i < points.length; i += 2) {
    all[outline.length + i] = count - (points.length - i) / 2 + 1;
    all[outline.length + i + 1] = points[i] as number;
  }
  return all;
}

const ofAttempt = 'run = ? and chunk = ? and array = ?';

export class SeriesStore {
  constructor(
    private readonly database: Database,
    private readonly run: string,
  ) {}

  /** Its files are read once more, and again when they have had time to show. */
  noteSettled({ chunk, array }: Key): void {
    const sql =
      'insert into readings (run, chunk, array, dueAt) values (?, ?, ?, 0) on conflict do update set dueAt = 0';
    this.database.run(sql, this.run, chunk, array);
  }

  noteUnread(): void {
    const sql = `insert or ignore into readings (run, chunk, array, dueAt) select run, chunk, array, 0 from attempts
                 where run = ? and watch is null and found is null and startedAt is not null and metrics != '{}'`;
    this.database.run(sql, this.run);
  }

  /** The settled attempts that are to be read by then. `dueAt` is 0 for the first time. */
  due(by: number): (Followed & { dueAt: number })[] {
    const sql = `select chunk, array, state, cause, endedAt, dueAt from readings indexed by due_readings
                 left join attempts using (run, chunk, array) where run = ? and dueAt is not null and dueAt <= ?`;
    return this.database.all<Followed & { dueAt: number }>(sql, this.run, Math.min(by, Number.MAX_SAFE_INTEGER));
  }

  nextDue(): number | null {
    const sql = 'select min(dueAt) as at from readings indexed by due_readings where run = ? and dueAt is not null';
    return this.database.all<{ at: number | null }>(sql, this.run)[0]?.at ?? null;
  }

  noteRead(attempts: readonly Key[], readAt: number, againAt: number): void {
    const sql = `update readings set dueAt = iif(dueAt = 0, ?, null) where ${ofAttempt} and dueAt <= ?`;
    this.database.transaction(() => {
      for (const { chunk, array } of attempts) this.database.run(sql, againAt, this.run, chunk, array, readAt);
    });
  }

  readingOf({ chunk, array }: Key): Reading | null {
    const sql = `select data from readings where ${ofAttempt}`;
    const data = this.database.all<{ data: string | null }>(sql, this.run, chunk, array)[0]?.data;
    return data ? (JSON.parse(data) as Reading) : null;
  }

  saveReading({ chunk, array }: Key, reading: Reading): void {
    const sql = `insert into readings (run, chunk, array, data) values (?, ?, ?, ?)
                 on conflict do update set data = excluded.data`;
    this.database.run(sql, this.run, chunk, array, JSON.stringify(reading));
  }

  /** Gives the names that it had. */
  clear({ chunk, array }: Key): string[] {
    const sql = `delete from series where ${ofAttempt} returning name`;
    return this.database.all<{ name: string }>(sql, this.run, chunk, array).map(({ name }) => name);
  }

  /** `points` are value, time, value, time… */
  append({ chunk, array }: Key, name: string, points: readonly number[]): void {
    const { database } = this;
    const [{ id, count, recent }] = database.all(
      `insert into series (run, chunk, array, name, count, isFinite) values (?, ?, ?, ?, ?, ?)
       on conflict do update set count = count + excluded.count, isFinite = excluded.isFinite returning id, count, recent`,
      ...[this.run, chunk, array, name, points.length / 2, Number(Number.isFinite(points.at(-2)))],
    ) as [{ id: number; count: number; recent: Uint8Array | null }];
    const unsealed = [...toNumbers(recent), ...points];
    const isFull = unsealed.length >= 2 * blockPoints;
    database.run('update series set recent = ? where id = ?', isFull ? null : toBytes(unsealed), id);
    if (!isFull) return;
    const [old] = database.all<{ points: Uint8Array }>('select points from outlines where series = ?', id);
    const outline = thin(extended(toNumbers(old?.points), unsealed, count), storedWidth(count));
    database.run('insert into blocks values (?, ?, ?)', id, count, toBytes(unsealed));
    database.run('insert or replace into outlines values (?, ?)', id, toBytes(outline));
  }

  /** In ascending order, with whether the last value that each gave is finite. */
  chunksWith(name: string): [chunk: number, isFinite: 0 | 1][] {
    const sql = `select json_group_array(json_array(chunk, isFinite)) as list from (select chunk, max(array), isFinite
                 from series indexed by series_by_name where run = ? and name = ? group by chunk order by chunk)`;
    return JSON.parse(this.database.all<{ list: string }>(sql, this.run, name)[0]?.list ?? '[]') as [number, 0 | 1][];
  }

  /** By chunk, and then in the order of their first points. */
  partsOf(chunks: readonly number[], name?: string): StoredPart[] {
    const sql = `select id, name, count, chunk, array from series indexed by series_by_attempt
                 where run = ? and chunk in (select value from json_each(?)) and name = coalesce(?, name) order by chunk, id`;
    return this.database.all<StoredPart>(sql, this.run, JSON.stringify(chunks), name ?? null);
  }

  /** By chunk, and oldest first. One that has been requeued has no start just now, but has been read. */
  triesOf(chunks: readonly number[]): BegunTry[] {
    const sql = `select chunk, array, number, state, redone, inputs from attempts left join readings using (run, chunk, array)
                 where run = ? and chunk in (select value from json_each(?))
                 and (startedAt is not null or state = 'running' or data is not null) order by chunk, number`;
    return this.database
      .all<Omit<BegunTry, 'redone'> & { redone: number }>(sql, this.run, JSON.stringify(chunks))
      .map((row) => ({ ...row, redone: row.redone === 1 }));
  }

  /** Step, value, step, value…, with the steps of its own attempt. */
  outlineOf({ id, count }: StoredPart): Float64Array {
    const sql = 'select points, recent from series left join outlines on series = id where id = ?';
    const [row] = this.database.all<Record<'points' | 'recent', Uint8Array | null>>(sql, id);
    return extended(toNumbers(row?.points), toNumbers(row?.recent), count);
  }

  /** Value, time, value, time…, after the first `from` and up to step `to`. */
  pointsOf({ id }: StoredPart, from: number, to: number): Float64Array {
    const sql = `select * from (select lastStep, points from blocks where series = ? and lastStep > ?
                   union all select count, recent from series where id = ? and recent is not null)
                 where lastStep - length(points) / 16 < ? order by lastStep`;
    const blocks = this.database.all<{ lastStep: number; points: Uint8Array }>(sql, id, from, id, to);
    const points = toNumbers(Buffer.concat(blocks.map((block) => block.points)));
    const before = (blocks.at(-1)?.lastStep ?? 0) - points.length / 2;
    return points.subarray(2 * (from - before), 2 * (to - before));
  }
}
