import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { dashboard, labDashboard } from '../support/fixtures';
import { lab } from '../support/machine.js';
import { runProgram } from '../support/programs';
import { pydata, python, r } from '../support/readers';
import { until } from '../support/until';
import { median, megabytes, race, report } from './measure';

const rested = (app, id) =>
  until(
    () => app.api(`/runs/${id}`),
    ({ state }) => state === 'done',
    600_000,
  );

/** A finished and fetched run, whose every chunk gave this file. */
async function runOf(app, file, axes, along) {
  const id = await app.submit({
    name: 'bench',
    axes,
    jobs: 4,
    command: `ln ${app.folder}/${file} "$CHUNK_OUT"`,
    outputs: { x: { file, along } },
  });
  await rested(app, id);
  const collect = async () => (await app.json('collect', id)).results.at(-1);
  const afresh = { prepare: () => (rmSync(join(app.home, 'outputs', id, file), { force: true }), collect) };
  return { id, chunks: join(app.home, 'outputs', id, 'chunks/x'), collect, afresh };
}

/** Collects in a new server, and gives what that adds to its peak memory. */
async function collectedAlone(app, run) {
  await app.cli('stop');
  await app.cli('status');
  const before = megabytes(app.server.pid, 'VmRSS');
  const result = await run.collect();
  return { result, added: megabytes(app.server.pid, 'VmHWM') - before };
}

test('1,600 RDS chunks', async () => {
  const app = dashboard();
  r(app.folder, 'saveRDS(array(runif(1e4), c(a = 100, b = 100)), "x.rds")');
  const grid = await runOf(app, 'x.rds', { a: { count: 40 }, b: { count: 40 } }, {});
  const line = await runOf(app, 'x.rds', { a: { count: 1600 } }, {});
  const tenth = await runOf(app, 'x.rds', { a: { count: 160 } }, {});
  const read = () => r(grid.chunks, 'for (file in dir()) readRDS(file)');
  const [square, along, few, baseline] = await race([grid.afresh, line.afresh, tenth.afresh, read], 5);
  report('RDS, square grid, against R only reading', square, baseline, 1);
  report('RDS, along one dimension, against R only reading', along, baseline, 1);
  report('RDS, 1,600 chunks against 160', along, few, 12);
  expect((await line.collect()).shape).toEqual([160_000, 100]);
});

test.each([
  ['along the first dimension', [125, 10_000], 0, 0.8],
  ['along the last', [12_500, 100], 1, 1],
  ['along the last, 10 wide', [125_000, 10], 1, 1],
])('1 GB of .npy %s', async (name, shape, axis, target) => {
  const app = dashboard();
  python(app.folder, `np.save('x.npy', np.random.rand(${shape}))`);
  const run = await runOf(app, 'x.npy', { n: { count: 100 } }, { n: axis });
  const out = join(app.folder, 'numpy.npy');
  const numpy = () =>
    python(run.chunks, `np.save(a[0], np.concatenate([np.load(f'{i + 1}.npy') for i in range(100)], ${axis}))`, out);
  const [ours, baseline] = await race([run.afresh, { prepare: () => (rmSync(out, { force: true }), numpy) }]);
  report(`.npy ${name}, against NumPy`, ours, baseline, target);
  expect(runProgram('cmp', [out, (await run.collect()).path], { encoding: 'utf8' })).toBe('');
});

const writers = {
  npy: (folder, rows) => python(folder, `np.save('x.npy', np.random.rand(${rows}, 5000))`),
  rds: (folder, rows) =>
    r(folder, `saveRDS(array(sample(9, ${rows} * 5000, TRUE) + 0.5, c(n = ${rows}, m = 5000)), "x.rds")`),
  nc: (folder, rows) =>
    python(
      folder,
      `import netCDF4
with netCDF4.Dataset('x.nc', 'w') as file:
    file.createDimension('n', ${rows}); file.createDimension('m', 5000)
    file.createVariable('v', 'f8', ('n', 'm'))[:] = np.random.rand(${rows}, 5000)`,
    ),
};

test.each(['npy', 'nc'])('ten times the chunks, as .%s', async (format) => {
  const app = dashboard();
  writers[format](app.folder, 2);
  const [few, many] = [
    await runOf(app, `x.${format}`, { n: { count: 100 } }, { n: 0 }),
    await runOf(app, `x.${format}`, { n: { count: 1000 } }, { n: 0 }),
  ];
  const [ours, baseline] = await race([many.afresh, few.afresh]);
  report(`.${format}, 1,000 chunks against 100`, ours, baseline, 12);
  expect((await many.collect()).shape).toEqual([2000, 5000]);
});

test.each(Object.keys(writers))('a result of 4 GB, as .%s', async (format) => {
  const app = dashboard();
  writers[format](app.folder, 1000);
  const run = await runOf(app, `x.${format}`, { n: { count: 100 } }, { n: 0 });
  const { result, added } = await collectedAlone(app, run);
  expect(result.bytes).toBeGreaterThan(4e9);
  report(`.${format}, memory added by 4 GB, against the allowance`, added, 250, 1, 'MB');
});

const frame = (rows) => `import pandas as pd
random = np.random.default_rng(1)
frame = pd.DataFrame(random.random((${rows}, 4)), columns=list('abcd'))
frame['count'] = random.integers(10**6, size=${rows})
frame['site'] = random.choice(['Oslo', 'Bern', 'Paris, Texas'], ${rows})`;

/** It also prints its peak memory, in MB, beyond that of the imports. */
const pandasStack = `import pandas as pd, resource
peak = lambda: resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
before = peak()
pd.concat({i: pd.read_csv(f'{i}.csv') for i in range(1, 101)}, names=['n', None]).droplevel(1).to_csv(a[0])
print(peak() - before)`;

test('1 GB of CSV', async () => {
  const app = dashboard();
  pydata(app.folder, `${frame(110_000)}\nframe.to_csv('x.csv', index=False)`);
  const run = await runOf(app, 'x.csv', { n: { count: 100 } }, {});
  const out = join(app.folder, 'pandas.csv');
  let pandasAdded;
  const pandas = () => (pandasAdded = Number(pydata(run.chunks, pandasStack, out)));
  const [ours, baseline] = await race([run.afresh, pandas], 1);
  report('CSV, against pandas', ours, baseline);
  const { result, added } = await collectedAlone(app, run);
  report('CSV, memory added by 1 GB, against the allowance', added, 250, 1, 'MB');
  report('CSV, memory added, against pandas', added, pandasAdded, null, 'MB');
  expect(result.bytes).toBeGreaterThan(1e9);
  // pandas' default parser may change a float's last digit.
  const withoutFloats = (path) => runProgram('sh', ['-c', 'cut -d, -f1,6- "$0" | cksum', path], { encoding: 'utf8' });
  expect(withoutFloats(result.path)).toBe(withoutFloats(out));
});

test('1 GB of Parquet', async () => {
  const app = dashboard();
  pydata(app.folder, `${frame(250_000)}\nframe.to_parquet('x.parquet')`);
  const { result, added } = await collectedAlone(app, await runOf(app, 'x.parquet', { n: { count: 100 } }, {}));
  report('Parquet, memory added by 1 GB, against the allowance', added, 250, 1, 'MB');
  expect(result.bytes).toBeGreaterThan(1e9);
  const last = `import pandas as pd
print(pd.read_parquet(a[0], filters=[('n', '==', 100)]).drop(columns='n').equals(pd.read_parquet('x.parquet')))`;
  expect(pydata(app.folder, last, result.path)).toBe('True');
});

// Alone: npm run bench -- test/bench/collect.test.ts -t fetching
test.each([
  ['2,000 small files', 100, 20, '10K'],
  ['one file of 500 MB', 1, 1, '500M'],
])('fetching %s', async (name, count, each, size) => {
  const { app } = labDashboard('slurm');
  const names = Array.from({ length: each }, (_, i) => `f${i}`);
  const command = `for name in ${names.join(' ')}; do head -c ${size} /dev/urandom >"$CHUNK_OUT/$name"; done`;
  const outputs = Object.fromEntries(names.map((file) => [file, file]));
  let run;
  const ours = async () => {
    run = await rested(
      app,
      await app.submit({
        name: 'fetch',
        cluster: 'lab',
        axes: { n: { count } },
        jobs: 4,
        fetch: 'later',
        command,
        outputs,
      }),
    );
    runProgram('sync');
    await app.json('collect', run.id);
    return (await app.json('profile', run.id)).totals.transferBack;
  };
  const ssh = `ssh -p ${lab.port} -i ${lab.key} -o UserKnownHostsFile=${lab.knownHosts}`;
  const copy = join(app.folder, 'copy');
  const rsync = () =>
    runProgram('rsync', ['-r', '-e', ssh, `${lab.user}@127.0.0.1:${run.folder}/_chunkwatch/out`, copy]);
  const [fetches, baselines] = [[], []];
  for (let round = 0; round < 3; round++) {
    fetches.push(await ours());
    baselines.push(...(await race([{ prepare: () => (rmSync(copy, { recursive: true, force: true }), rsync) }], 1)));
  }
  report(`Fetching ${name}, against rsync`, median(fetches), median(baselines), 1.2);
  expect((await app.api(`/runs/${run.id}`)).collection.fetched).toBe(count);
});
