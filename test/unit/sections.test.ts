import fc from 'fast-check';
import { expect, test } from 'vitest';
import { splitter } from '../../server/hosts/sections';

test('a stream gives the same sections wherever it is cut, also after a false start of a marker', () => {
  const text = fc.array(fc.constantFrom('a', 'ab', 'abab', 'x', '\0')).map((words) => words.join(''));
  const property = fc.property(
    text,
    text,
    fc.array(fc.integer({ min: 1, max: 9 }), { minLength: 1 }),
    (junk, body, sizes) => {
      const [stream, taken, ends] = [Buffer.from(`${junk}ababA${body}ababB`), [], []];
      const split = splitter([{ until: 'ababA' }, { until: 'ababB', take: (data) => taken.push(data) }]);
      for (let [at, i] = [0, 0]; at < stream.length; i++)
        ends.push(split(stream.subarray(at, (at += sizes[i % sizes.length]))));
      expect([Buffer.concat(taken).toString(), ends.indexOf(true)]).toEqual([body, ends.length - 1]);
    },
  );
  fc.assert(property, { seed: 20261225, numRuns: 500 });
});
