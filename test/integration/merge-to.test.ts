// Merging in a job, which has only the one file that was uploaded for it.
import { existsSync, readdirSync, readFileSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { dashboard } from '../support/fixtures';
import { pydataPath } from '../support/machine.js';
import { pydata, r } from '../support/readers';

const text = (path) => readFileSync(path, 'utf8');

test('each format is merged where the chunks lie, and nothing is fetched', async () => {
  const app = dashboard();
  app.write(
    'make.py',
    `import os, sys, json, numpy as np, pandas as pd, xarray as xr
n = int(os.environ['CHUNK_N']); os.chdir(os.environ['CHUNK_OUT'])
np.save('a.npy', [n, n])
xr.Dataset({'v': ('x', [n, 10. * n])}).to_netcdf('b.nc')
pd.DataFrame({'v': [n]}).to_parquet('c.parquet')
with open('d.json', 'w') as f: json.dump({'loss': n / 2}, f)`,
  );
  const files = { a: 'a.npy', b: 'b.nc', c: 'c.parquet', d: 'd.json', e: 'e.rds' };
  const outputs = Object.entries(files).map(([name, file]) => [
    name,
    { file, mergeTo: `~/project/${file.replace('json', 'csv')}` },
  ]);
  const id = await app.submit({
    name: 'formats',
    axes: { n: { count: 2 } },
    upload: ['make.py'],
    command: `${pydataPath} make.py; Rscript -e "saveRDS(c($CHUNK_N, 0), '$CHUNK_OUT/e.rds', compress = 'xz')"`,
    outputs: Object.fromEntries(outputs),
  });
  const { mergedTo } = await app.json('collect', id);
  expect(mergedTo.map(({ state }) => state)).toEqual(Array(5).fill('done'));
  const project = `${app.folder}/project`;
  const read = `import pandas as pd, xarray as xr
print(np.load('a.npy').sum(), xr.load_dataset('b.nc').v.sel(n=2).values.tolist(), pd.read_parquet('c.parquet').v.tolist())`;
  expect([pydata(project, read), text(`${project}/d.csv`), r(project, 'cat(readRDS("e.rds"))')]).toEqual([
    '6 [2.0, 20.0] [1, 2]',
    'n,loss\n1,0.5\n2,1.0\n',
    '1 0 2 0',
  ]);
  expect(readdirSync(project).length).toBe(5);
  expect(await app.run(id)).toMatchObject({ total: 2, collection: { fetched: 0 }, merge: { state: 'done' } });
  expect(existsSync(`${app.home}/outputs/${id}/chunks`)).toBe(false);
});

test('it has the checks of collect, and loses no file that is in its way', async () => {
  const app = dashboard();
  const target = app.write('all.csv', 'precious\n');
  const odd = app.write('odd', '');
  const id = await app.submit({
    name: 'checks',
    axes: { n: { count: 3 } },
    command:
      'if [ $CHUNK_N = 2 -a -e ~/odd ]; then printf "v\\n1,2,3\\n"; else printf "v\\n$CHUNK_N\\n"; fi >$CHUNK_OUT/x.csv',
    outputs: { x: { file: 'x.csv', mergeTo: target } },
  });
  expect(await app.rested(id)).toMatchObject({
    state: 'failed',
    counts: { done: 3 },
    warnings: [expect.stringContaining('all.csv exists already')],
    notice: expect.stringMatching(/^The merge on the cluster has failed.*all.csv was not written. Chunk n=2/),
  });
  expect([(await app.cli('collect', id)).code, text(target)]).toEqual([1, 'precious\n']);
  expect((await app.api(`/runs/${id}/losses`))[0].text).toContain('have not been merged on the cluster');

  rmSync(odd);
  await app.json('resume', id, '--redo', '--only', 2);
  expect([(await app.rested(id)).state, text(target), text(`${target}.earlier1`)]).toEqual([
    'done',
    'n,v\n1,1\n2,2\n3,3\n',
    'precious\n',
  ]);

  const { run } = (await app.api(`/runs/${id}/collection`)).mergedTo[0];
  const { folder } = await app.run(id);
  writeFileSync(`${folder}/_chunkwatch/out/0/3.1/x.csv`, 'v\n7\n');
  await app.json('resume', run, '--redo');
  expect((await app.rested(id)).notice).toContain('Chunk n=3: its output "x" has changed since the job wrote it');

  await app.json('skip', id, '--only', 3);
  expect((await app.cli('collect', id)).stdout).toContain('has gaps at the skipped chunk n=3');
  expect([text(target), existsSync(`${target}.earlier2`)]).toEqual(['n,v\n1,1\n2,2\n3,\n', false]);
  const clean = async () => (await app.cli('clean', '--older-than', '0.001s', '--yes')).stderr;
  for (const [spoil, since] of [
    [truncateSync, 'changed or overwritten since'],
    [rmSync, 'moved or deleted since'],
  ]) {
    spoil(target);
    expect(await app.cli('collect', id)).toMatchObject({ code: 1, stdout: expect.stringContaining(since) });
    expect(await clean()).toContain('all.csv has been moved, changed or deleted');
  }
  await app.json('skip', run);
  expect([await clean(), existsSync(folder)]).toEqual([expect.stringContaining('have not been merged'), true]);
  await app.json('resume', run);
  await app.rested(id);
  await clean();
  expect([text(target), existsSync(folder)]).toEqual(['n,v\n1,1\n2,2\n3,\n', false]);
});

test('without a Node that will do, it says so before anything is sent', async () => {
  const app = dashboard();
  const file = app.write('run.yaml', 'name: x\ncommand: a\noutputs:\n  x: {file: x.csv, mergeTo: ~/x.csv}\n');
  const old = app.write('old/node', '#!/bin/sh\necho v18.20.4\n', 0o755);
  for (const [node, why] of [
    ['~/old/node', `${old} is v18.20.4`],
    ['/nowhere/node', 'there is no /nowhere/node'],
  ]) {
    app.configure({ local: { node } });
    const said = `"mergeTo" needs Node 20.19 or later on local, and ${why}.`;
    expect(await app.cli('submit', file)).toMatchObject({
      code: 2,
      stderr: expect.stringContaining(`run.yaml:4: outputs.x.mergeTo: ${said}`),
    });
    expect(await app.cli('doctor', 'local')).toMatchObject({ code: 1, stdout: expect.stringContaining(said) });
  }
  expect(await app.json('status')).toEqual([]);
});
