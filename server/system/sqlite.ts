import { statfsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname } from 'node:path';

/** The two drivers agree only on these. */
export type Value = number | string | Uint8Array | null;

interface Driver {
  exec(sql: string): void;
  close(): void;
  prepare(sql: string): {
    run(...values: Value[]): { changes: number; lastInsertRowid: number };
    all(...values: Value[]): unknown[];
  };
}

interface DriverModule {
  DatabaseSync: new (path: string) => Driver;
}

function loadDriver(): DriverModule {
  // Node 22 warns that its module is experimental, which is of no use to our users.
  const emitWarning = process.emitWarning.bind(process);
  process.emitWarning = () => {};
  const builtIn = process.getBuiltinModule('node:sqlite') as DriverModule | undefined;
  process.emitWarning = emitWarning;
  return builtIn ?? (createRequire(import.meta.url)('@photostructure/sqlite') as DriverModule);
}

// Linux's numbers for ext, XFS, Btrfs, ZFS, F2FS, tmpfs and overlayfs. Others, such as NFS, Lustre, GPFS
// and FUSE, may be shared among machines.
const localFileSystems = [0xef53, 0x58465342, 0x9123683e, 0x2fc12fc1, 0xf2f52010, 0x01021994, 0x794c7630];

/** WAL needs memory that all users of the file share, which a network file system cannot give. */
export function journalModeFor(fileSystemType: number): 'wal' | 'truncate' {
  return localFileSystems.includes(fileSystemType) ? 'wal' : 'truncate';
}

/** Synchronous on purpose: nothing can come between a decision and its record. */
export class Database {
  private readonly driver: Driver;
  private readonly statements = new Map<string, ReturnType<Driver['prepare']>>();
  private isInTransaction = false;

  constructor(path: string) {
    this.driver = new (loadDriver().DatabaseSync)(path);
    const mode = journalModeFor(statfsSync(dirname(path)).type);
    this.exec(`pragma busy_timeout = 10000; pragma journal_mode = ${mode}; pragma foreign_keys = on`);
    this.exec(`pragma synchronous = ${mode === 'wal' ? 'normal' : 'full'}`);
    // Each checkpoint waits for the disk twice, and a large run would have several a second.
    this.exec('pragma wal_autocheckpoint = 4000');
  }

  exec(sql: string): void {
    this.driver.exec(sql);
  }

  run(sql: string, ...values: Value[]) {
    return this.prepared(sql).run(...values);
  }

  all<Row>(sql: string, ...values: Value[]): Row[] {
    return this.prepared(sql).all(...values) as Row[];
  }

  /** One that is begun inside another is part of it. */
  transaction<Result>(work: () => Result): Result {
    if (this.isInTransaction) return work();
    this.exec('begin immediate');
    this.isInTransaction = true;
    try {
      const result = work();
      this.exec('commit');
      return result;
    } catch (error) {
      try {
        this.exec('rollback');
      } catch {
        // On a full disk SQLite has rolled back by itself.
      }
      throw error;
    } finally {
      this.isInTransaction = false;
    }
  }

  /** How many migrations it has had. */
  get version(): number {
    return this.all<{ user_version: number }>('pragma user_version')[0]?.user_version ?? 0;
  }

  /** Runs the steps that this file has not had. A released step is never edited. */
  migrate(steps: readonly string[]): void {
    this.transaction(() => {
      const { version } = this;
      if (version > steps.length)
        throw new Error('A newer chunkwatch wrote this database. Upgrade chunkwatch to open it.');
      if (version === steps.length) return;
      for (const step of steps.slice(version)) this.exec(step);
      this.exec(`pragma user_version = ${steps.length}`);
    });
  }

  close(): void {
    this.driver.close();
  }

  private prepared(sql: string) {
    let statement = this.statements.get(sql);
    if (!statement) this.statements.set(sql, (statement = this.driver.prepare(sql)));
    return statement;
  }
}

// A lock that is collected as garbage would be released.
const heldLocks = new Set<Driver>();

/**
 * Takes a lock that the system frees when this process dies, however it dies. Node has no call for one, but
 * SQLite does. Gives the function that releases it, or null when another process holds it.
 */
export function tryLock(path: string): (() => void) | null {
  const driver = new (loadDriver().DatabaseSync)(path);
  try {
    // Two processes that start together would otherwise both step back.
    driver.exec('pragma busy_timeout = 200; pragma journal_mode = off; begin immediate');
  } catch (error) {
    driver.close();
    if (error instanceof Error && /locked|busy/.test(error.message)) return null;
    throw error;
  }
  heldLocks.add(driver);
  return () => {
    if (heldLocks.delete(driver)) driver.close();
  };
}
