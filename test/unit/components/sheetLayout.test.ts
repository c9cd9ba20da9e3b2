import { expect, test } from 'vitest';
import { layOutSheet, neighbourOn, rowsBetween, sizes, usualShape } from '../../../components/pictures/layout';
import { arrange, chunksWithin, cornerOf } from '../../../components/run/grid/layout';
import { varyingAxes } from '../../../server/model/run/coordinates';

const square = { aspect: 1, width: 640 };
const arranged = (...counts: number[]) =>
  arrange(varyingAxes(counts.map((count, i) => ({ kind: 'count', name: `a${i}`, count }))));

test.each([[1], [7], [5, 4], [23, 3, 2], [2, 2, 9]].map((shape) => [shape]))(
  'every chunk of %j has a tile of its own within the width',
  (shape) => {
    const total = shape.reduce((a, b) => a * b);
    for (const width of [320, 1000, 1650]) {
      for (const size of sizes) {
        const layout = layOutSheet(arranged(...shape), width, size, usualShape);
        for (let chunk = 1; chunk <= total; chunk++) {
          const corner = cornerOf(layout, chunk);
          expect(chunksWithin(layout, corner)).toEqual([chunk]);
          expect(corner.x + layout.columnPitch).toBeLessThanOrEqual(width);
        }
      }
    }
  },
);

test('the usual size shows the axis across unbroken where it can, and else breaks it evenly', () => {
  expect(layOutSheet(arranged(8, 3), 1000, 'fit', square)).toMatchObject({ columns: 8, wraps: 1 });
  expect(layOutSheet(arranged(9, 3), 1000, 'fit', square)).toMatchObject({ columns: 5, wraps: 2 });
  expect(layOutSheet(arranged(12, 8), 1000, 'fit', { aspect: 1, width: 107 })).toMatchObject({ columns: 12, wraps: 1 });
});

test('the arrow keys follow a broken axis, and stop at its ends', () => {
  const layout = layOutSheet(arranged(9, 3), 1000, 'fit', square);
  const go = (chunk, x, y) => neighbourOn(layout, chunk, { x, y });
  expect([go(5, 1, 0), go(6, -1, 0), go(9, 1, 0), go(1, -1, 0), go(1, 0, 1), go(1, 0, -1)]).toEqual([
    6, 5, 9, 1, 10, 1,
  ]);
});

test('a view of a million chunks holds a few rows', () => {
  const layout = layOutSheet(arranged(1000, 1000), 1000, 'small', square);
  const rows = rowsBetween(layout, layout.height / 2, layout.height / 2 + 800).flatMap((block) => block.rows);
  expect(rows.length).toBeGreaterThan(5);
  expect(rows.length).toBeLessThan(10);
});

test('a lone picture is large, but not as wide as the page', () => {
  expect(layOutSheet(arranged(1), 1000, 'fit', usualShape).columnPitch).toBe(680);
});

test('on a phone, long labels leave room for two pictures side by side', () => {
  const axes = varyingAxes([
    { kind: 'count', name: 'seed', count: 4 },
    { kind: 'values', name: 'optimizer', values: ['adamw', 'sgd_nesterov_momentum'] },
  ]);
  expect(layOutSheet(arrange(axes), 324, 'fit', usualShape).columns).toBe(2);
});
