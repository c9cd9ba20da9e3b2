import { expect, type Page } from '@playwright/test';
import { open, waitFor } from '../support/dashboard';
import { button, test } from '../support/page';

type Told = { text: string; tag?: string };

/** Puts a stand-in in the place of the desktop's notifications, and gives the list that it fills. */
async function recordNotifications(page: Page) {
  const told: Told[] = [];
  await page.exposeFunction('record', (one: Told) => told.push(one));
  await page.addInitScript(`
    window.Notification = function (text, { tag }) { record({ text, tag }); };
    Notification.permission = 'granted';`);
  return told;
}

const texts = (told: Told[]) => told.map(({ text }) => text);

test('a run that ends while the server is restarted is told of once', { tag: '@refused' }, async ({ page, app }) => {
  await app.serveApart();
  const { port } = new URL(app.server.url);
  await app.rested(await app.submit({ name: 'old', command: 'true' }));
  const id = await app.submit({ name: 'missed', command: waitFor('go') });
  const told = await recordNotifications(page);
  // The page is kept away until the run has ended, so that only a replay can tell it.
  let isKeptAway = false;
  await page.routeWebSocket(/socket\.io/, (socket) => (isKeptAway ? socket.close() : socket.connectToServer()));
  await page.goto(await app.address(`/runs/${id}`));
  await expect(button(page, '1 running')).toBeVisible();
  await app.submit({ name: 'heard', command: 'true' });
  await expect.poll(() => texts(told)).toEqual(['heard is done: 1 done']);

  const run = await app.run(id);
  isKeptAway = true;
  await app.killServer();
  await expect(page.getByText('this page may be old')).toBeVisible();
  open(run, 'go');
  app.spawn('serve', '--no-open', '--port', port);
  await expect.poll(async () => (await app.run(id).catch(() => null))?.state).toBe('done');
  isKeptAway = false;
  await expect.poll(() => texts(told)).toEqual(['heard is done: 1 done', 'missed is done: 1 done']);
});

test('two tabs give a notification the same tag, so that the desktop shows one', async ({ page, context, app }) => {
  const id = await app.submit({ name: 'twice', command: waitFor('go') });
  const other = await context.newPage();
  const first = await recordNotifications(page);
  const second = await recordNotifications(other);
  for (const one of [page, other]) {
    await one.goto(await app.address(`/runs/${id}`));
    await expect(button(one, '1 running')).toBeVisible();
  }
  open(await app.run(id), 'go');
  await expect.poll(() => first).toEqual([{ text: 'twice is done: 1 done', tag: expect.stringContaining(id) }]);
  await expect.poll(() => second).toEqual(first);
  await other.close();
});
