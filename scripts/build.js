// Builds the server into dist/, the pages into out/, and the report's page into dist/report.html.
// `server` or `report` builds that alone, and `pages` the pages and the report.
import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { build } from 'esbuild';
import { licencesOf } from './licences.js';
import { buildReport } from './report-build.js';
import { buildSchema } from './schema-build.js';
import { mergeJobBuild, serverBuild } from './server-build.js';

/** Chromium then compiles the scripts of a run's first screen as they arrive, and not later on the page's own thread. */
function markForEagerCompiling() {
  for (const [, path] of readFileSync('out/runs/_.html', 'utf8').matchAll(/<script src="([^"]+)" async/g)) {
    writeFileSync(`out${path}`, `//# allFunctionsCalledOnLoad\n${readFileSync(`out${path}`, 'utf8')}`);
  }
}

const part = process.argv[2];

if (!part || part === 'server') {
  const builds = await Promise.all([build(serverBuild), build(mergeJobBuild)]);
  writeFileSync(`${serverBuild.outdir}/licences.txt`, licencesOf(builds));
  await buildSchema(serverBuild.outdir);
}

if (part !== 'server') await buildReport();

if (!part || part === 'pages') {
  execFileSync(process.execPath, ['node_modules/next/dist/bin/next', 'build'], {
    stdio: ['ignore', 2, 2],
    env: { ...process.env, NEXT_TELEMETRY_DISABLED: '1' },
  });
  markForEagerCompiling();
}
