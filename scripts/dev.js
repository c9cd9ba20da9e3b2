// Builds the server whenever a file of it changes, and restarts dev/main.ts on the result.
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, rmSync } from 'node:fs';
import { resolve } from 'node:path';
import { build, context } from 'esbuild';
import { watchReport } from './report-build.js';
import { mergeJobBuild, serverBuild } from './server-build.js';

// Not into dist/, which is shipped.
const devBuild = {
  ...serverBuild,
  entryPoints: { server: 'dev/main.ts' },
  outdir: '.dev',
  splitting: false,
  packages: 'external',
  sourcemap: true,
};

// Not the usual 7420, which is left to the chunkwatch that you use.
let port = 7520;
let server = null;
let isStopping = false;
let builtFiles = [];

function startServer() {
  server = fork('.dev/server.js', [String(port)], {
    execArgv: ['--enable-source-maps'],
    env: { ...process.env, CHUNKWATCH_HOME: resolve('.dev/home'), NEXT_TELEMETRY_DISABLED: '1' },
  });
  // If the port was taken, open pages are on the one that the server chose.
  server.on('message', (message) => {
    port = message.port ?? port;
  });
  server.once('exit', onUnaskedExit);
}

function onUnaskedExit() {
  server = null;
  if (!isStopping) console.error('The server has ended. A change under server/ starts it again.');
}

async function stopServer() {
  const running = server;
  if (!running) return;
  running.off('exit', onUnaskedExit);
  running.kill();
  const impatience = setTimeout(() => running.kill('SIGKILL'), 5000);
  await once(running, 'exit');
  clearTimeout(impatience);
  server = null;
}

/** Shared chunks are named by their contents, so each edit would leave one more in dist/. */
function removeOutdated(files) {
  for (const file of builtFiles) if (!files.includes(file)) rmSync(file, { force: true });
  builtFiles = files;
}

async function buildAll() {
  const [{ metafile }] = await Promise.all([build(serverBuild), build(mergeJobBuild)]);
  removeOutdated(Object.keys(metafile.outputs));
  await build(devBuild);
}

/** After an error, which esbuild has printed, the old server goes on. */
async function restart({ errors }) {
  if (errors.length > 0) return;
  try {
    await buildAll();
  } catch {
    return;
  }
  if (server) console.error('Restarting the server.');
  await stopServer();
  if (!isStopping) startServer();
}

// The server warns when the exported pages' folder is missing, although Next serves them here.
mkdirSync('out', { recursive: true });

const watcher = await context({
  ...serverBuild,
  // A watcher that writes would empty dist/ after an error, and the running server needs it.
  write: false,
  plugins: [{ name: 'restart', setup: (builder) => builder.onEnd(restart) }],
});
await Promise.all([watcher.watch(), watchReport()]);

async function stop() {
  isStopping = true;
  await stopServer();
  process.exit();
}

for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, stop);
