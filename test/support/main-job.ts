/** What chunkwatch is for, in a real browser: 60 chunks, three of which go wrong, and a server that dies halfway. */
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from '@playwright/test';
import { formatDuration } from '../../server/model/units';
import { Dashboard, waitFor } from './dashboard';
import { allocate, countStart } from './lab';
import { until } from './until';

const [exits, hungry, killed] = [5, 12, 20];

const runFile = {
  name: 'sea-ice',
  cluster: 'lab',
  axes: { lon: { size: 100, parts: 10 }, year: [2001, 2002, 2003, 2004, 2005, 2006] },
  maxRunning: 10,
  resources: { memory: '300M', time: '10m' },
  retry: { memory: [] },
  outputs: { ice: { file: 'ice.txt' } },
  command: `${countStart}
    ${waitFor('begin')}
    [ $CHUNK_INDEX -le 30 ] || ${waitFor('second-half')}
    phase load
    echo "loading lon $CHUNK_LON_START-$CHUNK_LON_END of $CHUNK_YEAR"
    sleep 0.3
    phase compute
    case $CHUNK_INDEX.$CHUNK_ATTEMPT in
      ${exits}.1) echo "Error: the archive is offline" >&2; exit 1 ;;
      ${hungry}.*) ${allocate(400)} ;;
      ${killed}.1) ${waitFor('speak')}; echo "still thinking"; sleep 600 ;;
    esac
    sleep 0.6
    echo "$CHUNK_LON $CHUNK_YEAR" >"$CHUNK_OUT/ice.txt"`,
};

async function watchAndMend(page, site, app) {
  await app.serveApart();
  const id = await app.submit(runFile);
  const errors = [];
  page.on('pageerror', (error) => errors.push(error));
  await page.goto(await app.address());
  await page
    .getByRole('main')
    .getByRole('link', { name: /sea-ice/ })
    .click();
  await page.evaluate(() => (window.neverReloaded = true));
  const count = (label) => expect(page.getByRole('button', { name: label, exact: true })).toBeVisible();
  const picture = () => page.getByTestId('grid').evaluate((canvas) => canvas.toDataURL());
  const panel = page.getByRole('complementary', { name: 'Chunk' });
  const openChunk = (index) => page.evaluate((search) => history.pushState(null, '', search), `?chunk=${index}`);

  await count('10 running');
  const run = await app.run(id);
  const before = await picture();
  site.open(run, 'begin');
  await count('27 done');
  await count('2 failed');
  expect(await picture()).not.toBe(before);

  const failures = page.getByRole('region', { name: 'Failures' });
  await expect(failures).toContainText(/out of memory/i);
  await expect(failures).toContainText('Error: the archive is offline');
  await openChunk(exits);
  await expect(panel).toContainText('Exited with an error');
  await expect(panel.getByRole('log')).toContainText('Error: the archive is offline');
  await openChunk(hungry);
  await expect(panel).toContainText('Out of memory');
  await expect(panel.getByRole('log')).toContainText('loading lon 11-20 of 2002');

  await openChunk(killed);
  await expect(panel.getByRole('log')).toContainText('loading lon 91-100 of 2002');
  site.open(run, 'speak');
  await expect(panel.getByRole('log')).toContainText('still thinking');
  const { jobId } = (await app.run(id)).chunks[killed - 1].attempts[0];
  expect(site.liveJobs(id)).toContain(jobId);
  await panel.getByRole('button', { name: /^Kill/ }).click();
  await page.getByRole('alertdialog').getByRole('button', { name: 'Kill 1 chunk' }).click();
  await count('1 killed');
  await expect(panel).toContainText('killed from chunkwatch');
  await until(() => !site.liveJobs(id).includes(jobId));

  // Chunks start and end while the server is dead. The page finds its way back by itself.
  const { port } = new URL(app.server.url);
  await app.killServer();
  site.open(run, 'second-half');
  await until(() => site.lines(run, 'starts').length >= 45);
  await once(app.spawn('serve', '--port', port, '--no-open').stdout, 'data');
  await count('57 done');

  await page
    .getByRole('group', { name: 'Run actions' })
    .getByRole('button', { name: /^Resume/ })
    .click();
  await count('60 done');
  const { state, chunks, collection } = await app.rested(id);
  expect([state, collection.fetched]).toEqual(['done', 60]);
  for (const { index, at } of chunks) {
    expect(readFileSync(join(collection.folder, `ice/${index}.txt`), 'utf8')).toBe(`${at.lon} ${at.year}\n`);
  }
  const history = (index) =>
    chunks[index - 1].attempts.map((one) => `${one.cause ?? one.state} ${one.memoryBytes / 1024 ** 2}M`);
  expect([exits, hungry, killed].map(history)).toEqual([
    ['exit 300M', 'done 300M'],
    ['memory 300M', 'done 600M'],
    ['killed 300M', 'done 300M'],
  ]);
  expect(chunks[hungry - 1].attempts[1].peakBytes).toBeGreaterThan(400 * 1024 ** 2);
  const expectedStarts = [
    ...chunks.map(({ index }) => `${index}.1`),
    ...[exits, hungry, killed].map((index) => `${index}.2`),
  ];
  expect(site.lines(run, 'starts').sort()).toEqual(expectedStarts.sort());
  expect(site.liveJobs(id)).toEqual([]);

  await page.getByRole('tab', { name: 'Timing' }).click();
  const { phases } = await app.json('profile', id);
  expect([phases.load.min >= 0.3, phases.compute.min >= 0.6, phases.compute.max >= 3.6]).toEqual([true, true, true]);
  for (const name of ['queue', 'setup', 'load', 'compute']) {
    const row = page.getByRole('table', { name: 'Time per phase' }).getByRole('row', { name: new RegExp(`^${name}`) });
    for (const figure of ['min', 'mean', 'max']) await expect(row).toContainText(formatDuration(phases[name][figure]));
  }
  await expect.poll(() => page.locator('.recharts-bar-rectangle').count()).toBeGreaterThanOrEqual(2 * 60);
  expect([await page.evaluate(() => window.neverReloaded), errors]).toEqual([true, []]);
}

export async function mainJob(page, site) {
  const app = new Dashboard({ lab: site.cluster() });
  await watchAndMend(page, site, app).finally(() => app.close());
}
