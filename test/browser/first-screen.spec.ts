import { expect } from '@playwright/test';
import { open, waitFor } from '../support/dashboard';
import { button, section, tab, test } from '../support/page';

test('a run shows before its socket opens and then catches up, and other views hide nothing of it', async ({
  page,
  app,
}) => {
  const id = await app.submit({
    name: 'models',
    axes: { model: ['ec-earth3-veg-lr', 'mpi-esm1-2-hr'] },
    outputs: { x: { file: 'x.txt' } },
    command: `[ $CHUNK_INDEX = 2 ] && { ${waitFor('go')}; exit 0; }; echo 1 >"$CHUNK_OUT/x.txt"`,
  });
  const run = await app.until(id, ({ counts }) => counts.done === 1 && counts.running === 1);
  let openSocket;
  const mayOpen = new Promise((resolve) => (openSocket = resolve));
  await page.routeWebSocket(/socket\.io/, (socket) => mayOpen.then(() => socket.connectToServer()));
  await page.goto(await app.address(`/runs/${id}`));
  await expect(page.getByTestId('grid')).toHaveAccessibleName(/1 done, 1 running/);

  // No message will tell the page of this.
  open(run, 'go');
  await app.rested(id);
  openSocket();
  await expect(button(page, '1 failed')).toBeVisible();
  await tab(page, 'Tree').click();
  await expect(button(page, 'model mpi-esm1-2-hr output missing')).toBeVisible();

  await tab(page, 'Timing').click();
  const label = section(page, 'Timeline').getByText('ec-earth3-veg-lr', { exact: true });
  await expect(label).toBeVisible();
  const chart = await section(page, 'Timeline').getByRole('application').boundingBox();
  expect((await label.boundingBox()).x).toBeGreaterThanOrEqual(chart.x);

  await page.getByRole('link', { name: 'Jobs' }).click();
  await expect(page.getByRole('row').filter({ hasText: 'Open the run' })).toContainText(
    /2 done.*1 chunk of the run failed/,
  );
});
