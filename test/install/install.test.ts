// The ways in which people get chunkwatch. All start from what is committed.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, readlinkSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { dashboard } from '../support/fixtures';
import { ltsFolder } from '../support/machine.js';

const repository = join(import.meta.dirname, '../..');
// Without what `npm test` sets, as in a user's terminal.
const env = Object.fromEntries(
  Object.entries(process.env).filter(
    ([name]) => !/^(npm_(lifecycle|package|command|config_local)|NODE_ENV|VITEST)/.test(name),
  ),
);
const run = (cwd, command, ...args) => promisify(execFile)(command, args, { cwd, env, maxBuffer: 2 ** 26 });

async function expectDemo(app, server) {
  let printed = '';
  server.stderr.resume();
  while (!printed.includes('#code=')) printed += (await once(server.stdout, 'data'))[0];
  const page = await fetch(/http:\S+/.exec(printed)[0]);
  expect(await page.text()).toContain('/_next/static/');
  await app.until('mandelbrot', ({ steps }) => steps[0].collection.fetched >= 2);
  expect((await app.json('report', 'mandelbrot')).bytes).toBeGreaterThan(1e6);
  expect(JSON.parse(readFileSync((await app.json('schema')).path, 'utf8')).properties).toHaveProperty('axes');
}

/** With the `npm` and `node` that come first on the dashboard's PATH. */
async function installGlobally(app, ...args) {
  const words = ['install', '--global', '--prefer-offline', '--prefix', join(app.folder, 'prefix'), ...args];
  await run(app.folder, 'env', `PATH=${app.env.PATH}`, 'npm', ...words);
  app.command = [join(app.folder, 'prefix/bin/chunkwatch')];
  await expectDemo(app, app.spawn('demo', '--port', 0, '--no-open'));
}

test.concurrent('npm run demo in a fresh clone, and then its tarball on this Node and on the LTS', async ({
  onTestFinished,
}) => {
  const app = dashboard({}, onTestFinished);
  await run(app.folder, 'git', 'clone', '--quiet', repository, 'clone');
  const clone = join(app.folder, 'clone');
  app.command = [process.execPath, join(clone, 'dist/cli.js')];
  const options = { cwd: clone, env: { ...env, CHUNKWATCH_HOME: app.home } };
  await expectDemo(app, spawn('npm', ['run', 'demo', '--', '--port', '0', '--no-open'], options));
  await app.json('kill', 'mandelbrot');

  const tarball = join(clone, (await run(clone, 'npm', 'pack', '--silent')).stdout.trim());
  const [here, onLts] = [dashboard({}, onTestFinished), dashboard({}, onTestFinished)];
  onLts.env.PATH = `${ltsFolder}:${env.PATH}`;
  await Promise.all([here, onLts].map((packed) => installGlobally(packed, tarball)));
  expect(readlinkSync(`/proc/${onLts.server.pid}/exe`)).toBe(realpathSync(join(ltsFolder, 'node')));
});

test.concurrent('a git URL', async ({ onTestFinished }) => {
  await installGlobally(dashboard({}, onTestFinished), '--install-links', `git+file://${repository}`);
});
