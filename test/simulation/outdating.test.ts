// Exactly which chunks run again after a redo, and which are added when a run of steps grows.
import { describe, expect, test } from 'vitest';
import { takeOver } from '../../server/engine/launched/take-over';
import { states } from '../support/fixtures';
import { climate, correction, stepOf, folderOf, events, watchStarts, finished, withFates } from './climate';
import { minute } from './stand-ins/time';
import { act, collector, markDone } from './user';
import { World } from './world';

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
