// What earlier versions stored must open in every later one. A fixture is never rewritten; a new format gets a new one.
import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { readConfig } from '../../server/formats/config-file';
import { readNotifyConfig } from '../../server/formats/notify-config';
import { jobWith } from '../../server/model/cluster/job';
import { sum } from '../../server/model/lists';
import { schedulerNames } from '../../server/schedulers';
import { migrations } from '../../server/store/migrations';
import { Store } from '../../server/store/store';
import { systemClock } from '../../server/system/clock';
import { homeAt } from '../../server/system/paths';
import { Database } from '../../server/system/sqlite';
import { closing, dashboard, states } from '../support/fixtures';
import { runProgram } from '../support/programs';
import { fixture } from '../support/readers';
import { webhookReceiver } from '../support/receiver';
import { until } from '../support/until';

function withStored(name) {
  const app = dashboard();
  runProgram('tar', ['--no-same-owner', '-xzf', fixture(`${name}.tar.gz`), '-C', app.folder]);
  return app;
}

const history = ({ chunks }) =>
  chunks.map(({ attempts }) => attempts.map(({ state, metrics }) => `${state} ${metrics.square}`).join(', '));
const expected = ['done 1', 'failed 4, done 4', 'done 9'];

test('a database of format 1 opens whole', async () => {
  const app = withStored('format-1');
  const run = await app.json('status', 'stored', '--chunks');
  expect([history(run), run.collection.merged]).toEqual([expected, true]);
  // Its tries had one core each, and nothing noted their CPU time.
  const ran = run.chunks.flatMap(({ attempts }) =>
    attempts.map((one) => Date.parse(one.endedAt) - Date.parse(one.startedAt)),
  );
  expect(run.usage).toEqual({
    coreSeconds: sum(ran) / 1000,
    cpuSeconds: null,
    gpuSeconds: 0,
    lostCoreSeconds: ran[1] / 1000,
  });
  expect((await app.json('profile', 'stored')).phases.count.count).toBe(3);
  expect((await app.api('/runs/stored/events')).map(({ text }) => text)).toContain('Resumed 1 chunk (2).');
});

test('a run folder of format 1 is adopted whole', async () => {
  const app = withStored('format-1');
  rmSync(`${app.home}/chunkwatch.db`);
  const { id } = await app.json('adopt', 'folder');
  const { results } = await app.json('collect', id);
  expect([history(await app.run(id)), readFileSync(results[0].path, 'utf8')]).toEqual([
    expected,
    'n,square\n1,1\n2,4\n3,9\n',
  ]);
  expect((await app.cli('logs', id, 3)).stdout).toBe('chunk 3\n');
});

test('a home of the last release opens whole, with its queue', async () => {
  const app = withStored('schema-2');
  const run = await app.json('status', 'stored', '--chunks');
  expect([history(run), run.collection.merged]).toEqual([expected, true]);
  expect((await app.rested(await app.submit({ name: 'next', command: 'true' }))).chunks[0].attempts).toMatchObject([
    { state: 'done', jobId: expect.stringMatching(/^3\b/) },
  ]);
});

const withHolds = [
  [...expected, '', ''],
  ['done', 'done', 'done', 'held', 'killed'],
];

test('a database of schema 3 opens whole', async () => {
  const app = withStored('schema-3');
  const run = await app.json('status', 'stored', '--chunks');
  expect([history(run), states(run)]).toEqual(withHolds);
  expect((await app.api('/runs/stored/events')).map(({ type, actor, text }) => `${type}, ${actor}: ${text}`)).toEqual(
    expect.arrayContaining([
      'action, you: Resumed chunk n=2.',
      'action, you: Killed chunk n=5.',
      expect.stringMatching(/^started, you: .*3 chunks/),
      expect.stringMatching(/^ended, chunkwatch: .*3 done/),
      expect.stringMatching(/^collected, you: .*t\.csv/),
    ]),
  );
});

test('a run folder with holds is adopted with them', async () => {
  const app = withStored('schema-3');
  rmSync(`${app.home}/chunkwatch.db`);
  const run = await app.rested((await app.json('adopt', 'folder')).id);
  expect([history(run), states(run)]).toEqual(withHolds);
});

test('a database of schema 4 opens whole, and knows what its results held', async () => {
  const app = withStored('schema-4');
  const run = await app.json('status', 'stored', '--chunks');
  expect(history(run)).toEqual(expected);
  expect((await app.api('/runs/stored/collection')).results.map(({ name, lacks }) => [name, lacks])).toEqual([
    ['t', null],
    ['note', null],
  ]);
  // The results are not in the fixture.
  expect((await app.api('/runs/stored/losses')).map(({ text }) => text)).toEqual([
    expect.stringMatching(/t\.csv has been moved or deleted/),
    expect.stringMatching(/note has been moved or deleted/),
  ]);
});

test('a run folder with `header`, `as` and `keep` is adopted with them', async () => {
  const app = withStored('schema-4');
  rmSync(`${app.home}/chunkwatch.db`);
  const { results } = await app.json('collect', (await app.json('adopt', 'folder')).id);
  expect(readFileSync(results[0].path, 'utf8')).toBe('n,V1\n1,1\n2,4\n3,9\n');
  expect(readFileSync(`${results[1].path}/note_3.txt`, 'utf8')).toBe('9\n');
});

test('the jobs of schema 4 keep their logs, and what is kept of a job goes when the job does', async () => {
  const app = withStored('schema-4');
  const file = `${app.home}/chunkwatch.db`;
  app.write('out.2', 'second task\n');
  // As that version stored a task that was submitted by hand.
  const stored = new Database(file);
  for (const [id, endedAt] of [
    ['70', Date.now()],
    ['71', 1000],
  ]) {
    const ending = { verdict: 'exited', exitCode: 0, detail: 'It exited.' };
    const job = JSON.stringify({
      ...jobWith({ id, task: 2, name: 'fit', state: 'ended', endedAt, ending }),
      absences: 0,
    });
    stored.run("insert into jobs values ('local', ?, 'fit', 2, 'done', 1, ?, ?)", id, endedAt, job);
    stored.run("insert into job_logs values ('local', ?, 'fit', ?)", id, JSON.stringify([`${app.folder}/out.{task}`]));
  }
  const { origins } = new Store(stored, systemClock).jobsOf('local');
  for (const id of ['70', '71']) origins.save({ id, name: 'fit' }, { script: `echo ${id}` });
  stored.close();

  await app.json('status');
  const { logs } = await app.api('/jobs/detail?cluster=local&id=70[2]&name=fit');
  expect(logs).toMatchObject([{ path: `${app.folder}/out.2`, text: 'second task\n' }]);
  await app.json('stop');
  const left = new Database(file);
  const kept = ['id from job_logs', 'id from job_origins', 'text from scripts'].map((what) =>
    left.all(`select ${what}`),
  );
  left.close();
  expect(kept).toEqual([[{ id: '70' }], [{ id: '70' }], [{ text: 'echo 70' }]]);
});

const ofScript = [
  ['0', 'done'],
  ['10', 'failed'],
  ['20', 'done'],
];
const tasks = ({ chunks }) => chunks.map(({ at, state }) => [at.task, state]);

test('a database of schema 5 opens whole, with what running a job again needs', async () => {
  const app = withStored('schema-5');
  const database = new Database(`${app.home}/chunkwatch.db`);
  const { origins, reruns } = new Store(database, systemClock).jobsOf('north');
  expect(origins.get({ id: '136', name: 'reg_east_1999' })).toMatchObject({
    folder: '/home/hpcuser/sim',
    script: expect.stringContaining('echo fitting $1 $2'),
  });
  expect(reruns.of({ id: '157', name: 'fit' })).toMatchObject({
    follows: '114',
    basis: { submission: { args: ['1994'], options: expect.arrayContaining(['--mem=80M']) } },
  });
  database.close();
  expect(tasks(await app.json('status', 'stored', '--chunks'))).toEqual(ofScript);
  const { chunks } = await app.json('status', 'fit', '--chunks');
  expect(chunks.map(({ attempts }) => attempts.length)).toEqual([1, 1, 2, 1, 2, 1]);
});

test("the folder of a batch script's run is adopted whole", async () => {
  const app = withStored('schema-5');
  rmSync(`${app.home}/chunkwatch.db`);
  const { id } = await app.json('adopt', 'folder');
  expect(tasks(await app.rested(id))).toEqual(ofScript);
  expect((await app.cli('logs', id, 'task=20')).stdout).toBe('task 20 of 1994\n');
});

const ofSteps = [
  'a 1 b done 1',
  'a 2 d skipped 1',
  'a 3 c done 1',
  'b 1 b done 1',
  'b 2 d skipped 1',
  'b 3 c done 1',
  'c 1  done 3',
];

test.each(['database of schema 6 opens', 'run folder of format 2 is adopted'])('a %s whole', async (what) => {
  const app = withStored('schema-6');
  if (what.includes('folder')) {
    rmSync(`${app.home}/chunkwatch.db`);
    await app.rested((await app.json('adopt', 'folder')).id);
  }
  const { state, steps, chunks } = await app.json('status', 'stored', '--chunks');
  const facts = chunks.map(({ step, index, at, state, attempts }) =>
    [step, index, at.s, state, attempts.length].join(' '),
  );
  expect([state, steps[1].merge.state, facts]).toEqual(['done', 'done', ofSteps]);
  const { inputs } = await app.api('/runs/stored%2Fc/chunks/1');
  expect(inputs[0].first.map(({ index }) => index)).toEqual([1, 3, 2]);
});

test('a database of schema 7 opens whole, and its message that waits is sent', async () => {
  const app = withStored('schema-7');
  const hook = closing(await webhookReceiver());
  app.write('home/config.yaml', `notify: {webhook: ${hook.url}}`);
  const { messages } = await app.json('notify');
  expect(messages.find(({ channel }) => channel === 'command')).toMatchObject({ event: 'failed', state: 'sent' });
  await until(() => hook.got.length > 0);
  expect(hook.got.map(({ body }) => [body.event, body.run.name])).toEqual([['failed', 'stored']]);
});

test('a database of schema 9 opens whole, with its series and what its tries used', async () => {
  const app = withStored('schema-9');
  const { usage, chunks } = await app.json('status', 'stored', '--chunks');
  expect(usage).toEqual({ coreSeconds: 2.098, cpuSeconds: 0.044, gpuSeconds: 0, lostCoreSeconds: 2.052 });
  expect(chunks.map(({ attempts }) => attempts[0].metrics.loss)).toEqual([150, 'NaN']);
  const multiples = (n) => Array.from({ length: 150 }, (_, i) => n * (i + 1));
  const expected = [multiples(1), [...multiples(2), 'NaN']];
  expect((await app.json('metrics', 'stored')).map(({ value }) => value)).toEqual(expected.flat());
  expect((await app.api('/runs/stored/curve?name=loss')).lines.map(({ values }) => values)).toEqual(expected);
});

test.each(['with its database', 'alone'])('the folder of a run that a relay finished is taken in %s', async (how) => {
  const app = withStored('relay-1');
  const file = `${app.home}/chunkwatch.db`;
  if (how === 'alone') {
    rmSync(file);
    await app.json('adopt', 'folder');
  } else {
    // It knows only of the first step's jobs, and of another place for the folder.
    const stored = new Database(file);
    stored.run("update runs set folder = ? || substr(folder, instr(folder, '/_chunkwatch/'))", `${app.folder}/folder`);
    stored.close();
    await app.json('status');
  }
  const { state, chunks } = await app.rested('stored');
  expect([state, chunks.map(({ attempts }) => attempts.length)]).toEqual(['done', [1, 1, 1, 1]]);
  expect((await app.cli('logs', 'stored/b', 'n=2')).stdout).toBe('8\n');
});

test('the folder of chunks that ran side by side is adopted with the ending of each', async () => {
  const app = withStored('at-once');
  const run = await app.rested((await app.json('adopt', 'folder')).id);
  expect(states(run)).toEqual(['done', 'failed:exit', 'killed', 'done']);
  expect(history(run)).toEqual(['done 1', 'failed 4', 'killed 9', 'done 16']);
});

const textOf = (name) => readFileSync(fixture(name), 'utf8');
const home = homeAt('/home/me/.chunkwatch');

test('a config.yaml of the last release means what it did', () => {
  const meant = JSON.parse(textOf('config-998f7a3.expected.json'));
  expect(readConfig(home, schedulerNames, textOf('config-998f7a3.yaml'))).toMatchObject(meant);
});

test('a config.yaml with messages and relays is read whole', () => {
  const text = textOf('config-relay.yaml');
  expect(readConfig(home, schedulerNames, text)).toMatchObject([
    { node: '~/node/bin/node', relay: { everyMs: 7_200_000, resources: { queue: 'service' } } },
    { relay: { everyMs: 1_800_000 } },
  ]);
  expect(readNotifyConfig(home, text)).toEqual({
    webhook: 'https://example.org/hook',
    mail: 'me@example.org',
    command: { line: './tell.sh', folder: home.root },
  });
});

test('a database of schema 10 opens whole, with how many chunks a retry runs at once', async () => {
  const app = withStored('schema-10');
  const store = new Store(closing(new Database(`${app.home}/chunkwatch.db`, migrations)), systemClock);
  expect([...store.of('b7vksj').requests()]).toEqual([[2, { memoryBytes: null, timeSeconds: null, atOnce: 2 }]]);
  expect(states(await app.json('status', 'stored', '--chunks'))).toEqual(Array(4).fill('done'));
});

test("the database's latest schema has a fixture", () => {
  expect(readdirSync(fixture(''))).toContain(`schema-${migrations.length}.tar.gz`);
});
