/** Opens a home's database. One that is damaged is named, and left exactly as it is. */
import { chmodSync, existsSync, renameSync, rmSync, statSync } from 'node:fs';
import { messageOf, UserError } from '../model/errors';
import { Database } from '../system/sqlite';
import { migrations } from './migrations';

// SQLite keeps recent changes in these, and would apply them to any file that has the database's name.
const journals = ['-wal', '-journal'];

const hasContent = (path: string) => (statSync(path, { throwIfNoEntry: false })?.size ?? 0) > 0;

function damaged(path: string, how: string): UserError {
  const journal = journals.map((suffix) => path + suffix).find(hasContent);
  const first = journal ? `First move ${journal} away, which would be mixed into a backup. ` : '';
  return new UserError(
    'internal',
    `The database ${path} ${how}. It has been left as it is, and jobs go on. ${first}Put a backup in the database's place, or ` +
      `move it away to start a new one. Then "chunkwatch adopt FOLDER" brings each run back from its folder, and ` +
      `"chunkwatch adopt WORKDIR --cluster NAME" lists those.`,
  );
}

/** It gets its name only when it is whole, so an empty file is never one that a crash left. */
function create(path: string): void {
  const part = `${path}.part`;
  rmSync(part, { force: true });
  const database = new Database(':memory:');
  database.migrate(migrations);
  database.run('vacuum into ?', part);
  database.close();
  for (const suffix of journals) if (existsSync(path + suffix)) renameSync(path + suffix, `${path}.old${suffix}`);
  renameSync(part, path);
}

export function openDatabase(path: string): Database {
  if (!existsSync(path)) create(path);
  // Before SQLite sees it, which would take it for a new one and delete its journal.
  if (statSync(path).size === 0) throw damaged(path, 'is empty');
  // It holds secrets, and a copy keeps its mode. So do SQLite's journals.
  chmodSync(path, 0o600);
  try {
    const database = new Database(path);
    const [check] = database.all<{ quick_check: string }>('pragma quick_check(1)');
    if (check?.quick_check !== 'ok') throw damaged(path, 'is damaged');
    if (database.version === 0) throw damaged(path, 'is empty');
    return database;
  } catch (error) {
    throw /malformed|not a database/.test(messageOf(error)) ? damaged(path, 'is damaged') : error;
  }
}
