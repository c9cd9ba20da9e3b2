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
