import { appendFileSync, readFileSync } from 'node:fs';
import { expect } from '@playwright/test';
import { open, waitFor } from '../support/dashboard';
import { button, expectAccessible, expectStates, panel, tab, test, visit } from '../support/page';

test('curves come as a sweep runs, and a trial that diverges is found and skipped', async ({ page, app }) => {
  const command = `${waitFor('go')}
    for epoch in 1 2 3; do metric val/loss "$CHUNK_LR"; metric '<b>speed' $epoch MiB/s; done
    echo "$CHUNK_METRICS" >"$CHUNK_RUN_DIR/file$CHUNK_INDEX"; metric ready 1; ${waitFor('end')}`;
  const id = await visit(page, app, { name: 'sweep', axes: { lr: [1, 10, 100] }, command });
  await expect(tab(page, 'Table')).toBeVisible();
  await expect(tab(page, 'Curves')).toBeHidden();
  open(await app.run(id), 'go');
  const { folder } = await app.until(id, ({ chunks }) => chunks.every(({ attempts }) => attempts[0]?.metrics.ready));
  await tab(page, 'Curves').click();
  const card = page.getByRole('region', { name: 'val/loss' });
  const chart = card.getByRole('application', { name: /3 lines/ });
  const tip = card.getByRole('tooltip');
  await expect(page.getByRole('region', { name: '<b>speed (MiB/s)' })).toBeVisible();
  await expect(page.getByRole('region', { name: 'ready' })).toBeHidden();

  // On a log scale, the line of 10 lies halfway between the others.
  await page.getByLabel('Log scale').click();
  await expect(card.getByText('20', { exact: true })).toBeVisible();
  await chart.hover();
  await expect(tip).toContainText(/^lr 1010 at step 2running$/);
  await chart.click();
  await expect(panel(page).getByRole('heading', { name: 'lr 10', exact: true })).toBeVisible();
  await expect(button(panel(page), 'Skip')).toBeVisible();
  await page.keyboard.press('Escape');
  await expect(panel(page)).toBeHidden();
  await page.mouse.move(0, 0);

  appendFileSync(readFileSync(`${folder}/file3`, 'utf8').trim(), 'metric val/loss nan\n');
  await expect(card).toContainText('1 line ends in NaN or infinity, 1 still running.');
  await chart.focus();
  await page.keyboard.press('ArrowDown');
  await expect(tip).toContainText('lr 100NaN at step 4');
  await page.keyboard.press('ArrowLeft');
  await expect(tip).toContainText('lr 100100 at step 3');
  await expectAccessible(page);

  const saved = page.waitForEvent('download');
  await button(card, 'CSV of val/loss').click();
  expect(readFileSync(await (await saved).path(), 'utf8')).toMatch(
    /^chunk,attempt,name,step,at,value\n(.*\n){9}3,1,val\/loss,4,.*,NaN\n$/,
  );

  await button(card, 'Skip').click();
  await button(page.getByRole('dialog'), 'Skip 1 chunk').click();
  await expectStates(app, id, 'running running skipped');
  await expect(card.getByRole('application', { name: /2 lines/ })).toBeVisible();
  await expect(card).not.toContainText('NaN');
});
