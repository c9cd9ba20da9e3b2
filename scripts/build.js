// Builds the server into dist/ and the pages into out/. `server` or `pages` builds that half alone.
import { execFileSync } from 'node:child_process';
import { build } from 'esbuild';

const half = process.argv[2];

if (half !== 'pages') {
  await build({
    entryPoints: {
      cli: 'server/cli/main.ts',
      'local-runner': 'server/schedulers/local/runner-main.ts',
      'merge-thread': 'server/collect/thread-main.ts',
      askpass: 'server/hosts/ssh/askpass-main.ts',
      wrapper: 'server/sources/native/wrapper.sh',
    },
    outdir: 'dist',
    loader: { '.sh': 'copy' },
    bundle: true,
    // Commands that only talk to the server then start without loading it.
    splitting: true,
    chunkNames: '[name]-[hash]',
    packages: 'external',
    platform: 'node',
    format: 'esm',
    target: 'node20',
  });
}

if (half !== 'server') {
  execFileSync(process.execPath, ['node_modules/next/dist/bin/next', 'build'], {
    stdio: ['ignore', 2, 2],
    env: { ...process.env, NEXT_TELEMETRY_DISABLED: '1' },
  });
}
