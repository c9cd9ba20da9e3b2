import { expect, type Locator } from '@playwright/test';
import { open, waitFor } from '../support/dashboard';
import { button, expectAccessible, expectStates, group, kill, panel, tab, test, visit } from '../support/page';

/** The first chunk runs until it is let go, and the others wait behind it. */
const blocked = {
  name: 'blocked',
  axes: { lon: { count: 3 }, year: [2001, 2002] },
  maxRunning: 1,
  command: waitFor('go'),
};

/** Chunk 5 fails on its first try. */
const flawed = {
  ...blocked,
  name: 'flawed',
  maxRunning: 6,
  command: `phase load
    if [ "$CHUNK_INDEX.$CHUNK_ATTEMPT" = 5.1 ]; then echo 'Error: no such station'; exit 3; fi
    phase compute`,
};

test('holds, kills and resumes a selection', async ({ page, app }) => {
  const id = await visit(page, app, blocked, '?tab=table');
  await expect(button(page, '1 running')).toBeVisible();
  const actions = group(page, 'Selection actions');
  for (const chunk of [1, 3, 4]) await page.getByLabel(`Select chunk ${chunk}`).check();

  await button(actions, 'Hold').click();
  await expect(page.getByRole('status')).toContainText('Hold reached 2 chunks, and passed over 1');
  await expectStates(app, id, 'running queued held held queued queued');

  await kill(page, actions, '3 chunks');
  await expectStates(app, id, 'killed running killed killed queued queued');
  await expect(page.getByRole('region', { name: 'Failures' })).toContainText('3 were killed');

  await button(actions, 'Resume 3 killed').click();
  open(await app.run(id), 'go');
  await expect(button(page, '6 done')).toBeVisible();
  await expect(page.getByRole('row').filter({ hasText: 'done' })).toHaveCount(6);
  await expect(page).toHaveTitle('Done · blocked');
});

test('holds, kills and resumes a branch, and nothing beside it', async ({ page, app }) => {
  const id = await visit(page, app, blocked, '?tab=tree');
  await expect(button(page, '1 running')).toBeVisible();
  const actions = group(page, 'Actions on year 2002');

  await button(actions, 'Hold').click();
  await expectStates(app, id, 'running queued queued held held held');
  await kill(page, actions, '3 chunks');
  await expectStates(app, id, 'running queued queued killed killed killed');

  await page.getByRole('button', { name: 'killed year 2002' }).click();
  await expect(button(page, 'lon 2 killed')).toBeVisible();
  await button(actions, 'Resume').click();
  open(await app.run(id), 'go');
  await expect(button(page, '6 done')).toBeVisible();
});

test('selects by dragging on the grid, and walks it with the arrow keys', async ({ page, app }) => {
  await visit(page, app, blocked);
  const grid = page.getByTestId('grid');
  const { width, height } = (await grid.boundingBox())!;
  await grid.dragTo(grid, {
    sourcePosition: { x: 2, y: height - 12 },
    targetPosition: { x: width - 2, y: height - 8 },
  });
  await expect(page.getByText('3 chunks selected')).toBeVisible();

  for (const [key, name] of [
    ['ArrowRight', 'lon 1 · year 2001'],
    ['ArrowRight', 'lon 2 · year 2001'],
    ['ArrowDown', 'lon 2 · year 2002'],
  ]) {
    await page.keyboard.press(key);
    await expect(panel(page).getByRole('heading', { name })).toBeVisible();
  }
});

test('follows a log as it grows, from its end', async ({ page, app }) => {
  const command = `seq -f 'line %g' 20000; ${waitFor('more')}; printf '\\033[32mgreen news\\033[0m\\n'; ${waitFor('go')}`;
  const id = await visit(page, app, { name: 'chatty', command }, '?chunk=1');
  const log = panel(page).getByRole('log');
  const hiddenBelow = () => log.evaluate((screen) => screen.scrollHeight - screen.scrollTop - screen.clientHeight);
  await expect(log).toContainText('line 20000');

  open(await app.run(id), 'more');
  await expect(log).toContainText('line 20000 green news');
  expect(await log.textContent()).not.toContain('\x1b');
  expect(await hiddenBelow()).toBeLessThan(2);

  await expect(log).not.toContainText('line 10000');
  await page.getByRole('button', { name: 'Show earlier' }).click();
  await expect(log).toContainText('line 10000');
  await page.getByLabel('Search the log').fill('LINE 10000');
  await expect(log.locator('mark')).toHaveText('line 10000');
  await expect(log.locator('mark')).toBeInViewport();
});

test('keeps the tab, the filter and the open chunk in the address', async ({ page, app }) => {
  const id = await visit(page, app, flawed);
  await expect(button(page, '5 done')).toBeVisible();
  await expect(page).toHaveURL(`${app.server.url}/runs/${id}`);
  await tab(page, 'Table').click();
  await button(page.getByRole('region', { name: 'Failures' }), 'Show').click();
  await expect(page).toHaveURL(/\?tab=table&state=failed&cause=exit&group=\w+&chunk=5$/);

  await page.reload();
  await expect(button(page, '1 failed')).toHaveAttribute('aria-pressed', 'true');
  await expect(page.getByRole('button', { name: 'Open chunk' })).toHaveText(['5']);
  await expect(panel(page).getByRole('log')).toContainText('no such station');
  await expect(page).toHaveTitle('83% · 1 failed · flawed');

  await page.goBack();
  await expect(tab(page, 'Grid')).toHaveAttribute('aria-selected', 'true');
  await expect(panel(page)).toBeHidden();

  await page.goto(`${app.server.url}/runs/${id}?tab=nonsense&state=nonsense&chunk=99`);
  await expect(page.getByTestId('grid')).toBeVisible();
  await expect(panel(page)).toBeHidden();
});

test('resumes a chunk with a typed memory, and keeps its earlier log', async ({ page, app }) => {
  const id = await visit(page, app, flawed, '?chunk=5');
  await button(panel(page), 'Choose memory or time').click();
  const memory = page.getByRole('textbox', { name: 'Memory' });
  await memory.fill('300');
  await memory.press('Enter');
  await expect(page.getByRole('dialog')).toContainText('give it a unit');
  await memory.fill('300M');
  await memory.press('Enter');
  await expect(button(page, '6 done')).toBeVisible();
  expect((await app.run(id)).chunks[4].attempts[1].memoryBytes).toBe(300 * 1024 ** 2);

  await expect(button(panel(page), 'Try 2, done')).toHaveAttribute('aria-pressed', 'true');
  await button(panel(page), 'Try 1, exited with an error').click();
  await expect(panel(page).getByRole('log')).toContainText('no such station');
});

test('shows markup in names, values and logs as text', async ({ page, app }) => {
  const markup = '<img src=x class=planted>';
  const runFile = { name: markup, axes: { v: [markup, 'plain'] }, command: `echo "Error: ${markup}"; exit 1` };
  await visit(page, app, runFile, '?chunk=1');
  const expectText = async (place: Locator) => {
    await expect(place).toContainText(markup);
    await expect(page.locator('.planted')).toHaveCount(0);
  };
  await expectText(page.getByRole('heading', { level: 1 }));
  await expectText(panel(page).getByRole('heading', { level: 2 }));
  await expectText(panel(page).getByRole('log'));
  await expectText(page.getByRole('region', { name: 'Failures' }));
  for (const name of ['Tree', 'Table', 'Script']) {
    await tab(page, name).click();
    await expectText(page.getByRole('tabpanel', { name }));
  }
  await page.getByRole('link', { name: 'Runs' }).click();
  await expectText(page.getByRole('main').getByRole('link'));
});

test('passes axe on every page and tab in both themes, and fits a phone', async ({ page, app }) => {
  await page.goto(await app.address());
  await expect(button(page, 'Try the example')).toBeVisible();
  await expectAccessible(page);

  await app.rested(await app.submit(flawed));
  const link = page.getByRole('main').getByRole('link', { name: 'flawed' });
  await expect(link).toBeVisible();
  await expectAccessible(page);

  await link.click();
  await button(page, 'Show').click();
  await button(page, 'Show all').click();
  const views: [string, string, Locator][] = [
    ['Grid', 'Log', page.getByRole('log').getByText('no such station')],
    ['Tree', 'Script', page.getByRole('heading', { name: 'Job script' })],
    ['Table', 'Files', button(page, 'Open chunk 6')],
    ['Timing', 'Log', page.getByRole('table', { name: 'Time per phase' })],
  ];
  for (const [view, detail, loaded] of views) {
    await tab(page, view).click();
    await tab(page, detail).click();
    await expect(loaded).toBeVisible();
    await expectAccessible(page);
  }

  await page.locator('.recharts-bar-rectangle path').last().click();
  await expect(page).toHaveURL(/chunk=6/);
  await page.keyboard.press('Escape');
  await expect(panel(page)).toBeHidden();
  await page.setViewportSize({ width: 360, height: 740 });
  for (const view of await page.getByRole('tab').allTextContents()) {
    await tab(page, view).click();
    await expect(page.getByRole('tabpanel', { name: view })).toBeVisible();
    await expect.poll(() => page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
  }

  // The tabs keep to one row, which scrolls to the current one.
  await page.setViewportSize({ width: 320, height: 2000 });
  await page.reload();
  await expect(tab(page, 'Events')).toBeInViewport({ ratio: 0.9 });
  expect((await tab(page, 'Events').boundingBox()).y).toBe((await tab(page, 'Grid').boundingBox()).y);

  await page.getByRole('link', { name: 'Clusters' }).click();
  await expect(group(page, 'Relay')).toBeVisible();
  await expectAccessible(page);
});

test('asks for a fresh address, and takes one in the open tab', { tag: '@refused' }, async ({ page, app }) => {
  const address = await app.address();
  await page.goto(app.server.url);
  await expect(page.getByText('chunkwatch url')).toBeVisible();
  await expectAccessible(page);

  await page.evaluate(() => localStorage.setItem('chunkwatch.token', 'out of date'));
  await page.reload();
  await expect(page.getByText('chunkwatch url')).toBeVisible();

  // The second time, the code is spent and the stored token serves.
  for (let i = 0; i < 2; i++) {
    await page.goto(address);
    await expect(page).toHaveURL(`${app.server.url}/`);
    await expect(button(page, 'Try the example')).toBeVisible();
  }
});

test('says when the server is gone, and catches up when it is back', { tag: '@refused' }, async ({ page, app }) => {
  await app.serveApart();
  const command = `echo before; ${waitFor('go')}; echo after`;
  const id = await visit(page, app, { ...blocked, command }, '?tab=tree&chunk=1');
  await expect(panel(page).getByRole('log')).toContainText('before');
  const run = await app.run(id);
  const { port } = new URL(app.server.url);

  await app.killServer();
  const banner = page.getByText('this page may be old');
  await expect(banner).toBeVisible();
  open(run, 'go');
  app.spawn('serve', '--no-open', '--port', port);

  await expect(banner).toBeHidden();
  await expect(button(page, 'done year 2002 3 done')).toBeVisible();
  await expect(panel(page).getByRole('log')).toHaveText('before after');
});
