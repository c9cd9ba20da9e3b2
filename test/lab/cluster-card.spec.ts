import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from '@playwright/test';
import { Dashboard } from '../support/dashboard';
import { Site } from '../support/lab';
import { lab } from '../support/machine.js';
import { button, expectAccessible, test } from '../support/page';
import { knownAt, startRelay } from '../support/sshd';

test('a typo in config.yaml shows on each button that reads it', async ({ page, closing }) => {
  const app = closing(new Dashboard());
  // With its host key unknown, the cluster needs a login, and so has a problem of its own to show.
  const north = closing(new Site('slurm')).cluster({ knownHosts: app.write('known_hosts', '') });
  app.configure({ north });
  await page.goto(await app.address('/clusters'));
  const card = page.getByRole('region', { name: 'north' });
  await expect(button(card, 'Log in')).toBeVisible();
  for (const [i, name] of ['Log in', 'Refresh', 'Check'].entries()) {
    app.configure({ north: { ...north, [`wokdir${i}`]: '/scratch' } });
    await button(card, name).click();
    await expect(card).toContainText(new RegExp(`config.yaml:\\d+: .*"wokdir${i}". Did you mean "workdir"`));
  }
  app.configure({ north });
  await button(card, 'Refresh').click();
  await expect(card).not.toContainText('wokdir');

  await page.getByRole('link', { name: 'Jobs', exact: true }).click();
  await expect(page.getByRole('heading', { level: 1 })).toHaveText('Jobs');
  app.configure({ north: { ...north, pol: '1s' } });
  await button(page, 'Log in').click();
  await expect(page.getByText('Did you mean "poll"')).toBeVisible();
});

test('checks carry their time, and are no longer green once the link is cut', async ({ page, app, closing }) => {
  const relay = closing(await startRelay(lab.port));
  const knownHosts = app.write('known_hosts', knownAt(relay.port));
  app.configure({ north: closing(new Site('slurm')).cluster({ port: relay.port, knownHosts }) });
  await page.goto(await app.address('/clusters'));
  const card = page.getByRole('region', { name: 'north' });
  await expect(card).toContainText(/Slurm.*of 32/);
  await button(card, 'Check').click();
  const green = card.getByRole('img', { name: 'ok', exact: true });
  await expect(green.first()).toBeVisible();
  await expect(card).toContainText(/Checked at \d\d:\d\d/);
  relay.close();
  await expect(card).toContainText('unreachable');
  await expect(green).toHaveCount(0);
  await expect(card).toContainText('may no longer hold');
  await expectAccessible(page);
});

test('the form chooses a scheduler, and its errors name its fields', { tag: '@refused' }, async ({ page, app }) => {
  await page.goto(await app.address('/clusters'));
  await button(page, 'Connect a cluster').click();
  const form = page.getByRole('dialog');
  const refusalOf = async (fields, message) => {
    for (const [label, value] of Object.entries(fields))
      await form.getByRole('textbox', { name: new RegExp(`^${label}`) }).fill(value);
    await button(form, 'Connect').click();
    await expect(form.getByRole('alert')).toHaveText(message);
    await expect(form.getByRole('alert')).toBeInViewport();
  };
  await refusalOf({ Name: 'my north' }, "Name: a cluster's name has letters, digits, - and _ only. Example: north");
  await refusalOf({ Name: 'north', Port: '22' }, 'Port: this needs "Login" too. Example: me@login.example.org');
  await refusalOf(
    { Login: 'me@127.0.0.1:22' },
    'Login: "me@127.0.0.1:22" is not user@host or an alias (a port goes in "Port"). Example: me@login.example.org',
  );
  await refusalOf({ Login: 'me@127.0.0.1', Port: 'ssh' }, 'Port: "ssh" is not a whole number above zero. Example: 22');
  await form.getByLabel('Scheduler', { exact: true }).selectOption('This machine');
  await refusalOf({ Port: '' }, /^Scheduler: .* takes no "Login"/);
  await expectAccessible(page);

  await form.getByRole('textbox', { name: /^Login/ }).fill('');
  await button(form, 'Connect').click();
  await expect(form).toBeHidden();
  expect(readFileSync(join(app.home, 'config.yaml'), 'utf8')).toMatch(/north:\s+scheduler: local/);
  await button(page.getByRole('region', { name: 'north' }), 'Edit').click();
  await expect(form.getByLabel('Scheduler', { exact: true })).toHaveValue('local');
});

test('a test job is offered, waits with its reason, is cancelled, and reports', async ({ page, app, closing }) => {
  const site = closing(new Site('slurm'));
  site.fault('sbatch', '[ "$ENVIRONMENT" != BATCH ] || { echo "<b>Not from a node</b>" >&2; exit 1; }; real "$@"');
  app.configure({ north: site.cluster({ resources: { extra: ['--begin=now+1hour'] } }) });
  await page.goto(await app.address('/clusters'));
  const part = page.getByRole('region', { name: 'north' }).getByRole('group', { name: 'Test job' });
  await button(part, 'Send a test job').click();
  await expect(part).toContainText(/Job \d+\[1\] is waiting in the queue.*BeginTime/);
  await page.reload();
  await button(part, 'Cancel').click();
  await expect(part).toContainText('was cancelled');

  app.configure({ north: site.cluster() });
  await button(part, 'Send another').click();
  await expect(part).toContainText(/has ended on node01.*Checked at \d\d:\d\d/);
  await expect(part.getByRole('img', { name: 'ok' })).toHaveCount(6);
  await expect(part.getByRole('listitem').last()).toContainText(
    /A job may not submit: "<b>Not from a node<\/b>".*In config.yaml: resources/,
  );
  await expectAccessible(page);
});
