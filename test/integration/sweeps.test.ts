// Groups, tables, corrections and what a run does by itself, on the local scheduler.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { expect, test } from 'vitest';
import { open, waitFor } from '../support/dashboard';
import { dashboard, standInDashboard, states } from '../support/fixtures';
import { countStart } from '../support/lab';

const lines = (run, name) => readFileSync(join(run.folder, name), 'utf8').trim().split('\n');
const events = async (app, id) => (await app.api(`/runs/${id}/events`)).map(({ text }) => text).join('\n');
const jobsOf = (run) => run.chunks.map(({ attempts }) => attempts.map(({ jobId }) => jobId).join('+'));
const needsMemory = 'echo "Out of memory!"; exit 1';

test('chunks that share a job keep their own state and log, and a kill or a resume reruns only what it must', async () => {
  const app = dashboard();
  const id = await app.submit({
    name: 'grouped',
    axes: { n: { count: 8 } },
    groupBy: 4,
    command: `${countStart}; echo "chunk $CHUNK_N"\ncase $CHUNK_N.$CHUNK_ATTEMPT in 2.1) exit 3 ;; 6.1) sleep 600 ;; esac`,
  });
  await app.until(id, (run) => states(run).join() === 'done,failed:exit,done,done,done,running,queued,queued');
  await app.json('hold', id, '--only', '8');
  expect(states(await app.until(id, (run) => run.counts.held === 1 && run.pending === 0))[5]).toBe('running');
  await app.json('kill', id, '--only', '6');
  expect(states(await app.rested(id))).toEqual([
    'done',
    'failed:exit',
    'done',
    'done',
    'done',
    'killed',
    'done',
    'held',
  ]);
  await app.json('resume', id);
  const run = await app.rested(id);
  expect(jobsOf(run)).toEqual(['1[1]', '1[1]+3[1]', '1[1]', '1[1]', '1[2]', '1[2]+3[2]', '2[1]', '3[2]']);
  expect(lines(run, 'starts').sort().join(' ')).toBe('1.1 2.1 2.2 3.1 4.1 5.1 6.1 6.2 7.1 8.1');
  expect((await app.cli('logs', id, 3)).stdout).toBe('chunk 3\n');
});

test('a time-out in a group raises only the time of the chunk that met it, which goes on from its checkpoint', async () => {
  const app = dashboard();
  const id = await app.submit({
    ...{
      name: 'late',
      axes: { n: { count: 3 } },
      jobs: 1,
      resources: { time: '6s', memory: '200M' },
      retry: { time: ['5m'] },
    },
    command: '[ $CHUNK_N != 2 ] || [ -e "$CHUNK_WORK/half" ] || { touch "$CHUNK_WORK/half"; sleep 600; }',
  });
  const run = await app.rested(id);
  expect(
    run.chunks.map(({ attempts }) =>
      attempts.map((one) => `${one.cause ?? one.state} ${one.timeSeconds} ${one.memoryBytes >> 20}`),
    ),
  ).toEqual([['done 6 200'], ['time 6 200', 'done 300 200'], ['done 6 200']]);
});

test('the soft limit warns the command, and ends one that does not listen', async () => {
  const app = dashboard();
  // However slowly the command starts, the warning reaches it only once it has set its trap.
  const patientKill = `kill() {
    [ "$1" != -USR1 ] || [ ! "$CHUNK_WORK" ] || until [ -e "$CHUNK_WORK/ready" ]; do sleep 0.05; done
    builtin kill "$@"
  }; export -f kill`;
  app.configure({ local: { poll: '300ms', filePoll: '200ms', template: app.write('patient.liquid', patientKill) } });
  const command = `[ $CHUNK_N = 2 ] || trap 'echo saved; exit 0' USR1\nsleep 600 & : >"$CHUNK_WORK/ready"; wait`;
  const id = await app.submit({ name: 'soft', axes: { n: { count: 2 } }, resources: { timeSoft: '1s' }, command });
  expect(states(await app.rested(id))).toEqual(['done', 'failed:time']);
});

test('a command that saves its work when warned and exits with 0 is continued, and its half result is not kept', async () => {
  const app = dashboard();
  // Each try does one of its steps, and the last is over before any warning.
  const command = `echo step >>"$CHUNK_WORK/steps"; cp "$CHUNK_WORK/steps" "$CHUNK_OUT"
    [ $(wc -l <"$CHUNK_WORK/steps") != $CHUNK_STEPS ] || exit 0
    trap 'exit 0' USR1; sleep 600 & kill -USR1 $PPID; wait`;
  const kept = (steps) => `${app.folder}/kept-${steps}`;
  const id = await app.submit({
    ...{ name: 'saves', axes: { steps: [3, 4] }, retry: { continue: 2 }, command },
    outputs: { steps: { file: 'steps', keep: kept('{steps}') } },
  });
  const run = await app.rested(id);
  expect(run.chunks.map(({ attempts }) => attempts.map((one) => `${one.cause ?? one.state} ${one.exitCode}`))).toEqual([
    ['time 0', 'time 0', 'done 0'],
    ['time 0', 'time 0', 'time 0'],
  ]);
  expect([readFileSync(kept(3), 'utf8'), existsSync(kept(4))]).toEqual(['step\nstep\nstep\n', false]);
});

test('a command that ends at once when it is warned keeps its own exit code', async () => {
  const app = dashboard();
  // As on a busy node, the wrapper goes on only when the command that it has just warned is gone.
  const slowKill = `kill() {
    builtin kill "$@" || return
    [ "$1 $2" != '-USR1 --' ] || while builtin kill -0 "$command" 2>/dev/null; do sleep 0.05; done
  }; export -f kill`;
  app.configure({ local: { poll: '300ms', filePoll: '200ms', template: app.write('slow.liquid', slowKill) } });
  const command = `trap 'exit $CHUNK_CODE' USR1; sleep 600 & kill -USR1 $PPID; wait`;
  const { chunks } = await app.rested(await app.submit({ name: 'soft', axes: { code: [0, 3] }, command }));
  expect(chunks.map(({ state, attempts }) => [state, attempts[0].exitCode])).toEqual([
    ['done', 0],
    ['failed', 3],
  ]);
});

test("a table's cells reach the command as typed, and choose its resources", async () => {
  const app = dashboard();
  const hostile = `it's "$(touch pwned)" \`id\` \\ *\n-n !`;
  app.write(
    't.csv',
    `\uFEFFMy samples;\r\n\r\ntexte à;mem\r\n"${hostile.replaceAll('"', '""')}";100M\r\n 007 ;200M\r\n`,
  );
  const id = await app.submit({
    name: 't',
    table: 't.csv',
    resources: { memory: '{mem}' },
    command: 'printf %s "$CHUNK_TEXTE_A" >"cell$CHUNK_ROW"',
  });
  const run = await app.rested(id);
  expect([1, 2].map((row) => readFileSync(join(run.folder, `cell${row}`), 'utf8'))).toEqual([hostile, ' 007 ']);
  expect(run.chunks.map(({ at, attempts }) => [at.mem, attempts[0].memoryBytes >> 20])).toEqual([
    ['100M', 100],
    ['200M', 200],
  ]);
});

test('--dry-run sends nothing, --only holds the rest, and a list of clusters takes the one with room', async () => {
  const { app, site } = standInDashboard('pbs');
  app.configure({ local: { slots: 2 }, big: site.cluster(), down: { scheduler: 'lsf', setup: 'false' } });
  const file = app.write(
    'run.yaml',
    stringify({
      name: '1 é!',
      cluster: ['down', 'local', 'big'],
      axes: { n: { count: 5 } },
      groupBy: 2,
      command: 'true',
    }),
  );
  expect(await app.json('submit', file, '--dry-run')).toMatchObject({
    cluster: 'big',
    total: 5,
    jobs: 3,
    script: expect.stringContaining('#PBS -N run1-e-RUN-1\n'),
  });
  expect([site.calls('qsub'), await app.api('/runs')]).toEqual([[], []]);
  const { id } = await app.json('submit', file, '--only', '2-3');
  expect(states(await app.rested(id))).toEqual(['held', 'done', 'done', 'held', 'held']);
});

test('20 alike failures hold the rest; a correction goes on without redoing anything, and each attempt has its version', async () => {
  const app = dashboard();
  app.write(
    'work.sh',
    `[ $CHUNK_N -le 22 ] || ${waitFor('go')}; echo "Error: no column $CHUNK_N in /data/$CHUNK_N.csv"; exit 1`,
  );
  const runFile = {
    name: 'bug',
    upload: ['work.sh'],
    axes: { n: { count: 40 } },
    maxRunning: 4,
    command: '. ./work.sh',
  };
  const id = await app.submit(runFile);
  const held = await app.until(id, ({ counts }) => counts.held >= 14 && counts.queued === 0);
  expect([held.notice, await events(app, id)]).toEqual(
    Array(2).fill(expect.stringMatching(/all failed in the same way \(Error: no column/)),
  );
  open(held, 'go');
  await app.rested(id);

  app.write('run.yaml', stringify({ ...runFile, axes: { m: { count: 40 } } }));
  expect(await app.cli('resume', id, '--update')).toMatchObject({ code: 2, stderr: expect.stringContaining('axes') });
  app.write('work.sh', 'echo fine');
  app.write('run.yaml', stringify({ ...runFile, env: { A: 'b' } }));
  expect(await app.json('resume', id, '--update')).toEqual({
    reached: 40,
    skipped: 0,
    changes: ['upload: work.sh is changed', 'env.A: none → b'],
  });
  const run = await app.rested(id);
  expect([run.state, run.notice, ...[0, 39].map((i) => run.chunks[i].attempts.map(({ version }) => version))]).toEqual([
    'done',
    null,
    [1, 2],
    [2],
  ]);
});

test('resume by cause, of what is unfinished and of what is done; and marking a chunk done', async () => {
  const app = dashboard();
  const id = await app.submit({
    ...{ name: 'ways', axes: { n: { count: 4 } }, retry: { memory: [] }, outputs: { o: { file: 'o.txt' } } },
    command: `${countStart}; echo $CHUNK_ATTEMPT >"$CHUNK_OUT/o.txt"\ncase $CHUNK_N.$CHUNK_ATTEMPT in 1.1) ${needsMemory} ;; 2.*) exit 2 ;; 3.1) sleep 600 ;; esac`,
  });
  const becomes = (expected) =>
    app.until(
      id,
      (run) => states(run).join() === expected && run.chunks.every(({ attempts }) => !attempts.at(-1).provisional),
    );
  await becomes('failed:memory,failed:exit,running,done');
  expect(await app.json('resume', id, '--cause', 'memory')).toEqual({ reached: 1, skipped: 3 });
  await becomes('done,failed:exit,running,done');
  await app.json('done', id, '--only', '2');
  await app.json('resume', id, '--unfinished');
  await app.rested(id);
  await app.json('resume', id, '--redo', '--only', '4');
  const run = await app.rested(id);
  expect([run.state, run.collection.fetched, lines(run, 'starts').sort().join(' ')]).toEqual([
    'done',
    4,
    '1.1 1.2 2.1 3.1 3.2 4.1 4.2',
  ]);
  expect([2, 4].map((chunk) => readFileSync(join(run.collection.folder, `o/${chunk}.txt`), 'utf8'))).toEqual([
    '1\n',
    '2\n',
  ]);
  expect((await app.json('profile', id)).phases.setup.count).toBe(4);
});

test('maxRunning changes while the run goes', async () => {
  const app = dashboard();
  const id = await app.submit({ name: 'throttled', axes: { n: { count: 6 } }, maxRunning: 1, command: waitFor('go') });
  for (const [limit, running] of [
    [1, 1],
    [3, 3],
    ['off', 6],
  ]) {
    await app.json('throttle', id, limit);
    await app.until(id, ({ counts }) => counts.running === running);
    await app.polls(2);
    expect((await app.run(id)).counts.running).toBe(running);
  }
});
