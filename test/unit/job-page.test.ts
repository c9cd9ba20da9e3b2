// What the Jobs page is given, from a real store behind stand-ins for the clusters.
import { expect, onTestFinished, test } from 'vitest';
import { jobsMeant } from '../../server/engine/views/job-filter';
import { jobPage, memberPage, oneJob, selectionView } from '../../server/engine/views/job-page';
import { describeCounts } from '../../server/model/attempt/states';
import { jobLabel, jobWith } from '../../server/model/cluster/job';
import { Store } from '../../server/store/store';
import { systemClock } from '../../server/system/clock';
import { Database } from '../../server/system/sqlite';

const range = (from, to) => Array.from({ length: to - from + 1 }, (_, i) => from + i);
const job = (id, name, rest = {}) => ({
  ...jobWith({ id: String(id), task: null, name, state: 'queued', submittedAt: id * 1000, ...rest }),
  absences: 0,
});
const exited = (exitCode, errorLine?) => ({
  state: 'ended',
  ending: { verdict: 'exited', exitCode, detail: 'It ended.' },
  errorLine,
});

function open() {
  const store = new Store(new Database(':memory:'), systemClock);
  onTestFinished(() => store.close());
  const launcherOf = (name) => (name.includes('-abc234-') ? 'abc234' : null);
  const all = ['north', 'south'].map((name) => ({
    config: { name },
    board: { store: store.jobsOf(name), launcherOf },
    connection: { openScheduler: null },
  }));
  const clusters = { all: () => all };
  const runs = { nameOf: (id) => (id === 'abc234' ? 'climate' : undefined) };
  const page = (query = {}) => jobPage(clusters, runs, { offset: 0, limit: 50, ...query });
  return {
    north: all[0].board.store,
    south: all[1].board.store,
    clusters,
    page,
    lines: async (query?) => (await page(query)).rows.map((row) => `${row.title}: ${describeCounts(row.counts)}`),
    count: (selection) => selectionView(clusters, runs, selection),
    reached: async (selection) =>
      (await jobsMeant(clusters, selection)).flatMap(({ cluster, jobs }) =>
        jobs.map((one) => `${cluster.config.name} ${jobLabel(one)}`),
      ),
  };
}

test('an array, a family and a run are one row each; live rows come first, and then the newest', async () => {
  const { north, south, page, lines } = open();
  north.save([
    ...range(1, 3).map((task) => job(1, 'sweep', { task })),
    ...range(2, 5).map((id) => job(id, `sim_${id}`, { ...exited(0), memoryBytes: id })),
    ...[6, 7].map((id) => job(id, `climate-abc234-${id}`, { task: 1, ...exited(1) })),
    job(8, 'backup', { state: 'running' }),
  ]);
  south.save([job(9, 'sim_9', exited(0))]);
  expect(await lines()).toEqual([
    'backup: 1 running',
    'sweep: 3 queued',
    'sim_9: 1 done',
    'climate: 2 failed',
    'sim_{n}: 4 done',
  ]);
  expect((await page({ cluster: 'north', offset: 2 })).rows).toMatchObject([
    { kind: 'run', job: { run: 'abc234' }, failures: [] },
    { kind: 'family', submittedAt: new Date(2000).toISOString(), memoryBytes: 5 },
  ]);
});

test("a relay's jobs are one row beside its run's, and a name that only looks like theirs is the user's", async () => {
  const { north, page, lines, reached } = open();
  north.save([
    job(1, 'climate-abc234-1', { task: 1, state: 'running' }),
    ...range(2, 5).map((id) => job(id, 'climate-abc234-timer', exited(0))),
    job(6, 'climate-abc234-relay'),
    job(7, 'mail-server-relay', exited(0)),
  ]);
  expect(await lines()).toEqual([
    'Relay of climate: 4 done, 1 queued',
    'climate: 1 running',
    'mail-server-relay: 1 done',
  ]);
  const [relay] = (await page()).rows;
  expect(relay).toMatchObject({ kind: 'relay', job: { run: 'abc234' } });
  expect(await reached({ keys: [relay.key], state: 'queued' })).toEqual(['north 6']);
});

test('what is saved while the list loads, or later, changes its rows', async () => {
  const { north, lines } = open();
  north.save(range(1000, 2200).map((id) => job(id, `sim_${id}`)));
  const loading = lines();
  north.save([job(1000, 'sim_1000', exited(0)), job(2200, 'sim_2200', exited(0))]);
  expect(await loading).toEqual(['sim_{n}: 2 done, 1,199 queued']);
  north.save([job(1001, 'sim_1001', { state: 'running' }), job(3001, 'fit_1'), job(3002, 'fit_2')]);
  expect(await lines()).toEqual(['fit_2: 1 queued', 'fit_1: 1 queued', 'sim_{n}: 2 done, 1 running, 1,198 queued']);
  north.save([job(3003, 'fit_3')]);
  expect(await lines({ search: 'fit' })).toEqual(['fit_{n}: 3 queued']);
});

test('the pages hold every row once, and one past the end gives the last', async () => {
  const { north, page } = open();
  north.save(range(1, 120).map((id) => job(id, 'sweep', { task: 1, submittedAt: null })));
  const pages = await Promise.all([0, 50, 100].map((offset) => page({ offset })));
  expect(pages.flatMap(({ rows }) => rows.map(({ id }) => Number(id)))).toEqual(range(1, 120).reverse());
  expect(await page({ offset: 500 })).toEqual({ ...pages[2], total: 120, offset: 100 });
});

test('failures are grouped by their error line, whatever the job puts of its own into it', async () => {
  const { north, clusters, page, reached } = open();
  const names = ['north', 'south'].flatMap((region) => range(1994, 1998).map((year) => `reg_${region}_${year}`));
  const errorOf = (name, i) =>
    ['singular', 'singular', 'no memory map', 'bad flag', 'disk quota', 'disk quota'][i - 4] ??
    `no data for ${name.split('_').slice(1).join(' in ')}`;
  north.save(names.map((name, i) => job(i + 10, name, exited(1, errorOf(name, i)))));
  north.save([job(20, 'reg_south_1999', exited(1, 'no data for south in 1999'))]);
  const [row] = (await page()).rows;
  expect(row.failures.map(({ counts, job }) => [counts.failed, job.errorLine])).toEqual([
    [5, 'no data for north in 1994'],
    [2, 'singular'],
    [2, 'disk quota'],
  ]);
  expect(row.otherFailures).toBe(2);
  const failure = row.failures[1].key;
  expect(await reached({ keys: [row.key], failure })).toEqual(['north 14', 'north 15']);
  const members = await memberPage(clusters, { row: row.key, failure, offset: 0, limit: 1 });
  expect(members).toMatchObject({ total: 2, rows: [{ title: 'reg_north_1998', id: '14' }] });
});

test('a filter narrows rows to the jobs that match, and an action reaches just those', async () => {
  const { north, south, page, count, reached } = open();
  north.save([
    job(1, 'sweep', { task: 1, state: 'running', node: 'n01' }),
    job(1, 'sweep', { task: 2, state: 'running', node: 'n02' }),
    job(1, 'sweep', { task: 3, state: 'held' }),
    job(2, 'plot', exited(1, 'KeyError: lat')),
  ]);
  south.save([job(1, 'sweep', { state: 'held' })]);
  expect(await page({ cluster: 'north', state: 'held' })).toMatchObject({
    counts: { running: 2, held: 1, failed: 1 },
    rows: [{ total: 3, counts: { running: 0, held: 1 }, job: { id: '1[3]' } }],
  });
  expect(await reached({ state: 'held', keys: 'all' })).toEqual(['north 1[3]', 'south 1']);
  expect(await reached({ search: 'SW* n02', keys: ['north 1 sweep'] })).toEqual(['north 1[2]']);
  expect(await reached({ search: 'keyerror', keys: 'all' })).toEqual(['north 2']);
  expect(await reached({ keys: ['north 1[2] sweep', 'south 1 sweep'] })).toEqual(['north 1[2]', 'south 1']);
  expect(await count({ keys: ['north 1[2] sweep', 'north 1 sweep', 'north 2 plot'] })).toMatchObject({
    counts: { running: 2, held: 1, failed: 1 },
    names: ['plot', 'sweep'],
  });
  for (const keys of [[], ['north 1 other'], ['north family sweep']])
    await expect(reached({ keys })).rejects.toThrow('No job matches');
});

test("an address opens a job, a task, or an array's most urgent task", async () => {
  const { north, clusters } = open();
  north.save([
    ...range(1, 3).map((id) => job(id, `my sim ${id}`)),
    job(4, 'sweep', { task: 1, ...exited(0) }),
    job(4, 'sweep', { task: 2, ...exited(1) }),
  ]);
  const opened = async (key) => (await oneJob(clusters, key)).job.id;
  expect(await Promise.all(['north 2 my sim 2', 'north 4[1] sweep', 'north 4 sweep'].map(opened))).toEqual([
    '2',
    '4[1]',
    '4[2]',
  ]);
  await expect(opened('south 4 sweep')).rejects.toThrow('no such job');
});
