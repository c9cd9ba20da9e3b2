import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, type Page } from '@playwright/test';
import { type Dashboard, open, waitFor } from '../support/dashboard';
import {
  button,
  expectAccessible,
  expectStates,
  group,
  hearNotifications,
  kill,
  panel,
  tab,
  test,
  visit,
} from '../support/page';

const card = (page: Page, name: string) => group(page, 'Steps').getByRole('button', { name: new RegExp(`^${name}`) });
const treeRow = (page: Page, name: string) =>
  page.getByRole('list', { name: 'Chunks by axis' }).getByRole('listitem').filter({ hasText: name });
const arrows = (page: Page) =>
  page.locator('[data-arrow]').evaluateAll((all) => all.map((one) => one.getAttribute('data-arrow')).sort());
const writes = (name: string) => `printf 'v\\n1\\n' >"$CHUNK_OUT/${name}.csv"`;
const stepIds = async (app: Dashboard, id: string): Promise<string[]> =>
  (await app.api(`/runs/${id}`)).steps.map((step) => step.id);

async function choose(page: Page, actions: string, item: string) {
  await button(group(page, actions), 'More actions').click();
  await page.getByRole('menuitem', { name: item }).click();
}

test('a diamond of steps: a failure is mended from another step, and the run is followed to its outputs', async ({
  page,
  app,
}) => {
  const lastTold = await hearNotifications(page);
  const merged = join(app.folder, 'clim.csv');
  const id = await visit(
    page,
    app,
    {
      name: 'climate',
      axes: { lon: { count: 2 }, year: [2001, 2002] },
      steps: {
        anomaly: {
          command: `[ "$CHUNK_INDEX $CHUNK_ATTEMPT" != "4 1" ] || exit 3\n${writes('tos')}`,
          outputs: { tos: { file: 'tos.csv' } },
        },
        clim: {
          after: 'anomaly',
          each: ['lon'],
          command: writes('clim'),
          outputs: { clim: { file: 'clim.csv', mergeTo: merged } },
        },
        trend: {
          after: 'anomaly',
          each: ['year'],
          command: writes('trend'),
          outputs: { trend: { file: 'trend.csv' } },
        },
        plot: { after: ['clim', 'trend'], each: [], command: 'true' },
      },
    },
    '?step=clim&tab=outputs',
  );
  await expect(card(page, 'anomaly')).toContainText(/1 failed.*3 of 4 done/);
  await expect(card(page, 'clim')).toContainText('1 of 2 done');
  expect(await arrows(page)).toEqual([
    'anomaly → clim',
    'anomaly → trend',
    'clim → clim.merge',
    'clim.merge → plot',
    'trend → plot',
  ]);
  await expect(page).toHaveTitle('55% · 1 failed · climate');
  await expect(page.getByText('A file at this path is not current.')).toBeVisible();

  // A link from the Jobs page has the step's own id.
  const [, clim] = await stepIds(app, id);
  await page.goto(`${app.server.url}/runs/${clim}?chunk=2`);
  await expect(page).toHaveURL(`${app.server.url}/runs/${id}?chunk=2&step=clim`);
  await expect(panel(page)).toContainText(/clim · lon 2.*Waiting.*1 failed/);
  await expectAccessible(page);
  await button(panel(page).getByRole('list', { name: 'Inputs' }), 'failed lon 2 · year 2002').click();
  await expect(card(page, 'anomaly')).toHaveAttribute('aria-pressed', 'true');
  await expect(panel(page).getByRole('list', { name: 'Used by' })).toContainText(/clim.*lon 2.*trend.*year 2002/);
  await page.goBack();
  await expect(panel(page)).toContainText('clim · lon 2');
  await button(panel(page), 'Close').click();

  const failure = page.getByRole('region', { name: 'Failures' }).getByRole('listitem');
  await expect(failure).toHaveText(/anomaly.*1 exited with 3.*lon 2 · year 2002/);
  await button(failure, 'Resume').click();
  await expect.poll(lastTold).toBe('climate is done: 9 done');
  await tab(page, 'Outputs').click();
  await expect(page.getByText('Merged on local')).toBeVisible();
  await button(page, 'Collect all steps').click();
  await expect(page.getByRole('region', { name: 'Outputs of all steps' })).toContainText(
    /anomaly collected.*trend collected/,
  );

  await tab(page, 'Timing').click();
  const chain = page.getByRole('list', { name: 'Critical chain' }).getByRole('listitem');
  await expect(chain).toHaveText([/anomaly lon 2 · year 2002/, /clim lon 2/, /clim.merge/, /plot/]);
  await expect(page.locator('[data-critical]')).toHaveCount(4);
  await tab(page, 'Events').click();
  await expect(page.getByRole('list', { name: 'Events' })).toContainText(/anomaly Resumed/);

  await card(page, 'anomaly').click();
  await choose(page, 'Step actions', 'Run again, also what is done…');
  await expect(page.getByRole('dialog')).toContainText(
    /outdates 6 chunks.*2 of clim, 1 of clim.merge, 2 of trend, 1 of plot/,
  );
  await button(page.getByRole('dialog'), 'Cancel').click();

  await page.getByRole('link', { name: 'Compare' }).click();
  await expect(page.getByRole('region', { name: 'Runs side by side' })).toContainText(
    /climate\/anomaly.*climate\/plot/,
  );
  await expect(page.getByRole('heading', { name: 'duration against lon' })).toBeVisible();
});

test('one step is killed alone, and a skipped branch takes along what has no other input', async ({ page, app }) => {
  const id = await visit(
    page,
    app,
    {
      name: 'reads',
      axes: { lane: { count: 2 }, sample: ['a', 'b'] },
      steps: {
        align: { command: writes('bam'), outputs: { bam: { file: 'bam.csv' } } },
        sort: { after: 'align', each: ['sample'], command: 'true' },
        slow: { each: [], command: waitFor('never') },
      },
    },
    '?tab=tree&step=slow',
  );
  const [align, sort] = await stepIds(app, id);
  await expect(card(page, 'sort')).toContainText('2 of 2 done');
  await kill(page, group(page, 'Step actions'), '1 chunk');
  await expect(page.getByRole('region', { name: 'Failures' })).toContainText(/slow.*1 was killed/);

  await treeRow(page, 'align').getByRole('button', { expanded: false }).click();
  await button(treeRow(page, 'sample b'), 'Skip').click();
  await button(page.getByRole('dialog', { name: 'Skip 2 chunks of reads/align?' }), 'Skip 2 chunks').click();
  await expectStates(app, align, 'done done skipped skipped');
  await expectStates(app, sort, 'done skipped');
  await expect(card(page, 'align')).toContainText('2 of 2 done');

  await tab(page, 'Outputs').click();
  await button(page, 'Collect').click();
  await expect(page.getByRole('region', { name: 'Collecting' })).toHaveText(
    'Merged, without the 2 skipped chunks.Collect again',
  );

  await page.goto(`${app.server.url}/runs/${sort}?chunk=2`);
  await expect(panel(page)).toContainText('it comes back with them');
  await expect(button(panel(page), 'Bring back')).toBeHidden();
  await button(panel(page), 'skipped lane 1 · sample b').click();
  await button(panel(page), 'Bring back').click();
  await button(page.getByRole('dialog'), 'Bring back 1 chunk').click();
  await expectStates(app, sort, 'done done');
  await button(panel(page), 'Close').click();

  await page.setViewportSize({ width: 390, height: 800 });
  await button(page, '1 skipped').click();
  await button(page, 'Bring back').click();
  await expect(page.getByRole('dialog')).toContainText('This outdates 1 chunk, which then runs again: 1 of sort.');
  await expectAccessible(page);
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(390);
});

test('a run that grows in the middle of its first axis keeps each chunk with its values', async ({ page, app }) => {
  const id = await visit(
    page,
    app,
    { name: 'grows', axes: { size: [10, 30, 40], kind: ['p', 'q'] }, command: 'true' },
    '?tab=tree',
  );
  await expect(button(page, '6 done')).toBeVisible();
  await treeRow(page, 'kind q').getByRole('button', { expanded: false }).click();
  await choose(page, 'Run actions', 'Correct the run file…');
  const editor = page.getByRole('textbox', { name: 'Run file' });
  await editor.fill((await editor.inputValue()).replace('- 30', '- 20\n    - 30'));
  await expect(page.getByRole('dialog')).toContainText(/New: size=20\s*2 new chunks/);
  await button(page, 'Correct and add 2 chunks').click();
  await expect(treeRow(page, '')).toHaveText([/kind p/, /kind q4 done/, /size 10/, /size 20/, /size 30/, /size 40/]);

  await tab(page, 'Grid').click();
  const grid = page.getByTestId('grid');
  await grid.focus();
  for (const [key, chunk, name] of [
    ['ArrowRight', 1, 'size 10 · kind p'],
    ['ArrowRight', 7, 'size 20 · kind p'],
    ['ArrowDown', 8, 'size 20 · kind q'],
    ['ArrowRight', 5, 'size 30 · kind q'],
  ]) {
    await page.keyboard.press(String(key));
    await expect(panel(page)).toContainText(new RegExp(`${name}.*chunk ${chunk}`));
  }

  // From the open chunk to the cell above its left neighbour: the sizes 20 and 30.
  const { x, y, width, height } = await page.locator('.ring-ink').boundingBox();
  await page.mouse.move(x + width / 2, y + height / 2);
  await page.mouse.down();
  await page.mouse.move(x - width / 2, y - height / 2);
  await page.mouse.up();
  await button(group(page, 'Selection actions'), 'Skip').click();
  await button(page.getByRole('dialog'), 'Skip 4 chunks').click();
  await expectStates(app, id, 'done skipped done done skipped done skipped skipped');
  await expect(page).toHaveTitle('Done · grows');
  await tab(page, 'Table').click();
  await expect(page.getByRole('row').filter({ has: button(page, 'Open chunk 8') })).toContainText('820qskipped');
});

test('a run waits for another, and its failed merge is resumed; New run draws the steps', async ({ page, app }) => {
  const first = await app.submit({ name: 'first', command: waitFor('go') });
  const notAFolder = app.write('results', '');
  const output = { v: { file: 'v.csv', mergeTo: join(notAFolder, 'v.csv') } };
  const id = await app.submit({ name: 'second', command: writes('v'), outputs: output }, '--after', first);
  await page.goto(await app.address(`/runs/${id}`));
  await expect(page.getByRole('note')).toContainText('It starts when first is done.');
  open(await app.run(first), 'go');
  await expect(page).toHaveTitle('100% · merge failed · second');
  await button(page.getByRole('region', { name: 'Failures' }), 'Show').click();
  await expect(card(page, 'merge')).toHaveAttribute('aria-pressed', 'true');
  rmSync(notAFolder);
  // The run's counts leave its merge out.
  await button(group(page, 'Run actions'), 'Resume').click();
  await expect(card(page, 'merge')).toContainText('done');
  await expect(page.getByRole('note')).toBeHidden();

  await page.goto(`${app.server.url}/runs/new?from=file`);
  await page.getByLabel('Start from').selectOption('Steps that wait for each other');
  await expect(group(page, 'Steps').getByRole('button')).toHaveText([
    /measure12 chunks/,
    /wettest3 chunks/,
    /report1 chunk/,
  ]);
  await expect(page.getByRole('list', { name: 'Links' })).toContainText(
    'wettest waits for 4 chunks of measure with the same station',
  );
  await expect(button(page, 'Start 16 chunks')).toBeEnabled();
});
