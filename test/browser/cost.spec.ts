import { expect } from '@playwright/test';
import { formatHours } from '../../server/model/usage/text';
import { open, waitFor } from '../support/dashboard';
import { expectAccessible, panel, tab, test, visit } from '../support/page';

const runFile = {
  name: 'idle',
  steps: {
    fit: {
      ...{ axes: { n: { count: 10 } }, resources: { cores: 4 }, retry: { exit: 1 } },
      command: 'sleep 1; [ $CHUNK_N.$CHUNK_ATTEMPT != 2.1 ]',
    },
    plot: { after: 'fit', command: waitFor('go') },
  },
};

test('the Cost tab follows a run of steps, and says what it does not know', async ({ page, app }) => {
  app.configure({ local: { slots: 40, poll: '300ms', filePoll: '200ms' } });
  const id = await visit(page, app, runFile);
  await expect(tab(page, 'Cost')).toBeVisible();
  const tabs = await page.getByRole('tablist', { name: 'Views of the run' }).getByRole('tab').allTextContents();
  await page.keyboard.press(String(tabs.indexOf('Cost') + 1));
  const usage = page.getByRole('region', { name: 'Usage' });
  const row = (table, name) => page.getByRole('table', { name: table }).getByRole('row', { name });
  await expect(usage).toContainText('in 11 of 12 tries');
  await expect(usage).toContainText('Expected at the endnot known');
  await expect(row('Core-hours by outcome', 'Under way').getByRole('cell').first()).toHaveText('1');

  open(await app.run(id), 'go');
  const run = await app.rested(id);
  const attempts = run.chunks.flatMap((chunk) => chunk.attempts);
  const failed = attempts.find(({ state }) => state === 'failed');
  // The job is a little longer than its chunk.
  expect(failed.coreSeconds).toBeGreaterThan(4);
  expect(run.usage.lostCoreSeconds).toBe(failed.coreSeconds);
  expect(run.usage.coreSeconds).toBeCloseTo(run.steps[0].usage.coreSeconds + run.steps[1].usage.coreSeconds);
  await expect(usage).toContainText(`Core-hours${formatHours(run.usage.coreSeconds)}`);
  await expect(row('Core-hours by outcome', 'Exited with an error')).toContainText(formatHours(failed.coreSeconds));
  await expect(row('Cost by step', 'fit')).toContainText(formatHours(run.steps[0].usage.coreSeconds));
  await expect(row('Requests of fit', 'Cores')).toContainText('cannot tell');
  await expect(page.getByRole('list', { name: 'Advice' })).toContainText(/fit: Chunks hold 4 cores.*mostly wait/);
  await expectAccessible(page);

  await page.goto(await app.address(`/runs/${id}?step=fit&chunk=1`));
  await expect(panel(page)).toContainText(/CPU time [\d.]+ s, .*% of 4 cores/);
  const [status, profile] = await Promise.all([app.cli('status', id), app.cli('profile', id)]);
  expect(status.stdout).toContain(`Used: ${formatHours(run.usage.coreSeconds)} core-hours`);
  expect(profile.stdout).toMatch(new RegExp(`did not succeed +${formatHours(failed.coreSeconds)}`));
});
