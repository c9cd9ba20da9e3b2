// What a run makes of a folder that is slow, moved or gone, and of a database that is restored.
import { expect, test } from 'vitest';
import { takeOver } from '../../server/engine/launched/take-over';
import { states } from '../support/fixtures';
import { count, withOutput } from './run-files';
import { minute, second } from './stand-ins/time';
import { act, collected, events, markDone } from './user';
import { World } from './world';

test('a fetch that outlasts a redo is not taken for the second try', async () => {
  const world = new World();
  const slow = [{ afterMs: 20 * minute }];
  world.faults.scripted.fetch = () => slow.pop();
  const id = await world.submit(withOutput(1));
  await world.until(() => slow.length === 0);
  await world.answer(act(world, id, 'resume', { redo: true }));
  await world.rested(id);
  expect([world.starts(id), await collected(world, id)]).toEqual([['1.1', '1.2'], [2]]);
});

test.each(['unreadable', 'moved'])('a folder that is %s during a collect fails no chunk', async (condition) => {
  const world = new World();
  const id = await world.submit(withOutput(2, { fetch: 'later', retry: { exit: 1 } }));
  await world.rested(id);
  await world.pass(10 * minute);
  world.folderOf(id).condition = condition;
  world.time.after(minute, () => (world.folderOf(id).condition = 'there'));
  expect((await collected(world, id)).sort()).toEqual([1, 2]);
  expect(world.starts(id).sort()).toEqual(['1.1', '2.1']);
});

test('a folder that is moved for a moment is not taken to be gone for good because the answers are slow', async () => {
  const world = new World();
  const id = await world.submit(withOutput(1, { fetch: 'later' }));
  await world.rested(id);
  await world.pass(10 * minute);
  world.folderOf(id).condition = 'moved';
  world.time.after(minute, () => (world.folderOf(id).condition = 'there'));
  const delays = [0, 0, 0, 10 * minute];
  world.faults.scripted.fetch = () => ({ afterMs: delays.shift() });
  expect(await collected(world, id)).toEqual([1]);
});

test('an output that shows late is not gone when the clock is set back during a sleep in its fetch', async () => {
  const world = new World();
  const lateness = [0, 0, minute];
  world.faults.scripted.lateness = () => lateness.shift() ?? 0;
  world.faults.scripted.fetch = () => {
    world.faults.scripted.fetch = null;
    world.time.after(second, () => world.process.sleep(10 * minute));
    world.time.after(minute, () => (world.clockBehindMs = 60 * minute));
    return { afterMs: 5 * second };
  };
  const id = await world.submit(withOutput(1));
  await world.pass(20 * minute);
  expect([states(await world.rested(id)), world.run(id).collection.fetched]).toEqual([['done'], 1]);
});

async function purgedWhileAway(runFile) {
  const world = new World({ maxQueued: 1 });
  const id = await world.submit(runFile);
  await world.until(() => world.tracked(id).counts.running === 1);
  world.crash(Infinity);
  await world.pass(60 * minute);
  world.purge(id);
  world.start();
  return { world, id };
}

test('a run whose folder is gone says so, comes to rest, and runs again after an update', async () => {
  const { world, id } = await purgedWhileAway(withOutput(2));
  const run = await world.rested(id);
  expect([run.state, states(run), run.notice]).toEqual([
    'held',
    ['failed:lost', 'waiting'],
    expect.stringMatching(/folder is gone.*resume \w+ --update/),
  ]);
  await expect(world.answer(act(world, id, 'resume'))).rejects.toThrow('--update');
  const { changes } = await world.answer(act(world, id, 'resume', { update: {} }));
  expect(changes).toEqual([expect.stringContaining('scripts')]);
  expect(await world.rested(id)).toMatchObject({ state: 'done', notice: null, collection: { fetched: 2 } });
});

test('a run comes to rest when its folder goes while a shared job is in doubt', async () => {
  const world = new World({ filePollMs: second, fileLatencyMs: second });
  world.faults.scripted.submitCommand = () => 'submits nothing, and times out';
  const id = await world.submit(count(2, { groupBy: 2 }));
  await world.until(() => world.ledger.arrayNames.size === 1);
  world.faults.scripted.revoke = () => ({ beforeMs: second });
  await world.answer(act(world, id, 'resume', { unfinished: true }));
  world.folderOf(id).purge();
  expect(states(await world.rested(id))).toEqual(['waiting', 'waiting']);
});

test('a chunk whose claim went with the folder is not sent again while its shared job runs it', async () => {
  const world = new World();
  world.fateOf = ({ chunk }) => ({ how: 'success', ms: chunk * 5 * minute });
  const id = await world.submit(count(2, { groupBy: 2 }));
  await world.until(() => world.starts(id).length === 2);
  world.purge(id);
  await world.answer(act(world, id, 'resume', { update: {} }));
  await world.rested(id);
  await world.answer(act(world, id, 'resume'));
  expect(states(await world.rested(id))).toEqual(['done', 'done']);
});

test('a folder is not gone for good when the looks between those that miss it fail', async () => {
  const world = new World({ pollMs: 5 * second, fileLatencyMs: minute });
  world.fateOf = () => ({ how: 'exit', ms: minute });
  const id = await world.submit(count(1));
  await world.until(() => world.tracked(id).counts.running === 1);
  const folder = world.folderOf(id);
  for (const condition of ['moved', 'unreadable', 'moved', 'unreadable', 'moved']) {
    folder.condition = condition;
    await world.pass(condition === 'moved' ? 30 * second : 5 * minute);
  }
  folder.condition = 'there';
  expect([states(await world.rested(id)), world.starts(id)]).toEqual([['failed:exit'], ['1.1']]);
});

test('a run whose folder is gone can be killed, marked done and removed', async () => {
  const { world, id } = await purgedWhileAway(count(2));
  await world.answer(act(world, id, 'kill'));
  expect(states(await world.rested(id))).toEqual(['killed', 'killed']);
  expect(await world.answer(markDone(world, id, '1'))).toEqual({ reached: 1, skipped: 0 });
  await world.answer(world.engine.removal.remove(world.engine.runs.select(id), false));
  expect(world.engine.runs.all()).toEqual([]);
});

test('a database that is restored takes in what the folder has, before a resume', async () => {
  const world = new World();
  world.fateOf = ({ number }) => (number === 1 ? { how: 'exit', ms: second } : { how: 'success', ms: 30 * minute });
  const id = await world.submit(count(2));
  await world.rested(id);
  const backup = world.backUp();
  await world.answer(act(world, id, 'resume', { only: '1' }));
  await world.until(() => world.tracked(id).counts.running === 1);
  world.crash(Infinity);
  world.restore(backup);
  world.start();
  expect(await world.answer(act(world, id, 'resume'))).toMatchObject({ reached: 1, skipped: 1 });
  expect((await world.rested(id)).state).toBe('done');
  expect(world.starts(id).sort()).toEqual(['1.1', '1.2', '2.1', '2.2']);
  expect(events(world, id)).toContainEqual(expect.stringContaining('later tries of chunk n=1 '));
});

test('a restored database learns that a chunk was marked done, although its array never reached the scheduler', async () => {
  const world = new World();
  world.faults.scripted.submitCommand = () => 'submits nothing, and times out';
  const id = await world.submit(count(1));
  await world.until(() => world.ledger.arrayNames.size === 1);
  const backup = world.backUp();
  await world.answer(act(world, id, 'kill'));
  await world.rested(id);
  await world.answer(markDone(world, id, '1'));
  world.crash(Infinity);
  world.restore(backup);
  world.start();
  expect([states(await world.rested(id)), world.ledger.arrayNames.size]).toEqual([['done'], 1]);
});

test('what is held or killed stays so when the run is adopted', async () => {
  const world = new World();
  world.fateOf = ({ chunk }) => ({ how: chunk === 1 ? 'exit' : 'success', ms: 10 * minute });
  const id = await world.submit(count(6, { maxRunning: 2 }), '1-4');
  await world.until(() => world.tracked(id).counts.running === 2);
  const queued = world.run(id).chunks.filter(({ state }) => state === 'queued');
  await world.answer(act(world, id, 'hold', { only: `${queued[0].index}` }));
  await world.answer(act(world, id, 'kill', { only: `${queued[1].index},6` }));
  const before = states(await world.rested(id));
  await world.pass(second);
  world.crash(Infinity);
  world.restore({});
  world.start();
  const cluster = world.engine.clusters.find('sim');
  await world.answer(cluster.lookBack(0));
  await world.answer(takeOver(world.engine.runs, cluster, world.folderOf(id).path));
  expect(states(await world.rested(id))).toEqual(before);
  expect(before.filter((state) => state === 'held' || state === 'killed')).toHaveLength(4);
});
