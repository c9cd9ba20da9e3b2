import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { noResources } from '../../server/model/run/run';
import { local } from '../../server/schedulers/local';
import { migrations } from '../../server/schedulers/local/queue';
import { Database, tryLock } from '../../server/system/sqlite';
import { runProgram } from '../support/programs';
import { scratch } from '../support/readers';
import { relayFunctions } from '../support/relay-commands';
import { until } from '../support/until';

/** A machine with one core. */
async function machineIn(top) {
  const scheduler = await local.open(null, { slots: 1 }, { localQueue: top });
  const call = (name, command) =>
    runProgram('bash', ['-c', `. ./commands.sh; ${command}`], { cwd: join(top, name), encoding: 'utf8' }).trim();
  function stage(name, script = 'touch ran') {
    const request = { name, size: 1, throttle: null, resources: noResources };
    const files = {
      'job.sh': script,
      'array.json': JSON.stringify(request),
      'commands.sh': relayFunctions(scheduler.relay, request),
    };
    mkdirSync(join(top, name));
    for (const [file, text] of Object.entries(files)) writeFileSync(join(top, name, file), text);
    return (command) => call(name, command);
  }
  const states = async () => Object.fromEntries((await scheduler.list()).map(({ name, state }) => [name, state]));
  onTestFinished(async () => {
    await scheduler.control('cancel', await scheduler.list());
    await until(async () => (await scheduler.list()).length === 0);
  });
  return { scheduler, stage, states, hasRun: (name) => existsSync(join(top, name, 'ran')) };
}

test('a deferred job neither waits for a core nor takes one, and can be held', async () => {
  const { scheduler, stage, states } = await machineIn(scratch());
  const first = stage('first', 'sleep 600')('relay_submit');
  stage('second', 'sleep 600')('relay_submit');
  stage('timer', 'sleep 600')('relay_submitLater 0');
  const later = [{ id: stage('later')('relay_submitLater 3600'), task: null }];
  await until(states, (seen) => seen.first === 'running' && seen.timer === 'running');
  await scheduler.control('hold', later);
  expect(await states()).toMatchObject({ second: 'queued', later: 'held' });

  await scheduler.control('release', later);
  await scheduler.control('cancel', [{ id: first, task: null }]);
  expect(await until(states, (seen) => seen.second === 'running')).toMatchObject({ timer: 'running', later: 'queued' });
  const reasons = (await scheduler.list()).flatMap(({ reason }) => reason ?? []);
  expect(reasons).toEqual(['It waits for its time to start.']);
});

test("an older runner's queue is taken over when that runner ends, with the jobs that it passed by", async () => {
  const top = scratch();
  const older = new Database(join(top, 'queue.db'));
  older.migrate(migrations.slice(0, 1));
  older.exec(`insert into arrays values (1, 'old', '/', 1, 1, null, null, null, ${Date.now()});
    insert into tasks (id, task, state) values (1, 1, 'held')`);
  const endOlderRunner = tryLock(join(top, 'runner.lock'));
  writeFileSync(join(top, 'runner.alive'), '');

  const { stage, states, hasRun } = await machineIn(top);
  stage('timer')('relay_submitLater 0');
  expect(await states()).toEqual({ old: 'held', timer: 'queued' });
  expect(older.all(`select 1 from tasks where state = 'queued'`)).toEqual([]);
  await until(() => existsSync(join(top, 'next-runner.lock')));
  endOlderRunner();
  await until(() => hasRun('timer'));
  older.close();
});

test("mail goes through this machine's own program", async () => {
  const top = scratch();
  writeFileSync(join(top, 'sendmail'), `#!/bin/sh\ncat >${top}/sent\n`, { mode: 0o755 });
  const { stage } = await machineIn(top);
  stage('mail')(`PATH=${top}:$PATH relay_mail me@example.invalid run.failed '3 chunks failed.'`);
  expect(readFileSync(join(top, 'sent'), 'utf8')).toMatch(
    /^To: me@example.invalid\nSubject: run.failed\n.*3 chunks failed/s,
  );
});
