import { expect, test } from 'vitest';
import { parseTable } from '../../server/formats/table';

const columns = (text) => parseTable(text, 't.csv').columns.map(({ values }) => values);

test('a space after every separator is no part of a cell, and any other space is', () => {
  expect(columns('year, site\n1994, "Oslo, N"\n1995, Bern\n')).toEqual([
    ['1994', '1995'],
    ['Oslo, N', 'Bern'],
  ]);
  expect(columns('year,site\n1994, Bern\n')).toEqual([['1994'], [' Bern']]);
});
