// A preview is the same slice of the result, as the user's own tool reads that.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { preview } from '../../server/collect/preview';
import { counted, mergeFiles, mergeJob, pydata, r, scratch } from '../support/readers';

const pixelsOf = ({ values }) =>
  [...new Float32Array(new Uint8Array(Buffer.from(values, 'base64')).buffer)].map((one) =>
    Number.isNaN(one) ? null : one,
  );

test('of random arrays, cut along any of their dimensions, with gaps', async () => {
  const folder = scratch();
  pydata(
    folder,
    `import itertools, netCDF4
rng, cases = np.random.default_rng(3), []
for case in range(40):
    kind = ['npy', 'nc'][case % 2]
    shape = rng.permutation([3, 5, 9, 12])[:rng.integers(2, 5)]
    whole = rng.integers(0, 999, shape).astype('f4')
    cut = rng.permutation(len(shape))[:3]
    files = []
    for at in itertools.product(range(3), repeat=len(cut)):
        part = whole
        for dimension, i in zip(cut, at[::-1]): part = np.array_split(part, 3, dimension)[i]
        files.append(f'{case}-{len(files)}.{kind}')
        if kind == 'npy': np.save(files[-1], np.asarray(part, order='CF'[case % 4 // 2])); continue
        with netCDF4.Dataset(files[-1], 'w') as file:
            for i, length in enumerate(part.shape): file.createDimension(f'd{i}', length)
            file.createVariable('v', 'f4', list(file.dimensions))[...] = np.ma.masked_less(part, 50)
    if len(cut) > 1 and case % 3 == 0: files[1] = None
    cases.append({'files': files, 'cut': cut.tolist()})
json.dump(cases, open('cases.json', 'w'))`,
  );
  const shown = [];
  for (const [i, { files, cut }] of JSON.parse(readFileSync(join(folder, 'cases.json'), 'utf8')).entries()) {
    const options = {
      folder,
      name: `merged${i}`,
      partial: true,
      along: Object.fromEntries(cut.map((one) => [`by${one}`, String(one)])),
    };
    const parts = [files.map((file) => file && join(folder, file)), cut.map((one) => counted(`by${one}`, 3)), options];
    const { path } = await mergeFiles(...parts);
    const map = await preview(mergeJob(...parts));
    shown.push({ path, sides: [map.height, map.width], pixels: pixelsOf(map) });
  }
  // No two dimensions have one length, so the picture's sides name them.
  const slices = pydata(
    folder,
    `import netCDF4
def cut(path, sides):
    whole = np.load(path) if path.endswith('npy') else netCDF4.Dataset(path)['v'][:].filled(np.nan)
    plane = whole[tuple(slice(None) if length in sides else 0 for length in whole.shape)]
    return [None if np.isnan(value) else float(value) for value in (plane if list(plane.shape) == sides else plane.T).flat]
print(json.dumps([cut(*one) for one in json.loads(a[0])]))`,
    JSON.stringify(shown.map(({ path, sides }) => [path, sides])),
  );
  expect(shown.map(({ pixels }) => pixels)).toEqual(JSON.parse(slices));
});

test('of a run with more chunks than it reads, where the picture runs along the last axis', async () => {
  const folder = scratch();
  pydata(folder, "for i in range(12): np.save(f'{i}.npy', np.array(float(i)))");
  const axes = [counted('a', 2), counted('b', 3), counted('c', 4), counted('d', 300)];
  const files = Array.from({ length: 7200 }, (_, i) => join(folder, `${Math.floor(i / 24) % 12}.npy`));
  const map = await preview(mergeJob(files, axes));
  expect([map.caption, pixelsOf(map).slice(-300)]).toEqual([
    'merged: 300 d across, 4 c down, at the first index of the other dimensions',
    Array.from({ length: 300 }, (_, i) => i % 12),
  ]);
});

test.each(['csv', 'json', 'parquet', 'rds'])('of %s tables', async (kind) => {
  const folder = scratch();
  const table = "pd.DataFrame({'x': [i + .5] * 9, 'word': ['a,b'] * 9})";
  const write = {
    csv: 'to_csv(path, index=False)',
    json: "to_json(path, orient='records')",
    parquet: "to_parquet(path, compression='zstd')",
  };
  if (kind === 'rds')
    r(folder, 'for (i in 0:3) saveRDS(data.frame(x = rep(i + .5, 9), word = factor("a,b")), paste0(i, ".rds"))');
  else pydata(folder, `import pandas as pd\nfor i in range(4): path = f'{i}.${kind}'; ${table}.${write[kind]}`);
  const parts = [
    [0, null, 2, 3].map((i) => (i === null ? i : join(folder, `${i}.${kind}`))),
    [counted('n', 4)],
    { folder, partial: true },
  ];
  const { path } = await mergeFiles(...parts);
  const read = kind === 'parquet' ? 'read_parquet' : 'read_csv';
  const expected =
    kind === 'rds'
      ? r(folder, 'write.table(head(readRDS(a[1]), 20), quote = FALSE, sep = "|", row.names = FALSE)', path)
      : pydata(folder, `import pandas as pd\nprint(pd.${read}(a[0]).head(20).to_csv(sep='|', index=False))`, path);
  expect((await preview(mergeJob(...parts))).rows.map((row) => row.join('|')).join('\n')).toBe(expected);
});
