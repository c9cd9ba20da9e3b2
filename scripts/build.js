// Builds the server into dist/ and the pages into out/. `server` or `pages` builds that half alone.
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { build } from 'esbuild';
import { mergeJobBuild, serverBuild } from './server-build.js';

const half = process.argv[2];

/** The licences of bundled packages ask to be passed on with their code. */
function writeLicences(builds) {
  const folders = new Set(
    builds
      .flatMap(({ metafile }) => Object.keys(metafile.inputs))
      .flatMap((path) => path.match(/.*node_modules\/(?:@[^/]+\/)?[^/]+/) ?? []),
  );
  const texts = [...folders].sort().map((folder) => {
    const { name, version, license } = JSON.parse(readFileSync(`${folder}/package.json`, 'utf8'));
    const files = readdirSync(folder).filter((file) => /^(?:licen[cs]e|notice)/i.test(file));
    return [`# ${name} ${version} (${license})`, ...files.map((file) => readFileSync(`${folder}/${file}`, 'utf8'))];
  });
  writeFileSync(`${serverBuild.outdir}/licences.txt`, texts.flat().join('\n\n'));
}

if (half !== 'pages') writeLicences(await Promise.all([build(serverBuild), build(mergeJobBuild)]));

if (half !== 'server') {
  execFileSync(process.execPath, ['node_modules/next/dist/bin/next', 'build'], {
    stdio: ['ignore', 2, 2],
    env: { ...process.env, NEXT_TELEMETRY_DISABLED: '1' },
  });
}
