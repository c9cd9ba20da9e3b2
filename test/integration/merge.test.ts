// Merged files, as R, NumPy and netCDF4 read them.
import { readdirSync, readFileSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { counted, fixture, mergeFiles, python, r, scratch } from '../support/readers';

const sameArrays = `
def same(x, y):
    if x.endswith('.npy'):
        x, y = np.load(x), np.load(y)
        assert x.dtype.newbyteorder('=') == y.dtype.newbyteorder('='), (x.dtype, y.dtype)
        assert x.shape == y.shape, (x.shape, y.shape)
        return np.testing.assert_array_equal(x, y)
    import netCDF4
    x, y = netCDF4.Dataset(x), netCDF4.Dataset(y)
    assert x.data_model == 'NETCDF4'
    dimensions = lambda file: [(name, len(one), one.isunlimited()) for name, one in file.dimensions.items()]
    assert dimensions(x) == dimensions(y), (dimensions(x), dimensions(y))
    assert sorted(x.variables) == sorted(y.variables)
    np.testing.assert_equal(x.__dict__, y.__dict__)
    for name in y.variables:
        for file in x, y: file[name].set_auto_maskandscale(False); file[name].set_auto_chartostring(False)
        assert (x[name].dtype, x[name].dimensions) == (y[name].dtype, y[name].dimensions), name
        np.testing.assert_equal(x[name].__dict__, y[name].__dict__)
        np.testing.assert_array_equal(x[name][...], y[name][...], name)
`;

function arraySet(name) {
  const { chunks, splitAxes, splitDimensions } = JSON.parse(
    readFileSync(fixture('arrays', name, 'expected.json'), 'utf8'),
  );
  const [first, second] = (splitAxes ?? splitDimensions).map(String);
  const [rows, columns] = chunks.at(-1).index;
  // The first axis varies fastest.
  return {
    files: chunks.map(({ file }) => fixture('arrays', name, file)),
    axes: [counted('b', columns + 1), counted('a', rows + 1)],
    along: { a: first, b: second },
  };
}

test.each(readdirSync(fixture('arrays')).filter((name) => /^n[pc]/.test(name)))('%s', async (name) => {
  const { files, axes, along } = arraySet(name);
  const { path, gaps } = await mergeFiles(files, axes, { along });
  expect(gaps).toEqual([]);
  const expected = fixture('arrays', name, name.startsWith('npy') ? 'merged.npy' : 'merged.nc');
  expect(python('.', `${sameArrays}\nsame(*a); print('same')`, path, expected)).toBe('same');
});

test('a gap in NetCDF reads as the fill value, and not as 0', async () => {
  const { files, axes, along } = arraySet('nc4-deflate');
  expect((await mergeFiles(files.with(3, null), axes, { along })).path).toBe(null);
  const { path } = await mergeFiles(files.with(3, null), axes, { along, partial: true });
  const script =
    "import netCDF4\ntas = netCDF4.Dataset(a[0])['tas'][:]\nprint(tas.mask[-1, -1, -1], tas.mask.all(), (tas == 0).sum())";
  expect(python('.', script, path)).toBe('True False 0');
});

const casesOf = (folder) => JSON.parse(readFileSync(join(folder, 'cases.json'), 'utf8'));

test('random NumPy and NetCDF arrays, cut at random places, come back', async () => {
  const folder = scratch();
  python(
    folder,
    `
import itertools, json, netCDF4
random, cases = np.random.default_rng(7), []
def save(name, array, case):
    if name.endswith('npy'): return np.save(name, np.asarray(array, order=random.choice(['C', 'F'])))
    with netCDF4.Dataset(name, 'w', format=random.choice(['NETCDF4', 'NETCDF3_64BIT_DATA'])) as file:
        for i, length in enumerate(array.shape): file.createDimension(f'd{i}', length)
        file.createVariable('v', array.dtype, list(file.dimensions))[...] = array
for case in range(60):
    kind = 'nc' if case % 3 == 0 else 'npy'
    shape = random.integers(1, 9, random.integers(1, 5))
    whole = (100 * random.random(shape)).astype(random.choice(['f8', 'f4', 'i2', 'u1', 'i8'] + (['>f8', 'c8', 'U3'] if kind == 'npy' else [])))
    cut = random.permutation(len(shape))[:random.integers(1, 4)]
    edges = [sorted({0, shape[d], *random.integers(0, shape[d], 2)}) for d in cut]
    files = []
    for at in itertools.product(*[range(len(one) - 1) for one in edges[::-1]]):
        part = whole
        for d, one, i in zip(cut, edges, at[::-1]): part = part.take(range(one[i], one[i + 1]), d)
        files.append(f'{case}-{len(files)}.{kind}')
        save(files[-1], part, case)
    save(f'whole{case}.{kind}', whole, case)
    cases.append({'files': files, 'cut': cut.tolist(), 'parts': [len(one) - 1 for one in edges]})
json.dump(cases, open('cases.json', 'w'))`,
  );
  for (const [i, { files, cut, parts }] of casesOf(folder).entries()) {
    const along = Object.fromEntries(cut.map((dimension) => [`by${dimension}`, String(dimension)]));
    const axes = cut.map((dimension, axis) => counted(`by${dimension}`, parts[axis]));
    await mergeFiles(
      files.map((file) => join(folder, file)),
      axes,
      { along, folder, name: `merged${i}` },
    );
  }
  const compare =
    "import glob\nprint(len([same(name.replace('whole', 'merged'), name) for name in glob.glob('whole*')]))";
  expect(python(folder, sameArrays + compare)).toBe('60');
});

test('random R arrays, cut at random places and saved in any way, come back identical', async () => {
  const folder = scratch();
  r(
    folder,
    `set.seed(7); cases <- c()
for (case in 1:40) {
  shape <- sample(7, sample(4, 1), TRUE); names(shape) <- letters[seq_along(shape)]
  pool <- list(c(pi, NA, NaN, -Inf, 2), c(1:5, NA), c(TRUE, FALSE, NA), c("a", "NA", NA, "é"), c(1i, NA, 2))[[case %% 5 + 1]]
  whole <- array(sample(pool, prod(shape), TRUE), shape)
  if (case %% 2) dimnames(whole) <- unname(lapply(shape, function(n) paste0("x", seq_len(n))))
  cut <- head(sample(length(shape)), 2)
  parts <- lapply(shape[cut], function(n) split(seq_len(n), cumsum(runif(n) < 0.4)))
  grid <- expand.grid(lapply(parts, seq_along))
  for (row in seq_len(nrow(grid))) {
    index <- lapply(shape, seq_len); index[cut] <- Map(function(one, i) one[[i]], parts, grid[row, , drop = FALSE])
    part <- do.call("[", c(list(whole), unname(index), drop = FALSE))
    part <- array(part, lengths(index), dimnames(part))
    saveRDS(part, sprintf("%d-%d.rds", case, row), version = sample(2:3, 1), compress = sample(list(FALSE, "gzip", "xz", "bzip2"), 1)[[1]])
  }
  saveRDS(whole, sprintf("whole%d.rds", case))
  cases <- c(cases, sprintf("{%s}", paste0('"', names(parts), '":', lengths(parts), collapse = ",")))
}
cat("[", paste(cases, collapse = ","), "]", file = "cases.json")`,
  );
  for (const [i, parts] of casesOf(folder).entries()) {
    const axes = Object.entries(parts).map(([name, count]) => counted(name, count));
    const files = Array.from({ length: axes.reduce((all, { count }) => all * count, 1) }, (_, row) =>
      join(folder, `${i + 1}-${row + 1}.rds`),
    );
    await mergeFiles(files, axes, { folder, name: `merged${i + 1}` });
  }
  const differing =
    'Filter(function(i) !identical(readRDS(paste0("whole", i, ".rds")), readRDS(paste0("merged", i, ".rds"))), 1:40)';
  expect(r(folder, differing)).toBe('integer(0)');
});

test('R chunks widen, ragged ones are padded, and an axis with no dimension becomes one', async () => {
  const folder = scratch();
  r(
    folder,
    'for (i in 1:3) saveRDS(list(array(NA, c(t = 2)), array(1:3, c(t = 3)), array(c(NaN, 0.5), c(t = 2)))[[i]], paste0(i, ".rds"))',
  );
  const axis = { kind: 'values', name: 'year', values: ['1994', '1995', '1996'] };
  await mergeFiles(
    [1, 2, 3].map((i) => join(folder, `${i}.rds`)),
    [axis],
    { folder },
  );
  const expected =
    'array(c(NA, NA, NA, 1:3, NaN, 0.5, NA), c(t = 3, year = 3), list(t = NULL, year = c("1994", "1995", "1996")))';
  expect(r(folder, `identical(readRDS("merged.rds"), ${expected})`)).toBe('[1] TRUE');
});

test('a cut chunk, one of another shape and one of another type are each named, and nothing is written', async () => {
  const [folder, out] = [scratch(), scratch()];
  python(folder, "for i in range(6): np.save(f'{i}.npy', np.ones((2, 4 if i == 2 else 3), 'i4' if i == 3 else 'f8'))");
  const files = [0, 1, 2, 3, 4, 5].map((i) => join(folder, `${i}.npy`));
  truncateSync(files[1], 140);
  const { path, gaps } = await mergeFiles(files, [counted('n', 6)], { along: { n: '0' }, folder: out });
  expect([path, readdirSync(out)]).toEqual([null, []]);
  expect(gaps.map(({ chunks, remedy, why }) => `${chunks} ${remedy}: ${why}`).sort()).toEqual([
    '2 rerun: is cut short: it has 140 bytes, where its header calls for 176',
    '3 change: has 4 along dimension 1, where 3 would fit the others. Make the chunks alike there',
    '4 change: has the type i4, where chunk n=1 has the type f8. Save every chunk with one type, as astype() does',
  ]);
});

test('tables are stacked after their axis columns, with every cell as it was', async () => {
  const folder = scratch();
  const texts = [
    '\uFEFFid,note\r\n007,"a,""b""\nc"\r\n\r\n',
    '"id","note"\n1.50,5" nail',
    'id,note\n',
    'id,other\n1,2\n',
  ];
  const files = texts.map((text, i) => (writeFileSync(join(folder, `${i}.csv`), text), join(folder, `${i}.csv`)));
  const axis = { kind: 'values', name: 'site', values: ['Zürich', '=1,2', 'none', 'odd'] };
  const { path, gaps } = await mergeFiles(files, [axis], { partial: true });
  expect(readFileSync(path, 'utf8')).toBe(`site,id,note\nZürich,007,"a,""b""\nc"\n"'=1,2",1.50,"5"" nail"\nodd,,\n`);
  expect(gaps).toMatchObject([
    {
      chunks: '4',
      remedy: 'change',
      why: expect.stringContaining('"other", where chunk site=Zürich has the column "note"'),
    },
  ]);
});
