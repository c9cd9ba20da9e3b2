// Each value of a chosen slice is the one that the user's own tool finds at the coordinates that are shown.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { preview } from '../../server/collect/preview';
import { dateOf, parseTimeUnits } from '../../server/formats/netcdf/time-units';
import { counted, mergeJob, pydata, python, r, scratch, valued } from '../support/readers';

function numbersOf({ values, doubles }) {
  const { buffer } = new Uint8Array(Buffer.from(doubles ?? values, 'base64'));
  return [...(doubles ? new Float64Array(buffer) : new Float32Array(buffer))];
}

/** Some of its pixels, each with its index and its label along every dimension. */
function pixelsOf(map, every = 1) {
  return numbersOf(map).flatMap((value, i) => {
    const along = (dimension) =>
      dimension === map.across ? i % map.width : dimension === map.down ? Math.floor(i / map.width) : 0;
    const indices = map.dimensions.map((one, dimension) => one.indices[along(dimension)]);
    const labels = map.dimensions.map((one, dimension) => one.labels?.[along(dimension)]);
    return i % every === 0 ? { value: Number.isNaN(value) ? null : value, indices, labels } : [];
  });
}

const slicer = (folder, names, axes, options?) => (choice) =>
  preview({
    ...mergeJob(
      names.map((name) => name && join(folder, name)),
      axes,
      { folder, ...options },
    ),
    choice,
  });

const pairs = (count) =>
  Array.from({ length: count ** 2 }, (_, i) => ({ across: i % count, down: Math.floor(i / count) })).filter(
    ({ across, down }) => across !== down,
  );

test('NumPy: any two dimensions, in either order of memory, also where the map is thinned', async () => {
  const folder = scratch();
  python(
    folder,
    `whole = np.random.default_rng(1).random((3, 1501, 4, 2)); np.save('whole.npy', whole)
for order in 'CF':
    for seed in range(2):
        for i, part in enumerate(np.array_split(whole[..., seed], 3, 1)): np.save(f'{order}{3 * seed + i}.npy', np.asarray(part, order=order))`,
  );
  const pixels = [];
  for (const order of 'CF') {
    const files = [0, 1, 2, 3, 4, 5].map((i) => `${order}${i}.npy`);
    const slice = slicer(folder, files, [counted('x', 3), valued('seed', [7, 42])], { along: { x: '1' } });
    for (const pair of pairs(4)) {
      const map = await slice({ ...pair, at: '2,1234,3,1' });
      expect(map).toMatchObject(pair);
      pixels.push(...pixelsOf(map, map.width * map.height > 50 ? 37 : 1));
    }
    const { dimensions, width } = await slice({ across: 1, down: 0, at: '0,0,99,1' });
    expect([width, ...dimensions.map(({ name }) => name)]).toEqual([640, 'dimension 0', 'x', 'dimension 2', 'seed']);
    expect(dimensions.slice(2)).toMatchObject([{ indices: [3] }, { indices: [1], labels: ['42'] }]);
  }
  writeFileSync(join(folder, 'asked.json'), JSON.stringify(pixels.map(({ indices }) => indices)));
  const script = `import json; whole = np.load('whole.npy'); print([float(whole[tuple(at)]) for at in json.load(open('asked.json'))])`;
  expect(pixels.map(({ value }) => value)).toEqual(JSON.parse(python(folder, script)));
});

test('R: by its dimnames, and by indices from 1', async () => {
  const folder = scratch();
  r(
    folder,
    `whole <- array(c(NA, 2^24 + 1:59L), c(3, 5, 4), list(gene = c("p53", "myc", "ras"), NULL, site = LETTERS[1:4]))
storage.mode(whole) <- "integer"; saveRDS(whole, "whole.rds"); saveRDS(whole[, , 1:2], "1.rds"); saveRDS(whole[, , 3:4], "2.rds")`,
  );
  const slice = slicer(folder, ['1.rds', '2.rds'], [counted('site', 2)]);
  const maps = [await slice({})];
  for (const pair of pairs(3)) maps.push(await slice({ ...pair, at: '1,4,2' }));
  expect(maps[0].dimensions.map(({ name }) => name)).toEqual(['gene', 'dimension 2', 'site']);
  const pixels = maps.flatMap((map) => pixelsOf(map));
  const asked = pixels.map(({ labels, indices }) => `${labels[0]} ${indices[1] + maps[0].firstIndex} ${labels[2]}\n`);
  writeFileSync(join(folder, 'asked.txt'), asked.join(''));
  const script = `whole <- readRDS("whole.rds"); at <- read.table("asked.txt"); cat(mapply(function(i, j, k) whole[i, j, k], at$V1, at$V2, at$V3))`;
  expect(pixels.map(({ value }) => value ?? 'NA').join(' ')).toBe(r(folder, script));
});

test('NetCDF: each variable by its coordinates, which are unknown in a gap, and dates in any calendar', async () => {
  const folder = scratch();
  const dates = pydata(
    folder,
    `import cftime, pandas as pd, xarray as xr
rng = np.random.default_rng(2)
at = {'time': pd.date_range('1999-12-31', periods=6, freq='18h'), 'model': ['ecmwf', 'ukmo'], 'lon': np.arange(900, dtype='f4') / 10}
whole = xr.Dataset({'tas': (list(at), rng.random((6, 2, 900), 'f4'), {'units': 'K'}), 'rain': (['lon', 'time'], rng.integers(0, 999, (900, 6)) / 4)}, at)
whole.rain[5, 1] = np.nan
whole.rain.encoding = {'dtype': 'i2', 'scale_factor': .25, '_FillValue': -1}
whole.to_netcdf('whole.nc')
for i in range(3): whole.isel(time=slice(2 * i, 2 * i + 2)).to_netcdf(f'{i}.nc')
units = 'hours since 1582-01-01 06:00'
hours = [*rng.integers(-4e6, 6e6, 40).tolist(), *range(6570, 6700, 24)]
print(json.dumps([[hour, units, calendar, cftime.num2date(hour, units, calendar).strftime('%Y-%m-%d %H:%M').removesuffix(' 00:00')]
  for hour in hours for calendar in ['standard', 'proleptic_gregorian', 'julian', 'noleap', 'all_leap', '360_day']]))`,
  );
  for (const [hour, units, calendar, date] of JSON.parse(dates))
    expect(dateOf(hour, parseTimeUnits(units, calendar))).toBe(date);

  const slice = slicer(folder, ['0.nc', '1.nc', '2.nc'], [counted('time', 3)]);
  const maps = [await slice({ variable: 'rain' }), await slice({ variable: 'gone', across: 9 })];
  expect(maps[1]).toMatchObject({ variables: ['tas', 'rain'], variable: 'tas', unit: 'K', across: 2, down: 0 });
  for (const pair of pairs(3)) maps.push(await slice({ ...pair, at: '3,1,777' }));
  const pixels = maps.flatMap((map) =>
    pixelsOf(map, map.width * map.height > 50 ? 97 : 1).map(({ value, labels }) => ({
      value,
      asked: [map.variable, map.dimensions.map(({ name }, i) => [name, labels[i]])],
    })),
  );
  writeFileSync(join(folder, 'asked.json'), JSON.stringify(pixels.map(({ asked }) => asked)));
  const script = `import netCDF4, datetime
file = netCDF4.Dataset('whole.nc')
known = {'time': list(netCDF4.num2date(file['time'][:], file['time'].units, only_use_cftime_datetimes=False)), 'model': list(file['model'][:]), 'lon': list(file['lon'][:])}
read = {'time': datetime.datetime.fromisoformat, 'model': str, 'lon': np.float32}
print(json.dumps([np.ma.array(file[name][tuple(known[d].index(read[d](label)) for d, label in at)]).tolist() for name, at in json.load(open('asked.json'))]))`;
  expect(pixels.map(({ value }) => value)).toEqual(JSON.parse(pydata(folder, script)));

  const gappy = await slicer(folder, ['0.nc', null, '2.nc'], [counted('time', 3)])({});
  expect(gappy.dimensions[0].labels).toEqual([
    '1999-12-31',
    '1999-12-31 18:00',
    null,
    null,
    '2000-01-03',
    '2000-01-03 18:00',
  ]);
});

test('a slice that lies beyond the chunks that are read first is read for itself', async () => {
  const folder = scratch();
  python(folder, "for i in range(12): np.save(f'{i}.npy', np.array(float(i)))");
  const files = Array.from({ length: 6000 }, (_, i) => `${(i + Math.floor(i / 6)) % 12}.npy`);
  const map = await slicer(folder, files, [counted('a', 2), counted('b', 3), counted('c', 1000)])({
    across: 0,
    down: 1,
    at: '0,0,990',
  });
  expect(numbersOf(map)).toEqual([6, 7, 8, 9, 10, 11]);
});
