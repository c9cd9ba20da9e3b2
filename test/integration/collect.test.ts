// collect, remove and clean, on the local scheduler.
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { open, waitFor } from '../support/dashboard';
import { dashboard, states } from '../support/fixtures';
import { runProgram } from '../support/programs';
import { python } from '../support/readers';
import { until } from '../support/until';

const save = (array) =>
  `/usr/bin/python3 -c 'import sys, numpy as np; n = int(sys.argv[1]); np.save(sys.argv[2], ${array})' $CHUNK_INDEX "$CHUNK_OUT/x.npy"`;
const rows = (count, width, more = {}) => ({
  ...{ name: 'rows', axes: { n: { count } }, command: save(`np.full((1, ${width}), float(n))`) },
  ...{ outputs: { x: { file: 'x.npy', along: { n: 0 } } }, ...more },
});
const firstColumn = (path) => python('.', "print(*np.load(a[0], mmap_mode='r')[:, -1])", path);
const remote = (run, chunk) =>
  runProgram('find', [run.folder, '-name', 'x.npy'], { encoding: 'utf8' })
    .trim()
    .split('\n')
    .find((path) => firstColumn(path) === `${chunk}.0`);

test('of 12 chunks, one cut in half and one deleted are named, rerun and merged', async () => {
  const app = dashboard({ local: { slots: 8, poll: '300ms', filePoll: '200ms', fileLatency: '3s' } });
  const id = await app.submit(rows(12, 100, { fetch: 'later' }));
  const run = await app.rested(id);
  const folder = join(app.home, 'outputs', id);
  expect(existsSync(folder)).toBe(false);
  const [seventh, ninth] = [remote(run, 7), remote(run, 9)];
  truncateSync(seventh, 464);
  rmSync(ninth);

  const refused = await app.cli('collect', id);
  expect(refused).toMatchObject({
    code: 1,
    stdout: expect.stringContaining(`chunkwatch resume ${id} --redo --only 7,9`),
  });
  expect(existsSync(join(folder, 'x.npy'))).toBe(false);
  expect(states(await app.run(id)).slice(6, 9)).toEqual(['failed:output', 'done', 'failed:output']);

  const partial = await app.json('collect', id, '--partial', '--out', 'some');
  expect(partial.gaps).toMatchObject([{ chunks: '7,9' }]);
  expect(firstColumn(join(app.folder, 'some/x.npy'))).toContain('6.0 nan 8.0 nan 10.0');

  await app.json('resume', id, '--redo', '--only', '7,9');
  const { results } = await app.json('collect', id, '--remove');
  expect(firstColumn(results[0].path)).toBe('1.0 2.0 3.0 4.0 5.0 6.0 7.0 8.0 9.0 10.0 11.0 12.0');
  expect([readdirSync(folder), existsSync(join(run.folder, '_chunkwatch/out'))]).toEqual([['x.npy'], false]);
  expect((await app.json('collect', id)).results).toEqual(results);
  expect((await app.json('profile', id)).totals).toMatchObject({
    transferBack: expect.any(Number),
    merge: expect.any(Number),
  });
});

test('--no-wait exits with 3; several outputs merge; a kept one stays; remove and clean delete what they say', async () => {
  const app = dashboard();
  const kept = join(app.folder, 'kept');
  const id = await app.submit({
    ...{ name: 'several', axes: { n: { count: 2 } } },
    command: `${waitFor('go')}; cd "$CHUNK_OUT"; printf 'v\\n%s\\n' $CHUNK_N >t.csv; echo $CHUNK_N | tee note.txt >big.dat`,
    outputs: { t: 't.csv', note: 'note.txt', big: { file: 'big.dat', keep: `${kept}/{n}.dat` } },
  });
  expect((await app.cli('collect', id, '--no-wait')).code).toBe(3);
  expect(await app.cli('remove', id)).toMatchObject({ code: 2, stderr: expect.stringContaining('still active') });
  const run = await app.until(id, ({ counts }) => counts.running === 2);
  expect(await app.json('clean', '--older-than', '1s', '--yes')).toEqual([]);
  open(run, 'go');
  const { results } = await app.json('collect', id);
  expect([
    readFileSync(results[0].path, 'utf8'),
    readdirSync(results[1].path),
    readdirSync(kept),
    results.length,
  ]).toEqual(['n,v\n1,1\n2,2\n', ['1.txt', '2.txt'], ['1.dat', '2.dat'], 2]);

  const { url } = await app.api(`/runs/${id}/outputs/t/link`, {});
  expect(await (await fetch(app.server.url + url)).text()).toBe('n,v\n1,1\n2,2\n');
  expect((await fetch(app.server.url + url)).status).toBe(404);
  await expect(app.api(`/runs/${id}/outputs/..%2F..%2Fserver.json/link`, {})).rejects.toThrow('no merged file');

  expect(await app.json('clean')).toEqual([]);
  await until(
    () => app.json('clean', '--older-than', '1s'),
    (listed) => listed.length === 1,
  );
  expect(existsSync(run.folder)).toBe(true);
  await app.json('clean', '--older-than', '1s', '--yes');
  await app.json('remove', id, '--files');
  expect([
    existsSync(run.folder),
    existsSync(results[0].path),
    readdirSync(kept).length,
    await app.api('/runs'),
  ]).toEqual([false, true, 2, []]);
});

test('kill -9 during a transfer, and during the merge, loses nothing', async () => {
  const app = dashboard();
  const id = await app.submit(rows(3, 12_000_000, { fetch: 'later' }));
  await app.rested(id);
  const folder = join(app.home, 'outputs', id);
  const sees = async (pattern) => {
    // Without a pause, since the moment is short.
    while (!(existsSync(folder) && readdirSync(folder, { recursive: true }).some((name) => pattern.test(name))))
      await new Promise(setImmediate);
  };
  await app.api(`/runs/${id}/collect`, {});
  await sees(/2\.npy\.part$/);
  await app.killServer();
  await Promise.all([sees(/^\.?x\.npy/).then(() => app.killServer()), app.cli('url')]);

  const { results } = await app.json('collect', id);
  expect(python('.', 'x = np.load(a[0]); print(x.shape, *x.min(1), *x.max(1))', results[0].path)).toBe(
    '(3, 12000000) 1.0 2.0 3.0 1.0 2.0 3.0',
  );
  expect(readdirSync(folder, { recursive: true }).filter((name) => /\.part$|scratch/.test(name))).toEqual([]);
  expect((await app.run(id)).chunks.map(({ attempts }) => attempts.length)).toEqual([1, 1, 1]);
});

test('fetching pauses on a disk that is too small, and a merge that fills it loses nothing', async () => {
  // A really small disk, in a mount namespace of the server's own.
  const app = dashboard();
  const outputs = join(app.home, 'outputs');
  mkdirSync(outputs);
  const plain = app.command;
  app.command = [
    'unshare',
    '-rm',
    'sh',
    '-c',
    `mount -t tmpfs -o size=2m tmpfs ${outputs} && exec "$@"`,
    '-',
    ...plain,
  ];
  expect(await app.cli('url')).toMatchObject({ code: 0 });
  app.command = plain;
  onTestFinished(() => rmSync(outputs, { recursive: true, force: true }));

  const large = await app.submit(rows(2, 400_000));
  expect((await app.until(large, ({ notice }) => notice)).notice).toMatch(
    /Fetching is paused: the outputs need about [\d.]+ MB more/,
  );
  const small = await app.submit(rows(2, 90_000));
  expect(await app.cli('collect', small)).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('The disk is full, so no result was written'),
  });
  expect(firstColumn((await app.json('collect', small, '--out', 'roomy')).results[0].path)).toBe('1.0 2.0');
});
