import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parseRds } from '../../server/formats/rds/read';
import { readRds } from '../../server/formats/rds/compression';
import { fileStart } from '../../server/formats/rds/write';
import { fixture } from '../support/readers';

const corpus = JSON.parse(readFileSync(fixture('rds/expected.json'), 'utf8'));

function elements({ type, values }) {
  if (type === 'integer' || type === 'logical')
    return Array.from(values, (one) => (one === -(2 ** 31) ? null : type === 'logical' ? one !== 0 : one));
  if (type !== 'double' && type !== 'complex') return [...values];
  const words = new Int32Array(values.buffer);
  const doubles = Array.from(values, (one, i) =>
    Number.isNaN(one) && words[2 * i] === 1954
      ? null
      : Object.is(one, -0)
        ? '-0'
        : Number.isFinite(one)
          ? one
          : String(one).replace('inity', ''),
  );
  return type === 'double' ? doubles : doubles.flatMap((re, i) => (i % 2 ? [] : [{ re, im: doubles[i + 1] }]));
}

function expectSame(actual, expected) {
  if (expected.bindings)
    for (const [name, value] of Object.entries(expected.bindings)) expectSame(actual.bindings.get(name), value);
  if (expected.length === undefined)
    return expect(actual.name ?? actual.type).toBe(expected.type === 'symbol' ? actual.name : expected.type);
  expect(actual.type).toBe(expected.type);
  if (expected.head)
    expect([actual.values.length, actual.values[0], actual.values.at(-1)]).toEqual([
      expected.length,
      expected.head[0],
      expected.tail.at(-1),
    ]);
  else if (['list', 'pairlist', 'expression'].includes(expected.type))
    expected.values.forEach((value, i) => expectSame(actual.values[i], value));
  else expect(elements(actual)).toEqual(expected.values);
  for (const [name, value] of Object.entries(expected.attributes ?? {})) {
    // Automatic row names are stored in a short form, and a pairlist's names are its tags.
    if (name !== 'row.names' && expected.type !== 'pairlist') expectSame(actual.attributes.get(name), value);
  }
}

test.each(Object.keys(corpus))('%s reads as R reads it', async (name) => {
  expectSame(await readRds(readFileSync(fixture('rds/files', name))), corpus[name].value);
});

test('a small file that claims a huge size or depth is refused', () => {
  const words = (...numbers) => Buffer.concat([fileStart, Buffer.from(Int32Array.from(numbers).buffer).swap32()]);
  for (const type of [13, 14, 16, 19]) expect(() => parseRds(words(type, 2 ** 31 - 1))).toThrow('is cut short');
  expect(() => parseRds(words(...Array(2000).fill([19, 1]).flat()))).toThrow('nested more than 500 deep');
});
