import { expect } from '@playwright/test';
import { formatDuration } from '../../server/model/units';
import { open, waitFor } from '../support/dashboard';
import { button, expectAccessible, hearNotifications, panel, saved, section, tab, test, visit } from '../support/page';

const sizes = (locator, side) =>
  locator.evaluateAll((all, name) => all.map((one) => one.getBoundingClientRect()[name]), side);

// Chunks report `load` as 10 s for each rank, and the last one really is slow.
const known = {
  ...{
    name: 'known',
    axes: { ranks: [1, 2, 4], way: ['plain', 'blob'] },
    resources: { memory: '200M' },
    metrics: { values: { speed: 'speed (\\d+)' } },
  },
  command: `echo "phase load $((10 * CHUNK_RANKS))" >>"$CHUNK_METRICS"; echo "speed $((CHUNK_RANKS * \${#CHUNK_WAY}))"; [ $CHUNK_INDEX != 6 ] || { sleep 3; ${waitFor('go')}; }`,
};

test('the charts show the timings that a run is known to have', async ({ page, app }) => {
  const id = await visit(page, app, known, '?tab=timing');
  await expect(page.getByRole('list', { name: 'Stragglers' })).toContainText(/ranks 4.*blob.*so far/);
  open(await app.run(id), 'go');
  await expect(button(page, '6 done')).toBeVisible();
  const load = page
    .getByRole('table', { name: 'Time per phase' })
    .getByRole('row', { name: /^load/ })
    .getByRole('cell');
  await expect(load).toContainText([...[10, 23.333, 20, 40, 40].map(formatDuration), '6']);
  const bars = section(page, 'Timeline').locator('.recharts-bar').last().locator('path');
  await expect(section(page, 'Phases per chunk').locator('path[name=load]')).toHaveCount(6);
  await expect(bars.last()).toHaveAttribute('fill', 'var(--color-done)');
  const heights = await sizes(section(page, 'Phases per chunk').locator('path[name=load]'), 'height');
  expect(heights.map((height) => Math.round((10 * height) / heights[0]))).toEqual([10, 20, 40, 10, 20, 40]);

  const [, ...lanes] = await saved(page, 'Timeline');
  const ran = lanes.map(([, , , started, ended]) => ended - started);
  expect(ran[5]).toBeGreaterThan(3);
  const widths = await sizes(bars, 'width');
  expect(widths[0] / widths[5]).toBeCloseTo(ran[0] / ran[5], 1);
  expect((await saved(page, 'Progress')).at(-1)).toEqual([lanes[5][4], '6']);
  // A chunk that ends at once is never measured.
  const peaks = (await app.rested(id)).chunks.flatMap(({ index, attempts: [{ peakBytes }] }) =>
    peakBytes ? [[index, peakBytes, 200 * 2 ** 20].map(String)] : [],
  );
  await expect.poll(async () => (await saved(page, 'Memory')).slice(1), { intervals: [2000] }).toEqual(peaks);
  expect(await saved(page, 'Time by node')).toHaveLength(2);
  expect((await app.cli('profile', id)).stdout).toMatch(/speed +6 +4 .* 20\n[^]*STRAGGLER.*\nranks=4 way=blob /);
  await expectAccessible(page);
  await bars.last().click();
  await expect(panel(page).getByRole('list', { name: 'Metrics' })).toHaveText('speed 16');

  await tab(page, 'Grid').click();
  await page.getByLabel('Colour').selectOption('speed');
  await button(page, 'Zoom in').click();
  await page.reload();
  await expect(page.getByRole('tabpanel', { name: 'Grid' })).toContainText('420');
  await tab(page, 'Table').click();
  await button(page, 'speed').click();
  await expect(page.getByRole('table', { name: 'Chunks' }).getByRole('rowheader')).toHaveText([
    '3',
    '6',
    '2',
    '5',
    '1',
    '4',
  ]);
  const lines = (await app.cli('status', id, '--csv')).stdout.split('\n');
  expect((await saved(page, 'known')).map(String)).toEqual([0, 3, 6, 2, 5, 1, 4].map((chunk) => lines[chunk]));

  await page.getByRole('link', { name: 'Compare' }).click();
  await page.getByLabel('Figure').selectOption('speed');
  await page.getByLabel('A line for each').selectOption('way');
  await expect(page.locator('.recharts-line-dots circle')).toHaveCount(6);
  expect((await saved(page, 'speed against ranks')).slice(1).map((row) => row.slice(1, 4).join(' '))).toEqual([
    '1 plain 5',
    '2 plain 10',
    '4 plain 20',
    '1 blob 4',
    '2 blob 8',
    '4 blob 16',
  ]);
  await expect(page.getByRole('row', { name: /^speed/ })).toContainText('9');
  await expectAccessible(page);
});

test('a run that goes shows its forecast, tells of its first failure, and is held and killed by keys', async ({
  page,
  app,
}) => {
  const lastTold = await hearNotifications(page);
  const command = `if [ $CHUNK_N -le 10 ]; then sleep 0.5; elif [ $CHUNK_N = 11 ]; then ${waitFor('fail')}; exit 1; else ${waitFor('go')}; fi`;
  const id = await visit(
    page,
    app,
    { name: 'going', axes: { n: { count: 16 } }, maxRunning: 3, command },
    '?tab=timing',
  );
  await expect(button(page, '10 done')).toBeVisible();
  await expect(section(page, 'Progress').last().locator('path[stroke-dasharray="4 4"]')).toHaveCount(3);
  open(await app.run(id), 'fail');
  await expect.poll(lastTold).toBe('going: a chunk has failed');
  await expect(button(page, '2 queued')).toBeVisible();
  await page.keyboard.press('h');
  await expect(button(page, '2 held')).toBeVisible();
  await page.keyboard.press('k');
  await button(page.getByRole('alertdialog'), 'Kill 5 chunks').press('Enter');
  await expect(button(page, '5 killed')).toBeVisible();
});

test("E3SM-IO's phases stand side by side, and each file keeps its own", async ({ page, app }) => {
  const report = `${import.meta.dirname}/../fixtures/e3sm-io/f-canonical-4p.txt`;
  await visit(page, app, { name: 'io', command: `cat ${report}`, metrics: 'e3sm-io' }, '?tab=timing&chunk=1');
  const bars = section(page, 'Slowest rank per phase').locator('.recharts-bar path');
  await expect(bars).toHaveCount(6);
  expect(new Set((await sizes(bars, 'bottom')).map(Math.round)).size).toBe(1);
  await expect(section(page, 'Phases per chunk').getByLabel('flush')).toHaveCount(0);
  await expect(panel(page).locator('summary')).toHaveText([/_h0\.nc/, /_h1\.nc/]);
});

test('by keyboard alone, a failure is found, its coloured end of a huge log is read, and it is resumed', async ({
  page,
  app,
}) => {
  const lastTold = await hearNotifications(page);
  const command = `[ $CHUNK_N.$CHUNK_ATTEMPT = 2.1 ] || exit 0
truncate -s 1G /dev/stdout; printf '\\n\\033[32m<img src=x>\\033[0m\\nError: no data\\n' >>/dev/stdout; exit 1`;
  await visit(page, app, { name: 'keys', axes: { n: { count: 3 } }, command });
  await expect(button(page, '1 failed')).toBeVisible();
  await expect(page.getByText('next failure')).toBeVisible();
  await page.keyboard.press('f');
  await expect(panel(page).getByRole('log').getByText('<img src=x>')).toHaveCSS('color', 'rgb(127, 217, 154)');
  await page.keyboard.press('r');
  await expect(button(page, '3 done')).toBeVisible();
  await expect.poll(lastTold).toBe('keys is done: 3 done');
  await page.keyboard.press('7');
  await expect(page.getByRole('list', { name: 'Events' })).toContainText('Resumed chunk n=2');
  await expectAccessible(page);
});
