// Steps, growth and skips, where what matters is exactly which chunks run, and when.
import { describe, expect, test } from 'vitest';
import { takeOver } from '../../server/engine/launched/take-over';
import { courseOf } from '../../server/engine/views/across-steps';
import { chunkDetail } from '../../server/engine/views/chunks';
import { eventViews } from '../../server/engine/views/events';
import { states } from '../support/fixtures';
import { minute, second } from './stand-ins/time';
import { act, collector, markDone } from './user';
import { World } from './world';

const climate = (more = {}) => ({
  name: 'climate',
  axes: { lon: ['e', 'w'], year: ['1994', '1995'] },
  outputs: { x: 'x.csv' },
  steps: { anomaly: {}, mean: { after: 'anomaly', each: ['lon'] }, plot: { after: 'mean', each: [] } },
  ...more,
});

const correction = (file) => ({ update: { text: JSON.stringify({ cluster: 'sim', command: 'work', ...file }) } });
const stepOf = (world, name) => world.engine.runs.find(`climate/${name}`);
const folderOf = (world, name) => world.folderOf(stepOf(world, name).run.id);
const whyOf = (world, name, chunk) => chunkDetail(stepOf(world, name), chunk, world.engine.home).why;
const events = (world) => eventViews(world.engine.runs.select('climate'));

/** By the ledger: what has begun since the last call, as `mean e`. */
function watchStarts(world) {
  let seen = world.ledger.serial;
  return () => {
    const fresh = [...world.ledger.records.values()].flatMap(({ at, executions }) =>
      executions
        .filter(({ serial }) => serial > seen)
        .map(({ folder }) => [folder.published.spec.step?.name ?? [], ...Object.values(at)].flat().join(' ')),
    );
    seen = world.ledger.serial;
    return fresh.sort();
  };
}

async function finished(file = climate(), settings = {}) {
  const world = new World(settings);
  const id = await world.submit(file);
  expect((await world.rested(id)).state).toBe('done');
  const started = watchStarts(world);
  /** Gives the answer, and what then ran. */
  const after = async (name, action, request) => {
    const result = await world.answer(act(world, name, action, request));
    await world.pass(second);
    await world.rested(id);
    return { ...result, ran: started() };
  };
  return { world, id, after, started };
}

/** `fates` are by step and chunk, as `anomaly 2`. */
function withFates(world, fates) {
  world.fateOf = ({ chunk, number, step }) => {
    const fate = fates[`${step} ${chunk}`];
    return { how: 'success', ms: 30 * second, ...(typeof fate === 'function' ? fate(number) : fate) };
  };
}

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

describe('a redo', () => {
  const oneAnomaly = { redo: true, only: '2' };

  test('reruns exactly the later chunks that use it, and a dry run only says so', async () => {
    const { world, id, after } = await finished();
    const outdated = [
      { run: 'climate/mean', count: 1 },
      { run: 'climate/plot', count: 1 },
    ];
    const before = [world.run(id), events(world)];
    expect(await after('climate/anomaly', 'resume', { ...oneAnomaly, dryRun: true })).toMatchObject({
      outdated,
      ran: [],
    });
    expect([world.run(id), events(world)]).toEqual(before);
    expect(await after('climate/anomaly', 'resume', oneAnomaly)).toEqual({
      reached: 1,
      skipped: 0,
      outdated,
      ran: ['anomaly w 1994', 'mean w', 'plot'],
    });
  });

  test('outdates a collected result at once', async () => {
    const { world } = await finished();
    const { run } = stepOf(world, 'plot');
    await collector(world, run.id).request({});
    await world.until(() => stepOf(world, 'plot').run.collection.mergedAt !== null);
    await world.answer(act(world, 'climate/anomaly', 'resume', oneAnomaly));
    expect(stepOf(world, 'plot').run.collection).toMatchObject({ mergedAt: null, results: [{ isOutdated: true }] });
  });

  test('discards a later try that succeeds before its kill arrives', async () => {
    const world = new World();
    const id = await world.submit(climate());
    await world.until(() => stepOf(world, 'plot').counts.running === 1);
    world.faults.scripted.control = () => ({ beforeMs: 2 * minute });
    await world.answer(act(world, 'climate/mean', 'resume', { redo: true, only: '1' }));
    await world.rested(id);
    const plots = world.ledger.executionsIn(folderOf(world, 'plot'));
    expect(plots.map(({ how, inputs }) => [how, inputs[0].array > 1])).toEqual([
      ['success', false],
      ['success', true],
    ]);
  });

  test('runs a later chunk that had failed, and leaves one that was killed', async () => {
    const world = new World();
    withFates(world, { 'mean 1': (number) => number === 1 && { how: 'exit' } });
    const id = await world.submit(climate());
    await world.answer(act(world, 'climate/mean', 'kill', { only: '2' }));
    await world.rested(id);
    await world.answer(act(world, 'climate/anomaly', 'resume', { redo: true }));
    expect(states(await world.rested(id)).slice(4)).toEqual(['done', 'killed', 'waiting']);
  });

  test('keeps a try on the earlier inputs from being marked done', async () => {
    const world = new World();
    withFates(world, { 'mean 1': { ms: 60 * minute } });
    const id = await world.submit(climate());
    await world.until(() => stepOf(world, 'mean').counts.done === 1);
    await world.answer(act(world, 'climate/mean', 'kill'));
    await world.answer(act(world, 'climate/anomaly', 'resume', { redo: true, only: '1' }));
    await world.rested(id);
    const { id: mean } = stepOf(world, 'mean').run;
    expect(await world.answer(markDone(world, mean, '1'))).toMatchObject({
      reached: 0,
      note: expect.stringContaining('inputs'),
    });
  });

  test('is stored with all that it outdates, or not at all', async () => {
    const { world, id, after } = await finished();
    world.faults.forTransaction = () => 'full disk';
    await expect(world.answer(act(world, 'climate/anomaly', 'resume', oneAnomaly))).rejects.toThrow('full');
    world.faults.forTransaction = () => null;
    expect(world.run(id).counts.done).toBe(7);
    expect((await after('climate/mean', 'resume', { redo: true, only: '1' })).ran).toEqual(['mean e', 'plot']);
  });
});

describe('growth', () => {
  const grown = climate({ axes: { lon: ['n', 'e', 'w'], year: ['1994', '1995'] } });

  test('runs the new chunks and what uses them, and leaves queued jobs alone', async () => {
    const { after } = await finished();
    expect(await after('climate', 'resume', correction(grown))).toMatchObject({
      added: 3,
      outdated: [{ run: 'climate/plot', count: 1 }],
      ran: ['anomaly n 1994', 'anomaly n 1995', 'mean n', 'plot'],
    });

    const world = new World();
    world.queueMs = () => 20 * minute;
    const id = await world.submit(climate());
    await world.until(() => world.run(id).counts.queued === 4);
    await world.answer(act(world, id, 'resume', correction(grown)));
    await world.rested(id);
    expect([...folderOf(world, 'anomaly').arrays.values()].map(({ attempts }) => attempts.length)).toEqual([4, 2]);
  });

  test('takes a further step, and a merge on the cluster, without running the others again', async () => {
    const { after } = await finished();
    const file = climate();
    file.steps.table = { after: 'anomaly', each: ['year'] };
    expect((await after('climate', 'resume', correction(file))).ran).toEqual(['table 1994', 'table 1995']);
    file.steps.mean.outputs = { x: { file: 'x.csv', mergeTo: '/project/a.csv' } };
    expect((await after('climate', 'resume', correction(file))).ran).toEqual(['mean.merge', 'plot']);
    file.steps.mean.outputs.x.mergeTo = '/project/b.csv';
    expect((await after('climate', 'resume', correction(file))).ran).toEqual(['mean.merge', 'plot']);
    delete file.steps.table;
    await expect(after('climate', 'resume', correction(file))).rejects.toThrow('no longer has climate/table');
  });

  test.each(['adopted', 'restored'])('a run that grew and skips is %s whole, and nothing runs again', async (how) => {
    const world = new World();
    const id = await world.submit(climate());
    await world.until(() => stepOf(world, 'mean').counts.queued > 0);
    const backup = world.backUp();
    await world.answer(act(world, id, 'resume', correction(grown)));
    await world.rested(id);
    await world.answer(act(world, 'climate/anomaly', 'resume', { redo: true, only: '1' }));
    if (how === 'adopted') await world.answer(act(world, 'climate/anomaly', 'skip', { where: ['lon=w'] }));
    const facts = ({ state, chunks }) => [state, chunks.map(({ at, state, attempts }) => [at, state, attempts.length])];
    const before = facts(await world.rested(id));
    const { path } = folderOf(world, 'plot').whole;
    await world.pass(minute);

    const started = watchStarts(world);
    world.crash(Infinity);
    world.restore(how === 'adopted' ? {} : backup);
    world.start();
    const cluster = world.engine.clusters.find('sim');
    await world.answer(cluster.lookBack(0));
    if (how === 'adopted') await world.answer(takeOver(world.engine.runs, cluster, path));
    expect([facts(await world.rested(id)), started()]).toEqual([before, []]);
  });

  test('a later try that rests on an earlier input is run again after an adoption', async () => {
    const { world, id, started } = await finished();
    await world.answer(act(world, 'climate/anomaly', 'resume', { redo: true, only: '1' }));
    await world.until(() => stepOf(world, 'anomaly').counts.running === 1);
    const { path } = folderOf(world, 'plot').whole;
    world.crash(Infinity);
    await world.pass(10 * minute);
    world.restore({});
    world.start();
    const cluster = world.engine.clusters.find('sim');
    await world.answer(cluster.lookBack(0));
    await world.answer(takeOver(world.engine.runs, cluster, path));
    expect([(await world.rested(id)).state, started()]).toEqual(['done', ['anomaly e 1994', 'mean e', 'plot']]);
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
