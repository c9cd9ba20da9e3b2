import { expect, test } from 'vitest';
import { cancelsWithoutGaps } from '../../server/engine/launched/gaps';
import { newAttempt } from '../../server/model/attempt/attempt';

test('the last job of an array of 150,000 grouped chunks is cancelled', () => {
  const array = { number: 1, size: 150, throttle: 1 };
  const live = Array.from({ length: 150_000 }, (_, i) => newAttempt(i + 1, 1, array, Math.floor(i / 1000) + 1));
  const ending = live.slice(-1000);
  const cancelled = new Set(ending.map(({ watch }) => watch));
  const { spared, further } = cancelsWithoutGaps(
    { live: { ofArray: () => live }, arrayOf: () => array },
    ending,
    (watch) => cancelled.has(watch),
  );
  expect([spared.size, further]).toEqual([0, [{ array, task: 150 }]]);
});
