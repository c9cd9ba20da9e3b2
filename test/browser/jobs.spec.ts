import { join } from 'node:path';
import { expect } from '@playwright/test';
import { ListedSlurm } from '../stand-ins/listed-slurm';
import { button, expectAccessible, group, test } from '../support/page';
import { until } from '../support/until';

const range = (count) => Array.from({ length: count }, (_, i) => i);

/** Words with no digit in them, so that they make no family. */
const wordFor = (n) => [...String(n * 7919)].map((digit) => 'aeioustrnm'[digit]).join('');

const longReason =
  'ReqNodeNotAvail, UnavailableNodes:node[01-04,17-23,31,33,35,37,39-52,61,63,65,67,70-79,81,83,85,87,89,91-96]';
const noFile = (region, year) => `Error in nc_open(): cannot open /data/${region}/${year}.nc`;

function ownJobs() {
  const hourAgo = Math.floor(Date.now() / 1000) - 3600;
  const apart = range(10_000).map((i) => ({ name: wordFor(i + 1), state: 'PENDING', submittedAt: hourAgo - 60 * i }));
  const sweep = range(9959).map((i) => ({ name: `sim_${i}`, state: i < 300 ? 'RUNNING' : 'PENDING' }));
  const regional = ['north', 'south'].flatMap((region) =>
    range(20).map((i) => {
      const name = `reg_${region}_${1994 + i}`;
      if (region === 'north' || i < 17) return { name, state: i < 12 ? 'COMPLETED' : 'RUNNING' };
      return { name, state: 'FAILED', output: `Reading ${1994 + i}\n`, errors: `${noFile(region, 1994 + i)}\n` };
    }),
  );
  const stuck = { name: 'post-processing', state: 'PENDING', reason: longReason };
  return [...apart, ...sweep, ...regional, stuck].map((job, i) => ({ id: 500_000 + i, ...job }));
}

test('of 20,000 jobs the page asks for what it shows, and a click reaches just those meant', async ({ page, app }) => {
  const slurm = new ListedSlurm(join(app.folder, 'slurm'));
  const jobs = ownJobs();
  slurm.list(jobs);
  app.configure({ north: slurm.cluster() });
  const address = await app.address('/jobs');
  const row = (text) => page.getByRole('row').filter({ hasText: text });
  await until(
    () => app.api('/jobs/page?state=failed&search=nc_open'),
    ({ counts }) => counts.failed === 3,
  );

  const sizes = new Map();
  page.on('response', (response) => {
    if (response.url().includes('/api/'))
      sizes.set(
        response.url(),
        response.body().then(
          ({ length }) => length,
          () => 0,
        ),
      );
  });
  let socketBytes = 0;
  page.on('websocket', (socket) => socket.on('framereceived', ({ payload }) => (socketBytes += payload.length)));
  await page.setViewportSize({ width: 1280, height: 900 });
  await page.goto(address);
  await expect(row('sim_{n}')).toContainText('300 running, 9,659 queued');
  await expect(button(page, '19,660 queued')).toBeVisible();
  const bytes = (await Promise.all(sizes.values())).reduce((sum, size) => sum + size, socketBytes);
  expect(bytes).toBeGreaterThan(10_000);
  expect(bytes).toBeLessThan(200_000);

  await expect(row('reg_{region}_{year}')).toContainText('north');
  await expect(row('reg_{region}_{year}')).toContainText('4 GB asked');
  const reason = row('post-processing').getByRole('cell').filter({ hasText: '91-96' });
  expect(await reason.evaluate((cell) => cell.scrollWidth <= cell.clientWidth)).toBe(true);
  await button(row('3 exited with an error'), 'Show').click();
  await expect(page.getByRole('log')).toContainText('Reading 2011');
  await expect(page.getByRole('log')).toContainText(noFile('south', 2011));
  await page.keyboard.press('Escape');

  await page.getByLabel('Search jobs').fill('reg_north');
  await expect(row('reg_{region}_{year}')).toContainText('20 of 40 jobs');
  await expectAccessible(page);
  await page.getByLabel('Select every job that matches').check();
  await button(group(page, 'Selection actions'), 'Kill').click();
  await button(page, 'Kill 8 jobs').click();
  const meant = jobs.filter(({ name, state }) => name.startsWith('reg_north') && state === 'RUNNING');
  await expect.poll(() => slurm.calls('scancel').join().match(/\d+/g)).toEqual(meant.map(({ id }) => String(id)));
});
