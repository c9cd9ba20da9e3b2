// The routes, commands, flags and JSON of the last release are all still there. The fixture was recorded from a build of it.
import { readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { io } from 'socket.io-client';
import { expect, test } from 'vitest';
import { program } from '../../server/cli/program';
import { answerBreaks, routeBreaks, schemaBreaks } from '../support/compatibility';
import { open, waitFor } from '../support/dashboard';
import { closing, dashboard } from '../support/fixtures';
import { fixture } from '../support/readers';
import { until } from '../support/until';

const released = JSON.parse(gunzipSync(readFileSync(fixture('interface-998f7a3.json.gz'))).toString());

test.each(Object.entries(released.commands))('%s takes the arguments and flags that it did', (name, was) => {
  const { options, registeredArguments } = program.commands.find((command) => command.name() === name);
  const unnamed = (flag) => flag.replace(/(?<=[<[])\w+/, '');
  expect(options.map(({ flags }) => unnamed(flags))).toEqual(expect.arrayContaining(was.flags.map(unnamed)));
  expect(options.filter(({ mandatory }) => mandatory)).toEqual([]);
  expect(registeredArguments.length).toBeGreaterThanOrEqual(was.arguments.length);
  for (const [i, { required }] of registeredArguments.entries()) if (required) expect(was.arguments[i]).toMatch(/^</);
});

const runFile = `name: old
axes: {n: {count: 3}}
resources: {memory: 100M, time: 10m}
outputs: {t: t.csv}
metrics: {values: {square: 'square=(.+)'}}
command: |
  ${waitFor('go')}
  phase count
  echo "square=$((CHUNK_N ** 2))"
  [ $CHUNK_N.$CHUNK_ATTEMPT != 2.1 ] || exit 7
  printf 'v\\n%s\\n' $CHUNK_N >"$CHUNK_OUT/t.csv"`;

const ofRun = ['grid', 'failures', 'profile', 'file', 'chunks', 'chunks/2', 'chunks/2/log', 'chunks/2/script', 'csv'];

/** Takes one run through every kind of command. Gives what each answered, and the last message of each kind on the socket. */
async function play(app) {
  const [answers, messages] = [{}, {}];
  const say = (...lines) =>
    Promise.all(
      lines.map(async (line) => {
        const { code, stdout } = await app.cli(...line.split(' '), '--json');
        answers[line] = { code, json: stdout ? JSON.parse(stdout) : null };
      }),
    );
  app.write('run.yaml', runFile);
  await say('url');
  const socket = closing(io(app.server.url, { auth: { token: app.server.token }, transports: ['websocket'] }));
  socket.onAny((event, ...parts) => (messages[event] = parts));
  await until(() => socket.connected);

  await say('submit run.yaml --dry-run', 'doctor local', 'submit absent.yaml', 'submit run.yaml --only 1-2');
  const run = await app.until('old', ({ counts }) => counts.running === 2);
  socket.emit('watch', run.id);
  await until(
    () => app.api('/jobs'),
    (jobs) => jobs.filter(({ state }) => state === 'running').length === 2,
  );
  await say('wait old --timeout 100ms', 'collect old --no-wait', 'throttle old 5', 'hold old --only 3', 'jobs');
  open(run, 'go');
  await app.rested('old');
  await say('kill old --only 3');
  await app.until(
    'old',
    ({ state, chunks }) => state === 'failed' && chunks.every(({ attempts }) => !attempts[0]?.provisional),
  );
  socket.emit('follow', { run: run.id, chunk: 1, attempt: 1 });
  await until(() => messages.log);
  await say('wait old', 'status', 'status old --chunks', 'logs old 2', 'profile old', 'status nothing');
  for (const part of ofRun) answers[`GET ${part}`] = await app.api(`/runs/old/${part}`);

  await say('resume old --cause exit --memory 200M');
  await say('done old --only 3');
  await app.rested('old');
  await say('collect old --partial');
  await say('clean --older-than 1ms --yes');
  await say('remove old --files');
  await app.api('/clusters/reload', {});
  await until(() => messages.removed && messages.clusters && messages.jobs);
  const { paths } = await app.api('/openapi.json');
  await say('stop');
  return { paths, answers, messages };
}

test('its routes, JSON, exit codes and socket messages are still there', async () => {
  const { paths, answers, messages } = await play(dashboard());
  // The one exception: a metric that is not finite, for which JSON has no number, was left out and is now a word.
  expect(routeBreaks(released.paths, paths).filter((found) => !found.endsWith('.metrics.* may now be string'))).toEqual(
    [],
  );
  expect(answerBreaks(released.answers, answers)).toEqual([]);
  expect(answerBreaks(released.messages, messages)).toEqual([]);
});

test('a break would be seen', () => {
  const object = (properties, ...required) => ({ type: 'object', properties, required });
  const old = object({ a: { type: 'string', enum: ['x', 'y'] }, b: { type: 'number' }, c: { type: 'number' } }, 'a');
  const now = object({ a: { type: ['string', 'null'], enum: ['x'] }, b: { type: 'number', maximum: 9 } }, 'b');
  expect([schemaBreaks(old, now, 'input'), schemaBreaks(old, now, 'output')]).toEqual([
    ['.b is now required', '.a lacks the value y', '.b has a lower maximum', '.c is gone'],
    ['.a may be missing', '.a lacks the value y', '.a may now be null', '.c is gone'],
  ]);
  expect(answerBreaks({ a: ['<number>', 1], b: 2 }, { a: ['3'], c: 2 })).toHaveLength(3);
});
