// Schedulers and file systems that are late, silent or wrong, one case at a time.
import { expect, test } from 'vitest';
import { states } from '../support/fixtures';
import { minute, second } from './stand-ins/time';
import { act } from './user';
import { World } from './world';

const count = (n, rest = {}) => ({ axes: { n: { count: n } }, retry: { memory: [], node: 0 }, ...rest });
const lasting = (ms) => () => ({ how: 'success', ms });
const once = (fault) => {
  const left = [fault];
  return () => left.pop();
};

test('a listing that omits a live job does not make it lost', async () => {
  const world = new World();
  world.fateOf = lasting(20 * minute);
  const id = await world.submit(count(1));
  await world.until(() => world.tracked(id).counts.running === 1);
  world.faults.scripted.omits = () => true;
  await world.pass(8 * world.config.pollMs);
  expect(world.scheduler.liveTasks.map(({ state }) => state)).toEqual(['held', 'running']);
  world.faults.scripted.omits = () => false;
  expect(states(await world.rested(id))).toEqual(['done']);
});

test.each([
  ['its reply is lost', { at: 3, list: { fails: 'after' } }],
  ['the server dies before its reply', { at: 3, list: { afterMs: 2 * second }, crashes: true }],
  ['the look at the files fails', { at: 3, look: { fails: 'before' } }],
  ['a slow look passes over it', { at: 2, look: { afterMs: 11 * minute } }],
])('a job that only the third of five listings has is not lost when %s', async (_, { at, list, look, crashes }) => {
  const world = new World({ pollMs: 5 * minute, filePollMs: 60 * minute });
  world.queueMs = () => 100 * minute;
  const id = await world.submit(count(1));
  const byHand = world.scheduler.add({ name: 'own', size: 1 });
  await world.pass(10 * minute);
  const adopted = await world.answer(world.engine.adoptions.adoptJobs(byHand.id, undefined, 'sim'));
  await world.pass(10 * minute);

  let listings = 0;
  world.faults.scripted.omits = () => [1, 2, 4, 5].includes(listings);
  world.faults.scripted.list = () => {
    if (++listings !== at) return null;
    world.faults.scripted.readReports = once(look);
    if (crashes) world.time.after(second, () => world.crash(second));
    return list;
  };
  await world.until(() => {
    expect([id, adopted.run.id].map((run) => world.tracked(run).counts.failed)).toEqual([0, 0]);
    return listings > 6;
  });
  expect([states(await world.rested(id)), world.starts(id)]).toEqual([['done'], ['1.1']]);
});

test('a poll waits for a slow look, but only for 10 s', async () => {
  const world = new World({ pollMs: second, filePollMs: 60 * minute });
  world.fateOf = lasting(20 * minute);
  await world.submit(count(1));
  await world.pass(minute);
  const askedAt = [];
  world.faults.scripted.list = () => {
    world.faults.scripted.readReports = once({ afterMs: [5 * second, 40 * second][askedAt.length] });
    askedAt.push(world.time.now);
  };
  await world.until(() => askedAt.length === 3);
  expect([askedAt[1] - askedAt[0], askedAt[2] - askedAt[1]].map((ms) => Math.floor(ms / second))).toEqual([5, 10]);
});

test('a job whose files show late is finishing, and then done', async () => {
  const world = new World({ pollMs: second });
  const lateness = [20 * second, 20 * second, 80 * second, 40 * second];
  world.faults.scripted.lateness = () => lateness.shift();
  world.fateOf = lasting(second);
  const id = await world.submit(count(1, { outputs: { a: 'a.txt' } }));
  await world.until(() => world.tracked(id).counts.finishing === 1);
  await world.pass(5 * second);
  expect(states(world.run(id))).toEqual(['finishing']);

  await world.until(() => world.tracked(id).counts.done === 1 && !world.run(id).chunks[0].attempts[0].provisional);
  await world.pass(5 * second);
  expect([world.run(id).state, world.run(id).collection.fetched]).toEqual(['running', 0]);
  expect(states(await world.rested(id))).toEqual(['done']);
  expect([world.disk.get(world.localPath(world.tracked(id), 1)), world.ledger.arrayNames.size]).toEqual([1, 1]);
});

test.each([
  ['has yet to show', 0],
  ['is missing from a slow answer', 2 * minute],
])('the end of a shared job is not that of a chunk whose own end %s', async (_, afterMs) => {
  const world = new World({ pollMs: second, fileLatencyMs: minute });
  world.fateOf = ({ chunk }) => ({ how: chunk === 1 ? 'success' : 'time', ms: 10 * second });
  const id = await world.submit(count(2, { groupBy: 2 }));
  await world.until(() => world.tracked(id).counts.running === 1);
  world.faults.scripted.lateness = () => 50 * second;
  await world.until(() => world.tracked(id).counts.finishing === 1);
  world.faults.scripted.readReports = once({ afterMs });
  expect(states(await world.rested(id))).toEqual(['done', 'failed:time']);
});

test('a chunk that has succeeded unseen is not run again when its shared job is killed for another', async () => {
  const world = new World({ pollMs: second, fileLatencyMs: minute });
  world.fateOf = ({ chunk }) => ({ how: chunk === 1 ? 'exit' : 'success', ms: 10 * second });
  const id = await world.submit(count(2, { groupBy: 2 }));
  await world.until(() => world.tracked(id).counts.running === 1);
  world.faults.scripted.lateness = () => 50 * second;
  await world.until(() => world.scheduler.liveTasks.length === 1);
  await world.answer(act(world, id, 'kill', { only: '1' }));
  world.folderOf(id).condition = 'unreadable';
  await world.pass(5 * minute);
  world.folderOf(id).condition = 'there';
  expect([states(await world.rested(id)), world.starts(id)]).toEqual([
    ['killed', 'done'],
    ['1.1', '2.1'],
  ]);
});

test('a run that ends between a listing and the look at its files does not wait a whole poll for the next', async () => {
  const world = new World({ pollMs: 60 * minute, filePollMs: 60 * minute });
  world.fateOf = lasting(10 * minute);
  const id = await world.submit(count(1));
  await world.pass(5 * minute);
  world.faults.scripted.list = once({ afterMs: 10 * minute });
  await world.answer(world.engine.clusters.find('sim').polled(0));
  await world.until(() => world.tracked(id).state === 'done', 2 * minute);
  expect(world.starts(id)).toEqual(['1.1']);
});

test.each([
  ['a job that was never made', 'submits nothing, and names a job', 2],
  ['another id than its job has', 'submits, and names another job', 1],
])('a submission is mended when its command names %s', async (_, lie, calls) => {
  const world = new World();
  world.fateOf = lasting(60 * minute);
  world.faults.scripted.submitCommand = once(lie);
  const id = await world.submit(count(2, { retry: {} }));
  await world.until(() => world.ledger.runningIn(world.folderOf(id)).length === 2);
  await world.pass(2 * minute);
  await world.answer(act(world, id, 'kill'));
  expect(states(await world.rested(id))).toEqual(['killed', 'killed']);
  expect([world.scheduler.liveTasks.length, world.ledger.arrayNames.size]).toEqual([1, calls]);
});

test('a kill waits for no read, and a folder that hangs holds up no other run', async () => {
  const world = new World();
  world.fateOf = lasting(60 * minute);
  const hung = await world.submit(count(1));
  const killed = await world.submit(count(1));
  await world.pass(minute);
  world.faults.scripted.readReports = (folder) => (folder === world.folderOf(hung) ? { afterMs: 600 * minute } : null);
  await world.pass(minute);
  for (const id of [killed, hung]) {
    await world.answer(act(world, id, 'kill'));
    await world.until(() => world.ledger.runningIn(world.folderOf(id)).length === 0, second);
  }
  world.fateOf = lasting(second);
  const other = await world.submit(count(2, { outputs: { x: 'x.csv' } }));
  await world.until(() => world.tracked(killed).state === 'killed' && world.tracked(other).state === 'done', minute);
  expect(world.run(other).collection.fetched).toBe(2);
});

test('polls go on when the clock is set back, and a sleep counts as time that has passed', async () => {
  const world = new World();
  world.fateOf = lasting(5 * minute);
  const id = await world.submit(count(1));
  await world.pass(minute);
  world.clockBehindMs = 60 * minute;
  await world.until(() => world.tracked(id).state === 'done', 6 * minute);

  // After a long sleep an id may be another job's, so a kill waits for a new listing.
  world.fateOf = lasting(600 * minute);
  const later = await world.submit(count(1));
  await world.pass(minute);
  world.process.sleep(60 * minute);
  world.faults.scripted.list = () => ({ fails: 'before' });
  await world.pass(60 * minute);
  await world.answer(act(world, later, 'kill'));
  await world.pass(minute);
  expect(world.ledger.runningIn(world.folderOf(later))).toHaveLength(1);
  world.faults.scripted.list = null;
  expect(states(await world.rested(later))).toEqual(['killed']);
});

test('two runs share maxQueued, and together never pass it', async () => {
  const world = new World({ maxQueued: 4 });
  const ids = [await world.submit(count(40)), await world.submit(count(4))];
  const queued = () => world.scheduler.liveTasks.filter(({ submission }) => submission.folder).length;
  await world.until(() => {
    expect(queued()).toBeLessThanOrEqual(4);
    return world.tracked(ids[1]).state === 'done';
  });
  expect(world.tracked(ids[0]).counts.done).toBeLessThan(20);
  expect((await world.rested(ids[0])).state).toBe('done');
});

test('submissions do not run far ahead of a slow listing, and go on when it has come', async () => {
  const world = new World();
  world.site.arrayLimit = 1;
  await world.pass(minute);
  world.faults.scripted.list = once({ afterMs: 40 * second });
  await world.until(() => world.engine.clusters.find('sim').isPolling);
  const id = await world.submit(count(16));
  await world.pass(30 * second);
  expect(world.ledger.arrayNames.size).toBe(10);
  await world.until(() => world.ledger.arrayNames.size === 16, 15 * second);
  expect((await world.rested(id)).counts.done).toBe(16);
});

test.each([
  ['after 10 s waits for a slow order, and a second for its effect', 15, 16],
  ['after 10 s waits only 10 s more for an order that hangs', 45, 20],
])('a listing that is due %s', async (_, orderSeconds, listedAfterSeconds) => {
  const world = new World({ pollMs: minute });
  world.fateOf = lasting(20 * minute);
  const id = await world.submit(count(1));
  await world.pass(2 * minute);
  const lastPoll = () => world.engine.clusters.find('sim').lastPoll;
  const older = lastPoll();
  await world.until(() => lastPoll() !== older);
  const before = lastPoll();
  world.faults.scripted.control = once({ beforeMs: orderSeconds * second });
  await world.answer(act(world, id, 'kill', {}));
  await world.until(() => lastPoll() !== before);
  expect(Math.round((lastPoll().askedAt - before.askedAt) / second)).toBe(listedAfterSeconds);
  expect(states(await world.rested(id))).toEqual(['killed']);
});
