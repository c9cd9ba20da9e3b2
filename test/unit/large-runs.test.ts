// What stands for many chunks or jobs in memory gives each back exactly as it was.
import { isDeepStrictEqual } from 'node:util';
import { expect, test, vi } from 'vitest';
import { ListedJobs } from '../../server/engine/clusters/listed-jobs';
import { Listing, slackMs } from '../../server/engine/clusters/listing';
import { LiveAttempts } from '../../server/engine/runs/live-attempts';
import { newAttempt, watching } from '../../server/model/attempt/attempt';
import { killing } from '../../server/model/attempt/intents';
import { isSame } from '../../server/model/objects';
import { numbersIn } from '../../server/model/ranges';
import { parseQueue } from '../../server/schedulers/slurm/answers';
import { EndedRows } from '../../server/schedulers/slurm/ended-rows';
import { parseReport } from '../../server/sources/native/report';
import { dice } from '../simulation/stand-ins/time';

const row = (tasks, state, node, name = 'a') =>
  `7_${tasks}|7|7|${tasks}|${state}|100|200|0:01|1:00|1|1G|main|${node}|None|${name}\n`;

const byChunk = (attempts) => [...attempts].sort((a, b) => a.chunk - b.chunk);

test('live attempts are what a plain map would hold, whatever they share', () => {
  const [live, plain, { between }] = [new LiveAttempts(), new Map(), dice(1)];
  const report = parseReport(['claim 1', 'start 5 node']);
  const changes = [
    (attempt) => attempt,
    (attempt) => ({ ...attempt, state: 'queued' }),
    (attempt) => ({ ...attempt, state: 'failed' }),
    (attempt) => ({ ...attempt, watch: null }),
    (attempt) => watching(attempt, { stop: killing }),
    (attempt) => watching(attempt, { report }),
  ];
  for (let step = 0; step < 1000; step++) {
    const [chunk, array, task, change] = [6, 2, 3, 9].map((most) => between(1, most));
    const attempt = (changes[change] ?? changes[0])(newAttempt(chunk, 1, { number: array }, task));
    live.note(attempt);
    if (attempt.watch) plain.set(chunk, attempt);
    else plain.delete(chunk);

    const all = byChunk(plain.values());
    const silent = live.withoutReports().flatMap(({ chunks }) => [...numbersIn(chunks)]);
    const seen = [byChunk(live.values()), live.get(chunk), byChunk(live.ofArray(1)), silent.sort(), live.failedCount];
    const expected = [
      all,
      plain.get(chunk),
      all.filter((one) => one.array === 1),
      all.flatMap((one) => (one.watch.report ? [] : one.chunk)),
      all.filter(({ state }) => state === 'failed').length,
    ];
    if (!isDeepStrictEqual(seen, expected)) expect(seen).toEqual(expected);
  }
});

test('the attempts that wait in one array are kept as one object', () => {
  const live = new LiveAttempts();
  for (let chunk = 1; chunk <= 1000; chunk++) live.note(newAttempt(chunk, 1, { number: 1 }, Math.ceil(chunk / 3)));
  expect(new Set(live['kept'].values()).size).toBe(1);
});

test("an array's waiting tasks are listed as one job, and each is found as if they were not", () => {
  const listing = row('3-900,902,910-2000:2', 'PENDING', '') + row('901,905', 'PENDING', '') + row(1, 'RUNNING', 'n1');
  const [each, folded] = [parseQueue(listing), parseQueue(listing, undefined, true)];
  expect([each.length, folded.length]).toEqual([1448, 3]);

  const index = new ListedJobs(folded);
  const byTask = (jobs) => jobs.toSorted((a, b) => a.task - b.task);
  const found = Array.from({ length: 2002 }, (_, task) => index.get({ id: '7', name: 'a', task }) ?? []).flat();
  for (const jobs of [found, index.named('a'), [...index.inBatches()].flat()])
    expect(byTask(jobs)).toEqual(byTask(each));
  expect([index.has({ id: '8', name: 'a', task: 5 }), index.has({ id: '7', name: 'b', task: 5 })]).toEqual([
    false,
    false,
  ]);
});

test('the row of an ended job is read once, and again when it differs', async () => {
  const [rows, read] = [new EndedRows(), vi.fn(parseQueue)];
  const ended = row(1, 'COMPLETED', 'n1', 'two\nlines');
  const listings = [
    [ended + row(2, 'FAILED', 'n1') + row(3, 'RUNNING', 'n1'), 3],
    [ended + row(2, 'PENDING', '') + row(3, 'RUNNING', 'n1'), 2],
    [`A notice\n${ended}`, 1],
    ['', 1],
  ];
  for (const [listing, reads] of listings) {
    read.mockClear();
    expect([await rows.jobsIn(listing, read), read.mock.calls.length]).toEqual([parseQueue(listing), reads]);
  }
  await expect(rows.jobsIn('No listing\n', read)).rejects.toThrow('cannot be read');
});

test('records are sent again for a job that has vanished only if its own may be among them', () => {
  const listing = new Listing({ askedAt: 0, listedAt: 900_000 }, [], 1, {});
  const want = (aliveAt, task?) =>
    listing.wantRecord(null, { startedAfter: 0, endedAfter: 0 }, 0, aliveAt, task && { id: '7', name: 'a', task });
  want(500_000, 1);
  want(600_000, 2);
  const againFrom = (recorded) => listing.wantedAgainFrom(({ task }) => task === recorded) + slackMs;
  expect([listing.window.endedAfter + slackMs, againFrom(0), againFrom(2)]).toEqual([500_000, Infinity, 600_000]);
  want(700_000);
  expect([againFrom(0), againFrom(1)]).toEqual([700_000, 500_000]);
});

test('plain data is the same just where Node says so', () => {
  const values = [null, undefined, 0, -0, NaN, '0', [], {}, [0], { 0: 0 }, [0, 0], { a: undefined }, { b: undefined }];
  const all = [...values, ...values.map((a) => ({ a })), ...values.map((a) => ({ b: 1, a: [a] }))];
  const table = (compare) => all.map((one) => structuredClone(all).map((other) => compare(one, other)));
  expect(table(isSame)).toEqual(table(isDeepStrictEqual));
});
