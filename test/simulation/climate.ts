// A run of three steps, and ways to see which of its chunks ran.
import { expect } from 'vitest';
import { chunkDetail } from '../../server/engine/views/chunks';
import { eventViews } from '../../server/engine/views/events';
import { second } from './stand-ins/time';
import { act } from './user';
import { World } from './world';

export const climate = (more = {}) => ({
  name: 'climate',
  axes: { lon: ['e', 'w'], year: ['1994', '1995'] },
  outputs: { x: 'x.csv' },
  steps: { anomaly: {}, mean: { after: 'anomaly', each: ['lon'] }, plot: { after: 'mean', each: [] } },
  ...more,
});

export const correction = (file) => ({
  update: { text: JSON.stringify({ cluster: 'sim', command: 'work', ...file }) },
});
export const stepOf = (world, name) => world.engine.runs.find(`climate/${name}`);
export const folderOf = (world, name) => world.folderOf(stepOf(world, name).run.id);
export const whyOf = (world, name, chunk) => chunkDetail(stepOf(world, name), chunk, world.engine.home).why;
export const events = (world) => eventViews(world.engine.runs.select('climate'));

/** By the ledger: what has begun since the last call, as `mean e`. */
export function watchStarts(world) {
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

export async function finished(file = climate(), settings = {}) {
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
export function withFates(world, fates) {
  world.fateOf = ({ chunk, number, step }) => {
    const fate = fates[`${step} ${chunk}`];
    return { how: 'success', ms: 30 * second, ...(typeof fate === 'function' ? fate(number) : fate) };
  };
}
