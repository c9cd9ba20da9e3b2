import { expect, test } from 'vitest';
import { parseTable } from '../../server/formats/table';

const columns = (text) => parseTable(text, 't.csv').columns.map(({ values }) => values);

test('a space after every separator is no part of a cell, and any other space is', () => {
  expect(columns('year, site\n1994, "Oslo, N"\n1995, Bern\n')).toEqual([
    ['1994', '1995'],
    ['Oslo, N', 'Bern'],
  ]);
  expect(columns('year,site\n1994, Bern\n')).toEqual([['1994'], [' Bern']]);
  expect(columns('year, day, site\n1994, 5,"Oslo, N"\n').flat()).toEqual(['1994', '5', 'Oslo, N']);
  expect(columns('"year","site"\n"1994","a, ""b"",""c"" d"\n').flat()).toEqual(['1994', 'a, "b","c" d']);
});

test.each([
  ['id,dose\n,mg\nA,1\nB,2\nTotal,3\n', [/t.csv:2: .* like units/, /t.csv:5: .* like totals/]],
  ['id,dose\nA,auto\nB,2\n', []],
  ['sex,file\nmale,m.csv\ntotal,t.csv\n', []],
])('rows of units and totals are pointed out: %j', (text, warnings) => {
  expect(parseTable(text, 't.csv').warnings).toEqual(warnings.map((one) => expect.stringMatching(one)));
});
