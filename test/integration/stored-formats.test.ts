// What earlier versions stored must open in every later one. A fixture is never rewritten; a new format gets a new one.
import { readFileSync, rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { dashboard, states } from '../support/fixtures';
import { runProgram } from '../support/programs';
import { fixture } from '../support/readers';

function withStored(name) {
  const app = dashboard();
  runProgram('tar', ['--no-same-owner', '-xzf', fixture(`${name}.tar.gz`), '-C', app.folder]);
  return app;
}

const history = ({ chunks }) =>
  chunks.map(({ attempts }) => attempts.map(({ state, metrics }) => `${state} ${metrics.square}`).join(', '));
const expected = ['done 1', 'failed 4, done 4', 'done 9'];

test('a database of format 1 opens whole', async () => {
  const app = withStored('format-1');
  const run = await app.json('status', 'stored', '--chunks');
  expect([history(run), run.collection.merged]).toEqual([expected, true]);
  expect((await app.json('profile', 'stored')).phases.count.count).toBe(3);
  expect((await app.api('/runs/stored/events')).map(({ text }) => text)).toContain('Resumed 1 chunk (2).');
});

test('a run folder of format 1 is adopted whole', async () => {
  const app = withStored('format-1');
  rmSync(`${app.home}/chunkwatch.db`);
  const { id } = await app.json('adopt', 'folder');
  const { results } = await app.json('collect', id);
  expect([history(await app.run(id)), readFileSync(results[0].path, 'utf8')]).toEqual([
    expected,
    'n,square\n1,1\n2,4\n3,9\n',
  ]);
  expect((await app.cli('logs', id, 3)).stdout).toBe('chunk 3\n');
});

const withHolds = [
  [...expected, '', ''],
  ['done', 'done', 'done', 'held', 'killed'],
];

test('a database of schema 3 opens whole', async () => {
  const app = withStored('schema-3');
  const run = await app.json('status', 'stored', '--chunks');
  expect([history(run), states(run)]).toEqual(withHolds);
  expect((await app.api('/runs/stored/events')).map(({ type, actor, text }) => `${type}, ${actor}: ${text}`)).toEqual(
    expect.arrayContaining([
      'action, you: Resumed 1 chunk (2).',
      'action, you: Killed 1 chunk (5).',
      expect.stringMatching(/^started, you: .*3 chunks/),
      expect.stringMatching(/^ended, chunkwatch: .*3 done/),
      expect.stringMatching(/^collected, you: .*t\.csv/),
    ]),
  );
});

test('a run folder with holds is adopted with them', async () => {
  const app = withStored('schema-3');
  rmSync(`${app.home}/chunkwatch.db`);
  const run = await app.rested((await app.json('adopt', 'folder')).id);
  expect([history(run), states(run)]).toEqual(withHolds);
});

test('a database of schema 4 opens whole, and knows what its results held', async () => {
  const app = withStored('schema-4');
  const run = await app.json('status', 'stored', '--chunks');
  expect(history(run)).toEqual(expected);
  expect((await app.api('/runs/stored/collection')).results.map(({ name, lacks }) => [name, lacks])).toEqual([
    ['t', null],
    ['note', null],
  ]);
  // The results are not in the fixture.
  expect((await app.api('/runs/stored/losses')).map(({ text }) => text)).toEqual([
    expect.stringMatching(/t\.csv has been moved or deleted/),
    expect.stringMatching(/note has been moved or deleted/),
  ]);
});

test('a run folder with `header`, `as` and `keep` is adopted with them', async () => {
  const app = withStored('schema-4');
  rmSync(`${app.home}/chunkwatch.db`);
  const { results } = await app.json('collect', (await app.json('adopt', 'folder')).id);
  expect(readFileSync(results[0].path, 'utf8')).toBe('n,V1\n1,1\n2,4\n3,9\n');
  expect(readFileSync(`${results[1].path}/note_3.txt`, 'utf8')).toBe('9\n');
});
