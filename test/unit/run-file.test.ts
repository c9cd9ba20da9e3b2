import { mkdtempSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { readConfig } from '../../server/formats/config-file';
import { loadRunFile, readRunFile } from '../../server/formats/run-file';
import { variablesOf } from '../../server/model/run/axes';
import { changesBetween } from '../../server/model/run/changes';
import { schedulerNames } from '../../server/schedulers';
import { homeAt } from '../../server/system/paths';

const folder = mkdtempSync(join(tmpdir(), 'chunkwatch-test-'));
const file = join(folder, 'run.yaml');
afterAll(() => rmSync(folder, { recursive: true }));

function config(text) {
  writeFileSync(join(folder, 'config.yaml'), text);
  return readConfig(homeAt(folder), schedulerNames);
}

function read(content, clusters = config('')) {
  writeFileSync(file, content);
  return readRunFile(loadRunFile(file), clusters)[0].specs[0];
}

const start = 'name: a\ncommand: b\n';

describe('a run file', () => {
  test.each(['', '%YAML 1.1\n---\n'])('keeps every value as typed, after %j', (directive) => {
    const spec = read(
      `${directive}${start}resources:\n  time: 12:00:00\naxes:\n  v: [007, 1.10, no, 1e3, 0x1F, null, 2024-01-01, ""]\n`,
    );
    expect(spec.resources.timeSeconds).toBe(12 * 3600);
    expect(spec.axes[0].values).toEqual(['007', '1.10', 'no', '1e3', '0x1F', 'null', '2024-01-01', '']);
  });

  test('gives chunks their variables, the first axis varying fastest', () => {
    const { axes } = read(`${start}axes:\n  lon: {size: 10, parts: 3}\n  2: {count: 2}\n  año-n: ecearth\n`);
    expect(Object.fromEntries(variablesOf(axes, 5))).toEqual({
      ...{ CHUNK_LON: '2', CHUNK_LON_START: '5', CHUNK_LON_END: '7' },
      ...{ CHUNK_2: '2', CHUNK_ANO_N: 'ecearth' },
    });
  });

  test('reads the same as Windows saves it', () => {
    const text = 'name: é\ncommand: |\n  one\n  two\naxes:\n  n: [1, 2]\n';
    expect(read(`\uFEFF${text.replaceAll('\n', '\r\n')}`)).toEqual(read(text));
  });

  test("takes the cluster's resources as defaults, and anchors", () => {
    const clusters = config(
      'clusters:\n  a: &a {resources: {memory: 4 GB, queue: long}}\n  local: {<<: *a, slots: 3}\n',
    );
    expect(read(`${start}resources: {queue: short}`, clusters).resources).toMatchObject({
      memoryBytes: 4 * 1024 ** 3,
      queue: 'short',
    });
  });

  test.each([
    ['resources:\n  time: 90', /run.yaml:4: resources.time: "90" means different times.*Example: 90s/],
    ['resources:\n  time: 05:00', /:4: .*different times/],
    ['resources:\n  memory: 2000', /:4: .*different sizes.*Example: 500M/],
    ['resources:\n  memory: 1,5G', /:4: .*not a size/],
    ['resources:\n  mem: 2G', /:4: .*Did you mean "memory"/],
    ['resources: {memory:2G}', /:3: .*colon needs a space/],
    ['resources:\n  queue: "a\\n#SBATCH x"', /:4: .*not a queue's name/],
    ['maxRunning:\u00a03', /:3: .*no-break space/],
    ['resources:\n\u00a0\u00a0memory: 2G', /:4: .*no-break space/],
    ['```', /:3: .*Remove the lines/],
    ['groupBy: 2\njobs: 3', /:4: .*either groupBy or jobs/],
    ['combine: zip\naxes: {a: [1, 2], b: [1, 2, 3]}', /:3: .*a has 2 values and b has 3/],
    ['axes: {m: [1G, lots]}\nresources: {memory: "{m}"}', /:4: .*m number 2, "lots" is not a size/],
    ['axes: {mem: [1G]}\nresources: {memory: "{men}"}', /:4: .*Did you mean "mem"/],
    ['axes: {q: ["a\\n#SBATCH x"]}\nresources: {queue: "{q}"}', /:4: .*not a queue's name/],
    ['resources: {memory: 2G, memoryHard: 1G}', /:3: .*memoryHard is below/],
    [
      'axes: {a: [1, 2], b: [1, 2]}\noutputs: {o: {file: o, keep: "/p/{a}"}}',
      /:4: .*chunks a=1 b=1 and a=1 b=2 would both/,
    ],
    ['table: nowhere.csv', /:3: table: .*no such file/],
    ['time: 1h', /:3: time: this key belongs under "resources"/],
    ['steps: {x: {exit: 1}}', /:3: steps.x.exit: this key belongs under "retry"/],
    ['axes: {lon: 1}\noutputs: {o: {file: o.npy, along: {lno: 1}}}', /:4: .*Did you mean "lon"/],
    ['maxrunning: 3', /:3: .*Did you mean "maxRunning"/],
    ['maxRunning: 0', /:3: .*whole number above zero/],
    ['cluster: locl', /:3: .*Did you mean "local"/],
    ['name: again', /:3: .*given twice/],
    ['axes:\n\ty: [1]', /:4: .*Indent with spaces/],
    ['axes:\n  y: 1994, 1995', /:4: .*one single value/],
    ['axes:\n  y: [1994 1995]', /:4: .*one single value/],
    ['axes:\n  y: 1:10', /:4: .*one single value/],
    ['axes:\n  y: []', /:4: .*at least one value/],
    ['axes:\n  y:', /:4: .*missing/],
    ['axes:\n  y: {size: 3, parts: 4}', /:4: .*cannot be cut/],
    ['axes:\n  y: {size: 3}', /:4: .*both size and parts/],
    ['axes:\n  a-b: 1\n  A b: 2', /:5: .*CHUNK_A_B is already set by the axis "a-b"/],
    ['axes:\n  index: 1', /:4: .*CHUNK_INDEX is already set/],
    ['axes:\n  a: {count: 1000}\n  b: {count: 1001}', /:5: .*1,001,000 chunks.*limit is 1,000,000/],
    ['env: {A-B: 1}', /:3: .*variable's name/],
    ['upload: [nothing.R]', /:3: .*nothing.R does not exist/],
    ['outputs: {a: {file: ../x}}', /:3: .*inside \$CHUNK_OUT/],
    [
      'axes: {a: [1, 2], b: [1, 2]}\noutputs: {o: {file: o, as: "{a}.png"}}',
      /:4: .*a=1 b=1 and a=1 b=2 would both be named 1.png/,
    ],
    ['axes: {a: [x, y/z]}\noutputs: {o: {file: o, as: "{a}.png"}}', /:4: .*chunk a=y\/z would be named "y\/z.png"/],
    ['outputs: {o: {file: o, as: x, keep: /p/x}}', /:3: .*Remove one of the two/],
    ['outputs: {o: {file: o.nc, header: false}}', /:3: .*only for a .csv or .tsv/],
    ['outputs: {o: {file: o.csv, header: none}}', /:3: .*true.*false/],
    ['outputs: {o: {file: o.csv, delimiter: tab}}', /:3: .*delimiter: "\\t"/],
    ['comment: "#"', /:3: .*there is no table/],
    ['outputs: {../a: {file: x}}', /:3: .*output's name/],
    ['setup: ! true', /:3: .*needs quotes/],
    ['setup: [ -d x ]', /:3: .*quotes around it/],
    ['setup: echo a: b', /:3: .*needs quotes, or a block/],
  ])('refuses %j', (rest, message) => expect(() => read(`${start}${rest}\n`)).toThrow(message));

  test('names what is missing', () => {
    expect(() => read('')).toThrow(/:1: "name" is missing. Example/);
    expect(() => read('name: a')).toThrow(/"command" is missing/);
  });

  test('refuses another encoding, and a file over 10 MB', () => {
    expect(() => read(Buffer.from('name: é\ncommand: b', 'latin1'))).toThrow('not UTF-8');
    expect(() => read(Buffer.from(`\uFEFF${start}`, 'utf16le'))).toThrow('not UTF-8');
    truncateSync(file, 10 * 1024 ** 2 + 1);
    expect(() => readRunFile(loadRunFile(file), [])).toThrow('over the limit of 10 MB');
  });
});

describe('the configuration', () => {
  test('has defaults, and the cluster "local"', () => {
    const [north, local] = config('clusters:\n  north:\n    ssh: me@login.example.org\n');
    expect(north).toMatchObject({
      scheduler: 'auto',
      workdir: '~/chunkwatch',
      pollMs: 60_000,
      filePollMs: 5000,
      fileLatencyMs: 120_000,
    });
    expect(local).toMatchObject({ name: 'local', scheduler: 'local', ssh: null });
  });

  test.each([
    ['poll: 60', /config.yaml:3: clusters.north.poll: "60" means different times/],
    ['scheduler: slrum', /:3: .*Did you mean "slurm"/],
    ['workDir: /scratch', /:3: .*Did you mean "workdir"/],
    ['workdir: $SCRATCH/runs', /:3: .*no \$variable/],
    ['ssh: -oProxyCommand=x', /:3: .*not user@host/],
    ['ssh: me@login:22', /:3: .*a port goes in "port"/],
    ['port: 22', /:3: .*needs "ssh"/],
  ])('refuses %j', (line, message) => expect(() => config(`clusters:\n  north:\n    ${line}\n`)).toThrow(message));
});

describe('zip and table', () => {
  const chunkOf = (text, chunk) => Object.fromEntries(variablesOf(read(start + text).axes, chunk));
  const table = (content) => (writeFileSync(join(folder, 't.csv'), content), read(`${start}table: t.csv`).axes);
  const clean = 'sample,año,note\n007,1.50,"a, b; ""c"""\nB,2,$(x)\n';

  test('zip takes the k-th value of every axis, and a table varies slowest', () => {
    expect(chunkOf('combine: zip\naxes: {a: [x, y], c: k, p: {size: 4, parts: 2}}', 2)).toEqual({
      CHUNK_A: 'y',
      CHUNK_C: 'k',
      CHUNK_P: '2',
      CHUNK_P_START: '3',
      CHUNK_P_END: '4',
    });
    table(clean);
    expect(chunkOf('table: t.csv\naxes: {n: {count: 3}}', 3)).toEqual({
      CHUNK_N: '3',
      CHUNK_ROW: '1',
      CHUNK_SAMPLE: '007',
      CHUNK_ANO: '1.50',
      CHUNK_NOTE: 'a, b; "c"',
    });
  });

  test.each([
    'sample;año;note\n007;1.50;"a, b; ""c"""\nB;2;$(x)',
    'sample\taño\tnote\n007\t1.50\t"a, b; ""c"""\nB\t2\t$(x)\n',
    `\uFEFF${clean.replaceAll('\n', '\r\n')}`,
    clean.replaceAll('\n', '\r\r\n'),
    `sep=,\n${clean}`,
    `Samples of March,,\n,,\n${clean},,\n\n`,
    `Samples\n\n${clean.replaceAll('\n', ',\n\n')}`,
  ])('%j reads as the clean table does', (saved) => expect(table(saved)).toEqual(table(clean)));

  test('a row that begins with # is pointed out, and passed over on request', () => {
    const samples = (rest) => {
      const { axes, warnings } = read(`${start}table: t.csv\n${rest}`);
      return [axes[0].members[1].values, warnings];
    };
    table('sample,reads\nA,a.fq\n#B,b.fq\nC,c.fq\n');
    expect(samples('')).toEqual([['A', '#B', 'C'], [expect.stringMatching(/t.csv:3: .*comment: "#"/)]]);
    expect(samples('comment: "#"')).toEqual([['A', 'C'], []]);
    expect(() => table('# run 3, May\nsample,reads\nA,a.fq\n')).toThrow(/t.csv:1: .*comment: "#"/);
    expect(samples('comment: "#"')).toEqual([['A'], []]);
  });

  test('decimal commas, and a table of one column', () => {
    expect(table('a;b\n1,5;2,5\n')[0].members[2].values).toEqual(['2,5']);
    expect(table('sample\nA\nB\n')[0].members[1].values).toEqual(['A', 'B']);
  });

  test.each([
    ['a,b\n1,2\n3\n', /t.csv:3: this row has 1 cells/],
    ['a,b\n1,2\n3,4,5\n', /t.csv:3: this row has 3 cells/],
    ['a,b\n1,"2\n3,4\n', /t.csv:2: a quote is not closed/],
    ['a,b;c\n1,2;3\n', /both ; and ,/],
    [',a,b\n1,x,y\n', /column 1 has no name/],
    ['x,1\ny,2\n', /looks like data/],
    ['a,A\nx,y\n', /CHUNK_A is already set/],
    ['Samples, March\n\nname,size\nx,1\ny,2\n', /title or the header/],
    ['My samples\nname\nx\n', /title or the header/],
    ['a,b\n', /no rows/],
    [Buffer.from('PK\x03\x04\x14\x00\x06\x00\xe9', 'latin1'), /workbook.*Save it as CSV/],
    [Buffer.from('a,b\n\xe9,1\n', 'latin1'), /not UTF-8/],
  ])('%j is refused', (saved, message) => expect(() => table(saved)).toThrow(message));
});

describe('a correction', () => {
  const running = (lines) => read(`name: a\ncommand: |\n${lines.map((line) => `  ${line}\n`).join('')}`);
  const numbered = (word, count, sign = '') => Array.from({ length: count }, (_, i) => `${sign}${word} ${i}`);

  test('that is long shows both its sides, and counts what it leaves out', () => {
    expect(changesBetween(running(numbered('old', 45)), running(numbered('new', 21)))).toEqual([
      'command:',
      ...numbered('old', 20, '  - '),
      '  - and 25 more',
      ...numbered('new', 20, '  + '),
      '  + and 1 more',
    ]);
  });

  test('that only moves lines says so', () => {
    expect(changesBetween(running(['one', 'two']), running(['two', 'one']))).toEqual([
      'command: the same lines, in another order, number or spacing',
    ]);
  });
});
