// Nothing that was acknowledged is lost, and nothing runs twice.
import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Database } from '../../server/system/sqlite';
import { open, waitFor } from '../support/dashboard';
import { dashboard, states } from '../support/fixtures';
import { countStart } from '../support/lab';
import { runProgram } from '../support/programs';
import { until } from '../support/until';

const lines = (run, name) =>
  existsSync(join(run.folder, name)) ? readFileSync(join(run.folder, name), 'utf8').trim().split('\n') : [];
const isRunning = (pid) =>
  /^[^Z]/.test(runProgram('sh', ['-c', `ps -o state= -p ${pid} || true`], { encoding: 'utf8' }));

test('local jobs go on while the server is dead, and each runs once', async () => {
  const app = dashboard({ local: { slots: 2 } });
  const id = await app.submit({ name: 'on', axes: { n: { count: 10 } }, command: `${waitFor('go')}; ${countStart}` });
  const run = await app.until(id, ({ counts }) => counts.running === 2 && counts.queued === 8);
  const { token } = app.server;
  await app.killServer();
  open(run, 'go');
  await until(() => lines(run, 'starts').length === 10);
  expect((await app.json('wait', id)).counts.done).toBe(10);
  expect([lines(run, 'starts').length, app.server.token]).toEqual([10, token]);
});

test('a kill that was acknowledged is carried out after kill -9, on every process of the job', async () => {
  const app = dashboard();
  const stubborn = `bash -c 'trap "" TERM; echo $$ >>pids; sleep 600'`;
  const id = await app.submit({ name: 'kill', command: `${stubborn} & timeout 600 ${stubborn} & wait` });
  const run = await app.until(id, (seen) => lines(seen, 'pids').length === 2);
  await app.api(`/runs/${id}/kill`, {});
  await app.killServer();
  expect((await app.cli('wait', id)).stdout).toContain('1 killed');
  await until(() => !lines(run, 'pids').some(isRunning));
});

test("the local runner's death loses no job", async () => {
  const app = dashboard({ local: { slots: 1 } });
  const id = await app.submit({
    name: 'runner',
    axes: { n: { count: 2 } },
    command: `ps -o ppid= -p $PPID >runner; ${countStart}; ${waitFor('go')}`,
  });
  const run = await app.until(id, (seen) => lines(seen, 'starts').length === 1);
  process.kill(Number(lines(run, 'runner')[0]), 'SIGKILL');
  await app.polls(5);
  expect(states(await app.run(id))).toEqual(['running', 'queued']);
  open(run, 'go');
  expect(states(await app.rested(id))).toEqual(['done', 'done']);
  expect(lines(run, 'starts')).toEqual(['1.1', '2.1']);
});

test('a twin of a job exits without running the chunk, and so does the job itself once it has succeeded', async () => {
  const app = dashboard();
  const id = await app.submit({ name: 'twin', command: `${countStart}; ${waitFor('go')}` });
  const run = await app.until(id, (seen) => lines(seen, 'starts').length === 1);
  const asJob = (job) =>
    runProgram('bash', [join(run.folder, '_chunkwatch/arrays/1/job.sh')], {
      env: { ...process.env, LOCAL_JOB_ID: job, LOCAL_TASK_ID: '1' },
    });
  asJob('99');
  open(run, 'go');
  await app.rested(id);
  asJob('1');
  expect(lines(run, 'starts')).toEqual(['1.1']);
});

test('a shared job that is requeued passes over the chunk that failed in it, and runs the one that it broke off', async () => {
  const app = dashboard();
  const command = `${countStart}; [ -e again ] || case $CHUNK_N in 1) exit 3 ;; 2) kill -9 $$ ;; esac`;
  const id = await app.submit({ name: 'shared', axes: { n: { count: 2 } }, groupBy: 2, command });
  const run = await app.rested(id);
  open(run, 'again');
  runProgram('bash', [join(run.folder, '_chunkwatch/arrays/1/job.sh')], {
    env: { ...app.env, LOCAL_JOB_ID: '1', LOCAL_TASK_ID: '1' },
  });
  expect(lines(run, 'starts')).toEqual(['1.1', '2.1', '2.1']);
});

test('commands that start together share one server, and a home in use elsewhere is named', async () => {
  const app = dashboard();
  const addresses = await Promise.all([1, 2, 3].map(() => app.json('url')));
  expect(new Set(addresses.map(({ url }) => new URL(url).origin))).toEqual(new Set([app.server.url]));
  expect(await app.cli('serve', '--no-open')).toMatchObject({
    code: 0,
    stderr: expect.stringContaining('already running'),
  });

  const address = app.server;
  await app.json('stop');
  app.write('home/server.json', JSON.stringify({ ...address, host: 'login2' }));
  for (const command of ['status', 'serve'])
    expect(await app.cli(command)).toMatchObject({ code: 1, stderr: expect.stringContaining('runs on login2') });
  rmSync(join(app.home, 'server.json'));
});

test("a run's folder that cannot be read changes no state", async () => {
  const app = dashboard();
  const id = await app.submit({ name: 'away', command: waitFor('go') });
  const run = await app.until(id, ({ chunks }) => chunks[0].attempts[0]?.startedAt);
  renameSync(run.folder, `${run.folder}.away`);
  await app.polls(5);
  expect(await app.run(id)).toMatchObject({
    counts: { running: 1 },
    stale: expect.stringContaining('cannot be opened'),
  });
  await app.json('kill', id);
  expect(await app.rested(id)).toMatchObject({ state: 'killed', stale: null });
});

test('an output is fetched whole or not at all, and stays on the cluster', async () => {
  const app = dashboard();
  // A file where the outputs' folder should be keeps the transfer from starting.
  const blocker = app.write('home/outputs', '');
  const id = await app.submit({
    name: 'out',
    axes: { n: { count: 4 } },
    outputs: { a: { file: 'a.txt' } },
    command: 'seq 1000 >"$CHUNK_OUT/a.txt"',
  });
  const { folder } = await app.until(id, (run) => run.counts.done === 4 && run.notice?.includes('cannot be fetched'));
  const remote = (chunk) => join(folder, `_chunkwatch/out/0/${chunk}.1/a.txt`);
  const whole = readFileSync(remote(1), 'utf8');
  writeFileSync(remote(2), whole.slice(0, 100));
  writeFileSync(remote(3), whole.replace('500', '005'));
  rmSync(remote(4));
  rmSync(blocker);
  const run = await app.rested(id);
  expect(states(run)).toEqual(['done', 'failed:output', 'failed:output', 'failed:output']);
  expect([1, 2, 3, 4].map((chunk) => existsSync(join(run.collection.folder, `a/${chunk}.txt`)))).toEqual([
    true,
    false,
    false,
    false,
  ]);
  expect(existsSync(remote(1))).toBe(true);
  await app.json('resume', id);
  expect(await app.rested(id)).toMatchObject({ state: 'done', collection: { fetched: 4, bytes: 4 * whole.length } });
});

test("a newer chunkwatch's database is left alone", async () => {
  const app = dashboard();
  mkdirSync(app.home, { recursive: true });
  const database = new Database(join(app.home, 'chunkwatch.db'));
  database.exec('pragma user_version = 999');
  database.close();
  expect(await app.cli('status')).toMatchObject({ code: 1, stderr: expect.stringContaining('newer chunkwatch') });
});

test('a run at the limit of a million chunks opens, and can be killed', async () => {
  const app = dashboard();
  const id = await app.submit({
    name: 'million',
    axes: { a: { count: 1000 }, b: { count: 1000 } },
    maxRunning: 1,
    command: 'sleep 600',
  });
  expect(Buffer.from((await app.api(`/runs/${id}/grid`)).cells, 'base64')).toHaveLength(1_000_000);
  expect(await app.json('kill', id)).toEqual({ reached: 1_000_000, skipped: 0 });
  expect(JSON.parse((await app.cli('wait', id, '--json')).stdout).counts.killed).toBe(1_000_000);
});
