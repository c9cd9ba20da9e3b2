import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { packageFile } from '../../server/system/paths';

const inDocs = readdirSync(packageFile('docs'), { recursive: true, encoding: 'utf8' }).map((name) => `docs/${name}`);
const pages = ['README.md', 'CONTRIBUTING.md', ...inDocs.filter((path) => path.endsWith('.md'))];

const proseOf = (page) => readFileSync(packageFile(page), 'utf8').replace(/^```[\s\S]*?^```$/gm, '');

/** As GitHub makes them of the headings. */
const anchorsOf = (page) =>
  [...proseOf(page).matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\d _-]/gu, '')
      .replaceAll(' ', '-'),
  );

const links = pages.flatMap((page) =>
  [
    ...proseOf(page)
      .replace(/`[^`\n]*`/g, '')
      .matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g),
  ].map(([, path, anchor]) => ({ page, target: path ? join(dirname(page), path) : page, anchor })),
);

test('every link leads to a file, and to a heading that it has', () => {
  const isBroken = ({ target, anchor }) =>
    !existsSync(packageFile(target)) || (anchor !== undefined && !anchorsOf(target).includes(anchor));
  expect(links.filter(isBroken)).toEqual([]);
  expect(links.filter(({ anchor }) => anchor).length).toBeGreaterThan(50);
});

test('the index lists every page, and some page shows each picture', () => {
  const isLinked = (path) =>
    links.some(({ page, target }) => target === path && (page === 'docs/README.md' || !path.endsWith('.md')));
  const files = inDocs.filter((path) => /\.\w+$/.test(path) && path !== 'docs/README.md');
  expect(files.filter((path) => !isLinked(path))).toEqual([]);
});
