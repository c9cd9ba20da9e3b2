import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { inflateSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { open, waitFor } from '../support/dashboard';
import { dashboard, states } from '../support/fixtures';
import { allocate } from '../support/lab';

test('a run from submit to profile, in the shapes that scripts rely on', async () => {
  const app = dashboard();
  app.write('work/lib/greet.sh', 'echo "$GREETING $(basename "$PWD") $FROM_SETUP"', 0o755);
  const file = app.write(
    'work/run.yaml',
    `name: whole
upload: [lib/greet.sh]
directory: lib
setup: 'false; FROM_SETUP=ready; export FROM_SETUP'
env: {GREETING: 007}
axes:
  lon: {size: 5, parts: 2}
  year: [1994, 1995]
outputs: {bounds: {file: sub/b.txt}}
command: |
  phase load
  sleep 0.5
  phase compute
  ./greet.sh
  mkdir "$CHUNK_OUT/sub"
  echo "$CHUNK_INDEX $CHUNK_LON_START-$CHUNK_LON_END $CHUNK_YEAR" >"$CHUNK_OUT/sub/b.txt"
`,
  );
  const run = await app.json('submit', file, '--wait');
  expect(run).toMatchObject({
    name: 'whole',
    source: 'native',
    cluster: 'local',
    state: 'done',
    stale: null,
    total: 4,
    collection: { fetched: 4, merged: false },
  });
  expect(run.counts).toEqual({
    waiting: 0,
    queued: 0,
    held: 0,
    running: 0,
    suspended: 0,
    finishing: 0,
    done: 4,
    failed: 0,
    killed: 0,
    skipped: 0,
  });
  expect(run).not.toHaveProperty('chunks');
  expect([1, 2, 3, 4].map((i) => readFileSync(join(run.collection.folder, `bounds/${i}.txt`), 'utf8')).join('')).toBe(
    '1 1-3 1994\n2 4-5 1994\n3 1-3 1995\n4 4-5 1995\n',
  );

  const { chunks } = await app.json('status', 'whole', '--chunks');
  const iso = expect.stringMatching(/^\d{4}-.*Z$/);
  expect(chunks[2]).toMatchObject({
    ...{ index: 3, at: { lon: '1', year: '1995' }, state: 'done', cause: null },
    attempts: [
      { jobId: '1[3]', submittedAt: iso, startedAt: iso, endedAt: iso, exitCode: 0, memoryBytes: null, metrics: {} },
    ],
  });
  expect(chunks[2].attempts[0].peakBytes).toBeGreaterThan(1e6);
  expect((await app.cli('logs', run.id, 1)).stdout).toBe('007 lib ready\n');

  const { phases, totals } = await app.json('profile', run.id);
  expect(Object.keys(phases).filter((name) => name !== 'run')).toEqual(['queue', 'setup', 'load', 'compute']);
  expect(phases.load.count).toBe(4);
  expect(phases.load.min).toBeGreaterThanOrEqual(0.5);
  expect(Object.keys(totals)).toEqual(['total', 'setup', 'upload', 'chunks', 'transferBack', 'merge']);
  expect((await app.json('status')).map(({ id }) => id)).toEqual([run.id]);
});

test("users' text stays text", async () => {
  const app = dashboard();
  const values = [
    "it's",
    '"$(touch pwned)"',
    '`touch pwned`',
    'a\nb\n',
    'back\\slash\\',
    ' é ✓ ',
    '*',
    '',
    '-n',
    '\u001b[31m!',
  ];
  const name = "$(touch pwned) ';";
  const output = { file: "-a '$(touch pwned)' \\n.txt" };
  const command = `printf %s "$CHUNK_V|$TEXT" >"$CHUNK_OUT/$FILE"`;
  const id = await app.submit({
    name,
    axes: { v: values },
    env: { TEXT: name, FILE: output.file },
    outputs: { 'o p': output },
    command,
  });
  const run = await app.rested(id);
  expect(values.map((_, i) => readFileSync(join(run.collection.folder, `o p/${i + 1}.txt`), 'utf8'))).toEqual(
    values.map((value) => `${value}|${name}`),
  );
  expect(readdirSync(app.folder, { recursive: true }).filter((path) => path.endsWith('/pwned'))).toEqual([]);
  const { stdout } = await app.cli('status', name, '--chunks');
  expect([stdout.includes(name), stdout.includes('\u001b')]).toEqual([true, false]);
});

test('exit codes, and one JSON value whatever the state', async () => {
  const app = dashboard();
  const id = await app.submit({ name: 'codes', command: `${waitFor('go')}; false | true` });
  const early = await app.cli('wait', id, '--timeout', '200ms', '--json');
  expect([early.code, JSON.parse(early.stdout).state]).toEqual([3, 'running']);
  open(JSON.parse(early.stdout), 'go');
  const late = await app.cli('wait', id, '--json');
  expect([late.code, JSON.parse(late.stdout).state]).toEqual([1, 'failed']);

  const bad = app.write('bad.yaml', 'name: a\ncommand: b\nresources:\n  time: 90\n');
  const mistakes = [
    [['submit', bad], 'bad.yaml:4: resources.time'],
    [['submit', 'absent.yaml'], 'no such file'],
    [['status', 'nothing'], 'no run "nothing"'],
    [['status', 'coeds'], 'no run "coeds". Did you mean "codes"?'],
    [['stauts'], 'Did you mean "status"'],
    [['kill', id, '--only', '2'], 'chunks 1 to 1'],
    [['resume', id, '--memory', '8'], 'give it a unit'],
    [['wait', id, '--timeout', '5'], 'give it a unit'],
    [['logs', id, '9'], 'no chunk 9'],
    [['kill'], 'missing required argument'],
  ];
  for (const [args, said] of mistakes)
    expect(await app.cli(...args)).toEqual({ code: 2, stdout: '', stderr: expect.stringContaining(said) });
  expect(await app.json('status')).toMatchObject([{ id, state: 'failed' }]);
});

test('a bad configuration is named, whether or not the server runs', async () => {
  const app = dashboard({ local: { pol: '1s' } });
  const refusal = { code: 2, stderr: expect.stringMatching(/config.yaml:3: .*Did you mean "poll"/) };
  expect(await app.cli('status')).toMatchObject(refusal);
  app.configure({});
  expect(await app.json('status')).toEqual([]);
  app.configure({ local: { pol: '1s' } });
  expect(await app.cli('submit', app.write('run.yaml', 'name: a\ncommand: b'))).toMatchObject(refusal);
});

test('resume gives more memory or time to the chunks named, and leaves done ones alone', async () => {
  const app = dashboard();
  const command = `case $CHUNK_INDEX in 2) ${allocate(150)} ;; 3) [ $CHUNK_ATTEMPT = 2 ] || sleep 600 ;; esac`;
  const id = await app.submit({
    name: 'more',
    axes: { n: { count: 3 } },
    resources: { memory: '100M', time: '8s' },
    retry: { memory: [] },
    command,
  });
  expect(states(await app.rested(id))).toEqual(['done', 'failed:memory', 'failed:time']);
  expect((await app.cli('status', id)).stdout).toContain(`chunkwatch resume ${id} --only 2 --memory 200M`);
  expect(await app.json('resume', id, '--only', '1-2', '--memory', '1G', '--time', '1h')).toEqual({
    reached: 1,
    skipped: 1,
  });
  await app.api(`/runs/${id}/resume`, { only: '3', raise: true });
  const { chunks, state } = await app.rested(id);
  expect(state).toBe('done');
  expect(
    chunks.map(({ attempts }) => attempts.map((one) => `${one.memoryBytes / 1024 ** 2}M ${one.timeSeconds}s`)),
  ).toEqual([['100M 8s'], ['100M 8s', '1024M 3600s'], ['100M 8s', '100M 16s']]);
});

test('logs --follow prints a log as it grows, whole, and ends with the chunk', async () => {
  const app = dashboard();
  const id = await app.submit({
    name: 'follow',
    command: `printf 'one \\303'; ${waitFor('go')}; printf '\\251\\n'; seq 400000`,
  });
  const follower = app.spawn('logs', id, 1, '--follow');
  const [first] = await once(follower.stdout, 'data');
  const rest = text(follower.stdout);
  open(await app.run(id), 'go');
  expect(`${first}`).toBe('one ');
  expect(await rest).toBe(`é\n${Array.from({ length: 400_000 }, (_, i) => `${i + 1}\n`).join('')}`);
});

test('demo serves and submits the example; url and stop work on that server', async () => {
  const app = dashboard();
  const server = app.spawn('demo', '--port', 0, '--no-open');
  const [address] = await once(server.stdout, 'data');
  const run = await app.json('status', 'mandelbrot');
  expect(`${address}`).toMatch(new RegExp(`^${app.server.url}/runs/${run.id}#code=`));
  expect([run.total, app.server.pid]).toEqual([105, server.pid]);
  expect((await app.cli('url')).stdout).toMatch(/#code=.*\n.*ssh -L \d+:127.0.0.1:\d+ /);

  // All of it would take a minute. Tile 1 makes a strip while tile 67 is held, and 16 and 22 have the faults.
  await app.json('hold', 'mandelbrot/tile', '--only', '67');
  await app.json('skip', 'mandelbrot/tile', '--only', '2-15,17-21,23-66,68-96');
  const early = await app.until(run.id, ({ steps }) => steps[1].counts.done >= 2);
  expect([early.steps[0].counts.held, early.steps[2].counts.waiting]).toEqual([1, 1]);
  await app.json('release', run.id);
  await app.until(run.id, ({ state }) => state === 'done');
  const { chunks, collection } = await app.run(run.steps[0].id);
  expect([16, 22, 67].map((tile) => chunks[tile - 1].attempts.map(({ state, cause }) => cause ?? state))).toEqual([
    ['exit', 'done'],
    ['memory', 'done'],
    ['exit', 'done'],
  ]);
  expect(readFileSync(join(collection.folder, 'escape/22.npy'))).toHaveLength(128 + 4 * 106 * 120);
  const [{ path }] = (await app.json('collect', 'mandelbrot/picture')).results;
  const png = readFileSync(join(path, 'mandelbrot.png'));
  const pixels = inflateSync(png.subarray(png.indexOf('IDAT') + 4));
  const blueAt = (x, y) => pixels[y * (1 + 3 * 1280) + 1 + 3 * x + 2];
  // Blue in tiles 1 and 22, and black where the last was skipped.
  expect([blueAt(0, 0) > 40, blueAt(1060, 125) > 40, blueAt(1279, 959)]).toEqual([true, true, 0]);
  expect(readdirSync(app.folder)).toEqual(['home']);

  const [, [code]] = await Promise.all([app.json('stop'), once(server, 'exit')]);
  expect([code, existsSync(join(app.home, 'server.json'))]).toEqual([0, false]);
  expect(await app.json('stop')).toEqual({ stopped: false });
});
