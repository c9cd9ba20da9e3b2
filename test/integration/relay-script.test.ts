// What the relay does with a turn. Its verdicts are in relay-differential.test.ts.
import { readFileSync, rmSync, statSync, utimesSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { began, failure, RelayOnPaper, success } from '../stand-ins/relay-on-paper';
import { closing } from '../support/fixtures';
import { runProgram } from '../support/programs';
import { webhookReceiver } from '../support/receiver';

const count = (n, rest = {}) => ({ axes: { n: { count: n } }, resources: { memory: '100M' }, ...rest });
const outOfMemory = failure('Out of memory!\n');

/** With its first arrays submitted. */
async function started(runFile, settings?) {
  const paper = await closing(new RelayOnPaper()).start(runFile, settings);
  expect(await paper.wake()).toBe('');
  return paper;
}

/** Ends the last array's jobs, each as `leftBy` says for its chunk, and wakes the relay. */
async function end(paper, leftBy, step = 0) {
  const { array, attempts } = (await paper.arrays(step)).at(-1);
  for (const attempt of attempts) paper.leave(array, attempt, leftBy(attempt.chunk), step);
  paper.endJobs(new RegExp(`${array.name} |-relay `));
  expect(await paper.wake()).toBe('');
}

const chunksOf = async (paper) =>
  (await paper.arrays()).map(({ attempts }) => attempts.map(({ chunk }) => chunk).join());
const states = ({ rows }) => rows.map(({ state }) => state);
const waiting = (paper) =>
  paper
    .lines('queue')
    .map((line) => line.split(' ')[1].replace(/.*-/, ''))
    .sort();

test('it queues one timer and one successor, however often it wakes, and leaves neither at the end', async () => {
  const paper = await started(count(2));
  await Promise.all([paper.wake(), paper.wake()]);
  expect([waiting(paper), await chunksOf(paper)]).toEqual([['2', 'relay', 'timer'], ['1,2']]);
  await end(paper, () => success());
  expect([waiting(paper), paper.isGoing]).toEqual([[], false]);
});

test('of relays that race, one retries', async () => {
  const paper = await started(count(2), { fileLatencyMs: 120_000 });
  const [{ array, attempts }] = await paper.arrays();
  for (const attempt of attempts) paper.leave(array, attempt, outOfMemory);
  paper.endJobs();
  await Promise.all([1, 2, 3, 4].map(() => paper.wake()));
  expect(await chunksOf(paper)).toEqual(['1,2', '1,2']);
  expect(paper.lines('calls').filter((line) => line.startsWith('submit'))).toHaveLength(2);
});

test.each([
  ['running', { status: [...began, 'signal TERM', 'end 1700000009 143'], ending: 'cancelled' }],
  ['queued, which leaves no trace', {}],
  ['running, where nothing records that', { status: began }],
])('after a job is cancelled while %s, it submits no more', async (_, left) => {
  const paper = await started(count(2));
  await end(paper, (chunk) => (chunk === 1 ? outOfMemory : left));
  expect([await chunksOf(paper), waiting(paper), paper.isGoing]).toEqual([['1,2'], [], false]);
});

test('it keeps within maxRunning, and gives freed places to the array that waits for them', async () => {
  const paper = await started(count(8, { maxRunning: 3 }));
  const [{ array, attempts }] = await paper.arrays();
  for (const attempt of attempts.slice(0, 6)) paper.leave(array, attempt, outOfMemory);
  paper.write('queue', `1 ${array.name} 7-8 started\n`);
  await paper.wake();
  expect((await paper.arrays()).map(({ array }) => [array.size, array.throttle])).toEqual([
    [8, 3],
    [6, 1],
  ]);
  for (const attempt of attempts.slice(6)) paper.leave(array, attempt, success());
  paper.endJobs(new RegExp(array.name));
  await paper.wake();
  expect(paper.lines('calls').filter((line) => line.startsWith('throttle'))).toEqual([expect.stringMatching(/ 3$/)]);
});

test("it keeps within maxQueued, with other runs' jobs", async () => {
  const paper = await closing(new RelayOnPaper()).start(count(9), { room: 5 });
  paper.write('queue', '90 other-abcdef-1 1-2 waiting\n91 by-hand 1-50 waiting\n');
  await paper.wake();
  await end(paper, () => success());
  expect(await chunksOf(paper)).toEqual(['1,2,3', '4,5,6']);
});

test('the guard holds the rest when the first chunks have all failed', async () => {
  const paper = await started(count(6, { retry: { holdAfter: 2 } }), { room: 2 });
  await end(paper, () => failure('Error: no such file\n'));
  expect([await chunksOf(paper), paper.isGoing]).toEqual([['1,2'], false]);
});

test("the guard takes back the chunks that are queued, unless the failures' causes differ", async () => {
  for (const [second, expected] of [
    [failure('Error\n'), 'waiting'],
    [{ status: [...began, 'end 1 139'], ending: 'exited' }, 'live'],
  ]) {
    const paper = await started(count(3, { retry: { holdAfter: 2 } }));
    const [{ array, attempts }] = await paper.arrays();
    for (const [i, left] of [failure('Error\n'), second].entries()) paper.leave(array, attempts[i], left);
    paper.write('queue', `1 ${array.name} 3 waiting\n`);
    await paper.wake();
    expect([states(paper), await chunksOf(paper)]).toEqual([['failed', 'failed', expected], ['1,2,3']]);
  }
});

test('it outlasts accounting that fails, and a listing that does', async () => {
  const paper = await started(count(1, { retry: { continue: 1 } }));
  const [{ array, attempts }] = await paper.arrays();
  paper.leave(array, attempts[0], { status: began });
  paper.endJobs();
  rmSync(`${paper.top}/endings`);
  await paper.wake();
  rmSync(`${paper.top}/queue`);
  await paper.wake();
  expect(paper.lines('calls').at(-1)).toMatch(/^later \S+-relay 1800$/);
  paper.leave(array, attempts[0], { ending: 'time' });
  await paper.wake();
  expect(await chunksOf(paper)).toEqual(['1', '1']);
});

test('with more different requests than a turn holds, every chunk still has its first try', async () => {
  const sizes = Array.from({ length: 120 }, (_, i) => `${101 + 2 * i}M`);
  const paper = await started({ axes: { size: sizes }, resources: { memory: '{size}' } });
  await paper.wake();
  expect(new Set(states(paper))).toEqual(new Set(['live']));
});

test('the chunks that a shared job did not get to go out again, with no try used', async () => {
  const paper = await started(count(3, { groupBy: 3, retry: { continue: 1 }, resources: { time: '1m' } }));
  await end(paper, (chunk) => ({ ...[success(), { status: began }, {}][chunk - 1], ending: 'time' }));
  const { array, attempts } = (await paper.arrays()).at(-1);
  expect([array.grouped, attempts.map(({ chunk, number, task }) => [chunk, number, task])]).toEqual([
    true,
    [
      [2, 2, 1],
      [3, 1, 1],
    ],
  ]);
});

test('chunks that ran out of memory side by side go out in smaller jobs, with fewer at once', async () => {
  const paper = await started(count(4, { atOnce: 4 }));
  await end(paper, () => outOfMemory);
  const { array, attempts } = (await paper.arrays()).at(-1);
  expect([array.resources.atOnce, attempts.map(({ task }) => task)]).toEqual([2, [1, 1, 2, 2]]);
  expect(readFileSync(`${paper.whole.folder}/_chunkwatch/arrays/${array.number}/job.sh`, 'utf8')).toContain(
    'AT_ONCE=2\n',
  );
});

test('an array that the scheduler did not take is revoked, and a smaller one follows', async () => {
  const paper = await closing(new RelayOnPaper()).start(count(8, { groupBy: 2 }));
  paper.write('refusal', 'sbatch: error: Access/permission denied\n');
  await paper.wake();
  expect((await paper.relay.look(paper.runs[0], 0)).trouble).toBe('sbatch: error: Access/permission denied');
  rmSync(`${paper.top}/refusal`);
  await paper.wake();
  expect(await chunksOf(paper)).toEqual(['1,2,3,4,5,6,7,8', '1,2,3,4']);
  expect(readFileSync(`${paper.whole.folder}/_chunkwatch/status/0/4.2`, 'utf8')).toMatch(/^revoked/);
  expect((await paper.relay.look(paper.runs[0], 0)).trouble).toBeNull();
});

test('a script keeps the numbers of its tasks', async () => {
  const paper = await closing(new RelayOnPaper());
  paper.write('job.sh', '#!/bin/bash\n#SBATCH --array=0-8:2\n#SBATCH --mem=100M\nwork\n');
  await paper.start({ command: undefined, script: `${paper.top}/job.sh` });
  await paper.wake();
  await end(paper, (chunk) => (chunk === 1 ? success() : outOfMemory));
  const { array } = (await paper.arrays()).at(-1);
  expect(array.numbers).toEqual([
    [2, 2],
    [4, 4],
    [6, 6],
    [8, 8],
  ]);
  expect(readFileSync(`${paper.whole.folder}/_chunkwatch/arrays/3/job.sh`, 'utf8')).toContain('--array=2,4,6,8\n');
});

test('it stands back while the lease is renewed', async () => {
  const paper = await closing(new RelayOnPaper()).start(count(1));
  let isAwake = true;
  await paper.relay.look(paper.runs[0], 60_000);
  const woken = paper.wake().finally(() => (isAwake = false));
  while (isAwake) await paper.relay.look(paper.runs[0], 60_000);
  await woken;
  expect([await chunksOf(paper), waiting(paper)]).toEqual([[], ['relay', 'timer']]);
});

test.each(['keeper', 'run.json'])('it stops when %s is no longer that of its plan', async (file) => {
  const paper = await closing(new RelayOnPaper()).start(count(1));
  paper.write(`${paper.whole.folder}/_chunkwatch/${file}`, '{"version":2}');
  await paper.wake();
  expect([await chunksOf(paper), waiting(paper)]).toEqual([[], []]);
});

test.each([
  ['waiting', 6.9, true],
  ['waiting', 7.1, false],
  ['started', 30, true],
])('with its jobs %s and nothing done for %s days, going on is %s', async (state, days, isGoing) => {
  const paper = await started(count(1));
  await paper.wake();
  paper.write(
    'queue',
    paper
      .lines('queue')
      .map((line) => `${line.replace(/(?<=-2 \S+ )waiting/, state)}\n`)
      .join(''),
  );
  const then = Date.now() / 1000 - days * 86_400;
  for (const file of [paper.turn, `${paper.folder}/lease`]) {
    paper.write(file, '', 'a');
    utimesSync(file, then, then);
  }
  await paper.wake();
  expect([paper.isGoing, waiting(paper)]).toEqual([isGoing, isGoing ? ['2', 'relay', 'timer'] : ['2']]);
});

test('it stops after a week also if it cannot read its plan', async () => {
  const paper = await started(count(1));
  rmSync(`${paper.folder}/plans`, { recursive: true });
  utimesSync(paper.turn, 0, 0);
  await paper.wake();
  expect(waiting(paper)).toEqual(['2']);
});

describe('messages', () => {
  async function receiver() {
    const hook = closing(await webhookReceiver());
    return { hook, webhook: `${hook.url}/hook/s3cret?a[]="b"` };
  }

  test('say what ended how, the largest group of failures and its command, once', async () => {
    const { hook, webhook } = await receiver();
    const name = 'é "q" \\ $(x) @all';
    const paper = await started(count(5, { name, retry: { memory: [] } }), {
      notify: { webhook, mail: 'me@example.org' },
    });
    expect(runProgram('grep', ['-rl', 's3cret', paper.top], { encoding: 'utf8' })).toBe(`${paper.folder}/webhook\n`);
    expect(statSync(`${paper.folder}/webhook`).mode & 0o777).toBe(0o600);
    const wrong = failure('Error: "a\\b" <!channel> `x`\nExecution halted\n');
    await end(paper, (chunk) => [success(), wrong, wrong, outOfMemory, wrong][chunk - 1]);
    const { id } = paper.whole;
    expect(hook.got.map(({ body, headers }) => ({ ...body, type: headers['content-type'] }))).toMatchObject([
      {
        event: 'failed',
        type: 'application/json',
        run: { id, name, state: 'failed', total: 5, counts: { done: 1, failed: 4, held: 0 } },
      },
    ]);
    expect(hook.got[0].body.text.split('\n')).toEqual([
      'é "q" \\ $(x) @\u200Ball has failed: 1 done, 4 failed.',
      '3 failed, exited with an error: `Error: "a\\b"  !channel   x `',
      `To run them again: \`chunkwatch resume ${id} --only 2-3,5\``,
    ]);
    expect(paper.lines('calls').at(-1)).toMatch(
      /^mail me@example.org e-q-x-all-\w+_has_failed\._3_exited_with_an_error\._chunkwatch_resume_[\w.-]+$/,
    );
    expect([
      await paper.relay.claim('failed.0', 'webhook'),
      await paper.relay.claim('first-failure.0', 'mail'),
      paper.has('webhook'),
    ]).toEqual(['sent', 'sent', false]);
  });

  test("tell that chunks wait for chunkwatch, without using up one of chunkwatch's own", async () => {
    const { hook, webhook } = await receiver();
    const paper = await started(count(2, { retry: { exit: 1 } }), { notify: { webhook } });
    await end(paper, (chunk) => (chunk === 1 ? success() : failure('Error\n')));
    expect(hook.got.map(({ body }) => body.text)).toEqual([
      `run is held: 1 done, 1 waiting. 1 chunk waits for chunkwatch: \`chunkwatch status ${paper.whole.id}\``,
    ]);
    for (const key of ['held.0', 'first-failure.0']) expect(await paper.relay.claim(key, 'webhook')).toBe('mine');
  });

  test('are left to chunkwatch if the receiver is down, or if chunkwatch has come first', async () => {
    const { hook, webhook } = await receiver();
    hook.answer = 302;
    const paper = await started(count(1), { notify: { webhook, mail: 'me@example.org' } });
    expect(await paper.relay.claim('done.0', 'mail')).toBe('mine');
    await end(paper, () => success());
    expect([hook.got.length, paper.lines('calls').join(), states(paper)]).toEqual([
      0,
      expect.not.stringContaining('mail'),
      ['done'],
    ]);
    expect(await paper.relay.claim('done.0', 'webhook')).toBe('mine');
  });
});
