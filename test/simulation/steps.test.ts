// Steps and skips, where what matters is exactly which chunks run, and when.
import { describe, expect, test } from 'vitest';
import { courseOf } from '../../server/engine/views/across-steps';
import { states } from '../support/fixtures';
import { climate, stepOf, folderOf, whyOf, events, watchStarts, finished, withFates } from './climate';
import { minute, second } from './stand-ins/time';
import { act, collector } from './user';
import { World } from './world';

test('a chunk goes out when its own inputs are confirmed, while the earlier step still runs', async () => {
  const world = new World();
  withFates(world, { 'anomaly 4': { ms: 30 * minute } });
  const id = await world.submit(climate());
  await world.until(() => stepOf(world, 'mean').counts.done === 1);
  expect(states(world.run(id))).toEqual(['done', 'done', 'done', 'running', 'done', 'waiting', 'waiting']);
  expect(whyOf(world, 'mean', 2)).toBe('It waits for chunk lon=w year=1995 of anomaly: 1 running.');
  expect(events(world).map(({ step, text }) => `${step}: ${text}`)).toEqual([
    'plot: Planned 1 chunk on sim.',
    'mean: Planned 2 chunks on sim.',
    'anomaly: Started 4 chunks on sim.',
  ]);
  expect(await world.rested(id)).toMatchObject({ state: 'done', total: 7, counts: { done: 7 } });

  const { timeline } = await courseOf(world.engine.runs.select(id));
  const critical = timeline.filter(({ isCritical }) => isCritical).map(({ step, chunk }) => `${step} ${chunk}`);
  expect([timeline.length, critical]).toEqual([7, ['anomaly 4', 'mean 2', 'plot 1']]);
});

test.each(['slurm', 'sge', 'no accounting'])('on %s, a later step submits at most once a poll', async (site) => {
  const world = new World({ site });
  world.fateOf = () => ({ how: 'success', ms: world.dice.between(second, 5 * minute) });
  const calls = [];
  for (const name of ['list', 'submit']) {
    const call = world.scheduler.calls[name];
    world.scheduler.calls[name] = (...args) => (calls.push(name === 'list' ? '|' : args[1].name[8]), call(...args));
  }
  const steps = { a: {}, b: { after: 'a' } };
  await world.rested(await world.submit({ name: 'climate', axes: { n: { count: 60 } }, steps }));
  expect(calls.join('')).not.toContain('bb');
  const sizes = [...folderOf(world, 'b').arrays.values()].map(({ attempts }) => attempts.length);
  expect([sizes.length > 1, sizes.length < 15, sizes.reduce((a, b) => a + b)]).toEqual([true, true, 60]);
});

test('a failure holds up only what needs it, a retry is waited for, and the whole ends once', async () => {
  const world = new World();
  withFates(world, {
    'anomaly 1': (number) => number === 1 && { how: 'memory' },
    'anomaly 2': (number) => number === 1 && { how: 'exit' },
  });
  const id = await world.submit(climate({ resources: { memory: '1G' } }));
  const run = await world.rested(id);
  expect([run.state, ...run.steps.map(({ state }) => state)]).toEqual(['failed', 'failed', 'failed', 'failed']);
  expect(states(run)).toEqual(['done', 'failed:exit', 'done', 'done', 'done', 'waiting', 'waiting']);
  expect(whyOf(world, 'plot', 1)).toBe('It waits for chunk lon=w of mean: 1 waiting.');

  const started = watchStarts(world);
  await world.answer(act(world, id, 'resume'));
  expect([(await world.rested(id)).state, started()]).toEqual(['done', ['anomaly w 1994', 'mean w', 'plot']]);
  const { id: anomaly } = stepOf(world, 'anomaly').run;
  await collector(world, anomaly).request({});
  await world.until(() => !collector(world, anomaly).isUnderWay);
  const told = world.engine.publisher.announcementsOfLast(Infinity).map(({ run, text }) => `${run === id} ${text}`);
  expect(told).toEqual([
    'true climate: a chunk has failed',
    'true climate is failed: 4 done, 1 failed, 2 waiting',
    'true climate is done: 7 done',
  ]);
});

test('a hold, a kill and the guard work on one step, and on the whole', async () => {
  const world = new World();
  const id = await world.submit(climate({ retry: { holdAfter: 1 }, maxRunning: 1 }));
  await world.answer(act(world, 'climate/mean', 'hold'));
  expect(states(await world.rested(id))).toEqual(['done', 'done', 'done', 'done', 'held', 'held', 'waiting']);
  expect(world.run(id).state).toBe('held');

  withFates(world, { 'mean 1': { how: 'exit' } });
  await world.answer(act(world, id, 'resume', { where: ['lon=e'] }));
  await world.rested(id);
  await world.answer(act(world, id, 'kill'));
  expect(states(await world.rested(id)).slice(4)).toEqual(['failed:exit', 'killed', 'killed']);
  await expect(act(world, id, 'resume', { only: '1' })).rejects.toThrow('Say which step of climate');

  const guarded = await world.submit(climate({ retry: { holdAfter: 1 } }));
  withFates(world, { 'mean 1': { how: 'exit' }, 'anomaly 2': { ms: 30 * minute } });
  expect(await world.rested(guarded)).toMatchObject({
    state: 'held',
    notice: expect.stringMatching(/^mean: The first 1 chunks all failed/),
    counts: { done: 4, failed: 1, held: 1, waiting: 1 },
  });
});

test('later steps go on without a skipped chunk, and one with no input left is skipped with it', async () => {
  const { world, id, after } = await finished();
  expect((await after('climate/anomaly', 'skip', { only: '1' })).ran).toEqual(['mean e', 'plot']);
  expect((await after('climate/anomaly', 'skip', { only: '3' })).ran).toEqual(['plot']);
  expect(world.run(id)).toMatchObject({ state: 'done', counts: { done: 4, skipped: 3 } });
  expect(whyOf(world, 'mean', 1)).toBe('All its inputs from anomaly are skipped, and it comes back with them.');
  expect((await after('climate', 'resume', { redo: true })).ran).not.toContain('mean e');
  expect((await after('climate/mean', 'resume', { only: '1' })).ran).toEqual([]);
  expect((await after('climate/anomaly', 'resume', { only: '3' })).ran).toEqual(['anomaly e 1995', 'mean e', 'plot']);
  await expect(act(world, id, 'skip')).rejects.toThrow('Say which chunks to skip');
});

test('a skip ends a running job', async () => {
  const world = new World();
  withFates(world, { 'anomaly 1': { ms: 90 * minute } });
  const id = await world.submit(climate());
  await world.until(() => world.run(id).counts.running > 0 && world.run(id).counts.done > 0);
  await world.answer(act(world, id, 'skip', { where: ['lon=e', 'year=1994'] }));
  expect((await world.rested(id)).state).toBe('done');
  expect(world.ledger.of(folderOf(world, 'anomaly'), 1).executions.map(({ how }) => how)).toEqual(['cancelled']);
});

describe('--after', () => {
  const three = { axes: { n: { count: 3 } } };

  test('waits through a failure and a restart, and its run cannot be removed meanwhile', async () => {
    const world = new World();
    withFates(world, { 'plot 1': (number) => number === 1 && { how: 'exit' } });
    const first = await world.submit(climate());
    const id = await world.submit({ name: 'next', ...three }, undefined, 'climate');
    expect(await world.rested(id)).toMatchObject({
      state: 'failed',
      notice: expect.stringMatching(/^It waits until climate/),
    });
    await expect(world.engine.removal.remove(world.engine.runs.select(first), false)).rejects.toThrow('next waits');
    world.crash(second);
    await world.pass(minute);
    expect(world.starts(id)).toEqual([]);
    await world.answer(act(world, first, 'resume'));
    expect((await world.rested(id)).state).toBe('done');
    const [plotEnd, start] = [world.ledger.executionsIn(folderOf(world, 'plot')).at(-1).endedAt, world.folderOf(id)];
    expect(start.arrays.get(1).stagedAt).toBeGreaterThan(plotEnd);
  });

  test('waits for adopted jobs', async () => {
    const world = new World();
    world.fateOf = ({ task }) => ({ how: 'success', ms: task ? task.number * 5 * minute : second });
    const own = world.scheduler.add({ name: 'prepare', size: 2 });
    await world.answer(world.engine.clusters.find('sim').polled(0));
    const { run } = await world.answer(world.engine.adoptions.adoptJobs(own.id, undefined, 'sim'));
    const id = await world.submit(three, undefined, run.id);
    expect((await world.rested(id)).state).toBe('done');
    expect(world.folderOf(id).arrays.get(1).stagedAt).toBeGreaterThan(own.tasks[1].endedAt);
  });
});

test('time left covers the later steps, as far as they have figures', async () => {
  const world = new World();
  world.fateOf = ({ step }) => ({ how: 'success', ms: (step === 'a' ? 2 : 10) * minute });
  const steps = { a: { maxRunning: 2 }, b: { after: 'a' } };
  const id = await world.submit({ name: 'climate', axes: { n: { count: 40 } }, steps });
  await world.until(() => stepOf(world, 'a').counts.done >= 6);
  expect(world.run(id).timeLeft).toMatchObject({ isPartial: true });
  await world.until(() => stepOf(world, 'b').counts.done >= 14);
  // A forecast is kept for a moment of real time, and a new server has none.
  world.crash(second);
  await world.pass(2 * second);
  const [{ timeLeft, steps: views }, at] = [world.run(id), world.time.now];
  await world.rested(id);
  const truth = (world.time.now - at) / second;
  expect([timeLeft.isPartial, timeLeft.low < truth, truth < timeLeft.high]).toEqual([undefined, true, true]);
  expect(timeLeft.seconds).toBeGreaterThanOrEqual(views[0].timeLeft.seconds + 590);
});
