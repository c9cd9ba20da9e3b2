// A correction that was made in the page, and the file that lacks it.
import { expect, test } from 'vitest';
import { sparingCorrection } from '../../server/engine/launched/own-file';

const file = '/work/run.yaml';
const steps = (...times) =>
  `steps:\n${times.map((time, i) => `  s${i}:\n    resources:\n      time: ${time}\n`).join('')}`;
const command = (...lines) => `command: |\n${lines.map((line) => `  ${line}\n`).join('')}`;
const updated = (fileText, text, own) => sparingCorrection({ file, fileText, text }, { file, text: own });

test.each([
  ['lines that other steps have too', steps('1m', '10m', '1m'), steps('1m', '10m', '10m'), steps('5m', '10m', '10m')],
  ['lines that are swapped', command('a', 'b', 'c'), command('b', 'a', 'c'), command('b', 'a', 'd', 'e')],
  ['a line that is repeated', command('a', 'b'), command('a', 'b', 'a'), command('a', 'b', 'a', 'c')],
  ['a key that is removed', 'a: 1\ngroupBy: 2\n', 'a: 1\n', 'a: 2\n'],
  ['a further value', 'axes: {n: [1]}\n', 'axes: {n: [1, 2]}\n', 'axes:\n  n: [0, 1, "2"] # more\n'],
  ['a map in a list', 'upload: [{to: a}]\n', 'upload: [{to: b}]\n', 'upload: [c, {to: b}]\n'],
])('a correction is not undone: %s', (_, old, corrected, withSameChange) => {
  expect(updated(old, corrected, old)).toEqual({
    given: { file: null, text: corrected },
    notes: [expect.stringContaining('which stays')],
  });
  expect(() => updated(old, corrected, `${old}maxRunning: 3\n`)).toThrow('lacks a correction');
  expect(updated(old, corrected, withSameChange)).toEqual({ given: { file, text: withSameChange }, notes: [] });
});

test('what only the way through the page has changed is no correction', () => {
  const old = 'notify:\r\n  webhook: http://127.0.0.1:1/a\r\n';
  expect(updated(old, 'notify:\n  webhook: "http://127.0.0.1:1/a"\n', old).notes).toEqual([]);
});
