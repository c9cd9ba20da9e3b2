import { expect, test } from 'vitest';
import { indentJson } from '../../server/formats/indent-json';
import { exactly } from '../../server/model/analysis/digits';

test.each([
  [
    '{"a":{"b":1.50,"c":[1,NaN]},"d":[{"e":"x,\\"}"}],"f":{},"g":12345678901234567890}',
    '{\n  "a": {\n    "b": 1.50,\n    "c": [1, NaN]\n  },\n  "d": [\n    {\n      "e": "x,\\"}"\n    }\n  ],\n  "f": {},\n  "g": 12345678901234567890\n}',
  ],
  ['{"cut":[1,2,"thr', '{\n  "cut": [1, 2, "thr'],
  ['{"line":1}\n{"line":2}\n', '{\n  "line": 1\n}\n{\n  "line": 2\n}'],
  ['Traceback:\n  no JSON, at all', 'Traceback:\n  no JSON, at all'],
])('JSON is indented with its digits kept: %s', (text, indented) => {
  expect(indentJson(text)).toBe(indented);
});

test('deep nesting does not make the text grow without bound', () => {
  expect(indentJson('['.repeat(60_000)).length).toBeLessThan(30 * 60_000);
});

test('a value is given with the digits that it has', () => {
  const singles = [0.1, 1e-7, 288.15, 123_456_792, 3e30, -Infinity].map((value) => exactly(Math.fround(value), true));
  expect(singles).toEqual(['0.1', '1e-7', '288.15', '123456792', '3e+30', '-Infinity']);
  const doubles = [0.1 + 0.2, 16_777_217, 2 ** 60].map((value) => exactly(value, false));
  expect(doubles).toEqual(['0.30000000000000004', '16777217', '1.15292150460685e+18']);
});
