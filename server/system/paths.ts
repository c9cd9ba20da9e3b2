import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

/** A file of the installed package. This module runs from dist/ or, in tests, from its source folder. */
export function packageFile(...parts: string[]): string {
  let folder = dirname(fileURLToPath(import.meta.url));
  while (!existsSync(join(folder, 'package.json'))) folder = dirname(folder);
  return join(folder, ...parts);
}

export function expandHome(path: string): string {
  return path.replace(/^~(?=\/|$)/, homedir);
}

/** The places inside $CHUNKWATCH_HOME. */
export function homeAt(folder = process.env.CHUNKWATCH_HOME || '~/.chunkwatch') {
  const root = resolve(expandHome(folder));
  return {
    root,
    config: join(root, 'config.yaml'),
    database: join(root, 'chunkwatch.db'),
    lock: join(root, 'server.lock'),
    address: join(root, 'server.json'),
    log: join(root, 'server.log'),
    localQueue: join(root, 'local', 'queue'),
    localRuns: join(root, 'local', 'runs'),
    outputs: join(root, 'outputs'),
  };
}

export type Home = ReturnType<typeof homeAt>;

export function packageVersion(): string {
  return (JSON.parse(readFileSync(packageFile('package.json'), 'utf8')) as { version: string }).version;
}
