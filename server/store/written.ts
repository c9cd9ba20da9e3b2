import type { Range } from '../model/ranges';
import type { Database } from '../system/sqlite';

/** A file that a run wrote as a result, or as part of one that is a folder. Paths are real ones, with no links. */
export interface Written {
  path: string;
  run: string;
  /** The name and the path of the result that it belongs to. */
  result: string;
  place: string;
  bytes: number;
  /** Both are null for a file from before schema 4. */
  checksum: number | null;
  changedAt: number | null;
  /** The chunks whose output it holds. */
  chunks: Range[];
}

/** The result files of all runs. They stay when a run is forgotten, as the files do. */
export class WrittenStore {
  constructor(private readonly database: Database) {}

  /** Each run that has written it. The content shows whose it is now. */
  at(path: string): Written[] {
    return this.select('path = ?', path);
  }

  /** The files of one result. A limit of -1 is none. */
  of(run: string, place: string, limit = -1): Written[] {
    return this.select('run = ? and place = ? order by path limit ?', run, place, limit);
  }

  within(folder: string): Written[] {
    // "0" is the sign that follows "/".
    return this.select('path > ? and path < ?', `${folder}/`, `${folder}0`);
  }

  hasAny(run: string): boolean {
    return this.select('run = ? limit 1', run).length > 0;
  }

  save(files: readonly Written[]): void {
    this.database.transaction(() => {
      for (const { path, run, result, place, bytes, checksum, changedAt, chunks } of files) {
        const values = [path, run, result, place, bytes, checksum, changedAt, JSON.stringify(chunks)];
        this.database.run('insert or replace into written values (?, ?, ?, ?, ?, ?, ?, ?)', ...values);
      }
    });
  }

  forget(files: readonly Written[]): void {
    this.database.transaction(() => {
      for (const { path, run } of files) this.database.run('delete from written where path = ? and run = ?', path, run);
    });
  }

  private select(condition: string, ...values: (string | number)[]): Written[] {
    return this.database
      .all<Omit<Written, 'chunks'> & { chunks: string }>(`select * from written where ${condition}`, ...values)
      .map((row) => ({ ...row, chunks: JSON.parse(row.chunks) as Range[] }));
  }
}
