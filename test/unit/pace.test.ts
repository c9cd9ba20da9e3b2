import { expect, test } from 'vitest';
import { Pace } from '../../server/engine/clusters/pace';

test("a run's end gets one early listing, and no more than one in a poll", () => {
  let now = 1e6;
  const pace = new Pace(60_000, { steady: () => now });
  const waitAfterEnd = (sincePollMs) => {
    now++;
    pace.polled();
    now += sincePollMs;
    pace.awaitEnd();
    return pace.untilPoll();
  };
  expect([waitAfterEnd(500), waitAfterEnd(3000), waitAfterEnd(30_000)]).toEqual([1500, 7000, -20_000]);
  now += 30_000;
  expect(waitAfterEnd(3000)).toBe(-1000);
});
