// Makes dist/report.html: the report's page with its code, styles and fonts inside, to which the server adds a run.
import { createHash } from 'node:crypto';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { relative, resolve } from 'node:path';
import tailwind from '@tailwindcss/postcss';
import { build, context } from 'esbuild';
import { licencesOf } from './licences.js';

// The copy that Tailwind's plugin is written for.
const postcss = createRequire(import.meta.resolve('@tailwindcss/postcss'))('postcss');

/** What needs a server, an address bar or a running clock, and the module that takes its place. */
const replaced = {
  'components/data/api.ts': 'answers.ts',
  'components/ui/address.ts': 'address.tsx',
  'components/ui/useNow.ts': 'clock.ts',
  'next/navigation': 'address.tsx',
  'next/link': 'link.tsx',
};
const replacementOf = (name) => replaced[name] && { path: resolve('components/report/offline', replaced[name]) };

const offline = {
  name: 'offline',
  setup(builder) {
    builder.onResolve(
      { filter: /^next\// },
      ({ path }) => replacementOf(path) ?? { errors: [{ text: `The report has nothing in place of ${path}.` }] },
    );
    builder.onResolve({ filter: /^\./ }, ({ path, resolveDir }) =>
      replacementOf(`${relative('.', resolve(resolveDir, path))}.ts`),
    );
    builder.onLoad({ filter: /globals\.css$/ }, async ({ path }) => {
      const { css } = await postcss([tailwind()]).process(readFileSync(path, 'utf8'), { from: path });
      return { contents: css, loader: 'css' };
    });
    builder.onEnd((result) => void (result.errors.length === 0 && writePage(result)));
  },
};

function writePage(result) {
  const [script, style] = ['.js', '.css'].map((end) => result.outputFiles.find(({ path }) => path.endsWith(end)).text);
  // esbuild escapes "</script", but this too would change where a browser ends the script.
  if (script.includes('<!--')) throw new Error('The report\'s code holds "<!--".');
  const policy = [
    "default-src 'none'",
    `script-src 'sha256-${createHash('sha256').update(script).digest('base64')}'`,
    "style-src 'unsafe-inline'",
    'img-src data: blob:',
    'font-src data:',
    "base-uri 'none'",
    "form-action 'none'",
  ];
  const page = `<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy.join('; ')}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:image/svg+xml;base64,${readFileSync('public/icon.svg', 'base64')}">
<style>${style}</style>
</head>
<body>
<!--contents-->
<div id="report"></div>
<script>${script}</script>
<!-- The licences of the code and the fonts in this file:

${licencesOf([result]).replace(/--+!?>/g, '--')}
-->
</body>
</html>
`;
  mkdirSync('dist', { recursive: true });
  writeFileSync('dist/report.html', page);
}

const reportBuild = {
  entryPoints: ['components/report/main.tsx'],
  outdir: 'dist',
  write: false,
  bundle: true,
  minify: true,
  metafile: true,
  legalComments: 'none',
  loader: { '.woff2': 'dataurl' },
  target: 'es2022',
  plugins: [offline],
};

export const buildReport = () => build(reportBuild);

export const watchReport = async () => (await context(reportBuild)).watch();
