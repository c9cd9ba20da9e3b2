// Installs and builds whatever is missing or out of date, so that every npm script works in a fresh clone.
// With `install`, it builds nothing.
import { execFileSync } from 'node:child_process';
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';

// During a global install from git, npm would make this install global too.
const env = { ...process.env, npm_config_global: 'false' };
// To stderr, because scripts read the stdout of `npm pack`.
const run = (command, ...args) => execFileSync(command, args, { stdio: ['ignore', 2, 2], env });

function changedAt(path) {
  const stats = statSync(path, { throwIfNoEntry: false });
  const inside = stats?.isDirectory() ? readdirSync(path).map((name) => changedAt(join(path, name))) : [];
  return Math.max(stats?.mtimeMs ?? 0, ...inside);
}

const isOlder = (product, ...sources) => changedAt(product) < Math.max(...sources.map(changedAt));

// `prepare` runs inside an install, which must not be started again if it brought the build tools.
const isInstalling = process.env.npm_lifecycle_event === 'prepare';
const lockfileIsNewer = changedAt('package-lock.json') > changedAt('node_modules/.package-lock.json') + 5000;
if (!changedAt('node_modules/next/package.json') || (lockfileIsNewer && !isInstalling)) {
  run('npm', 'ci', '--include=dev', '--ignore-scripts');
}
if (process.argv[2] === 'install') process.exit();
if (isOlder('dist/cli.js', 'server', 'package-lock.json')) run(process.execPath, 'scripts/build.js', 'server');
const ofPages = ['app', 'components', 'public', 'server/model', 'package-lock.json'];
if (isOlder('out/index.html', ...ofPages, 'next.config.js')) run(process.execPath, 'scripts/build.js', 'pages');
if (isOlder('dist/report.html', ...ofPages)) run(process.execPath, 'scripts/build.js', 'report');
