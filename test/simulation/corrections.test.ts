// What a corrected run file changes, as the scheduler is asked for it, and what it leaves alone.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { expect, onTestFinished, test } from 'vitest';
import { groupFailures } from '../../server/engine/views/run';
import { formatRanges } from '../../server/model/ranges';
import { minute, second } from './stand-ins/time';
import { act } from './user';
import { relayEvery, World } from './world';

const fileOf = (rest) => ({ name: 'run', cluster: 'sim', command: 'work', axes: { n: { count: 1 } }, ...rest });
const correct = (world, id, rest, request = {}) =>
  world.answer(act(world, id, 'resume', { update: { text: JSON.stringify(fileOf(rest)) }, ...request }));

const units = { time: ['timeSeconds', 60, 'm'], memory: ['memoryBytes', 2 ** 20, 'M'] };

/** Lets tries run out of time or memory. Gives a way to read what their jobs were given, as in `1m 10m`. */
function runOutOf(world, cause, ms) {
  const [key, unit, sign] = units[cause];
  const given = [];
  world.fateOf = ({ resources }) => (given.push(resources[key] / unit + sign), { how: cause, ms });
  return () => given.join(' ');
}

test.each([
  ['time', '1m', '10m', '20m'],
  ['time', '10m', '5m', '10m'],
  ['memory', '100M', '1000M', '2000M'],
])('after running out of %s at %s, a correction to %s is not raised', async (cause, before, typed, doubled) => {
  for (const raise of [false, true]) {
    const world = new World();
    const asked = runOutOf(world, cause, second);
    const asking = (amount) => ({ resources: { [cause]: amount }, retry: { memory: [] } });
    const id = await world.submit(fileOf(asking(before)));
    await world.rested(id);
    await correct(world, id, asking(typed), { raise });
    await world.rested(id);
    await world.answer(act(world, id, 'resume', { raise: true }));
    await world.rested(id);
    expect(asked()).toBe(`${before} ${typed} ${doubled}`);
  }
});

test('a chunk that times out under the old limit is offered the corrected one', async () => {
  const world = new World();
  const asked = runOutOf(world, 'time', minute);
  const id = await world.submit(fileOf({ resources: { time: '1m' } }));
  await world.until(() => world.run(id).counts.running === 1);
  await correct(world, id, { resources: { time: '10m' } });
  await world.rested(id);
  expect(groupFailures(world.tracked(id))).toMatchObject([{ nextTimeSeconds: 600 }]);
  await world.answer(act(world, id, 'resume', { raise: true }));
  await world.rested(id);
  expect(asked()).toBe('1m 10m');
});

test.each([
  ['memory', '100M', '1000M', 'chunkwatch'],
  ['memory', '100M', '1000M', 'the relay'],
  ['time', '20m', '90m', 'chunkwatch'],
  ['time', '20m', '90m', 'the relay'],
])('a try that began with %s %s is retried with the corrected %s, by %s', async (cause, before, typed, who) => {
  const world = new World(who === 'the relay' ? { relay: relayEvery(30 * minute) } : {});
  const asked = runOutOf(world, cause, 20 * minute);
  const asking = (amount) => ({ resources: { [cause]: amount }, retry: { time: ['40m', '3h'] } });
  const id = await world.submit(fileOf(asking(before)));
  await world.until(() => world.run(id).counts.running === 1);
  await correct(world, id, asking(typed));
  await world.pass(2 * minute);
  if (who === 'the relay') world.crash(Infinity);
  await world.until(() => world.starts(id).length === 2);
  expect(asked()).toBe(`${before} ${typed}`);
});

test.each([{}, { maxRunning: 5 }])(
  'a limit that was set by hand stays until the file changes it: %j',
  async (typed) => {
    const world = new World();
    const id = await world.submit(fileOf(typed));
    world.tracked(id).driver.setMaxRunning(2);
    const { changes } = await correct(world, id, { ...typed, command: 'mended' });
    expect([changes, world.run(id).maxRunning]).toEqual([['command:', '  - work', '  + mended'], 2]);
    await correct(world, id, { maxRunning: 3 });
    expect(world.run(id).maxRunning).toBe(3);
  },
);

test('a run cannot be moved by a correction, but its file may go on naming another cluster', async () => {
  const world = new World();
  const text = JSON.stringify(fileOf({ cluster: 'south' }));
  const { id } = await world.answer(world.engine.launcher.launch({ text, folder: '/simulated', cluster: 'sim' }));
  await correct(world, id, { cluster: 'south', command: 'mended' });
  await expect(correct(world, id, { cluster: 'north' })).rejects.toThrow(/^run file:1: cluster: this run is on sim/);
  await correct(world, id, { cluster: ['north', 'sim'] });
  expect(world.run(id).version).toBe(3);
});

test('what the guard holds is told apart from what the user holds, until it is resumed', async () => {
  const world = new World();
  world.fateOf = () => ({ how: 'exit', ms: 10 * second });
  const file = { axes: { n: { count: 30 } }, maxRunning: 2, retry: { holdAfter: 2 } };
  const id = await world.submit(fileOf(file), '1-20');
  const { chunks, guarded } = await world.rested(id);
  const heldUpTo = (last) =>
    formatRanges(chunks.flatMap(({ state, index }) => (state === 'held' && index <= last ? index : [])));
  expect(guarded).toBe(heldUpTo(20));
  world.fateOf = () => ({ how: 'success', ms: second });
  await correct(world, id, { ...file, command: 'mended' }, { only: '20' });
  expect((await world.rested(id)).guarded).toBe(heldUpTo(19));
  await world.answer(act(world, id, 'resume', { only: '19' }));
  await world.answer(act(world, id, 'hold', { only: '19' }));
  expect((await world.rested(id)).guarded).toBe(heldUpTo(18));
});

/** Starts a run of a table. `update` resumes it with other rows. */
async function ofTable(world, rows, rest) {
  const folder = mkdtempSync(`${tmpdir()}/table-`);
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const write = (lines) => writeFileSync(`${folder}/t.csv`, `sample,amount\n${lines.join('\n')}\n`);
  write(rows);
  const text = JSON.stringify(fileOf({ axes: undefined, table: 't.csv', ...rest }));
  const { id } = await world.answer(world.engine.launcher.launch({ text, folder }));
  function update(lines, request) {
    write(lines);
    // The ledger then requires these values of each further start.
    for (const [i, line] of lines.entries()) world.ledger.of(world.folderOf(id), i + 1).at.amount = line.split(',')[1];
    return world.answer(act(world, id, 'resume', { update: {}, ...request }));
  }
  return { id, update };
}

test.each([
  ['memory', '100M', '200M', '2048M', 'chunkwatch'],
  ['time', '10m', '20m', '15m', 'chunkwatch'],
  ['memory', '100M', '200M', '2048M', 'the relay'],
])("a row's %s, raised from %s to %s, is asked for as corrected to %s, by %s", async (cause, low, rung, typed, who) => {
  const world = new World(who === 'the relay' ? { relay: relayEvery(30 * minute) } : {});
  const asked = runOutOf(world, cause, minute);
  const file = { resources: { [cause]: '{amount}' }, retry: { [cause]: [rung] }, maxRunning: 1 };
  const { id, update } = await ofTable(world, [`A,${low}`, `B,${low}`], file);
  await world.rested(id);
  await update([`A,${low}`, `B,${typed}`]);
  if (who === 'the relay') {
    await world.pass(30 * second);
    world.crash(Infinity);
  }
  await world.until(() => world.starts(id).length === 6);
  expect(asked().split(' ').slice(4).sort()).toEqual([rung, typed].sort());
});

test('a failed row that has changed is counted when it is resumed, and runs only then', async () => {
  const world = new World();
  world.fateOf = () => ({ how: 'exit', ms: second });
  const { id, update } = await ofTable(world, ['A,1', 'B,1']);
  await world.rested(id);
  const resumed = async (rows, request) => {
    const before = world.starts(id);
    const said = [await update(rows, { ...request, dryRun: true }), await update(rows, request)];
    await world.rested(id);
    return [...said.map(({ reached }) => reached), world.starts(id).filter((one) => !before.includes(one))];
  };
  expect(await resumed(['A,1', 'B,2'], { only: '1' })).toEqual([1, 1, ['1.2']]);
  expect(await resumed(['A,1', 'B,3'])).toEqual([2, 2, ['1.3', '2.2']]);
});

test('so is one whose failure the scheduler has yet to confirm', async () => {
  const world = new World({ pollMs: 10 * minute, filePollMs: second });
  world.fateOf = () => ({ how: 'exit', ms: minute });
  const { id, update } = await ofTable(world, ['A,1']);
  await world.until(() => world.tracked(id).live.get(1)?.state === 'failed');
  expect(await update(['A,2'], { dryRun: true })).toMatchObject({ reached: 1, skipped: 0 });
  expect(await update(['A,2'])).toMatchObject({ reached: 1, skipped: 0 });
  await world.rested(id);
  expect(world.starts(id)).toEqual(['1.1', '1.2']);
});

test('what was learnt of one figure does not hold for a row that is corrected to another', async () => {
  const world = new World();
  const asked = runOutOf(world, 'memory', second);
  const rows = Array.from({ length: 10 }, (_, i) => `s${i},100M`);
  const { id, update } = await ofTable(world, rows, { resources: { memory: '{amount}' }, retry: { memory: ['400M'] } });
  await world.rested(id);
  expect(Object.values(world.tracked(id).run.lessons)).toMatchObject([{ floor: 400 * 2 ** 20 }]);
  const before = world.starts(id).length;
  await update(rows.with(0, 's0,300M'), { only: '1' });
  await world.rested(id);
  expect(asked().split(' ').slice(before)).toEqual(['300M', '400M']);
});
