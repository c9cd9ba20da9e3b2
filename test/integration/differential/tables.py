"""`write SEED COUNT` makes chunks with pandas, NumPy and json. `compare` holds our merges against pandas' concat and NumPy's."""
import json, sys
import numpy as np, pandas as pd

WORDS = ['plain', 'a,b', 'say "x"', 'two\nlines', 'Zürich', ' padded ', 'semi;colon', 'tab\there', '007', None]
SITES = ['a', 'b c', 'é', 'd,e']


def frame(case, rng, rows):
    makers = {
        'x': lambda: np.where(rng.random(rows) < .2, np.nan, rng.normal(size=rows)),
        'count': lambda: rng.integers(-5, 2**40, rows),
        'some': lambda: [None if rng.random() < .2 else int(n) for n in rng.integers(0, 9, rows)],
        'word, or two': lambda: [WORDS[i] for i in rng.integers(len(WORDS), size=rows)],
        'ok': lambda: rng.random(rows) < .5,
        'day': lambda: pd.to_datetime(rng.integers(0, 20000, rows), unit='D'),
        'zoned': lambda: pd.to_datetime(rng.integers(0, 10**9, rows), unit='s', utc=True).tz_convert('Europe/Oslo'),
        'took': lambda: pd.to_timedelta(rng.integers(0, 999, rows), unit='s'),
        'kind': lambda: pd.Categorical(rng.choice(['u', 'v', 'w'], rows)),
        'small': lambda: rng.integers(0, 60000, rows).astype('u2'),
        'list': lambda: [list(range(n + 1)) for n in rng.integers(0, 3, rows)],
    }
    table = pd.DataFrame({name: makers[name]() for name in case['columns']})
    if case['index'] == 'named':
        table.index = pd.RangeIndex(5, 5 + rows, name='step')
    if case['index'] == 'filtered':
        table = table[rng.random(rows) < .7]
    return table[list(rng.permutation(case['columns']))] if case['shuffles'] else table


def record(rng):
    found = {'loss': float(rng.choice([rng.random(), np.nan, np.inf, 1.0])), 'steps': int(rng.integers(2**62)), 'name': str(rng.choice(WORDS[:8])),
             'fit': {'ok': bool(rng.random() < .5), 'r': {'2': float(rng.random())}, 'why': None}}
    return {key: value for key, value in found.items() if key == 'steps' or rng.random() < .8}


def write(seed, count):
    cases = []
    for number in range(count):
        rng = np.random.default_rng([seed, number])
        pick = lambda *choices: choices[rng.integers(len(choices))]
        kind = ['csv', 'parquet', 'csv', 'parquet', 'savetxt', 'json', 'npy'][number % 7]
        names = ['x', 'count', 'some', 'word, or two', 'ok', 'day'] + (['zoned', 'took', 'kind', 'small', 'list'] if kind == 'parquet' else [])
        case = {'name': f'case{number}', 'kind': kind, 'columns': list(map(str, rng.choice(names, rng.integers(1, 6), replace=False))),
                'index': pick('plain', 'none', 'named', 'filtered'), 'shuffles': rng.random() < .2, 'options': {}, 'files': [],
                'gap': pick(None, None, 0, 2) if kind != 'npy' else None, 'sep': pick(',', ',', ';', '\t'), 'ends': pick('\n', '\n', '\r\n', '\r')}
        # One column with a comma in its name could be two.
        if kind == 'csv' and case['columns'] == ['word, or two']:
            case['options'] = {'delimiter': case['sep']}
        has_header, dtype = pick(True, False), pick('f8', 'i4', 'str', 'M8[D]')
        for chunk in range(4):
            rows = int(pick(0, 1, 3, 9, 40)) if chunk != 1 else 7
            path = f'{case["name"]}-{chunk}.{"csv" if kind == "savetxt" else kind}'
            case['files'].append(path)
            if kind == 'csv':
                table = pd.DataFrame() if rows == 0 and pick(True, False) else frame(case, rng, rows)
                table.to_csv(path, sep=case['sep'], lineterminator=case['ends'], index=case['index'] != 'none', encoding=pick('utf-8', 'utf-8-sig'))
            elif kind == 'parquet':
                table = pd.DataFrame() if rows == 0 and pick(True, False) else frame(case, rng, rows)
                table.to_parquet(path, compression=pick('snappy', 'snappy', 'zstd', 'gzip', None), row_group_size=pick(None, 4))
            elif kind == 'savetxt':
                case['sep'] = case['sep'].replace(';', ' ')
                case['options'] = {} if has_header else {'header': False}
                values = np.vstack([[0, 1.], rng.normal(size=(rows, 2))])
                np.savetxt(path, values, delimiter=case['sep'], header=case['sep'].join('uv') if has_header else '', comments=pick('', '# ') * (case['sep'] == ' '))
            elif kind == 'json':
                json.dump(record(rng), open(path, 'w'), indent=pick(None, 2))
            else:
                case['options'] = {'along': {'site': '0'}}
                values = rng.integers(0, 10**rng.integers(1, 6), (rows, 2))
                np.save(path, np.array(values.astype(str).tolist()) if dtype == 'str' or rows == 0 else values.astype(dtype))
        cases.append(case)
    json.dump(cases, open('cases.json', 'w'))


def read_text(path, sep):
    """Every cell as its text, since a merge must change none. This engine would skip the "" that pandas writes for a lone NaN."""
    if open(path, encoding='utf-8-sig').read().strip() in ('', '""'):
        return pd.DataFrame()
    return pd.read_csv(path, sep=sep, dtype=str, keep_default_na=False, skip_blank_lines=False, encoding='utf-8-sig', engine='python')


def stacked(parts, gap, missing):
    parts = [pd.DataFrame(index=[0]) if i == gap else part for i, part in enumerate(parts)]
    whole = pd.concat([part.assign(site=site) for part, site in zip(parts, SITES) if len(part)], ignore_index=True)
    return whole if missing is None else whole.fillna(missing)


def plainly(table):
    cell = lambda value: list(value) if isinstance(value, (list, np.ndarray)) else None if pd.isna(value) else value
    return {name: [cell(value) for value in table[name]] for name in table}


def check(case):
    kind, files, gap, sep = case['kind'], case['files'], case['gap'], case['sep']
    path = f'{case["name"]}.{kind if kind in ("parquet", "npy") else "csv"}'
    if kind == 'npy':
        theirs = np.concatenate([part for part in map(np.load, files) if part.size])
        assert np.load(path).dtype == theirs.dtype
        return np.testing.assert_array_equal(np.load(path), theirs)
    if kind == 'csv':
        parts = [read_text(file, sep).rename(columns={'Unnamed: 0': 'Unnamed: 1'}) for file in files]
        ours = read_text(path, sep if len(parts[1].columns) > 1 or case['options'] else ',')
        theirs = stacked(parts, gap, '')
    elif kind == 'savetxt':
        names = ['V1', 'V2'] if case['options'] else ['u', 'v']
        parts = [np.loadtxt(file, delimiter=sep, skiprows=0 if case['options'] else 1, ndmin=2) for file in files]
        ours = pd.read_csv(path, sep=sep.replace(' ', ','), float_precision='round_trip')
        theirs = stacked([pd.DataFrame(part, columns=names) for part in parts], gap, None)
    elif kind == 'json':
        ours = pd.read_csv(path, float_precision='round_trip', dtype={'steps': 'Int64'})
        theirs = stacked([pd.json_normalize(json.load(open(file))).astype({'steps': 'Int64'}) for file in files], gap, None)
    else:
        read = lambda file: (lambda table: table.reset_index(drop=table.index.name is None))(pd.read_parquet(file))
        ours, theirs = read(path), stacked(list(map(read, files)), gap, None)
        assert pd.read_parquet(path).index.name == ('step' if case['index'] == 'named' else None)
        for name in {'zoned', 'took', 'day'} & set(theirs):
            assert ours[name].dtype == theirs[name].dtype, (ours[name].dtype, theirs[name].dtype)
        assert 'kind' not in ours or ours['kind'].dtype == 'category'
    assert 'site' in ours.columns[:2] and plainly(ours) == plainly(theirs), (plainly(ours), plainly(theirs))


def compare():
    for case in json.load(open('cases.json')):
        try:
            check(case)
        except Exception as error:
            print(case, repr(error)[:900])


write(*map(int, sys.argv[2:])) if sys.argv[1] == 'write' else compare()
