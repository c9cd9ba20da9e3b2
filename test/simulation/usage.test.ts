// A run's usage is what the scheduler really gave its jobs.
import { expect, test } from 'vitest';
import { sum } from '../../server/model/lists';
import { minute } from './stand-ins/time';
import { act } from './user';
import { World } from './world';

const sites = ['slurm', 'sge'].flatMap((site) => [1, 3].map((groupBy) => ({ site, groupBy })));

test.each(sites)(
  'through a retry, a requeue, a skip and a restart, on $site with groups of $groupBy',
  async (given) => {
    const world = new World({ site: given.site });
    const firstTime = { 2: 'requeue', 4: 'memory' };
    world.fateOf = ({ chunk }) => {
      const how = firstTime[chunk] ?? 'success';
      delete firstTime[chunk];
      return { how, ms: (chunk === 6 ? 60 : 2) * minute };
    };
    const id = await world.submit({ axes: { n: { count: 6 } }, groupBy: given.groupBy, resources: { memory: '1G' } });
    await world.until(() => world.run(id).counts.done > 0);
    world.crash();
    await world.pass(15 * minute);

    const held = () => 2 * sum(world.scheduler.tasks.flatMap(({ stays = [] }) => stays.map(({ seconds }) => seconds)));
    const [{ startedAt }] = world.scheduler.tasks.filter(({ state }) => state === 'running');
    // To within the second that a start is rounded to, and the moments between a job's chunks.
    expect(Math.abs(world.run(id).usage.coreSeconds - held() - (2 * (world.time.now - startedAt)) / 1000)).toBeLessThan(
      6,
    );

    await world.answer(act(world, id, 'skip', { only: '6' }));
    await world.rested(id);
    await world.pass(2 * minute);
    const { coreSeconds, cpuSeconds, lostCoreSeconds, lacking } = world.run(id).usage;
    expect([coreSeconds, cpuSeconds, lacking]).toEqual([expect.closeTo(held()), expect.closeTo(held() / 2), undefined]);
    expect(Math.abs(coreSeconds - lostCoreSeconds - 5 * 2 * 120)).toBeLessThan(6);
  },
);
