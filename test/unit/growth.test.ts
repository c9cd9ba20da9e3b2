import fc from 'fast-check';
import { expect, test } from 'vitest';
import { coordinatesOf, numberingOf, totalChunks, withoutGrowth } from '../../server/model/run/axes';
import { compareAxes, grownAxes } from '../../server/model/run/growth';
import { describeComparison } from '../../server/model/run/growth-text';
import { namesOfChunks } from '../../server/model/run/names';
import { axesOfSnapshot, snapshotOfAxes } from '../../server/model/run/naming';
import { chooseChunks } from '../../server/model/run/where';
import { toRanges } from '../../server/model/ranges';
import { linkOf } from '../../server/model/steps/link';

const valued = (name, values) => ({ kind: 'values', name, values });
const grown = (axes, read, isTaken = true) => grownAxes(compareAxes(axes, read), () => isTaken);
const chunksOf = (axes) => Array.from({ length: totalChunks(axes) }, (_, i) => coordinatesOf(axes, i + 1));

function table(header, ...rows) {
  const columns = header.split(' ').map((name, i) =>
    valued(
      name,
      rows.map((row) => row.split(' ')[i]),
    ),
  );
  return { kind: 'joined', name: 'row', members: [{ kind: 'count', name: 'row', count: rows.length }, ...columns] };
}

const someValues = fc.shuffledSubarray([...'abcde'], { minLength: 1 });
const someAxes = fc.tuple(someValues, someValues, someValues).map((all) => all.map((own, i) => valued('xyz'[i], own)));
const settings = { seed: 15, numRuns: 150 };

test('however the values come, go and move, each chunk keeps its number, and places follow the file', () => {
  const check = ([first, ...later]) => {
    let axes = first;
    for (const read of later) {
      const before = chunksOf(axes);
      // As it is stored, and as the pages get it.
      axes = axesOfSnapshot(JSON.parse(JSON.stringify(snapshotOfAxes(grown(axes, read)))));
      const after = chunksOf(axes);
      expect(after.slice(0, before.length)).toEqual(before);
      expect(new Set(after.map((at) => Object.values(at).join())).size).toBe(after.length);
      for (const [i, { values }] of read.entries())
        expect(axes[i].values.filter((value) => values.includes(value))).toEqual(values);
      expect(after.map((_, i) => after[numberingOf(axes).chunkAt(i + 1) - 1])).toEqual(chunksOf(withoutGrowth(axes)));
      const [value] = read[1].values;
      const slice = chooseChunks(axes, { where: [`y=${value}`] });
      expect(slice).toEqual(after.flatMap(({ y }, i) => (y === value ? i + 1 : [])));
      if (slice.length > 3 && slice.length < after.length)
        expect(namesOfChunks(axes, toRanges(slice))).toBe(`all with y=${value}`);
    }
  };
  fc.assert(fc.property(fc.array(someAxes, { minLength: 2, maxLength: 5 }), check), settings);
});

test('a link gives each chunk the earlier ones that agree with it, in the order of their places', () => {
  const stepAxes = fc.tuple(someAxes, someAxes, fc.shuffledSubarray([0, 1, 2])).map(([first, read, kept]) =>
    grown(
      kept.map((i) => first[i]),
      kept.map((i) => read[i]),
    ),
  );
  const check = (earlier, later) => {
    const link = linkOf({ axes: earlier }, { axes: later });
    const places = chunksOf(withoutGrowth(earlier));
    for (const [i, at] of chunksOf(later).entries()) {
      const key = link.later.keyOf(i + 1);
      const inputs = [...link.earlier.chunksAt(key)];
      const agreeing = places.filter((other) =>
        Object.keys(at).every((name) => (other[name] ?? at[name]) === at[name]),
      );
      expect(inputs.map((chunk) => coordinatesOf(earlier, chunk))).toEqual(agreeing);
      expect(inputs.every((chunk) => link.earlier.keyOf(chunk) === key)).toBe(true);
      expect([...link.later.chunksAt(key)]).toContain(i + 1);
    }
  };
  fc.assert(fc.property(stepAxes, stepAxes, check), settings);
});

test('the same file again changes nothing', () => {
  const axes = [{ kind: 'count', name: 'n', count: 3 }, table('s lr', 'a 1', 'a 1')];
  expect(grown(axes, axes)).toEqual(axes);
});

test('a value that has gone stays where it was', () => {
  const [year] = grown([valued('year', ['1994', '1995', '1996'])], [valued('year', ['1993', '1994', '1996', '1997'])]);
  expect(year.values).toEqual(['1993', '1994', '1995', '1996', '1997']);
  expect(grown([{ kind: 'count', name: 'n', count: 3 }], [{ kind: 'count', name: 'n', count: 2 }])[0].count).toBe(3);
});

test('a line that is listed once more is a further chunk', () => {
  const axes = grown([valued('line', ['a', 'b', 'a'])], [valued('line', ['c', 'a', 'a', 'b', 'a'])]);
  expect(chunksOf(axes).map(({ line }) => line)).toEqual(['a', 'b', 'a', 'c', 'a']);
});

test("a table's row is known by the columns that name it", () => {
  const [before, read] = [[table('s lr', 'a 1', 'b 1', 'c 1')], [table('s lr', 'new 1', 'c 1', 'b 2')]];
  const rows = (isTaken) => chunksOf(grown(before, read, isTaken)).map(({ s, lr }) => s + lr);
  expect([rows(true), rows(false)]).toEqual([
    ['a1', 'b2', 'c1', 'new1'],
    ['a1', 'b1', 'c1', 'new1'],
  ]);
  expect(describeComparison(compareAxes(before, read)[0], () => false, 'ID')).toEqual({
    changes: ['New: s=new', 'The values of row are in another order.'],
    notes: [expect.stringContaining('Gone from the file: s=a.'), expect.stringContaining('s=b (lr: 1 → 2).')],
  });
});

test("a table's columns may change places", () => {
  const [before, read] = [[table('s lr', 'a 1', 'a 1')], [table('lr s', '1 a', '1 a', '2 b')]];
  const axes = grown(before, read);
  expect(axes[0].members).toEqual(table('s lr', 'a 1', 'a 1', 'b 2').members);
  // A step that is added then is still one to one, also where rows repeat.
  const { earlier, later } = linkOf({ axes }, { axes: read });
  expect([1, 2, 3].map((chunk) => [...earlier.chunksAt(later.keyOf(chunk))])).toEqual([[1], [2], [3]]);
});

test.each([
  ['another axis', [valued('x', ['a'])], [valued('x', ['a']), valued('y', ['b'])]],
  ['another order', [valued('x', ['a']), valued('y', ['b'])], [valued('y', ['b']), valued('x', ['a'])]],
  ['another column', [table('s', 'a')], [table('s lr', 'a 1')]],
  [
    'another cut',
    [{ kind: 'parts', name: 'x', size: 9, parts: 3 }],
    [{ kind: 'parts', name: 'x', size: 12, parts: 4 }],
  ],
])('%s is refused', (_, before, read) => {
  expect(() => compareAxes(before, read)).toThrow('so the chunks are no longer the same');
});
