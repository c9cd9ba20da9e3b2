// Tables and R objects as their writers leave them: each gives the right rows, or a message that says what to change.
import { readdirSync, readFileSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { counted, mergeFiles, pydata, r, scratch, valued } from '../support/readers';

function stack(texts, options = {}, extension = 'csv') {
  const folder = scratch();
  const files = texts.map(
    (text, i) => (writeFileSync(join(folder, `${i}.${extension}`), text), join(folder, `${i}.${extension}`)),
  );
  return mergeFiles(files, [counted('n', files.length)], options);
}

const long = 'x'.repeat(200_000);

test.each([
  ['no header', ['0,1.0\n1,2.0\n', '0,1.0\n'], { header: false }, 'n,V1,V2\n1,0,1.0\n1,1,2.0\n2,0,1.0\n'],
  ['numbers for names', ['1994,1995\n1,2\n'], { header: true }, 'n,1994,1995\n1,1,2\n'],
  ["pandas' unnamed columns", [',0,1\n0,5,6\n'], {}, 'n,,0,1\n1,0,5,6\n'],
  ['one column with an empty value', ['v\n1\n\n3\n', 'v\n""\n'], {}, 'n,v\n1,1\n1,\n1,3\n2,\n'],
  ['one column of words', ['first name\nAnna 1\nBo\t2\n'], {}, 'n,first name\n1,Anna 1\n1,Bo\t2\n'],
  ['lines of spaces', [' \na,b\n1,2\n  \n3,4\n'], {}, 'n,a,b\n1,1,2\n1,3,4\n'],
  ['CR line ends', ['a,b\r1,"x\ny"\r3,4'], {}, 'n,a,b\n1,1,"x\ny"\n1,3,4\n'],
  ['mixed line ends', ['a,b\r\n1,2\n3,"4"\r\r\n'], {}, 'n,a,b\n1,1,2\n1,3,4\n'],
  ['tabs in a .csv', ['a\tb, c\n1\t2, 3\n'], {}, 'n\ta\tb, c\n1\t1\t2, 3\n'],
  ['semicolons, and a comma in the header', ['id;size, mm\nA;1,5\n', 'id;size, mm\n'], {}, 'n;id;size, mm\n1;A;1,5\n'],
  ['a separator that is given', ['a,b;c\nx,y;z\n'], { delimiter: ',' }, 'n,a,b;c\n1,x,y;z\n'],
  ["R's write.table", ['"a" "b"\n"1" 5 "x y"\n'], {}, 'n,,a,b\n1,1,5,x y\n'],
  ["R's write.table of one column", ['"a"\n"1" 5\n"2" 6\n'], {}, 'n,,a\n1,1,5\n1,2,6\n'],
  ['comments', ['# model 3\nv,w\n# warm-up\n1,2\n'], { comment: '#' }, 'n,v,w\n1,1,2\n'],
  ['chunks that found nothing', ['', '\n', '""\n', 'a,b\n1,2\n'], {}, 'n,a,b\n4,1,2\n'],
  ["a column of the axis's name", ['n,chunk_n\n5,6\n'], {}, 'chunk_chunk_n,n,chunk_n\n1,5,6\n'],
  [
    'rows across blocks',
    [`a,b\r\n${`"${long}\r\n",2\r\n`.repeat(3)}`],
    {},
    `n,a,b\n${`1,"${long}\r\n",2\n`.repeat(3)}`,
  ],
])('CSV with %s', async (_, texts, options, expected) => {
  const { path, gaps } = await stack(texts, options);
  expect([gaps, readFileSync(path, 'utf8')]).toEqual([[], expected]);
});

test("Excel's Windows encoding passes through", async () => {
  const { path } = await stack([Buffer.from('ort;v\r\nZürich;1\r\n', 'latin1')]);
  expect(readFileSync(path, 'latin1')).toBe('n;ort;v\n1;Zürich;1\n');
});

test.each([
  ['no header', ['0,1.0\n1,2.0\n', '0,1.0\n'], '1-2', 'change', '"header: false"'],
  ['no header, and a word first', ['a,1.0\n', 'b,2.0\n'], '2', 'change', '"header: false"'],
  ['UTF-16', [Buffer.from('\uFEFFa\tb\r\n1\t2\r\n', 'utf16le')], '1', 'change', 'is UTF-16'],
  ['two possible separators', ['a,b;c\nx,y;z\n'], '1', 'change', 'commas or semicolons'],
  ['other separators', ['a,b\n1,2\n', 'a;b\n1;2\n'], '2', 'change', 'has semicolons between its cells'],
  ['one column with decimal commas', ['"x"\n1,5\n'], '1', 'change', 'has 2 cells in row 2'],
  ['a title', ['Results\na,b\n1,2\n'], '1', 'change', 'leave out titles'],
  ['a quote after a backslash', ['a,b\n"x \\"y\\" z",1\n"w",2\n'], '1', 'change', 'stray quote in row 2'],
  ['a last row that is cut', ['a,b,c\n1,2,3\n4,5'], '1', 'rerun', 'is cut short in row 3'],
  ['a quoted cell that is cut', ['a,b\n1,"x'], '1', 'rerun', 'is cut short'],
])('CSV with %s is refused', async (_, texts, chunks, remedy, why) => {
  const { path, gaps } = await stack(texts);
  expect([path, gaps]).toMatchObject([null, [{ chunks, remedy, why: expect.stringContaining(why) }]]);
});

test('a first row of words and numbers is taken for the header, and that is said', async () => {
  const { warnings } = await stack(['start,0.5\nend,1\n', 'start,0.5\nend,2\n']);
  expect(warnings).toEqual([expect.stringContaining('"start,0.5", is taken for its header')]);
});

test.each([
  [
    "pandas' second level of names",
    [',v,v\n,mean,max\ng,,\na,1.0,2\n', ',v,v\n,mean,max\ng,,\na,3,4\n'],
    '",mean,max", is stacked as data',
  ],
  ['two encodings', ['name,v\nJosé,1\n', Buffer.from('name,v\nJosé,1\n', 'latin1')], 'that of chunk n=2'],
])('CSV with %s is stacked with a warning', async (_, texts, warning) => {
  expect((await stack(texts)).warnings).toEqual([expect.stringContaining(warning)]);
});

test('JSON becomes a table with every scalar as it was written, and its files stay', async () => {
  const texts = [
    '{"loss": 1.0, "id": 9007199254740993, "fit": {"r": [NaN, -Infinity]}, "say": "=1+1"}',
    '[{"loss": 2}, {"loss": null}]',
    '[]',
  ];
  const { path } = await stack(texts, {}, 'json');
  expect(readFileSync(path, 'utf8')).toBe(
    "n,loss,id,fit.r.0,fit.r.1,say\n1,1.0,9007199254740993,NaN,-Inf,'=1+1\n2,2,,,,\n2,,,,,\n",
  );
  expect(readdirSync(path.replace('.csv', ''))).toEqual(['1.json', '2.json', '3.json']);
});

test('a JSON file that is cut is a fault, and JSON Lines stay as files', async () => {
  expect(await stack(['{"a": 1}', '{"a": '], {}, 'json')).toMatchObject({
    path: null,
    gaps: [{ chunks: '2', remedy: 'rerun' }],
  });
  expect(await stack(['{"a": 1}\n{"a": 2}\n'], {}, 'json')).toMatchObject({
    isFolder: true,
    warnings: [expect.stringMatching(/not stacked.*is not one whole JSON value/)],
  });
});

function parquetFiles(...tables) {
  const folder = scratch();
  pydata(
    folder,
    `import pandas as pd\nfor i, table in enumerate([${tables}]): pd.DataFrame(table).to_parquet(f'{i}.parquet')`,
  );
  return tables.map((_, i) => join(folder, `${i}.parquet`));
}

test('Parquet columns that some chunks lack are null there, and a filter finds the right rows', async () => {
  const files = parquetFiles("{'a': [1, 2], 'b': ['x', None]}", "{'a': [0.5], 'c': [[1, 2]]}");
  const { path } = await mergeFiles(files, [valued('lr', [0.1, 0.01])]);
  const script =
    "import pandas as pd\nprint(pd.read_parquet(a[0]).to_json(orient='values'), len(pd.read_parquet(a[0], filters=[('lr', '<', 0.05)])))";
  expect(pydata('.', script, path)).toBe('[[0.1,1.0,"x",null],[0.1,2.0,null,null],[0.01,0.5,null,[1,2]]] 1');
});

test('Parquet whose types clash stays as files, with the cause; a cut file is a fault', async () => {
  const seconds = (unit) => `{'t': np.array([1], 'm8[${unit}]')}`;
  const files = parquetFiles(seconds('s'), seconds('ms'));
  expect(await mergeFiles(files, [counted('n', 2)])).toMatchObject({
    isFolder: true,
    warnings: [
      expect.stringContaining('"t" as INT64 milliseconds, where chunk n=1 has the column "t" as INT64 seconds'),
    ],
  });
  truncateSync(files[1], 300);
  expect(await mergeFiles(files, [counted('n', 2)])).toMatchObject({
    path: null,
    gaps: [{ chunks: '2', remedy: 'rerun' }],
  });
});

test('Parquet periods of months and of days are not mixed', async () => {
  const files = parquetFiles(
    ...['M', 'D'].map((freq) => `{'when': pd.period_range('2020', periods=2, freq='${freq}')}`),
  );
  expect(await mergeFiles(files, [counted('n', 2)])).toMatchObject({
    isFolder: true,
    warnings: [expect.stringMatching(/pandas.period.*"D"/)],
  });
  const { path } = await mergeFiles([files[0], files[0]], [counted('n', 2)]);
  expect(pydata('.', 'import pandas as pd\nprint(pd.read_parquet(a[0]).when.iloc[3])', path)).toBe('2020-02');
});

async function mergedInR(values, options = {}) {
  const folder = scratch();
  r(folder, `values <- list(${values}); for (i in seq_along(values)) saveRDS(values[[i]], paste0(i, ".rds"))`);
  const files = values.map((_, i) => join(folder, `${i + 1}.rds`));
  const result = await mergeFiles(files, [counted('n', files.length)], { folder, ...options });
  return { ...result, read: (script) => r(folder, `x <- readRDS("merged.rds"); cat(${script})`) };
}

test('durations in minutes and in hours keep their meaning', async () => {
  const { read } = await mergedInR(['mins', 'hours', 'mins'].map((units) => `as.difftime(2, units = "${units}")`));
  expect(read('class(x), units(x), x')).toBe('difftime mins 2 120 2');
});

test('time series are joined as numbers, which is said', async () => {
  const { read, warnings } = await mergedInR(['ts(1:2, 1990)', 'ts(3:4, 1990)'], { along: { n: '0' } });
  expect([read('class(x), x'), warnings]).toEqual([
    'integer 1 2 3 4',
    [expect.stringContaining('without their start')],
  ]);
});

test('objects whose attributes describe one chunk are joined as abind joins them, which is said', async () => {
  const { read, warnings } = await mergedInR(['dist(1:3)', 'dist(2 * 1:3)']);
  expect([read('class(x), x'), warnings]).toEqual(['matrix array 1 2 1 2 4 2', [expect.stringContaining('"dist"')]]);
});

test.each([
  [['structure(1, units = "m")', 'structure(1, units = "km")'], 'with the units km'],
  [['Sys.Date()', '1'], 'has numbers, where chunk n=1 has numbers of the class Date'],
  [['ordered("a", c("a", "b"))', 'ordered("a", c("b", "a"))'], 'with the levels b a'],
  [['c(a = 1, b = 2)', 'c(b = 2, a = 1)'], 'has the label "b"'],
])('%s do not fit together', async (values, why) => {
  expect(await mergedInR(values)).toMatchObject({
    path: null,
    gaps: [{ chunks: '2', remedy: 'change', why: expect.stringContaining(why) }],
  });
});

test('data frames that cannot be stacked stay as files, with the cause', async () => {
  expect(await mergedInR(['data.frame(a = 1)', 'data.frame(a = "x")'])).toMatchObject({
    isFolder: true,
    warnings: [expect.stringContaining('has text in the column "a", where chunk n=1 has numbers in the column "a"')],
  });
});
