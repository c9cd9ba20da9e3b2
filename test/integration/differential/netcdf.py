"""`write SEED COUNT` makes NetCDF chunks with xarray and netCDF4. `compare` holds our merges against xarray's concat."""
import json, sys
import cftime, netCDF4, numpy as np, pandas as pd, xarray as xr

CALENDARS = {'standard': ['standard', 'gregorian', 'proleptic_gregorian'], 'noleap': ['noleap', '365_day'],
             'all_leap': ['all_leap', '366_day'], '360_day': ['360_day'], 'julian': ['julian']}
LON = np.arange(0, 60, 10.)
NAMES = ['Oslo', 'Bergen sentrum', 'Å', 'Tromsø', 'Mo', 'Longyearbyen']


def dates(case, year, first, count):
    start = f'{year}-02-20T{case["hour"]:02}'
    return xr.date_range(start, periods=first + count, freq=case['step'], calendar=case['calendar'],
                         use_cftime=case['calendar'] != 'standard')[first:]


def with_xarray(path, case, rng, year, first, count, lon, label):
    edges = dates(case, year, first, count + 1)
    values = rng.normal(280, 9, (count, len(lon)))
    values[rng.random(values.shape) < .15] = np.nan
    ds = xr.Dataset({'tas': (('time', 'lon'), values, {'units': 'K'}),
                     'wet': (('time', 'lon'), rng.integers(0, 256, values.shape).astype('u1' if case['format'] == 'NETCDF4' else 'i2'))},
                    {'time': edges[:-1], 'lon': lon}, {'title': 'test', 'history': f'made as {path}'})
    extras = case['extras']
    if 'bounds' in extras:
        ds['time_bnds'] = ('time', 'bnds'), np.stack([edges[:-1], edges[1:]], 1)
        ds.time.attrs['bounds'] = 'time_bnds'
    if 'scalars' in extras:
        ds = ds.assign_coords(height=2.).assign(runtime=rng.random(), version=3)
    if 'text' in extras:
        ds = ds.assign_coords(place=('lon', [NAMES[int(x) // 10] for x in lon])).assign(host='node' + 'x' * rng.integers(0, 4))
    if 'flags' in extras:
        ds['hot'] = ds.tas > 280
    if 'durations' in extras:
        ds['lead'] = 'time', pd.to_timedelta(rng.integers(0, 9, count), unit=str(rng.choice(['D', 'h'])))
    if label is not None and 'label' in extras:
        ds = ds.assign_coords(member=label)
    encoding = {'none': {}, 'fill': {'_FillValue': rng.choice([-999., 1e20])}, 'missing': {'missing_value': -1., '_FillValue': None},
                'single': {'dtype': rng.choice(['f4', 'f8'])},
                'packed': {'dtype': 'i2', 'scale_factor': .01, 'add_offset': 280., '_FillValue': -32767},
                'repacked': {'dtype': 'i2', 'scale_factor': rng.choice([.01, .02]), 'add_offset': rng.choice([270., 280.]), '_FillValue': -32767}}
    ds.to_netcdf(path, format=case['format'], encoding={'tas': encoding[case['storage']]},
                 unlimited_dims=['time'] if case['unlimited'] else None)


def with_netcdf4(path, case, rng, year, first, count, lon, label):
    calendar = str(rng.choice(CALENDARS[case['calendar']]))
    edges = [cftime.datetime(*date.timetuple()[:6], calendar=calendar) for date in dates(case, year, first, count + 1)]
    units = f'{rng.choice(["days", "hours", "seconds"])} since ' + str(rng.choice(['1850-01-01', f'{year}-1-1 06:00:00', '1970-01-01T00:00:00Z']))
    with netCDF4.Dataset(path, 'w', format=case['format']) as file:
        file.title = 'test'
        for name, length in ('time', None if case['unlimited'] else count), ('lon', len(lon)), ('nv', 2), ('letters', 14):
            file.createDimension(name, length)
        time = file.createVariable('time', 'f8', 'time')
        time.units, time.calendar = units, calendar
        numbers = cftime.date2num(edges, units, calendar)
        time[:] = numbers[:-1]
        file.createVariable('lon', 'f4', 'lon')[:] = lon
        tas = file.createVariable('tas', 'f4', ('time', 'lon'), fill_value=rng.choice([-999., 1e20]) if case['storage'] == 'fill' else None)
        tas.units = 'K'
        if case['storage'] == 'missing':
            tas.missing_value = np.float32(-1)
        values = rng.normal(280, 9, (count, len(lon)))
        tas[:] = np.ma.array(values, mask=(rng.random(values.shape) < .15) & (case['storage'] in ('fill', 'missing')))
        file.createVariable('wet', 'i2', ('time', 'lon'))[:] = rng.integers(0, 256, values.shape)
        if 'bounds' in case['extras']:
            time.bounds = 'time_bnds'
            file.createVariable('time_bnds', 'f8', ('time', 'nv'))[:] = np.stack([numbers[:-1], numbers[1:]], 1)
        if 'scalars' in case['extras']:
            file.createVariable('runtime', 'f8')[...] = rng.random()
        if 'text' in case['extras']:
            place = file.createVariable('place', 'S1', ('lon', 'letters'))
            place[:] = np.array([NAMES[int(x) // 10].encode() for x in lon], 'S14').view('S1').reshape(-1, 14)
        if 'flags' in case['extras']:
            file.createVariable('never_written', 'f4', 'time', fill_value=-1.)


def write(seed, count):
    cases = []
    for number in range(count):
        rng = np.random.default_rng([seed, number])
        pick = lambda *choices: choices[rng.integers(len(choices))]
        case = {'name': f'case{number}', 'join': pick('time', 'time', 'lon', 'member', 'lon time', 'lon sdate', 'time member'),
                'calendar': pick('standard', *CALENDARS), 'step': pick('D', '6h'), 'hour': pick(0, 12), 'unlimited': pick(True, False),
                'format': pick('NETCDF4', 'NETCDF4', 'NETCDF3_64BIT'), 'storage': pick('none', 'fill', 'missing', 'single', 'packed', 'repacked'),
                'extras': [one for one in ['bounds', 'scalars', 'text', 'flags', 'durations', 'label'] if rng.random() < .4]}
        writer = pick(with_xarray, with_xarray, with_netcdf4)
        lengths = rng.integers(2, 7, 3)
        if case['join'] == 'time' and case['unlimited'] and case['calendar'] == 'standard' and rng.random() < .6:
            lengths[rng.integers(3)] = 0
        if 'time' not in case['join']:
            lengths[:] = lengths[0]
        joins = case['join'].split()
        case['files'] = []
        for at in np.ndindex(*[3] * len(joins)):
            at = dict(zip(joins, at[::-1]))
            time = at.get('time', 0)
            lon = LON[[slice(0, 3), slice(3, 5), slice(5, 6)][at['lon']]] if 'lon' in at else LON
            case['files'].append(f'{case["name"]}-{len(case["files"])}.nc')
            writer(case['files'][-1], case, rng, 1999 + at.get('sdate', 1), int(lengths[:time].sum()), int(lengths[time]), lon,
                   10 * at['member'] + 10 if 'member' in at else None)
        # In a grid, the chunks beside a gap show its size.
        is_known = len(joins) > 1 or joins == ['member']
        case['gap'] = int(rng.integers(len(case['files']))) if is_known and rng.random() < .5 else None
        cases.append(case)
    json.dump(cases, open('cases.json', 'w'))


def load(path):
    ds = xr.load_dataset(path)
    # xarray picks a class of dates by the calendar's name, and a resolution by the units.
    for name, variable in ds.variables.items():
        if variable.dtype.kind in 'mM':
            ds[name] = variable.dims, variable.values.astype(f'{variable.dtype.kind}8[ns]'), variable.attrs
    return ds


def concat(parts, join):
    options = {'data_vars': 'all', 'coords': 'different', 'compat': 'equals', 'join': 'exact'}
    if join == 'sdate':
        parts = [part.rename_dims(time='time_index').drop_indexes('time') for part in parts]
    if join in ('member', 'sdate'):
        return xr.concat(parts, join, **options).assign_coords({join: [10, 20, 30]})
    return xr.concat(parts, join, **options)


def expected_of(case):
    parts = [load(path) for path in case['files']]
    for part in parts:
        part['in_gap'] = xr.zeros_like(part.tas, bool)
    if case['gap'] is not None:
        parts[case['gap']]['in_gap'][:] = True
    parts = [part for part in parts if part.tas.size]
    for join in case['join'].split():
        parts = [concat(parts[i:i + 3], join) for i in range(0, len(parts), 3)]
    return parts[0]


def assert_same(name, ours, theirs, in_gap):
    # Where a variable is the same in every chunk, xarray repeats it, and we keep it once.
    assert set(ours.dims) <= set(theirs.dims), (name, ours.dims, theirs.dims)
    ours = ours.set_dims(dict(theirs.sizes)).transpose(*theirs.dims)
    is_gap = in_gap.any([dimension for dimension in in_gap.dims if dimension not in theirs.dims])
    is_gap = is_gap.set_dims(dict(theirs.sizes)).transpose(*theirs.dims).values
    if name in ('tas', 'wet', 'hot'):
        assert ours.isnull().values[is_gap].all(), name
    x, y = ours.values[~is_gap], theirs.values[~is_gap]
    if y.dtype.kind in 'fiub':
        np.testing.assert_allclose(x.astype(float), y.astype(float), rtol=1e-12, err_msg=name)
    else:
        assert x.tolist() == y.tolist(), (name, x, y)


def compare():
    for case in json.load(open('cases.json')):
        try:
            ours, theirs = load(case['name'] + '.nc'), expected_of(case)
            in_gap = theirs.variables['in_gap']
            assert set(ours.variables) == set(theirs.variables) - {'in_gap'}, (list(ours.variables), list(theirs.variables))
            assert set(ours.coords) == set(theirs.coords), (list(ours.coords), list(theirs.coords))
            assert dict(ours.tas.sizes) == dict(theirs.tas.sizes), (ours.tas.sizes, theirs.tas.sizes)
            assert (ours.title, ours.tas.units, 'history' in ours.attrs) == ('test', 'K', False)
            for name in ours.variables:
                assert_same(name, ours.variables[name], theirs.variables[name], in_gap)
            with netCDF4.Dataset(case['name'] + '.nc') as file:
                assert (np.ma.getmaskarray(file['tas'][:]) == ours.tas.isnull().values).all()
            # For R, whose order of dimensions is the reverse.
            for name in 'tas', 'wet':
                ours[name].values.astype('f8').tofile(f'{case["name"]}.{name}')
        except Exception as error:
            print(case, repr(error)[:600])


write(*map(int, sys.argv[2:])) if sys.argv[1] == 'write' else compare()
