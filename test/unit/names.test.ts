import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { formatRanges } from '../../server/model/ranges';
import type { Axis, PlainAxis } from '../../server/model/run/axes';
import { briefLabel } from '../../server/model/run/brief';
import { chunkName, commonPlace } from '../../server/model/run/coordinates';
import { describeGap } from '../../server/model/run/gaps';
import { describeChunks, flagsChoosing, nameOfChunk } from '../../server/model/run/names';
import { axesOfSnapshot, snapshotOfAxes } from '../../server/model/run/naming';
import { resolveOnly } from '../../server/model/run/where';

const values = (name: string, ...list: string[]): PlainAxis => ({ kind: 'values', name, values: list });
const table = (...columns: PlainAxis[]): Axis => ({
  kind: 'joined',
  name: 'row',
  members: [{ kind: 'count', name: 'row', count: 4 }, ...columns],
});

const tasks = [values('task', '0', '10', '20', '30', '40', '50')];
const grid = [values('lon', '1', '2', '3', '4'), values('year', '1994', '1995')];
const lanes = table(
  values('site', 'x', 'x', 'x', 'x'),
  values('sample', 'A', 'A', 'B', 'B'),
  values('lane', '1', '2', '1', '2'),
  values('reads', 'p', 'q', 'r', 's'),
);
const command = (rate: string, sample: string) =>
  `python train.py --config /project/lab/shared/configs/base.yaml --rate ${rate} --epochs 200 --input /project/lab/data/${sample}/reads.fastq.gz --verbose`;
const lines = values(
  'line',
  ...['C01', 'C02', 'C03'].flatMap((sample) => ['0.1', '0.01'].map((rate) => command(rate, sample))),
);

describe('one chunk', () => {
  test('goes by its values, as a shell takes them', () => {
    expect(nameOfChunk(tasks, 1)).toBe('task=0');
    expect(nameOfChunk([...grid, values('model', 'one')], 6)).toBe('lon=2 year=1995');
    expect(nameOfChunk([values('city', 'New York', '$(x)')], 2)).toBe("city='$(x)'");
    expect(nameOfChunk([values('task', '5')], 1)).toBe('task=5');
    expect(nameOfChunk([], 1)).toBe('1');
  });

  test('a row goes by the first columns that tell all rows apart, or else by its number', () => {
    expect(nameOfChunk([lanes], 3)).toBe('sample=B lane=1');
    expect(chunkName([lanes], 3)).toBe('sample B · lane 1');
    expect(nameOfChunk([table(values('group', 'a', 'a', 'b', 'b'))], 3)).toBe('row=3');
  });

  test('a snapshot has the columns that name rows, and no others', () => {
    const snapshot = snapshotOfAxes([lanes, ...tasks]);
    expect(snapshot.namedBy?.map((columns) => columns.map(({ name }) => name))).toEqual([['sample', 'lane'], []]);
    expect(nameOfChunk(axesOfSnapshot(snapshot), 7)).toBe('sample=B lane=1 task=10');
  });

  test('has its number beside a value that is cut or repeated', () => {
    expect(nameOfChunk([lines], 4)).toMatch(/^"python .*--rate 0\.01 .*C02.*" #4$/);
    expect(nameOfChunk([values('line', 'echo a', 'echo b')], 2)).toBe('"echo b"');
    expect(nameOfChunk([values('line', 'echo a', 'echo a')], 2)).toBe('"echo a" #2');
    expect(nameOfChunk([values('line', 'HeLa', 'K562')], 2)).toBe('line=K562');
  });
});

describe('a long value', () => {
  test('keeps the program, and the words in which the lines differ', () => {
    expect(briefLabel(lines, 3, 32)).toBe('python … --rate 0.01 …/C02/…');
    const seeds = values('line', ...[3, 4].map((seed) => `fit --threads 4 --model linear --seed ${seed} --quiet`));
    expect(briefLabel(seeds, 1, 18)).toBe('fit … --seed 4 …');
  });

  test('is never longer than asked', () => {
    const text = fc.string({ unit: fc.constantFrom('a', 'b', '-', ' ', '/'), maxLength: 80, size: 'max' });
    fc.assert(
      fc.property(fc.array(text, { minLength: 1 }), fc.integer({ min: 2, max: 40 }), (list, most) => {
        expect(briefLabel(values('v', ...list), 0, most).length).toBeLessThanOrEqual(most);
      }),
    );
  });

  test('is no place that chunks share', () => {
    expect(commonPlace([lines], [1, 2])).toBeNull();
    expect(commonPlace([table(values('sample', 'A', 'B', 'C', 'D'))], [2, 3])).toBe('all at sample B–C');
  });
});

describe('several chunks', () => {
  test.each([
    [tasks, '2', 'chunk task=10'],
    [tasks, '1,3', '2 chunks (task=0, task=20)'],
    [tasks, '1-4,6', '5 chunks (task=0, task=10, task=20 and 2 more; #1-4,6)'],
    [tasks, '1-6', '6 chunks (all)'],
    [grid, '5-8', '4 chunks (all with year=1995)'],
    [grid, '3-6', '4 chunks (lon=3 year=1994, lon=4 year=1994, lon=1 year=1995 and 1 more; #3-6)'],
  ])('%#: %j %s', (axes, ranges, text) => {
    expect(describeChunks(axes, ranges)).toBe(text);
  });

  test('a gap names them', () => {
    const gap = { chunks: '1', output: 'tos', why: 'is gone', remedy: null };
    expect(describeGap(gap, tasks)).toBe('Chunk task=0: its output "tos" is gone.');
    expect(describeGap({ ...gap, chunks: '1-2', output: null }, tasks)).toBe(
      'Each of 2 chunks (task=0, task=10) is gone.',
    );
  });

  test('a command chooses them by value where that is short', () => {
    expect(flagsChoosing(tasks, '1,3')).toBe('--where task=0 --where task=20');
    expect(flagsChoosing(grid, '5-8')).toBe('--where year=1995');
    expect(flagsChoosing(grid, '1,6')).toBe('--only 1,6');
    expect(flagsChoosing([lines], '2')).toBe('--only 2');
  });

  test('and those flags choose no others', () => {
    const axes = [lanes, values('k', 'a', 'b'), values('twice', 'x', 'x')];
    const chunks = fc.uniqueArray(fc.integer({ min: 1, max: 8 }), { minLength: 1 });
    fc.assert(
      fc.property(chunks, fc.boolean(), (some, isDoubled) => {
        const ranges = formatRanges(isDoubled ? some.flatMap((chunk) => [chunk, chunk + 8]) : some);
        const [flag, ...words] = flagsChoosing(axes, ranges).split(' ');
        const choice = flag === '--only' ? { only: words[0] } : { where: words.filter((word) => word !== '--where') };
        expect(resolveOnly(axes, choice)).toBe(ranges);
      }),
      { numRuns: 500 },
    );
  });
});
