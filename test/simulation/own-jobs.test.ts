// Every job of the user's is listed, however briefly it was in the queue.
import { describe, expect, test } from 'vitest';
import { minute, second } from './stand-ins/time';
import { World } from './world';

/** Notes each listing and each accounting query that reaches the scheduler. */
function counted(world) {
  const log = [];
  const { calls } = world.scheduler;
  for (const name of ['list', 'finished']) {
    const call = calls[name];
    calls[name] = (...args) => {
      log.push(name);
      return call(...args);
    };
  }
  // The next server takes the calls as they are now.
  world.crash(second);
  return log;
}

const outages = {
  'between two listings': () => {},
  'while the link is down': (world) => {
    const until = world.time.now + 60 * minute;
    world.faults.scripted.list = () => (world.time.now < until ? { fails: 'before' } : null);
  },
  'while the server is stopped': (world) => world.crash(60 * minute),
};

describe.each(['slurm', 'sge', 'history'])('on a site like %s', (site) => {
  test.each(Object.keys(outages))('a job that comes and goes %s is listed', async (outage) => {
    const world = new World({ site });
    const log = counted(world);
    world.fateOf = () => ({ how: 'success', ms: second });
    await world.pass(10 * minute);
    const polls = log.length;
    await world.until(() => log.length > polls);
    await world.pass(5 * second);
    outages[outage](world);
    const { id } = world.scheduler.add({ name: 'brief', size: 2 });
    await world.pass(65 * minute);
    const jobs = world.engine.clusters.find('sim').board.store.withId(id);
    expect(jobs.map(({ ending }) => ending.exitCode)).toEqual([0, 0]);
    expect(log.join()).not.toContain('finished,finished');
  });
});

test('accounting is left alone while the listings keep ended jobs for long enough', async () => {
  const world = new World({ site: 'slurm' });
  const log = counted(world);
  await world.pass(5 * minute);
  log.length = 0;
  await world.pass(30 * minute);
  expect(new Set(log)).toEqual(new Set(['list']));
});

test('a job that is listed as alive once more after its record has come gets that record again', async () => {
  const world = new World({ site: 'sge' });
  world.site.accountingLagMs = 0;
  world.fateOf = () => ({ how: 'success', ms: second });
  const { calls } = world.scheduler;
  const { list } = calls;
  let cleaningUp = [];
  calls.list = (options) => [...list(options), ...cleaningUp];
  world.crash(second);
  await world.pass(10 * minute);
  const { id } = world.scheduler.add({ name: 'brief', size: 1 });
  const stored = () => world.engine.clusters.find('sim').board.store.withId(id)[0];
  await world.until(() => stored()?.ending);
  cleaningUp = [{ ...stored(), state: 'running', ending: null, endedAt: null }];
  await world.until(() => stored().state === 'running');
  cleaningUp = [];
  await world.pass(10 * minute);
  expect(stored().ending).toMatchObject({ exitCode: 0 });
});
