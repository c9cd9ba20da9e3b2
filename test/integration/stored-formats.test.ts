// What earlier versions stored must open in every later one. A fixture is never rewritten; a new format gets a new one.
import { execFileSync } from 'node:child_process';
import { readFileSync, rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { dashboard } from '../support/fixtures';
import { fixture } from '../support/readers';

function withFormat1() {
  const app = dashboard();
  execFileSync('tar', ['--no-same-owner', '-xzf', fixture('format-1.tar.gz'), '-C', app.folder]);
  return app;
}

const history = ({ chunks }) =>
  chunks.map(({ attempts }) => attempts.map(({ state, metrics }) => `${state} ${metrics.square}`).join(', '));
const expected = ['done 1', 'failed 4, done 4', 'done 9'];

test('a database of format 1 opens whole', async () => {
  const app = withFormat1();
  const run = await app.json('status', 'stored', '--chunks');
  expect([history(run), run.collection.merged]).toEqual([expected, true]);
  expect((await app.json('profile', 'stored')).phases.count.count).toBe(3);
  expect((await app.api('/runs/stored/events')).map(({ text }) => text)).toContain('Resumed 1 chunk (2).');
});

test('a run folder of format 1 is adopted whole', async () => {
  const app = withFormat1();
  rmSync(`${app.home}/chunkwatch.db`);
  const { id } = await app.json('adopt', 'folder');
  const { results } = await app.json('collect', id);
  expect([history(await app.run(id)), readFileSync(results[0].path, 'utf8')]).toEqual([
    expected,
    'n,square\n1,1\n2,4\n3,9\n',
  ]);
  expect((await app.cli('logs', id, 3)).stdout).toBe('chunk 3\n');
});
