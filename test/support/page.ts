// What the tests of the pages share.
import { readFileSync } from 'node:fs';
import AxeBuilder from '@axe-core/playwright';
import { test as base, expect, type Locator, type Page } from '@playwright/test';
import { Dashboard } from './dashboard';

async function slowDown(page: Page) {
  const devTools = await page.context().newCDPSession(page);
  await devTools.send('Emulation.setCPUThrottlingRate', { rate: 2 });
  await devTools.send('Network.enable');
  await devTools.send('Network.emulateNetworkConditions', {
    offline: false,
    latency: 500,
    downloadThroughput: -1,
    uploadThroughput: -1,
  });
}

export const test = base.extend<{ app: Dashboard; closing: <Thing>(thing: Thing) => Thing }>({
  page: async ({ page }, use) => {
    if (process.env.LAG === 'page') await slowDown(page);
    await use(page);
  },
  closing: async ({ page }, use) => {
    const things = [];
    await use((thing) => (things.unshift(thing), thing));
    await page.goto('about:blank');
    for (const thing of things) await thing.close();
  },
  // Every test also fails on an error in the console, but for the browser's own note of a refused request.
  app: async ({ page }, use) => {
    const errors: string[] = [];
    page.on('pageerror', (error) => errors.push(error.message));
    page.on('console', (message) => message.type() === 'error' && errors.push(message.text()));
    const app = new Dashboard();
    await use(app);
    await page.goto('about:blank');
    await app.close();
    const refusal = test.info().tags.includes('@refused') && /status of 40[01]|ERR_CONNECTION|WebSocket connection/;
    const absence = test.info().tags.includes('@absent') && /status of 404/;
    expect(errors.filter((error) => ![refusal, absence].some((allowed) => allowed && allowed.test(error)))).toEqual([]);
  },
});

export const button = (within: Page | Locator, name: string) => within.getByRole('button', { name, exact: true });
export const group = (page: Page, name: string) => page.getByRole('group', { name, exact: true });
export const tab = (page: Page, name: string) => page.getByRole('tab', { name, exact: true });
export const panel = (page: Page) => page.getByRole('complementary', { name: 'Chunk' });

export async function visit(page: Page, app: Dashboard, runFile: object, query = '') {
  const id = await app.submit(runFile);
  await page.goto(await app.address(`/runs/${id}${query}`));
  return id;
}

export async function kill(page: Page, actions: Locator, chunks: string) {
  await button(actions, 'Kill').click();
  await button(page.getByRole('alertdialog'), `Kill ${chunks}`).click();
}

export async function expectStates(app: Dashboard, id: string, expected: string) {
  await expect.poll(async () => (await app.run(id)).chunks.map(({ state }) => state).join(' ')).toBe(expected);
}

export async function expectAccessible(page: Page) {
  for (const colorScheme of ['light', 'dark'] as const) {
    await page.emulateMedia({ colorScheme });
    const { violations } = await new AxeBuilder({ page }).analyze();
    expect(violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${colorScheme} ${id}: ${html}`))).toEqual([]);
  }
}

/** Puts a stand-in in the place of the desktop's notifications, and gives a way to read the latest. */
export async function hearNotifications(page: Page) {
  await page.addInitScript(() => {
    window.Notification = Object.assign(
      function (text) {
        window.lastTold = text;
      },
      { permission: 'granted' },
    );
  });
  return () => page.evaluate(() => window.lastTold);
}

export const section = (page: Page, name: string) =>
  page.locator('section').filter({ has: page.getByRole('heading', { name, exact: true }) });

/** The rows of the CSV that this button saves. */
export async function saved(page: Page, name: string) {
  const [file] = await Promise.all([page.waitForEvent('download'), button(page, `CSV of ${name}`).click()]);
  return readFileSync(await file.path(), 'utf8')
    .trim()
    .split('\n')
    .map((line) => line.split(','));
}
