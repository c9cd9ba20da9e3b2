import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Cksum } from '../../server/formats/cksum';
import { chunkAt, partBounds, positionsOf } from '../../server/model/run/axes';
import { readLogSigns } from '../../server/model/attempt/log-signs';
import { formatRanges, numbersIn, parseChunkList, toRanges, without } from '../../server/model/ranges';
import { summarise } from '../../server/model/analysis/statistics';
import { quote } from '../../server/model/text';
import { shareThrottle } from '../../server/model/run/throttle';
import { formatDuration, formatSize, parseDuration, parseSize } from '../../server/model/units';
import { parseReport } from '../../server/sources/native/report';
import { journalModeFor } from '../../server/system/sqlite';
import { capture } from '../support/captures';
import { runProgram } from '../support/programs';

const check = (property, numRuns = 200) => fc.assert(property, { seed: 1, numRuns });

test.each(
  Object.entries({
    '90s': 90,
    '1h30m': 5400,
    '2d': 172_800,
    '1 h 30 min': 5400,
    '2 Hours': 7200,
    '1:30:00': 5400,
    '1-02:00:00': 93_600,
    '500ms': 0.5,
  }),
)('the duration %s', (text, seconds) => expect(parseDuration(text)).toBe(seconds));
test.each(['90', '05:00', '1h30', '0s', '-5m', '1,5h', '2 months', '1:70:00', ''])('%j is no duration', (text) =>
  expect(() => parseDuration(text)).toThrow('Example'),
);
test.each(Object.entries({ '500M': 500, '1.5G': 1536, '4 GB': 4096, '4gib': 4096, '1T': 1024 ** 2 }))(
  'the size %s',
  (text, megabytes) => expect(parseSize(text)).toBe(megabytes * 1024 ** 2),
);

test('figures for people', () => {
  expect([0.25, 59.6, 250, 7500].map(formatDuration)).toEqual(['0.25 s', '1 min', '4 min 10 s', '2 h 5 min']);
  expect([0, 1536 * 1024 ** 2, 312 * 1024 ** 2].map(formatSize)).toEqual(['0 B', '1.5 GB', '312 MB']);
  expect(summarise([4, 1, 3, 2])).toEqual({ count: 4, min: 1, mean: 2.5, median: 2.5, p95: 3.85, max: 4 });
});

test('chunk lists go there and back', () => {
  check(
    fc.property(fc.uniqueArray(fc.integer({ min: 1, max: 60 }), { minLength: 1 }), (chunks) => {
      expect(parseChunkList(formatRanges(chunks), 60)).toEqual(chunks.toSorted((a, b) => a - b));
    }),
  );
  for (const text of ['', '0', '61', '5-3', '1;2', '1-']) expect(() => parseChunkList(text, 60)).toThrow();
});

test('one list of ranges without another leaves what filtering their numbers leaves', () => {
  const numbers = fc.subarray(Array.from({ length: 20 }, (_, i) => i + 1));
  check(
    fc.property(numbers, numbers, (some, others) => {
      expect([...numbersIn(without(toRanges(some), toRanges(others)))]).toEqual(
        some.filter((n) => !others.includes(n)),
      );
    }),
  );
});

test('parts cover their range, the larger ones first', () => {
  expect([0, 1, 2].map((part) => partBounds(10, 3, part))).toEqual([
    { start: 1, end: 4 },
    { start: 5, end: 7 },
    { start: 8, end: 10 },
  ]);
  const axes = [3, 4, 5].map((count) => ({ kind: 'count', name: `a${count}`, count }));
  for (let chunk = 1; chunk <= 60; chunk++) expect(chunkAt(axes, positionsOf(axes, chunk))).toBe(chunk);
});

test('quoted text reaches bash unchanged', () => {
  const texts = fc.sample(fc.string({ unit: fc.constantFrom(...'\'"\\$`!\n *;(){}é#~-a') }), { seed: 1, numRuns: 200 });
  expect(
    runProgram('bash', [], { input: `printf '%s\\0' ${texts.map(quote).join(' ')}` })
      .toString()
      .split('\0')
      .slice(0, -1),
  ).toEqual(texts);
});

test("the checksum is the system's cksum, however the bytes are split", () => {
  check(
    fc.property(fc.uint8Array({ maxLength: 700, size: 'max' }), fc.nat(700), (bytes, cut) => {
      const expected = Number(runProgram('cksum', [], { input: bytes }).toString().split(' ')[0]);
      expect(new Cksum().update(bytes.subarray(0, cut)).update(bytes.subarray(cut)).digest()).toBe(expected);
    }),
    30,
  );
});

test('arrays together never get more than maxRunning, and leave no slot idle', () => {
  check(
    fc.property(
      fc.array(fc.record({ unfinished: fc.integer({ min: 1, max: 30 }), ceiling: fc.nat(6) })),
      fc.nat(20),
      (arrays, spare) => {
        const taken = arrays.map(({ unfinished, ceiling }) => Math.min(unfinished, ceiling));
        const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);
        const maxRunning = Math.max(1, sum(taken) + spare);
        const possible = shareThrottle(arrays, maxRunning).map((share, i) => Math.max(share, taken[i]));
        expect(sum(possible)).toBe(Math.min(maxRunning, sum(arrays.map(({ unfinished }) => unfinished))));
      },
    ),
  );
});

test("Grid Engine's logs of failed allocations", () => {
  const logs = capture('sge', 'log-oom-and-walltime')
    .stdout.split(/^==> .*$/m)
    .slice(1)
    .map((log) => readLogSigns(log));
  expect(logs.map(({ memoryLine }) => memoryLine !== null)).toEqual([true, false, true, false, true, false]);
});

test.each([
  ['Traceback (most recent call last):\n  File "a.py"\nMemoryError\n', true, true],
  ['numpy.core._exceptions._ArrayMemoryError: Unable to allocate 7 GiB\n', true, true],
  ['Out of memory!\n', true, true],
  ["terminate called after throwing an instance of 'std::bad_alloc'\n", true, true],
  ['Error in try(x) : cannot allocate vector of size 8 Gb\nfalling back\n', true, false],
  ['RuntimeError: CUDA out of memory. Tried to allocate 2 GiB\n', false, false],
  ['memory used: 3 GB\n', false, false],
])('the log %j', (log, mentions, fatal) => {
  const { memoryLine, memoryFatal } = readLogSigns(log);
  expect([memoryLine !== null, memoryFatal]).toEqual([mentions, fatal]);
});

test('a status file gives phases that add up, from its last entry only', () => {
  const report = parseReport([
    ...['claim 7', 'start 50 n1', 'signal TERM', 'end 60 143'],
    ...[
      'start 100,5 n2',
      'phase 101 run',
      'phase 101.001 load',
      'peak 2048',
      'phase 103 fit model',
      'phase 106 load',
      'end 107.N 0',
    ],
  ]);
  expect(report).toMatchObject({
    jobId: '7',
    entries: 2,
    node: 'n2',
    startedAt: 100_500,
    exitCode: 0,
    signal: null,
    peakBytes: 2 * 1024 ** 2,
  });
  expect(report.phases).toEqual({ setup: 0.5, load: 2.999, 'fit model': 3 });
  expect([parseReport(['revoked']).revoked, parseReport(['claim 7', 'revoked']).revoked]).toEqual([true, false]);
});

test('WAL is used on a local disk, and not on NFS, Lustre, GPFS or SMB', () => {
  expect([0xef53, 0x6969, 0x0bd00bd0, 0x47504653, 0xfe534d42].map(journalModeFor)).toEqual([
    'wal',
    ...Array(4).fill('truncate'),
  ]);
});
