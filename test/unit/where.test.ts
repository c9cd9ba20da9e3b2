import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { type Axis, coordinatesOf, type PlainAxis, totalChunks } from '../../server/model/run/axes';
import { chooseChunks, chooseOneChunk, resolveOnly } from '../../server/model/run/where';

const values = (name: string, ...list: string[]): PlainAxis => ({ kind: 'values', name, values: list });
const table: Axis = {
  kind: 'joined',
  name: 'row',
  members: [
    { kind: 'count', name: 'row', count: 3 },
    values('sample', 'C01', 'C02', 'T01'),
    values('group', 'c', 'c', 't'),
  ],
};
const axes = [values('seed', '7', '007'), table, values('site', 'north')];

describe('choosing chunks', () => {
  test.each([
    [['sample=C02'], '3-4'],
    [['seed=007'], '2,4,6'],
    [['seed=7', 'group=c'], '1,3'],
    [['sample=C01', 'seed=7', 'sample=T01'], '1,5'],
    [['row=3', 'site=north'], '5-6'],
  ])('%j is %s', (where, only) => {
    expect(resolveOnly(axes, { where })).toBe(only);
  });

  test('`only` must hold too, and alone it is left as it is', () => {
    expect(resolveOnly(axes, { only: '2-5', where: ['group=c'] })).toBe('2-4');
    expect(resolveOnly(axes, { only: '5, 2' })).toBe('5, 2');
    expect(resolveOnly(axes, {})).toBeUndefined();
  });

  test('names and values are exact text', () => {
    const odd = [values('a', 'b=1', '1,2', '', ' 1', '1'), values('x=y', 'p', 'q')];
    const chosen = ['a=b=1', 'a=1,2', 'a=', 'a= 1', 'a=1'].map((one) => resolveOnly(odd, { where: [one, 'x=y=q'] }));
    expect(chosen).toEqual(['6', '7', '8', '9', '10']);
  });

  test.each([
    [{ where: ['smaple=C01'] }, 'no axis or column "smaple". Did you mean "sample"?'],
    [{ where: ['temperature=1'] }, 'It has: seed, row, sample, group, site.'],
    [{ where: ['sample=C01', 'sample=t01'] }, 'No chunk has "t01" as its sample. The nearest is "T01".'],
    [{ where: ['sample=wild type'] }, 'Its values are: C01, C02, T01.'],
    [{ where: ['row=03'] }, 'The nearest is "3".'],
    [{ where: ['site=south'] }, 'No chunk has "south" as its site.'],
    [{ where: ['C01'] }, '"C01" is not NAME=VALUE. Example: seed=7'],
    [{ where: [''] }, 'is not NAME=VALUE'],
    [{ where: [] }, 'needs at least one'],
    [{ where: ['sample=C01', 'group=t'] }, 'No chunk has sample=C01 and group=t.'],
    [{ where: ['sample=C01'], only: '3-6' }, 'No chunk among 3-6 has sample=C01.'],
  ])('%j is refused', (choice, message) => {
    expect(() => resolveOnly(axes, choice)).toThrow(message);
  });

  test('a run without axes has nothing to choose by', () => {
    expect(() => resolveOnly([], { where: ['a=1'] })).toThrow('has no axes');
  });

  test('it agrees with looking at each chunk', () => {
    const all = Array.from({ length: totalChunks(axes) }, (_, i) => i + 1);
    const pairs = all.flatMap((chunk) => Object.entries(coordinatesOf(axes, chunk)));
    fc.assert(
      fc.property(fc.array(fc.constantFrom(...pairs), { minLength: 1, maxLength: 5 }), (asked) => {
        const expected = all.filter((chunk) =>
          asked.every(([name]) =>
            asked.some(([same, value]) => same === name && coordinatesOf(axes, chunk)[name] === value),
          ),
        );
        const choose = () => chooseChunks(axes, { where: asked.map((pair) => pair.join('=')) });
        if (expected.length === 0) expect(choose).toThrow('No chunk has');
        else expect(choose()).toEqual(expected);
      }),
    );
  });

  test('a million chunks, and a slip among many values', () => {
    const square: Axis[] = ['a', 'b'].map((name) => ({ kind: 'count', name, count: 1000 }));
    expect(resolveOnly(square, { where: ['b=1000'] })).toBe('999001-1000000');
    const samples: Axis = { kind: 'values', name: 's', values: Array.from({ length: 50_000 }, (_, i) => `S${i}_R1`) };
    expect(() => resolveOnly([samples], { where: ['s=S43210_r1'] })).toThrow('The nearest is "S43210_R1"');
  });
});

describe('choosing one chunk', () => {
  test('constants need not be given', () => {
    expect(chooseOneChunk(axes, ['sample=C02', 'seed=007'])).toBe(4);
  });

  test('it says which names are still needed', () => {
    expect(() => chooseOneChunk(axes, ['group=t'])).toThrow('2 chunks have group=t. Also give seed.');
    expect(() => chooseOneChunk(axes, ['group=c'])).toThrow('Also give seed, and row or sample.');
  });

  test('repeated lines differ only in their numbers', () => {
    expect(() => chooseOneChunk([values('line', 'a b', 'c', 'a b')], ['line=a b'])).toThrow('the number of one: 1,3.');
  });
});
