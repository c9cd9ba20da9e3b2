import { expect, test } from 'vitest';
import { Coverage, firstLookBackMs } from '../../server/engine/clusters/coverage';

const now = Date.parse('2026-12-25T12:00:00Z');
const minute = 60_000;
const fresh = () => new Coverage({ completeUntil: () => null, saveCompleteUntil() {} });
const gapAt = (coverage, listedAt) => coverage.gapBefore({ listedAt, inARow: 2 }, {});

test('accounting that is slow rests ten times as long as it took', () => {
  const coverage = fresh();
  expect(gapAt(coverage, now)).toBeLessThan(now - firstLookBackMs);
  coverage.noteQuery({ listedAt: now }, 30_000, false);
  expect([gapAt(coverage, now + 4 * minute), gapAt(coverage, now + 5 * minute)]).toEqual([null, now - 2 * minute]);
});

test.each([
  ['is down loses nothing', 100, 2],
  ['keeps running out of time is asked for less', 50_000, 1],
])('accounting that %s', (_, tookMs, days) => {
  const coverage = fresh();
  gapAt(coverage, now);
  for (let i = 0; i < 2; i++) coverage.noteQuery({ listedAt: now }, tookMs, true);
  expect((now - coverage.since(now)) / 86_400_000).toBeCloseTo(days, 1);
});

test('quick polls ask about half a minute, and every half minute about all that may have been written late', () => {
  const coverage = fresh();
  const poll = (seconds, hasFailed = false) => {
    const listedAt = now + 1000 * seconds;
    const gap = gapAt(coverage, listedAt);
    coverage.noteQuery({ listedAt }, 10, hasFailed);
    return (gap - now) / 1000;
  };
  poll(0);
  expect([10, 20, 30, 40].map((seconds) => poll(seconds))).toEqual([-30, -20, -120, 0]);
  expect([poll(45, true), poll(46), poll(47), poll(48)]).toEqual([10, -90, -90, 17]);
});
