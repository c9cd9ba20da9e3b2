// Messages: what is news, and the outbox. The receivers are stand-ins that keep what they get.
import { expect, test } from 'vitest';
import { Recorder } from '../../server/engine/adopted/recorder';
import { takeOver } from '../../server/engine/launched/take-over';
import { noSettings } from '../../server/model/notify/settings';
import { minute, second } from './stand-ins/time';
import { act, collector } from './user';
import { World } from './world';

const address = 'https://hooks.invalid/secret';
const count = (n, rest = {}) => ({ axes: { n: { count: n } }, ...rest });

function worldWith(settings: object = { webhook: address }) {
  const got = { webhook: [], command: [] };
  const desk = { settings, tries: 0, behaves: 'well' };
  const receivers = (process) => ({
    readSettings: () => ({ ...noSettings, ...desk.settings }),
    post: (to, body) =>
      new Promise((resolve, reject) => {
        desk.tries++;
        if (desk.behaves === 'down') reject(new Error('The webhook answered 503.'));
        if (desk.behaves !== 'well') return;
        got.webhook.push({ to, ...JSON.parse(body) });
        process.after(10, resolve);
      }),
    run: async (command, body) => void got.command.push(JSON.parse(body)),
  });
  const world = new World({ receivers });
  /** All that the webhook has got, once there has been time for more. */
  const heard = async () => {
    await world.pass(2 * minute);
    return got.webhook.map(({ event }) => event);
  };
  const outbox = () => world.engine.messages.recent(10).reverse();
  return { world, got, desk, heard, outbox };
}

const failing =
  (chunks) =>
  ({ chunk, number }) =>
    chunks.includes(chunk) && number === 1 ? { how: 'exit', ms: second } : { how: 'success', ms: 5 * minute };

async function restart(world) {
  world.crash(second);
  await world.pass(2 * second);
}

async function collect(world, id) {
  await collector(world, id).request({});
  await world.until(() => !collector(world, id).isUnderWay);
}

test('each ending is told once, under a key that was known before, and a collect is no ending', async () => {
  const { world, got, heard, outbox } = worldWith();
  world.fateOf = failing([2]);
  const id = await world.submit(count(3, { outputs: { x: 'x.csv' }, fetch: 'later' }));
  const endings = () => world.engine.messages.endingsOf(world.engine.runs.select(id).whole);
  expect(endings()).toBe(0);
  await world.rested(id);
  expect(endings()).toBe(1);
  await world.answer(act(world, id, 'resume'));
  await world.rested(id);
  await heard();
  await restart(world);
  await collect(world, id);
  expect(await heard()).toEqual(['first-failure', 'failed', 'done']);
  expect(outbox().map(({ key, state }) => `${key} ${state}`)).toEqual([
    'first-failure.0 sent',
    'failed.0 sent',
    'done.1 sent',
  ]);
  expect(got.webhook[1].text).toMatch(/^run has failed: 2 done, 1 failed\.\n1 failed, exited with an error: n=2\.\n/);
  expect(got.webhook[1].text).toContain(`To run it again: \`chunkwatch resume ${id}\``);
  const { counts } = world.run(id);
  expect(got.webhook[2]).toEqual({
    to: address,
    event: 'done',
    text: 'run is done: 3 done.',
    run: { id, name: 'run', state: 'done', total: 3, counts },
  });
});

test('a run that fails again in the same way is told of again, and so is one that a skip makes done', async () => {
  const { world, heard } = worldWith();
  world.fateOf = ({ chunk }) => ({ how: chunk === 1 ? 'success' : 'exit', ms: chunk * minute });
  const id = await world.submit(count(2));
  await world.rested(id);
  await world.answer(act(world, id, 'resume'));
  await world.rested(id);
  await world.answer(act(world, id, 'skip', { only: '2' }));
  expect(await heard()).toEqual(['failed', 'failed', 'done']);
});

test('a chunk that is retried is no first failure, and nor is one after which nothing goes on', async () => {
  const { world, heard } = worldWith();
  const hows = { '1.1': 'memory', '2.1': 'exit' };
  world.fateOf = ({ chunk, number }) => ({
    how: hows[`${chunk}.${number}`] ?? 'success',
    ms: chunk === 1 ? second : 9 * minute,
  });
  await world.rested(await world.submit(count(2, { resources: { memory: '100M' } })));
  expect(await heard()).toEqual(['failed']);
});

test("steps are told of as one, and the run file's keys win one by one", async () => {
  const { world, got, heard } = worldWith({ webhook: address, command: { line: 'tell', folder: '/' } });
  world.fateOf = failing([1]);
  const steps = { a: {}, b: { after: 'a', each: [] } };
  const id = await world.submit(count(2, { steps, notify: { webhook: `${address}/own` } }));
  await world.rested(id);
  expect(await heard()).toEqual(['first-failure', 'failed']);
  expect(got.webhook[1]).toMatchObject({ to: `${address}/own`, run: { id, total: 3 } });
  expect(got.webhook[1].text).toContain(`\`chunkwatch resume ${id}/a\``);
  expect(got.command).toHaveLength(2);
});

test('a trial is told of as held, and a kill as killed', async () => {
  const { world, got, heard } = worldWith();
  const id = await world.submit(count(3), '1');
  await world.rested(id);
  await world.answer(act(world, id, 'resume'));
  await world.until(() => world.run(id).counts.running > 0);
  await world.answer(act(world, id, 'kill'));
  await world.rested(id);
  expect(await heard()).toEqual(['held', 'killed']);
  expect(got.webhook[0].text).toBe(`run is held: 1 done, 2 held.\nTo go on with it: \`chunkwatch resume ${id}\``);
});

test.each(['turned on later', 'upgraded'])('what had ended is no news to messages that are %s', async (how) => {
  const { world, desk, heard } = worldWith({});
  const id = await world.submit(count(2, { outputs: { x: 'x.csv' }, fetch: 'later' }));
  await world.rested(id);
  if (how === 'upgraded') world.database.run('delete from endings');
  desk.settings = { webhook: address };
  await restart(world);
  await collect(world, id);
  expect(await heard()).toEqual([]);
});

test.each([
  ['has ended', 'failed', []],
  ['still goes', 'running', ['first-failure', 'failed']],
])('a folder that is adopted and %s', async (_, state, expected) => {
  const { world, desk, heard } = worldWith({});
  world.fateOf = failing([1]);
  const id = await world.submit(count(2));
  await world.until(() => world.run(id).counts.failed === 1 && world.run(id).state === state);
  world.crash(Infinity);
  world.restore({});
  desk.settings = { webhook: address };
  world.start();
  const cluster = world.engine.clusters.find('sim');
  await world.answer(cluster.polled());
  await world.answer(takeOver(world.engine.runs, cluster, world.folderOf(id).path));
  await world.rested(id);
  expect(await heard()).toEqual(expected);
});

test.each([
  [[['done', 'failed']], []],
  [
    [
      ['failed', 'running'],
      ['failed', 'done'],
    ],
    ['failed'],
  ],
  [
    [
      ['running', 'running'],
      ['failed', 'running'],
      ['failed', 'done'],
    ],
    ['first-failure', 'failed'],
  ],
])("another tool's run that is seen as %j", async (looks, expected) => {
  const { world, heard } = worldWith();
  const { runs } = world.engine;
  const { spec } = world.tracked(await world.submit(count(2, { notify: { webhook: 'off' } }))).run;
  const run = runs.newRun({
    source: 'native',
    cluster: 'none',
    folder: '/x',
    origin: { isForeign: true },
    spec: { ...spec, notify: {} },
  });
  const recorder = new Recorder(runs.add([run], () => ({ events: [{ type: 'adopted' }] })).first, false);
  for (const look of looks)
    recorder.record(
      look.map((state) => ({ state, cause: state === 'failed' ? 'exit' : null })),
      0,
      {},
    );
  expect(await heard()).toEqual(expected);
});

test('a receiver that is down is tried ever less often, and gets each message once and in order after a restart', async () => {
  const { world, desk, heard, outbox } = worldWith();
  desk.behaves = 'down';
  world.fateOf = failing([1]);
  const id = await world.submit(count(2));
  await world.rested(id);
  await world.pass(60 * minute);
  expect(outbox()).toMatchObject([{ state: 'pending', problem: 'The webhook answered 503.' }, { state: 'pending' }]);
  expect(desk.tries).toBeGreaterThan(8);
  expect(desk.tries).toBeLessThan(40);
  desk.behaves = 'well';
  await restart(world);
  await restart(world);
  expect(await heard()).toEqual(['first-failure', 'failed']);
});

test('a receiver that hangs delays no other channel, and its message outlives its run', async () => {
  const { world, got, desk, outbox } = worldWith({ command: { line: 'tell', folder: '/' } });
  desk.behaves = 'hangs';
  const id = await world.submit(count(1, { notify: { webhook: address } }));
  await world.rested(id);
  await world.pass(second);
  expect([got.command.length, outbox()[0].tries]).toEqual([1, 0]);
  world.engine.runs.forget(world.tracked(id));
  await world.until(() => outbox()[0].problem === 'No answer within 30 s.');
  desk.behaves = 'well';
  await world.until(() => outbox()[0].state === 'sent');
  expect(got.webhook).toMatchObject([{ to: address, event: 'done' }]);
  expect(JSON.stringify(world.backUp())).not.toContain(address);
});

test('what the relay is sending is asked about again, and what it has sent is not sent', async () => {
  const { world, heard, outbox } = worldWith();
  const asked = [];
  world.engine.messages.outbox.claim = async (...question) => (asked.push(question) < 3 ? 'busy' : 'sent');
  const id = await world.submit(count(1));
  await world.until(() => outbox()[0]?.state === 'relayed');
  expect([await heard(), asked]).toEqual([[], Array(3).fill([id, 'done.0', 'webhook'])]);
});

test('a login is asked for once in each outage, across a restart, and only while a run goes', async () => {
  const { world, got, heard } = worldWith();
  const become = (connection) => {
    world.engine.clusters.find('sim').host.connection = connection;
    world.engine.clusters.emit('changed');
    return heard();
  };
  expect(await become('needs-login')).toEqual([]);
  await become('connected');
  world.fateOf = () => ({ how: 'success', ms: 100 * minute });
  await world.submit(count(1, { name: 'one' }));
  await world.submit(count(1, { name: 'two' }));
  await become('needs-login');
  await become('connecting');
  world.crash(Infinity);
  world.connection = 'idle';
  world.start();
  expect(await become('needs-login')).toEqual(['login']);
  expect(got.webhook[0].text).toMatch(/^sim needs a login\.\n.* two, one\..*\n.*`chunkwatch connect sim`$/);
  await become('connected');
  expect(await become('needs-login')).toEqual(['login', 'login']);
});
