// NetCDF that is awkward to join, as xarray, netCDF4 and R read the result.
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { counted, mergeFiles, pydata, r, scratch, valued } from '../support/readers';

const imports = 'import xarray as xr, pandas as pd, netCDF4\n';

/** `write` is Python that makes chunk `i` at `path`. `missing` counts from 0. */
async function merged(write, axes, { missing = [], ...options } = {}) {
  const folder = scratch();
  const count = axes.reduce((all, axis) => all * (axis.count ?? axis.values.length), 1);
  pydata(folder, `${imports}for i in range(${count}):\n  path = f'{i}.nc'\n${write.trim().replace(/^/gm, '  ')}`);
  const files = Array.from({ length: count }, (_, i) => (missing.includes(i) ? null : join(folder, `${i}.nc`)));
  const result = await mergeFiles(files, axes, { folder, partial: missing.length > 0, ...options });
  const read = (script) => pydata(folder, `${imports}ds = xr.load_dataset('merged.nc')\n${script}`);
  const readInR = (script) =>
    r(folder, `file <- ncdf4::nc_open("merged.nc"); get <- function(name) ncdf4::ncvar_get(file, name)\n${script}`);
  return { ...result, read, readInR };
}

const years = valued('year', [1995, 1996, 1997]);
const yearly = (frequency, more = '') => `
time = xr.date_range(f'{1995 + i}-01-01', f'{1995 + i}-12-30', freq='${frequency}'${more})
xr.Dataset({'v': ('time', np.full(len(time), 1995. + i))}, {'time': time}).to_netcdf(path)`;
const byTime = { along: { year: 'time' }, missing: [1] };

test('a missing leap year takes its length from the days around it', async () => {
  const { read, warnings } = await merged(yearly('D').replace('12-30', '12-31'), [years], byTime);
  expect(
    read(
      'print(ds.sizes["time"], int(ds.v.isnull().sum()), int(ds.time.isnull().sum()), str(ds.time.values[731])[:10])',
    ),
  ).toBe('1096 366 366 1997-01-01');
  expect(warnings).toEqual([]);
});

test('where the steps are uneven, the length of a gap is said to be assumed', async () => {
  const { warnings } = await merged(yearly('MS'), [years], byTime);
  expect(warnings).toEqual([
    'No chunk shows how long the gap at year 1996 is along "time", so 12 is assumed. If that is wrong, all that follows the first 12 lies shifted along it.',
  ]);
});

test('in a calendar that has no missing date, those of a gap are estimated, and its data are missing', async () => {
  const { read, warnings } = await merged(yearly('D', ", calendar='360_day'"), [years], byTime);
  expect(read('print(ds.sizes["time"], int(ds.v.sel(time="1996").isnull().sum()), ds.time.values[360])')).toBe(
    '1080 360 1996-01-01 00:00:00',
  );
  expect(warnings).toEqual([expect.stringContaining('"time" is estimated')]);
});

test('a gap is missing for every reader, whatever the chunks say of fill values, and no real value becomes one', async () => {
  const { read, readInR } = await merged(
    `
with netCDF4.Dataset(path, 'w') as file:
  file.createDimension('x', 2)
  file.createVariable('x', 'i4', 'x')[:] = [2 * i, 2 * i + 1]
  for name, kind in dict(plain='f4', only='f4', both='f8', whole='i4', byte='u1').items():
    variable = file.createVariable(name, kind, 'x', fill_value=-1 if name == 'both' else None)
    if name in ('only', 'both'): variable.missing_value = np.array(-2, kind)
    variable[:] = [1, 255]`,
    [counted('x', 3)],
    { missing: [1] },
  );
  const names = "['x', 'plain', 'only', 'both', 'whole', 'byte']";
  const script = `file = netCDF4.Dataset('merged.nc')
print({''.join(str(int(gap)) for gap in gaps) for name in ${names} for gaps in (ds[name].isnull().values, np.ma.getmaskarray(file[name][:]))}, ds.byte.values[1])`;
  expect(read(script)).toBe("{'001100'} 255.0");
  expect(
    readInR(`cat(unique(sapply(c(${names.slice(1, -1)}), function(name) paste(+is.na(get(name)), collapse = ""))))`),
  ).toBe('001100');
});

test("netCDF4's masked shorts stay missing when their type is widened, and the doubt is named", async () => {
  const { read, warnings } = await merged(
    `
with netCDF4.Dataset(path, 'w') as file:
  file.createDimension('x', 2)
  file.createVariable('x', 'f8', 'x')[:] = [2 * i, 2 * i + 1]
  file.createVariable('v', 'i2', 'x')[:] = np.ma.array([i, 0], mask=[0, 1])
  file.createVariable('pixel', 'u2', 'x')[:] = [1, 65535]
  file.createVariable('sure', 'u2', 'x')[:] = [1, 2]`,
    [counted('x', 3)],
    { missing: [1] },
  );
  expect(read("print(netCDF4.Dataset('merged.nc')['v'][:], ds.pixel.values[1])")).toBe('[0 -- -- -- 2 --] 65535.0');
  expect(warnings.toSorted()).toEqual([
    expect.stringMatching(/^"pixel" holds 65535.*taken as a number/),
    expect.stringMatching(/^"v" holds -32767.*taken as missing/),
  ]);
});

test('each start date keeps its own times, also beside a gap', async () => {
  const { read, readInR } = await merged(
    `
time = pd.date_range(f'{1994 + i // 2}-11-01', periods=2)
xr.Dataset({'v': (('time', 'lon'), [[i], [i]])}, {'time': time, 'lon': [10. * (i % 2)]}).to_netcdf(path)`,
    [counted('lon', 2), valued('sdate', [1994, 1995, 1996])],
    { missing: [2] },
  );
  expect(read('print(*ds.v.dims, *ds.time.dt.year.values[0], *ds.v.sel(sdate=1995).values[0])')).toBe(
    'time_index lon sdate 1994 1995 1996 nan 3.0',
  );
  expect(readInR('cat(get("time")[, 1])')).toMatch(/0 365 731$/);
});

test('a single time in each chunk becomes the dimension that they are joined along', async () => {
  const { read } = await merged(
    "xr.Dataset({'v': ('x', [i, i])}, {'time': pd.Timestamp(1995 + i, 7, 1)}).to_netcdf(path)",
    [years],
    { along: { year: 'time' } },
  );
  expect(read('print(*ds.v.sel(time="1996-07-01").values, *ds.time.dt.year.values)')).toBe('1 1 1995 1996 1997');
});

test.each([
  ['[2 * i, 2 * i + 1, 2 * i + 2]', 'repeats: chunk t=1 and chunk t=2 both have 2'],
  ['[[0, 1, 2], [6, 7, 8], [3, 4, 5]][i]', 'turns back: chunk t=2 ends at 8, and chunk t=3 begins at 3'],
  ['[9 - 3 * i, 8 - 3 * i, 7 - 3 * i]', null],
])('the coordinate %s', async (values, warning) => {
  const { warnings } = await merged(`xr.Dataset({'v': ('t', [i] * 3)}, {'t': ${values}}).to_netcdf(path)`, [
    counted('t', 3),
  ]);
  expect(warnings).toEqual(warning ? [expect.stringContaining(`"t" ${warning}`)] : []);
});

test.each(['NETCDF4', 'NETCDF3_CLASSIC'])(
  'names as characters, and records that were never written, in %s',
  async (format) => {
    const write = `
with netCDF4.Dataset(path, 'w', format='${format}') as file:
  for name, length in ('time', None), ('station', 2), ('n', 4): file.createDimension(name, length)
  file.createVariable('station', 'S1', ('station', 'n'))[:] = np.array([f'A{i * JOINED}', 'Bern'[:4 - i * JOINED]], 'S4').view('S1').reshape(2, 4)
  file.createVariable('v', 'f4', ('time', 'station'))[:] = np.full((3, 2), i)
  file.createVariable('unused', 'f4', 'time')`;
    const script =
      "print(*ds.station.values.astype(str), *ds.v.shape, netCDF4.Dataset('merged.nc')['unused'][:].count())";
    const along = await merged(write.replaceAll('JOINED', '1'), [counted('station', 2)]);
    const across = await merged(write.replaceAll('JOINED', '0'), [counted('member', 2)]);
    expect([along.read(script), across.read(script)]).toEqual(['A0 Bern A1 Ber 3 4 0', 'A0 Bern 3 2 2 0']);
    expect(along.readInR('cat(get("v")[, 1])')).toBe('0 0 1 1');
  },
);

const withV = (attributes, more = '') =>
  `xr.Dataset({'v': ('x', np.zeros(500), ${attributes})}${more}).to_netcdf(path)`;

test.each([
  [
    'other units',
    withV("{'units': ['K', 'K', 'degC'][i]}"),
    '3',
    'has "degC" as v:units, where chunk x=1 has "K" as v:units',
  ],
  [
    'another calendar',
    withV("{'units': 'days since 2000-1-1', 'calendar': ['noleap', '365_day', '360_day'][i]}"),
    '3',
    'the 360_day calendar',
  ],
  [
    'months from other origins',
    withV("{'units': f'months since {2000 + i // 2}-1-1'}"),
    '3',
    '"months since 2001-1-1" as v:units',
  ],
  ['other flags', withV("{'flag_meanings': ['a b', 'a b', 'b a'][i]}"), '3', '"b a" as v:flag_meanings'],
  ['another grid', withV('{}', ", {'y': [0., 1. + i // 2]}"), '3', 'has other values of "y" than chunk x=1'],
  [
    'a further variable',
    withV('{}', ", {'h': 2} if i == 2 else {}"),
    '3',
    'has the variable h(), which chunk x=1 lacks',
  ],
  [
    'zstd',
    withV('{}').replace('(path', "(path, encoding={'v': {'compression': 'zstd'}}"),
    '1-3',
    'compressed with zstd',
  ],
  [
    'bzip2',
    withV('{}').replace('(path', "(path, encoding={'v': {'compression': 'bzip2'}}"),
    '1-3',
    'compressed with bzip2',
  ],
  ['groups', withV('{}').replace('(path', "(path, group='g'"), '1-3', 'has the group or type "g"'],
])('sound chunks with %s are refused with the cause, and not offered a rerun', async (_, write, chunks, why) => {
  const { path, gaps } = await merged(write, [counted('x', 3)]);
  expect([path, gaps]).toMatchObject([null, [{ chunks, remedy: 'change', why: expect.stringContaining(why) }]]);
});
