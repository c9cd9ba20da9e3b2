import type { Request } from '../model/run/resources';
import type { JobArray } from '../model/run/job-array';
import { noProgress, type Progress, type Run } from '../model/run/run';
import type { Database } from '../system/sqlite';
import { AttemptStore } from './attempts';
import type { EventStore } from './events';
import { SeriesStore } from './series';
import { UsageStore } from './usage';

const pageSize = 4096;
const progressKeys = Object.keys(noProgress) as (keyof Progress)[];

/** What is stored about one run. */
export class RunStore {
  readonly attempts: AttemptStore;
  readonly usage: UsageStore;
  readonly series: SeriesStore;

  constructor(
    private readonly database: Database,
    private readonly id: string,
    readonly events: EventStore,
  ) {
    this.attempts = new AttemptStore(database, id);
    this.usage = new UsageStore(database, id);
    this.series = new SeriesStore(database, id);
  }

  saveDefinition({ spec, origin }: Run): void {
    const sql = 'update runs set spec = ?, origin = ? where id = ?';
    this.database.run(sql, JSON.stringify(spec), JSON.stringify(origin), this.id);
  }

  saveProgress(run: Run): void {
    const progress = Object.fromEntries(progressKeys.map((key) => [key, run[key]]));
    this.database.run('update runs set progress = ? where id = ?', JSON.stringify(progress), this.id);
  }

  cells(total: number): Uint8Array {
    const cells = new Uint8Array(total);
    const pages = this.database.all<{ page: number; bytes: Uint8Array }>(
      'select page, bytes from cells where run = ?',
      this.id,
    );
    for (const { page, bytes } of pages) cells.set(bytes, page * pageSize);
    return cells;
  }

  /** `cells` is left as it is, in case the transaction fails. */
  saveCells(cells: Uint8Array, changes: ReadonlyMap<number, number>): void {
    const pages = new Map<number, Uint8Array>();
    for (const [chunk, cell] of changes) {
      if (cells[chunk - 1] === cell) continue;
      const page = Math.floor((chunk - 1) / pageSize);
      const bytes = pages.get(page) ?? cells.slice(page * pageSize, (page + 1) * pageSize);
      bytes[(chunk - 1) % pageSize] = cell;
      pages.set(page, bytes);
    }
    for (const [page, bytes] of pages)
      this.database.run('insert or replace into cells values (?, ?, ?)', this.id, page, bytes);
  }

  arrays(): JobArray[] {
    const rows = this.database.all<{ data: string }>('select data from arrays where run = ? order by number', this.id);
    return rows.map(({ data }) => JSON.parse(data) as JobArray);
  }

  saveArray(array: JobArray): void {
    this.database.run('insert or replace into arrays values (?, ?, ?)', this.id, array.number, JSON.stringify(array));
  }

  requests(): Map<number, Request> {
    const sql = 'select chunk, memoryBytes, timeSeconds, atOnce from requests where run = ?';
    const rows = this.database.all<Omit<Request, 'atOnce'> & { chunk: number; atOnce: number | null }>(sql, this.id);
    return new Map(rows.map(({ chunk, atOnce, ...request }) => [chunk, { ...request, ...(atOnce && { atOnce }) }]));
  }

  saveRequest(chunk: number, { memoryBytes, timeSeconds, atOnce }: Request): void {
    const sql = 'insert or replace into requests values (?, ?, ?, ?, ?)';
    this.database.run(sql, this.id, chunk, memoryBytes, timeSeconds, atOnce ?? null);
  }
}
