import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, type Page } from '@playwright/test';
import { Database } from '../../server/system/sqlite';
import { open, waitFor } from '../support/dashboard';
import { button, expectAccessible, group, test, visit } from '../support/page';

test('the relay is offered with its cost, turned on, changed and turned off', async ({ page, app }) => {
  await page.goto(await app.address('/clusters'));
  const part = group(page, 'Relay');
  const doctor = async () => (await app.api('/clusters/local/doctor', {})).at(-1).message;
  await expect(part).toContainText(/Off\..*48 timer jobs a day/);
  expect(await doctor()).toContain('It is off');
  const { polledAt } = (await app.api('/clusters'))[0];
  await button(part, 'Turn on').click();
  await expect(part).toContainText('On.');
  // A cluster that had been restarted, and so logged out, would have forgotten its polls.
  expect(Date.parse((await app.api('/clusters'))[0].polledAt)).toBeGreaterThanOrEqual(Date.parse(polledAt));
  await part.getByLabel('Timer').selectOption('every 2 h');
  await expect(part).toContainText('12 timer jobs a day');
  expect(await doctor()).toMatch(/It is on.*12 timer jobs a day/);
  await button(part, 'Turn off').click();
  await expect(part).toContainText(/Off\..*12 timer jobs a day/);

  await expect(app.api('/clusters/locla/relay', { enabled: true })).rejects.toThrow('locla');
  expect(readFileSync(join(app.home, 'config.yaml'), 'utf8')).not.toContain('locla');
});

test('a run says what would wait, and leads to the relay that mends it', async ({ page, app }) => {
  const id = await visit(page, app, { name: 'long', command: waitFor('go') });
  const progress = page.getByRole('region', { name: 'Progress' });
  await expect(progress).toContainText(/With chunkwatch stopped, .*retries would wait/);
  await progress.getByRole('link', { name: 'Set up the relay' }).click();
  await button(group(page, 'Relay'), 'Turn on').click();
  await expect(group(page, 'Relay')).toContainText('On.');
  await page.goBack();
  await expect(progress).toContainText('the relay carries this run on.');
  expect((await app.cli('status', id)).stdout).toContain('the relay carries this run on.');
  await page.getByRole('link', { name: 'Jobs', exact: true }).click();
  await expect(page.getByRole('row', { name: /Relay of long/ }).getByRole('link')).toHaveAttribute(
    'href',
    `/runs/${id}`,
  );
});

test('on a cluster, the offer follows what the test job found', async ({ page, app }) => {
  // Stand-ins for the answers about a cluster that is not this machine.
  let check = null;
  await page.routeWebSocket(/socket\.io/, (socket) => {
    socket.connectToServer().onMessage((message) => String(message).includes('"clusters"') || socket.send(message));
  });
  await page.route('**/api/clusters', async (route) => {
    const [local] = await app.api('/clusters');
    await route.fulfill({ json: [{ ...local, scheduler: 'Slurm', isPrivate: false }] });
  });
  await page.route('**/doctor/job', (route) =>
    route.fulfill({ contentType: 'application/json', body: JSON.stringify(check) }),
  );
  const found = (result, setting) => {
    check = { findings: [{ check: 'submitting', result, setting, message: '' }] };
    return page.reload();
  };
  await page.goto(await app.address('/clusters'));
  const part = group(page, 'Relay');
  await expect(part).toContainText('A test job must first show');
  await found('warning', 'resources: {queue: NAME}');
  await expect(part).toContainText(/cannot submit.*retries, later steps, mergeTo and chunks beyond maxQueued wait/);
  await expect(part.getByRole('button')).toHaveCount(0);
  await found('ok', null);
  await expect(part).toContainText('bills a minimum time');
  await expect(button(part, 'Turn on')).toBeVisible();
});

const presence = (page: Page) => page.evaluate(() => JSON.parse(localStorage.getItem('chunkwatch.presence') ?? 'null'));

test('after an absence the Runs page tells what happened, also what is stored late', async ({ page, app }) => {
  const axes = { part: { count: 3 } };
  const night = await app.submit({ name: 'night', axes, command: `${waitFor('go')}; [ $CHUNK_PART != 3 ]` });
  const watched = await app.submit({ name: 'watched', command: waitFor('go') });
  await page.goto(await app.address());
  await expect.poll(async () => (await presence(page))?.lastEvent ?? 0).toBeGreaterThanOrEqual(2);
  const news = page.getByRole('region', { name: 'While you were away' });
  await expect(page.getByRole('link', { name: 'night', exact: true })).toBeVisible();
  await expect(news).toBeHidden();

  // The icon is of the same origin, so the record can be aged with no dashboard open.
  await page.goto(`${app.server.url}/icon.svg`);
  const database = new Database(join(app.home, 'chunkwatch.db'));
  database.run('update events set at = at - 7200000');
  await page.evaluate(
    (before) => localStorage.setItem('chunkwatch.presence', JSON.stringify({ ...before, at: before.at - 3_600_000 })),
    await presence(page),
  );
  open(await app.run(night), 'go');
  await app.rested(night);
  await page.goto(app.server.url);
  await expect(news.getByRole('listitem')).toHaveText([/night.*Failed: 2 done, 1 failed\./]);

  // As the relay's are: stored after the return, with a time from long before. A chunk counts once.
  for (const event of [
    { type: 'retry', cause: 'memory', chunks: { count: 2, ranges: '1-2' }, request: {} },
    { type: 'retry', cause: 'memory', chunks: { count: 1, ranges: '2' }, request: {} },
    { type: 'relayed', chunks: { count: 2, ranges: '1-2' } },
  ])
    database.run(`insert into events values (?, 1, 'chunkwatch', '', ?)`, night, JSON.stringify(event));
  database.close();
  // This end comes after the return, so it is no news.
  open(await app.run(watched), 'go');
  await app.rested(watched);
  await expect(news).toContainText('Retried 2 chunks (out of memory). The relay submitted 2 chunks.');
  await page.reload();
  await expect(news.getByRole('listitem')).toHaveCount(1);
  await expectAccessible(page);

  await button(news, 'Dismiss').click();
  await expect(news).toBeHidden();
  expect((await presence(page)).absence).toBeNull();
});
