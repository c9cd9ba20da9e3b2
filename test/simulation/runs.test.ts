// What a run does by itself: retries, holds, announcements and throttles.
import { describe, expect, test } from 'vitest';
import { keepLogs } from '../../server/engine/adopted/logs';
import { lastAdopted, Recorder } from '../../server/engine/adopted/recorder';
import { changing } from '../../server/engine/runs/change';
import { timeLeft } from '../../server/engine/views/time-left';
import { outcome } from '../../server/model/attempt/attempt';
import { jobInfo } from '../../server/sources/tool-jobs';
import { states } from '../support/fixtures';
import { count, withOutput } from './run-files';
import { minute, second } from './stand-ins/time';
import { act, collection, collector, events } from './user';
import { World } from './world';

test.each([true, false])('learn: %s', async (learn) => {
  const world = new World();
  world.fateOf = ({ resources }) => ({ how: resources.memoryBytes > 100 << 20 ? 'success' : 'memory', ms: second });
  const id = await world.submit(count(40, { resources: { memory: '100M' }, retry: { learn } }), '1-12');
  await world.rested(id);
  await world.answer(act(world, id, 'resume'));
  const run = await world.rested(id);
  expect([run.state, run.chunks[39].attempts.map(({ memoryBytes }) => memoryBytes >> 20)]).toEqual([
    'done',
    learn ? [200] : [100, 200],
  ]);
  expect(events(world, id).join().includes('Most chunks have needed 200 MB')).toBe(learn);
});

test('a kill reaches a failure that is about to be retried', async () => {
  const world = new World({ site: 'sge' });
  world.fateOf = () => ({ how: 'memory', ms: 20 * second });
  const id = await world.submit(count(1));
  await world.until(() => world.run(id).counts.failed === 1);
  expect(await world.answer(act(world, id, 'kill'))).toMatchObject({ reached: 1 });
  expect([states(await world.rested(id)), world.starts(id)]).toEqual([['killed'], ['1.1']]);
});

test('holdAfter: 0 never holds', async () => {
  const world = new World();
  world.fateOf = () => ({ how: 'exit', ms: second });
  const run = await world.rested(await world.submit(count(40, { maxRunning: 4, retry: { holdAfter: 0 } })));
  expect(run.counts.failed).toBe(40);
});

test('chunks are continued with the same limit as often as is allowed, across a restart, and none is held', async () => {
  const world = new World();
  world.fateOf = ({ chunk, number }) => ({ how: number < chunk ? 'time' : 'success', ms: 10 * minute });
  const id = await world.submit(count(4, { resources: { time: '10m' }, retry: { continue: 2, holdAfter: 1 } }));
  await world.until(() => world.starts(id).includes('4.2'));
  world.crash();
  const run = await world.rested(id);
  expect(states(run)).toEqual(['done', 'done', 'done', 'failed:time']);
  expect(world.starts(id).sort().join(' ')).toBe('1.1 2.1 2.2 3.1 3.2 3.3 4.1 4.2 4.3');
  expect(run.chunks[3].attempts.map(({ timeSeconds }) => timeSeconds)).toEqual([600, 600, 600]);
  expect(events(world, id).join()).toMatch(/Continuing .* after a time-out, with the same limit/);
});

test('time left counts every try of a chunk that is continued', async () => {
  const world = new World();
  world.fateOf = ({ number }) => (number < 3 ? { how: 'time', ms: 6 * minute } : { how: 'success', ms: minute });
  const id = await world.submit(count(40, { maxRunning: 4, resources: { time: '6m' }, retry: { continue: 5 } }));
  await world.until(() => world.tracked(id).counts.done >= 12);
  const [{ low, high }, since] = [timeLeft(world.tracked(id)), world.time.now];
  await world.until(() => world.tracked(id).state === 'done');
  const taken = (world.time.now - since) / second;
  expect(taken).toBeGreaterThan(low);
  expect(taken).toBeLessThan(high);
});

test("a resume of the user's own array shows at once, whatever its name looks like", async () => {
  const world = new World();
  world.fateOf = () => ({ how: 'exit', ms: second });
  const { id: jobId } = world.scheduler.add({ name: 'align-sample-12', size: 2 });
  await world.pass(minute);
  const { run } = await world.answer(world.engine.adoptions.adoptJobs(jobId, undefined, 'sim'));
  expect((await world.rested(run.id)).state).toBe('failed');
  world.fateOf = () => ({ how: 'success', ms: 5 * minute });
  expect(await world.answer(act(world, run.id, 'resume'))).toMatchObject({ reached: 2 });
  expect(world.run(run.id)).toMatchObject({ state: 'running', pending: 2 });
  world.crash(minute);
  await world.pass(2 * minute);
  expect(await world.rested(run.id)).toMatchObject({ state: 'done', pending: 0 });
});

/** The run of one adopted job, once that has ended. */
async function adoptedJob() {
  const world = new World();
  const { id: jobId } = world.scheduler.add({ name: 'fit', size: 1 });
  await world.pass(minute);
  const { run } = await world.answer(world.engine.adoptions.adoptJobs(jobId, undefined, 'sim'));
  await world.rested(run.id);
  return world.tracked(run.id);
}

test.each(['killed', 'finishing'])(
  "a tool's try stays one try when its job shows, and keeps its log once %s",
  async (state) => {
    const tracked = await adoptedJob();
    const see = (seen, info) =>
      new Recorder(tracked, false).record([{ ...outcome(seen), errorLine: null, info }], 0, {});
    const named = jobInfo('70', { job: { id: '70', task: null, name: 'fit' }, log: '/logs/1.txt' });

    see('queued', jobInfo('none', {}));
    see(state, named);
    await keepLogs(tracked, { must: async () => {} }, [lastAdopted(tracked, 1)], (log) => [log]);
    see('killed', named);
    expect(lastAdopted(tracked, 1)).toMatchObject({ number: 2, info: { key: '70', log: '/logs/1.txt.try2' } });
  },
);

test("a tool's outputs stay fetched when they are listed in another order", async () => {
  const tracked = await adoptedJob();
  const see = (...names) => {
    const outputs = names.map((name) => ({ name, bytes: 1, checksum: null, changedAt: 1 }));
    const seen = { ...outcome('done'), errorLine: null, info: jobInfo('70', {}), measured: { outputs } };
    new Recorder(tracked, false).record([seen], 0, {});
  };
  see('mean', 'trend');
  tracked.commit({ attempts: [changing(lastAdopted(tracked, 1), (present) => ({ ...present, fetched: true }))] });
  see('trend', 'mean');
  expect(lastAdopted(tracked, 1).fetched).toBe(true);
  see('trend', 'spread');
  expect(lastAdopted(tracked, 1).fetched).toBe(false);
});

test('a collect that waits can be cancelled', async () => {
  const world = new World();
  const id = await world.submit(withOutput(1));
  await collector(world, id).request({});
  expect([collector(world, id).activity.state, collector(world, id).cancel(), collector(world, id).cancel()]).toEqual([
    'waiting',
    true,
    false,
  ]);
  await world.rested(id);
  await world.pass(minute);
  expect(await collection(world, id)).toMatchObject({ results: [], message: 'Collecting was cancelled.' });
});

test("a run's first failure and its end are announced once, and again to a page that was away", async () => {
  const world = new World();
  world.fateOf = ({ chunk }) => ({ how: chunk === 3 ? 'success' : 'exit', ms: chunk * minute });
  const heard = [];
  world.engine.publisher.on('announcement', ({ text }) => heard.push(text));
  await world.rested(await world.submit(count(3)));
  expect(heard).toEqual(['run: a chunk has failed', 'run is failed: 1 done, 2 failed']);
  expect(world.engine.publisher.announcementsOfLast(60 * minute).map(({ text }) => text)).toEqual(heard);
});

describe('where a gap among the queued tasks lifts the throttle', () => {
  const ours = (world) => world.scheduler.liveTasks.filter(({ submission }) => submission.folder);

  /** The ledger checks at every start that no more than two run. */
  async function twoRunning(total) {
    const world = new World({ site: 'sge' });
    world.fateOf = () => ({ how: 'success', ms: 10 * minute });
    const id = await world.submit(count(total, { maxRunning: 2 }));
    world.folderOf(id).maxRunning = 2;
    await world.until(() => world.tracked(id).counts.running === 2);
    const order = async (action, only) => {
      await world.answer(act(world, id, action, { only }));
      await world.until(() => world.tracked(id).driver.pending().size === 0);
    };
    return { world, id, order };
  }

  test('a task in the middle is left to pass, and goes with those around it', async () => {
    const { world, id, order } = await twoRunning(9);
    const queued = () =>
      ours(world)
        .map(({ number }) => number)
        .join(' ');
    await order('kill', '4');
    await order('hold', '7');
    expect(queued()).toBe('1 2 3 4 5 6 7 8 9');
    await order('kill', '3,8-9');
    await world.until(() => queued() === '1 2 5 6');
    expect((await world.rested(id)).counts).toMatchObject({ done: 4, killed: 4, held: 1 });
  });

  test('the chunks after a long stretch are submitted anew, and do not wait for it to pass', async () => {
    const { world, id, order } = await twoRunning(60);
    await order('hold', '4-57');
    expect((await world.rested(id)).counts).toMatchObject({ done: 6, held: 54 });
    expect(world.scheduler.tasks.filter(({ submission, hasRun }) => submission.folder && hasRun)).toHaveLength(6);
  });

  test('a gap that is made by hand is closed before a place comes free', async () => {
    const { world, id } = await twoRunning(9);
    world.scheduler.cancel(ours(world)[4]);
    expect((await world.rested(id)).counts).toMatchObject({ done: 8, killed: 1 });
  });
});
