// A run comes back after its folder or the database is lost.
import { copyFileSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { open, waitFor } from '../support/dashboard';
import { dashboard, states } from '../support/fixtures';
import { countStart, linesOf } from '../support/lab';
import { until } from '../support/until';

const quick = { local: { slots: 8, poll: '300ms', filePoll: '200ms', fileLatency: '1s' } };
const startsOf = (run) => linesOf(join(run.folder, 'starts')).sort();

test('a run whose folder was purged comes to rest, and can be ended, removed or run again', async () => {
  const app = dashboard(quick);
  const ledger = join(app.folder, 'ledger');
  app.write('input.txt', 'uploaded');
  const runFile = (name, count) => ({
    name,
    axes: { n: { count } },
    upload: ['input.txt'],
    command: `until [ -e ${app.folder}/go ]; do sleep 0.1; done; echo ${name} $CHUNK_N $(cat input.txt) >>${ledger}`,
  });
  const unwanted = await app.submit(runFile('unwanted', 1));
  const id = await app.submit(runFile('wanted', 2));
  const hasBegun = ({ chunks }) => chunks.every(({ attempts }) => attempts[0]?.startedAt);
  const runs = [await app.until(unwanted, hasBegun), await app.until(id, hasBegun)];
  await app.json('stop');
  app.write('go', '');
  for (const { folder, chunks } of runs) {
    for (const { index } of chunks)
      await until(() => linesOf(`${folder}/_chunkwatch/status/0/${index}.1`).includes('succeeded'));
    rmSync(folder, { recursive: true, maxRetries: 5 });
  }

  await app.json('kill', unwanted);
  await app.rested(unwanted);
  await app.json('remove', unwanted, '--files');
  const run = await app.rested(id);
  expect([states(run), run.notice]).toEqual([['failed:lost', 'failed:lost'], expect.stringContaining('is gone')]);
  expect(await app.json('done', id, '--only', 1)).toMatchObject({ reached: 1 });
  expect(await app.cli('resume', id)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining(`chunkwatch resume ${id} --update`),
  });

  await app.json('resume', id, '--update');
  expect(await app.rested(id)).toMatchObject({ state: 'done', notice: null, stale: null });
  expect(linesOf(ledger).slice(3)).toEqual(['wanted 2 uploaded']);
});

test('an update restores scripts or uploads that alone are missing, also in the home that adopted the run', async () => {
  const first = dashboard(quick);
  first.write('input.txt', 'uploaded');
  const id = await first.submit({ name: 'bare', upload: ['input.txt'], command: `cat input.txt; ${countStart}` });
  const run = await first.rested(id);
  const runAgain = async (app, missing) => {
    rmSync(join(run.folder, missing), { recursive: true });
    await app.json('resume', id, '--redo', '--update');
    expect(await app.rested(id)).toMatchObject({ state: 'done', notice: null });
  };
  await runAgain(first, '_chunkwatch/scripts');
  await first.json('stop');

  const second = dashboard(quick);
  await second.json('adopt', run.folder);
  await second.rested(id);
  await runAgain(second, 'input.txt');
  expect(startsOf(run)).toEqual(['1.1', '1.2', '1.3']);
});

test('after an older database is restored, a resume uses no array number again and doubles no chunk', async () => {
  const app = dashboard(quick);
  const database = join(app.home, 'chunkwatch.db');
  const id = await app.submit({
    name: 'restored',
    axes: { n: { count: 2 } },
    command: `${countStart}; [ $CHUNK_ATTEMPT != 1 ]; ${waitFor('go')}`,
  });
  const run = await app.rested(id);
  await app.json('stop');
  copyFileSync(database, `${database}.backup`);
  await app.json('resume', id, '--only', 1);
  await until(() => startsOf(run).includes('1.2'));
  await app.json('stop');
  const arrays = join(run.folder, '_chunkwatch/arrays');
  const tasks = readFileSync(join(arrays, '2/tasks'), 'utf8');

  copyFileSync(`${database}.backup`, database);
  await app.json('resume', id);
  await app.until(id, ({ counts }) => counts.running === 2);
  open(run, 'go');
  const { chunks } = await app.rested(id);
  expect(chunks.map(({ attempts }) => attempts.map(({ state }) => state).join())).toEqual([
    'failed,done',
    'failed,done',
  ]);
  expect(startsOf(run)).toEqual(['1.1', '1.2', '2.1', '2.2']);
  expect([readdirSync(arrays), readFileSync(join(arrays, '2/tasks'), 'utf8')]).toEqual([['1', '2', '3'], tasks]);
});

test('a damaged database is named and left as it is, and the advice brings its run back', async () => {
  const app = dashboard(quick);
  const database = join(app.home, 'chunkwatch.db');
  const id = await app.submit({ name: 'kept', command: `${countStart}; ${waitFor('go')}` });
  const run = await app.until(id, (seen) => startsOf(seen).length === 1);
  await app.json('stop');
  const whole = readFileSync(database);
  const damages = {
    garbage: Buffer.alloc(whole.length, 'not a database '),
    'cut short': whole.subarray(0, whole.length / 2),
    'damaged in the middle': Buffer.from(whole).fill('x', whole.length / 2, whole.length / 2 + 8192),
    empty: Buffer.alloc(0),
  };
  for (const [how, bytes] of Object.entries(damages)) {
    writeFileSync(database, bytes);
    const { code, stderr } = await app.cli('status');
    expect([code, stderr], how).toEqual([1, expect.stringMatching(`${database} .*chunkwatch adopt FOLDER`)]);
    expect(readFileSync(database).equals(bytes), how).toBe(true);
  }

  // As after a crash.
  writeFileSync(`${database}-wal`, 'recent changes');
  expect((await app.cli('status')).stderr).toContain(`move ${database}-wal away`);

  for (const path of [database, `${database}-wal`]) renameSync(path, `${path}.damaged`);
  expect(await app.json('adopt', join(run.folder, '..'), '--cluster', 'local')).toMatchObject([{ folder: run.folder }]);
  expect(await app.json('adopt', run.folder)).toMatchObject({ id, state: 'running' });
  open(run, 'go');
  expect([states(await app.rested(id)), startsOf(run)]).toEqual([['done'], ['1.1']]);
});
