import { expect, test } from 'vitest';
import { clockFrom } from '../../server/system/clock';

test('the steady clock ignores a clock that is set back, and counts a sleep', () => {
  const time = { day: 5_000_000, ticks: 0 };
  const clock = clockFrom(
    () => time.day,
    () => time.ticks,
  );
  const after = (day, ticks) => {
    time.day += day;
    time.ticks += ticks;
    return clock.steady() - 5_000_000;
  };
  expect([after(100, 100), after(-3_600_000, 100), after(100, 100), after(60_000, 0)]).toEqual([100, 200, 300, 60_300]);
});
