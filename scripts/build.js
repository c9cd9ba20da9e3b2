// Builds the server into dist/ and the pages into out/. `server` or `pages` builds that half alone.
import { execFileSync } from 'node:child_process';
import { build } from 'esbuild';
import { serverBuild } from './server-build.js';

const half = process.argv[2];

if (half !== 'pages') await build(serverBuild);

if (half !== 'server') {
  execFileSync(process.execPath, ['node_modules/next/dist/bin/next', 'build'], {
    stdio: ['ignore', 2, 2],
    env: { ...process.env, NEXT_TELEMETRY_DISABLED: '1' },
  });
}
