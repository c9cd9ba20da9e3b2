// Keys, buttons, CSV files and "Next chunk" go by what is on the screen, and what differs there can be seen.
import { expect, type Page } from '@playwright/test';
import { open, waitFor } from '../support/dashboard';
import { button, expectAccessible, expectStates, panel, saved, section, tab, test, visit } from '../support/page';

const numbers = (page: Page) => page.getByRole('table', { name: 'Chunks' }).getByRole('rowheader');

async function expectNext(page: Page, chunks: number[]) {
  for (const chunk of chunks) {
    await button(panel(page), 'Next chunk').click();
    await expect(panel(page).getByText(`chunk ${chunk}`, { exact: true })).toBeVisible();
  }
}

/** Keeps the texts that are drawn on canvases. */
async function readCanvases(page: Page) {
  await page.addInitScript(() => {
    const { fillText } = CanvasRenderingContext2D.prototype;
    window.drawn = new Set();
    CanvasRenderingContext2D.prototype.fillText = function (text, ...rest) {
      window.drawn.add(text);
      fillText.call(this, text, ...rest);
    };
  });
  return () => page.evaluate(() => [...window.drawn]);
}

test('a group of failures, a selection and a sorted table each hold for keys, CSV and the next chunk', async ({
  page,
  app,
}) => {
  const command = `[ $CHUNK_ATTEMPT = 1 ] || exit 0
echo "metric val/loss 0.$((CHUNK_INDEX * 3 % 7))" >>"$CHUNK_METRICS"
if ((CHUNK_INDEX % 2)); then echo 'Error: no station'; else echo 'Error: the disk is full'; fi; exit 1`;
  const runFile = {
    name: 'mixed',
    axes: { n: { count: 2 }, year: [2001, 2002, 2003] },
    retry: { holdAfter: 0 },
    command,
  };
  const id = await visit(page, app, runFile);
  await app.rested(id);
  const groups = page.getByRole('region', { name: 'Failures' }).getByRole('listitem');
  await expect(groups).toHaveText([/3 exited with 1.*no station/, /3 exited with 1.*disk is full/]);

  // The years go across the grid, so its first row is chunks 1, 3 and 5.
  await page.keyboard.press('f');
  await expectNext(page, [3, 5, 2]);

  await tab(page, 'Table').click();
  await button(groups.last(), 'Show').click();
  await expect(numbers(page)).toHaveText(['2', '4', '6']);
  for (const order of ['descending', 'ascending']) {
    await button(page, 'val/loss').click();
    await expect(page.getByRole('columnheader', { name: 'val/loss' })).toHaveAttribute('aria-sort', order);
  }
  await page.reload();
  await expect(numbers(page)).toHaveText(['6', '4', '2']);
  const [head, ...rows] = await saved(page, 'mixed');
  expect(rows.map((row) => `${row[0]} ${row[head.indexOf('val/loss')]}`)).toEqual(['6 0.4', '4 0.5', '2 0.6']);
  await expect(button(panel(page), 'Next chunk')).toBeDisabled();
  await page.keyboard.press('f');
  await expect(page).toHaveURL(/chunk=6/);
  await expectNext(page, [4, 2]);

  await page.getByLabel('Select chunk 6').check();
  await page.keyboard.press('r');
  await expectStates(app, id, 'failed failed failed failed failed done');
  await expect(numbers(page)).toHaveText(['4', '2']);
  await tab(page, 'Tree').click();
  await expect(page.getByRole('list', { name: 'Chunks by axis' }).getByRole('listitem')).toHaveText([
    /2001.*1 failed/,
    /2002.*1 failed/,
  ]);
  await button(page, 'Unfold all').click();
  await expect(button(page, 'n 2 exited with an error')).toHaveCount(2);

  await button(page, 'Clear the selection').click();
  await button(panel(page), 'Close').click();
  await expect(page.getByText('act on what is shown')).toBeVisible();
  await page.keyboard.press('r');
  await expectStates(app, id, 'failed done failed done failed done');
});

test('a sweep with long names shows what differs, and its latest figures while it runs', async ({ page, app }) => {
  const samples = [1, 2, 3].map((n) => `PRJNA257197_liver_replicate_SRR1234560${n}_trimmed_and_filtered_reads`);
  const axes = { way: ['sgd', 'adam', 'adam_with_warmup'], sample: samples, decay: [0.001], seed: [1] };
  const command = `for name in load fit test; do echo "phase $name 1" >>"$CHUNK_METRICS"; done
echo "metric score 0.9921$CHUNK_INDEX" >>"$CHUNK_METRICS"; echo "metric MiB/s $CHUNK_INDEX" >>"$CHUNK_METRICS"
[ $CHUNK_INDEX = 9 ] || exit 0
echo 'metric drift 2.5' >>"$CHUNK_METRICS"; ${waitFor('diverge')}
echo 'metric score nan' >>"$CHUNK_METRICS"; echo 'metric drift inf' >>"$CHUNK_METRICS"; ${waitFor('go')}`;
  const drawn = await readCanvases(page);
  await page.setViewportSize({ width: 1280, height: 800 });
  const id = await visit(page, app, { name: 'sweep', axes, command }, '?colour=metric:score');
  const grid = page.getByRole('tabpanel', { name: 'Grid' });
  await expect(grid).toContainText('0.992110.99219');
  await expect.poll(drawn).toEqual(expect.arrayContaining(['sgd', 'adam', 'adam_with_warmup']));
  expect((await drawn()).flatMap((label) => /SRR1234560\d/.exec(label) ?? [])).toEqual([
    'SRR12345601',
    'SRR12345602',
    'SRR12345603',
  ]);

  await tab(page, 'Table').click();
  await button(page, 'score').click();
  await expect(numbers(page).first()).toHaveText('9');
  const row = (chunk: number) => page.getByRole('row').filter({ has: button(page, `Open chunk ${chunk}`) });
  await expect(row(9)).toContainText(/SRR12345603.*running.*0\.99219.*2\.5/);
  await expect(row(9).getByText('0.99219')).toBeInViewport({ ratio: 1 });
  const cut = await row(9)
    .getByRole('cell')
    .evaluateAll((cells) => cells.filter((cell) => cell.scrollWidth > cell.clientWidth).length);
  expect(cut).toBe(0);
  await button(page, 'test').scrollIntoViewIfNeeded();
  await expect(numbers(page).first()).not.toBeInViewport();
  await expect(row(9).getByText('adam_with_warmup')).toBeInViewport({ ratio: 1 });
  await expect(row(9).getByText('SRR12345603')).toBeInViewport({ ratio: 1 });

  open(await app.run(id), 'diverge');
  await expect(row(9)).toContainText(/NaN.*∞/);
  await expect(numbers(page)).toHaveText(['8', '7', '6', '5', '4', '3', '2', '1', '9']);
  await button(page, 'Columns').click();
  await page.getByRole('checkbox', { name: 'Node' }).click();
  await expect(button(page, 'Columns (1 hidden)')).toBeVisible();
  await expectAccessible(page);
  await page.reload();
  await expect(button(page, 'MiB/s')).toBeVisible();
  await expect(button(page, 'Node')).toHaveCount(0);
  const [head, ...rows] = await saved(page, 'sweep');
  expect(head).not.toContain('node');
  expect(['score', 'MiB/s', 'drift'].map((name) => rows[8][head.indexOf(name)])).toEqual(['NaN', '9', 'Infinity']);

  await tab(page, 'Grid').click();
  await expect(grid).toContainText('0.992110.992181 NaN or infinite');

  await page.getByRole('link', { name: 'Compare' }).click();
  await page.getByLabel('Figure').selectOption('MiB/s');
  await page.getByLabel('A line for each').selectOption('sample');
  const dots = page.locator('.recharts-line-dots circle');
  await expect(dots).toHaveCount(8);
  open(await app.run(id), 'go');
  await expect(dots).toHaveCount(9);
  await expect(page.getByRole('row', { name: /^score/ })).toContainText('without 1 NaN or infinite');
  await dots.nth(4).click();
  await expect(page).toHaveURL(/chunk=5/);
  await page.goBack();
  await page.getByLabel('A line for each').selectOption('run');
  await expect(dots).toHaveCount(3);
  await dots.nth(1).click();
  await expect(page.getByRole('main').getByRole('link')).toHaveText(['#2', '#5', '#8']);
});

test('the charts of 450 chunks say what they leave out, save all, and open the chunk of a mark', async ({
  page,
  app,
}) => {
  const report = `${import.meta.dirname}/../fixtures/e3sm-io/f-canonical-4p.txt`;
  const command = `echo "phase load $((CHUNK_N == 200 ? 900 : 100))" >>"$CHUNK_METRICS"; [ $CHUNK_N != 1 ] || cat ${report}`;
  const id = await app.submit({ name: 'many', axes: { n: { count: 450 } }, jobs: 3, metrics: 'e3sm-io', command });
  await app.rested(id, 240_000);
  await page.setViewportSize({ width: 1920, height: 1200 });
  await page.goto(await app.address(`/runs/${id}?tab=timing`));
  for (const [title, shown] of [
    ['Timeline', 150],
    ['Phases per chunk', 225],
  ] as const) {
    await expect(section(page, title)).toContainText(`This shows ${shown} of 450`);
    expect((await saved(page, title)).slice(1).map(([chunk]) => Number(chunk))).toEqual(
      Array.from({ length: 450 }, (_, i) => i + 1),
    );
  }

  const bars = section(page, 'Phases per chunk').locator('path[name=load]');
  const heights = await bars.evaluateAll((all) => all.map((bar) => bar.getBoundingClientRect().height));
  expect(Math.max(...heights) / Math.min(...heights)).toBeCloseTo(9, 1);
  const swatch = (title: string, phase: string) =>
    section(page, title).getByText(phase, { exact: true }).locator('xpath=preceding-sibling::span');
  const colours = {};
  for (const [title, phase] of [
    ['Phases per chunk', 'load'],
    ['Slowest rank per phase', 'flush'],
  ]) {
    colours[phase] = await section(page, title)
      .locator(`path[name=${phase}]`)
      .first()
      .evaluate((bar) => getComputedStyle(bar).fill);
    await expect(swatch('Time per phase', phase)).toHaveCSS('background-color', colours[phase]);
  }
  expect(colours.load).not.toBe(colours.flush);
  await bars.nth(heights.indexOf(Math.max(...heights))).click();
  await expect(panel(page).getByRole('heading', { name: 'n 200' })).toBeVisible();

  await tab(page, 'Grid').click();
  await expect(swatch('Where the time goes', 'load')).toHaveCSS('background-color', colours.load);
  await tab(page, 'Table').click();
  await expect(button(page, 'Open chunk 200')).toBeInViewport();
  const { y, height } = (await page.getByRole('table', { name: 'Chunks' }).locator('..').boundingBox())!;
  expect(y + height).toBeGreaterThan(1050);
});
