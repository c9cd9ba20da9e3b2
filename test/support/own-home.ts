// Run before each test file that starts programs. Jobs run in login shells, and the tester's own profile may be slow, or
// leave a lock behind when one is killed: after that, pyenv makes each of the tester's logins wait for a minute.
import { mkdtempSync, rmSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll } from 'vitest';

// npm keeps the tester's settings and cache.
process.env.npm_config_userconfig ??= join(homedir(), '.npmrc');
process.env.npm_config_cache ??= join(homedir(), '.npm');

const home = mkdtempSync(join(tmpdir(), 'chunkwatch-home-'));
process.env.HOME = home;
afterAll(() => rmSync(home, { recursive: true, force: true }));
