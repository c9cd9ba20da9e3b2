// chunkwatch's side of the relay.
import { expect, test } from 'vitest';
import { eventViews } from '../../server/engine/views/events';
import { states } from '../support/fixtures';
import { minute, second } from './stand-ins/time';
import { act } from './user';
import { relayEvery, World } from './world';

const count = (n, rest = {}) => ({ axes: { n: { count: n } }, resources: { memory: '100M' }, ...rest });
const relayJobs = ({ scheduler }) => scheduler.liveTasks.filter(({ submission }) => submission.relay);
const needing =
  (megabytes, ms = minute) =>
  ({ resources }) => ({ how: resources.memoryBytes >> 20 >= megabytes ? 'success' : 'memory', ms });

/** With its relay in the queue. */
async function started(runFile, config = {}, fateOf = needing(400)) {
  const world = new World({ relay: relayEvery(30 * minute), ...config });
  world.fateOf = fateOf;
  const id = await world.submit(runFile);
  await world.until(() => relayJobs(world).length === 2);
  return { world, id };
}

test('it is off unless it is turned on, and the run says what would wait', async () => {
  const world = new World({ maxQueued: 2 });
  const id = await world.submit(count(5, { steps: { a: {}, b: { after: 'a' } } }));
  await world.pass(5 * second);
  expect(world.run(id).away).toEqual({
    goesOn: false,
    waits: ['3 chunks not yet submitted', 'retries', 'later steps'],
    problem: null,
  });
  await world.rested(id);
  expect(world.scheduler.submissions.filter(({ relay }) => relay)).toEqual([]);
});

test.each(['crash', 'sleep'])(
  "after a %s, the relay's attempts and events are there as if chunkwatch had been",
  async (how) => {
    const { world, id } = await started(count(2));
    const leftAt = world.time.now;
    if (how === 'crash') world.crash(120 * minute);
    else world.process.sleep(120 * minute);
    await world.pass(119 * minute);
    expect([world.starts(id).sort(), relayJobs(world)]).toEqual([['1.1', '1.2', '1.3', '2.1', '2.2', '2.3'], []]);
    await world.pass(2 * minute);
    const run = await world.rested(id);
    expect(run.chunks[0].attempts.map(({ cause, memoryBytes }) => [cause, memoryBytes >> 20])).toEqual([
      ['memory', 100],
      ['memory', 200],
      [null, 400],
    ]);
    const events = eventViews(world.engine.runs.select(id)).reverse();
    expect(events.filter(({ at }) => Date.parse(at) < leftAt + 60 * minute).map(({ text }) => text)).toEqual([
      'Started 2 chunks on sim.',
      expect.stringMatching(/^Retrying .* with 200 MB: out of memory/),
      expect.stringMatching(/^The relay submitted/),
      expect.stringMatching(/^Retrying .* with 400 MB: out of memory/),
      expect.stringMatching(/^The relay submitted/),
    ]);
    expect(events.filter(({ type }) => type === 'ended')).toHaveLength(1);
    // A further try goes on from the rung that the relay reached.
    await world.answer(act(world, id, 'resume', { only: '1', redo: true }));
    expect((await world.rested(id)).chunks[0].attempts.slice(3)).toMatchObject([
      { state: 'done', memoryBytes: 400 << 20 },
    ]);
  },
);

test('while chunkwatch is about, the relay submits nothing, and it leaves with the run', async () => {
  const { world, id } = await started(count(3));
  expect((await world.rested(id)).state).toBe('done');
  await world.pass(25 * second);
  expect([world.drafts, relayJobs(world)]).toEqual([0, []]);
});

test('a kill that the relay could not be told of reaches its attempts, also after a restart', async () => {
  const { world, id } = await started(count(1), {}, ({ number }) => ({
    how: 'memory',
    ms: number === 1 ? minute : 600 * minute,
  }));
  for (const call of ['look', 'takeTurn', 'list', 'control']) world.faults.scripted[call] = () => ({ fails: 'before' });
  await world.answer(act(world, id, 'kill'));
  world.crash(20 * minute);
  world.faults.scripted = {};
  await world.pass(21 * minute);
  expect([states(await world.rested(id)), world.starts(id)]).toEqual([['killed'], ['1.1', '1.2']]);
});

test("the relay's array that was deleted while it waited stays killed", async () => {
  const { world, id } = await started(count(1), { site: 'sge' });
  world.crash(60 * minute);
  const isRetry = ({ submission }) => submission.number > 1;
  world.queueMs = () => (world.drafts === 1 ? 10 * minute : second);
  await world.until(() => world.scheduler.liveTasks.some(isRetry));
  await world.pass(minute);
  world.scheduler.cancel(world.scheduler.liveTasks.find(isRetry));
  await world.pass(60 * minute);
  expect([states(await world.rested(id)), world.starts(id)]).toEqual([['killed'], ['1.1']]);
});

test('its own jobs count towards maxQueued', async () => {
  const { world, id } = await started(count(12), { maxQueued: 6 }, needing(0));
  world.crash(100 * minute);
  let most = 0;
  await world.until(() => {
    most = Math.max(most, world.scheduler.liveTasks.length - 1);
    return relayJobs(world).length === 0;
  });
  expect([most <= 6, world.starts(id).length]).toEqual([true, 12]);
});

test('turning it off takes its jobs out of the queue', async () => {
  const { world, id } = await started(count(1), {}, needing(0, 60 * minute));
  world.config = { ...world.config, relay: null };
  await world.answer(world.engine.clusters.reload());
  await world.until(() => relayJobs(world).length === 0, minute);
  expect(world.run(id)).toMatchObject({ state: 'running', away: { goesOn: false } });
});

test('a folder that is gone is not written anew while jobs of the relay are left', async () => {
  const runFile = count(1);
  const { world, id } = await started(runFile);
  world.queueMs = () => (world.drafts > 0 ? 600 * minute : second);
  world.crash(20 * minute);
  await world.pass(19 * minute);
  world.purge(id);
  await world.pass(20 * minute);
  const text = JSON.stringify({ name: 'run', cluster: 'sim', command: 'work', ...runFile });
  await expect(world.answer(act(world, id, 'resume', { update: { text } }))).rejects.toThrow(
    /relay's job \d+ is still/,
  );
});
