import { expect } from '@playwright/test';
import { button, expectAccessible, test } from '../support/page';
import { webhookReceiver } from '../support/receiver';

test('a webhook is set up and tested, and shows on every page while it is down', async ({ page, app, closing }) => {
  const hook = closing(await webhookReceiver());
  await page.goto(await app.address('/messages'));
  await button(page, 'Set up messages').click();
  await page.getByLabel('Webhook').fill(`${hook.url}/s3cret`);
  await button(page, 'Save').click();
  await button(page, 'Send a test').click();
  const list = page.getByRole('list', { name: 'Messages' });
  await expect(list).toContainText('Webhook: Sent.');

  hook.answer = 503;
  await app.submit({ name: 'quick', command: 'true' });
  const mark = page.getByRole('navigation').getByRole('img', { name: 'not getting through' });
  await expect(mark).toBeVisible();
  await expect(list).toContainText(/quick is done.*will be tried again. The webhook answered 503/s);
  expect(await page.content()).not.toContain('s3cret');
  await expectAccessible(page);

  hook.answer = 200;
  // Its next try may come first, and take the button away.
  await button(page, 'Try now').evaluateAll(([one]) => one?.click());
  await expect(mark).toBeHidden();
  expect(hook.got.map(({ body }) => body.event)).toEqual(['test', 'done']);
});
