import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from '@playwright/test';
import type { Dashboard } from '../support/dashboard';
import { button, expectAccessible, group, test } from '../support/page';
import { runProgram } from '../support/programs';

/** A run of three chunks, whose folder is deleted while `started` of them run. The others wait. */
async function loseFolder(app: Dashboard, started: number) {
  app.configure({ local: { slots: 8, poll: '300ms', filePoll: '200ms', fileLatency: '1s' } });
  const command = `until [ -e '${app.folder}/go' ]; do sleep 0.1; done`;
  const id = await app.submit({ name: 'lost', axes: { n: { count: 3 } }, command }, '--only', `1-${started}`);
  const { folder } = await app.until(id, ({ counts }) => counts.running === started);
  rmSync(folder, { recursive: true });
  if (started < 3) await app.api(`/runs/${id}/resume`, {});
  app.write('go', '');
  await app.rested(id);
  return id;
}

test('a folder that was deleted while chunks waited is written anew from the run page', async ({ page, app }) => {
  const id = await loseFolder(app, 1);
  await page.goto(await app.address(`/runs/${id}`));
  await expect(page.getByText('2 not submitted')).toBeVisible();
  await expect(button(group(page, 'Run actions'), 'Hold')).toBeDisabled();
  await expect(button(group(page, 'Run actions'), 'Resume 1 failed')).toBeDisabled();
  await expectAccessible(page);
  await button(page, 'Write it anew…').click();
  await button(page, 'Write anew and resume 3 chunks').click();
  await expect(button(page, '3 done')).toBeVisible();
  await expect(button(page, 'Write it anew…')).toHaveCount(0);
});

test('a failed run whose folder and run file are gone is written anew from the list', async ({ page, app }) => {
  await loseFolder(app, 3);
  rmSync(join(app.folder, 'run.yaml'));
  await page.goto(await app.address());
  await expect(page.getByText("The run's folder is gone")).toBeVisible();
  await expect(button(page, 'Resume')).toHaveCount(0);
  await button(page, 'Write it anew…').click();
  await button(page, 'Write anew and resume 3 chunks').click();
  await expect(page.getByText('3 of 3 done')).toBeVisible();
});

test('jobs that batchtools never submitted can be submitted, but not held or killed', async ({ page, app }) => {
  app.configure({ local: { poll: '300ms', filePoll: '200ms', fileLatency: '1s' } });
  const archive = join(import.meta.dirname, '../fixtures/batchtools/slurm-midrun/registry.tar.gz');
  runProgram('tar', ['--no-same-owner', '-xzf', archive, '-C', app.folder]);
  const { id } = await app.json('adopt', join(app.folder, 'registry'));
  await app.rested(id);
  await page.goto(await app.address(`/runs/${id}`));
  await expect(page.getByText('3 not submitted')).toBeVisible();
  await expect(button(group(page, 'Run actions'), 'Hold')).toBeDisabled();
  await expect(button(group(page, 'Run actions'), 'Kill')).toBeDisabled();
  await button(page, 'More actions').click();
  await expect(page.getByRole('menuitem')).toHaveText(['Remove the run…']);
  await page.keyboard.press('Escape');

  // This registry would submit to Slurm, so a stand-in answers in the server's place.
  await page.route('**/resume', (route) => route.fulfill({ json: { reached: 3, skipped: 0 } }));
  await button(page, 'Submit 3 waiting').click();
  await expect(page.getByRole('alertdialog')).toContainText('read-only');
  const request = page.waitForRequest('**/resume');
  await button(page.getByRole('alertdialog'), 'Submit').click();
  expect((await request).postDataJSON()).toEqual({ only: '18-20', unfinished: true });
  await expect(page.getByText('Submitted 3 chunks.')).toBeVisible();
});
