import fc from 'fast-check';
import { expect, test } from 'vitest';
import { rangeOf, scaleOf } from '../../components/curves/scale';
import { AttemptSeries } from '../../server/engine/series/attempt-series';
import { readNumber } from '../../server/formats/metric-lines';
import { seriesLimits, storedWidth, thin } from '../../server/model/analysis/series';

const seeded = { seed: 17, numRuns: 60 };
const numbered = (values, first = 1) => values.flatMap((value, i) => [first + i, value]);

test('thinning keeps real points, among them the extremes and the first NaN of every stretch', () => {
  fc.assert(
    fc.property(
      fc.array(fc.double(), { minLength: 1, maxLength: 300 }),
      fc.integer({ min: 1, max: 40 }),
      (values, width) => {
        const kept = thin(numbered(values), width);
        const steps = kept.filter((_, at) => at % 2 === 0);
        expect(kept).toEqual(steps.flatMap((step) => [step, values[step - 1]]));
        expect([steps[0], steps.at(-1)]).toEqual([1, values.length]);
        for (let from = 0; from < values.length; from += width) {
          const summary = (some) => {
            const finite = some.filter(Number.isFinite);
            return [Math.min(...finite) + 0, Math.max(...finite) + 0, some.find((one) => !Number.isFinite(one))];
          };
          const own = steps.filter((step) => step > from && step <= from + width).map((step) => values[step - 1]);
          expect(summary(own)).toEqual(summary(values.slice(from, from + width)));
        }
      },
    ),
    seeded,
  );
});

test('an outline that grew piece by piece is that of the whole series', () => {
  const values = Array.from({ length: 9000 }, (_, i) => (i % 997 === 0 ? Number.NaN : Math.sin(i * i)));
  let outline = [];
  for (let count = 150; count <= values.length; count += 150)
    outline = thin([...outline, ...numbered(values.slice(count - 150, count), count - 149)], storedWidth(count));
  expect(outline).toEqual(thin(numbered(values), storedWidth(values.length)));
});

test('numbers as languages print them, and nothing that only resembles one', () => {
  const read = (texts) => texts.split(' ').map(readNumber);
  expect(read('1. -.5 +2E+300 0.1D-02 1e999')).toEqual([1, -0.5, 2e300, 0.001, Infinity]);
  expect(read('nan -nan NA inf -Inf +Infinity')).toEqual([NaN, NaN, NaN, Infinity, -Infinity, Infinity]);
  expect(new Set(read('0,5 1,000 0x10 tensor(0.3) 5% . None '))).toEqual(new Set([null]));
});

/** Reads a file that grows by these pieces, and then its attempt ends in this state. */
function follow(source, pieces, patterns, state = 'done') {
  const values = [];
  let stored = null;
  const store = {
    readingOf: () => stored,
    saveReading: (_, reading) => (stored = reading),
    clear: () => values.splice(0).map(() => ''),
    append: (_, __, points) => points.forEach((value, at) => at % 2 === 0 && values.push(value)),
  };
  let series;
  for (let count = 1; count <= pieces.length + 1; count++) {
    const file = Buffer.concat(pieces.slice(0, count));
    const attempt = {
      chunk: 1,
      array: 1,
      endedAt: null,
      cause: null,
      state: count > pieces.length ? state : 'running',
    };
    series = new AttemptSeries(attempt, patterns, store);
    for (let piece; series.sources.includes(source) && (piece = series.nextPiece(source, file.length)); )
      series.takeIn(source, piece, file.subarray(piece.from, piece.bytes && piece.from + piece.bytes), 0);
    series.save();
    if (series.omissions.size > 0) break;
  }
  return { values, latest: stored.latest, omissions: [...series.omissions.values()] };
}

test('where a file is cut between two readings makes no difference', () => {
  const expected = Array.from({ length: 30 }, (_, i) => i + 0.125);
  const files = [
    ['metrics', [], expected.map((value) => `metric λ ${value}`).join('\r\n')],
    [
      'log',
      [['loss', 'Époque \\d+\\n\\s*loss: (\\S+)\\s*']],
      expected.map((x) => `Époque 1\n  loss: ${x}`).join('\n\n'),
    ],
  ];
  fc.assert(
    fc.property(fc.constantFrom(...files), fc.array(fc.nat(800)), ([source, patterns, text], cuts) => {
      const ends = [0, ...cuts.toSorted((a, b) => a - b), Infinity];
      const pieces = ends.slice(1).map((end, i) => Buffer.from(text).subarray(ends[i], end));
      expect(follow(source, pieces, patterns).values).toEqual(expected);
      expect(follow(source, pieces, patterns, 'killed').values).toEqual(expected.slice(0, -1));
    }),
    seeded,
  );
});

test('past a limit a series ends, says so, and claims no latest value', () => {
  const tooMany = follow('metrics', [Buffer.from('metric a 1\n'.repeat(seriesLimits.points + 1))], []);
  expect([tooMany.values.length, tooMany.latest]).toEqual([seriesLimits.points, {}]);
  expect(tooMany.omissions).toEqual([expect.stringContaining('1,000,000 points')]);
  const log = [Buffer.from('loss=1\n'), Buffer.alloc(seriesLimits.fileBytes, '.')];
  expect(follow('log', log, [['loss', 'loss=(\\S+)']])).toEqual({
    values: [1],
    latest: {},
    omissions: [expect.stringContaining('only 64 MB of its log')],
  });
});

test('a line that diverges leaves the scale to the others, unless all are to fit', () => {
  const lines = [
    [2, 1],
    [2, 0.5],
    [2, 1.7e308, 'NaN'],
  ].map((values, chunk) => ({ chunk, steps: [1, 2, 3], values }));
  const ticks = (...how) => scaleOf(rangeOf(lines, ...how), 400, 240).yTicks.map(({ label }) => label);
  expect(rangeOf(lines, false, false)).toMatchObject({ farOut: 1, hasNonFinite: true });
  expect(ticks(false, false)).toEqual(['0.5', '1', '1.5', '2']);
  expect(ticks(false, true)).toEqual(['0', '5e307', '1e308', '1.5e308']);
  expect(ticks(true, true)).toEqual(['1', '1e100', '1e200', '1e300']);
});
