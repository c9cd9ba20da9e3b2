import { expect, test } from 'vitest';
import { Pace } from '../../server/engine/clusters/pace';

test("a run's end gets early listings with gaps that double, and does so once in a poll", () => {
  let now = 1e6;
  const pace = new Pace(60_000, { steady: () => now });
  const gapsAfterEnd = (count) => {
    pace.polled();
    now += 500;
    pace.awaitEnd();
    return Array.from({ length: count }, () => {
      const gap = pace.untilPoll();
      now += gap;
      pace.polled();
      return gap;
    });
  };
  expect([gapsAfterEnd(5), gapsAfterEnd(1)]).toEqual([[1500, 2000, 3500, 7000, 10_000], [9500]]);
  now += 60_000;
  expect(gapsAfterEnd(1)).toEqual([1500]);
});
