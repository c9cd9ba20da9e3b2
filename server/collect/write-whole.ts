import { renameSync, rmSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';

/** A file gets its name only when it is whole. A second try replaces what a killed one left. */
export async function writeWhole(path: string, write: (partPath: string) => unknown): Promise<string> {
  const part = join(dirname(path), `.${basename(path)}.part`);
  try {
    await write(part);
    renameSync(part, path);
    return path;
  } finally {
    rmSync(part, { force: true });
  }
}
