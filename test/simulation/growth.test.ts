// What a run asks of the database grows with its chunks, and no faster.
import { expect, test, vi } from 'vitest';
import { sum } from '../../server/model/lists';
import { minute, second } from './stand-ins/time';
import { World } from './world';

/** The rows that were read or written for each chunk, by table. */
async function rowsPerChunk(count, runFile = {}, requeued = 0) {
  const world = new World();
  const firstTime = new Set([requeued]);
  // So that the polls see a job run, and then wait again.
  world.queueMs = () => (requeued ? 2 * minute : second);
  world.fateOf = ({ chunk }) =>
    firstTime.delete(chunk) ? { how: 'requeue', ms: 2 * minute } : { how: 'success', ms: second };
  const [reads, writes] = ['all', 'run'].map((method) => vi.spyOn(world.database, method));
  const id = await world.submit({ axes: { n: { count } }, ...runFile });
  const { counts } = await world.rested(id);
  await world.pass(2 * minute);
  const calls = [
    ...reads.mock.calls.map(([sql], i) => ({ sql, rows: Math.max(1, reads.mock.results[i].value.length) })),
    ...writes.mock.calls.map(([sql]) => ({ sql, rows: 1 })),
  ];
  vi.restoreAllMocks();
  const held = 2 * sum(world.scheduler.tasks.flatMap(({ stays = [] }) => stays.map(({ seconds }) => seconds)));
  expect([counts.done, world.run(id).usage.coreSeconds]).toEqual([count, expect.closeTo(held)]);
  return (pattern) => sum(calls.filter(({ sql }) => pattern.test(sql)).map(({ rows }) => rows)) / count;
}

test('a chunk with no metrics costs a few rows, and nothing for its series', async () => {
  const rowsOf = await rowsPerChunk(200);
  expect(rowsOf(/into attempts/)).toBeLessThanOrEqual(6);
  expect(rowsOf(/\busage\b/)).toBeLessThanOrEqual(10);
  expect(rowsOf(/select data from readings where run/)).toBe(0);
});

test('a shared job that was requeued is not shared out anew for each of its chunks', async () => {
  const costOf = async (count) => (await rowsPerChunk(count, { groupBy: count }, 2))(/usage_by_job.*order by/s);
  expect(await costOf(200)).toBeLessThan(await costOf(100));
});
