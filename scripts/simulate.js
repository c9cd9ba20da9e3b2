// Runs test/simulation/main.ts. Bundled, it is about twice as fast as under Vitest.
import { pathToFileURL } from 'node:url';
import { build } from 'esbuild';

const outfile = 'node_modules/.cache/simulation.mjs';
await build({
  entryPoints: ['test/simulation/main.ts'],
  outfile,
  bundle: true,
  packages: 'external',
  platform: 'node',
  format: 'esm',
});
await import(pathToFileURL(outfile));
