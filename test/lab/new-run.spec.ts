import { readFileSync } from 'node:fs';
import { expect } from '@playwright/test';
import { Dashboard } from '../support/dashboard';
import { onLab, Site } from '../support/lab';
import { button, expectAccessible, panel, test } from '../support/page';

test('a script is picked on the cluster, checked, and run from its folder', async ({ page, closing }) => {
  const site = closing(new Site('slurm'));
  const app = closing(new Dashboard({ lab: site.cluster() }));
  onLab(`cd ${site.folder} && mkdir 'my sim' locked && chmod 0 locked && cd 'my sim'
    printf '%s\n' '#!/bin/bash' '#SBATCH --array=0,10 --mem=100M --time=2' 'echo "$1" >"task$SLURM_ARRAY_TASK_ID"' >job.sbatch
    printf '%s\n' '#!/bin/bash' '#SBATCH --time=2' '#SBATCH --array=9-1' true >bad.sbatch`);
  await page.goto(await app.address());
  await button(page, 'Submit a script').click();
  await button(page, 'Browse…').click();
  const path = page.getByRole('combobox', { name: 'Path' });
  const files = page.getByRole('listbox', { name: 'Files' }).getByRole('option');
  await expect(path).toHaveValue('/home/hpcuser/');

  await path.fill(`${site.folder}/locked`);
  await path.press('Enter');
  await expect(page.getByRole('dialog').getByRole('alert')).toContainText('on lab cannot be read: Permission denied');
  await path.fill(`${site.folder}/my sim`);
  await path.press('Enter');
  await expect(files).toHaveText(['../', 'bad.sbatch', 'job.sbatch']);
  await expectAccessible(page);
  await files.nth(1).click();
  await expect(page.getByRole('main').getByRole('alert')).toContainText(/bad\.sbatch.*3.*9-1/);
  await expect(button(page, 'Start the run')).toBeDisabled();

  await button(page, 'Browse…').click();
  await expect(files).toHaveCount(3);
  await page.keyboard.type('JOB');
  await page.keyboard.press('Enter');
  await expect(page.getByRole('textbox', { name: 'Script' })).toHaveValue(`lab:${site.folder}/my sim/job.sbatch`);
  await page.getByLabel('Arguments').fill("'two words'");
  await page.getByLabel('Try only').fill('task=10');
  await button(page, 'Start 1 chunk').click();
  await expect(button(page, '1 done')).toBeVisible({ timeout: 120_000 });
  expect(readFileSync(`${site.folder}/my sim/task10`, 'utf8')).toBe('two words\n');
  expect(onLab(`cd '${site.folder}/my sim' && echo task*`)).toBe('task10\n');
  await page.getByTestId('grid').press('ArrowRight');
  await expect(panel(page).getByRole('heading', { name: 'task 0' })).toBeVisible();
});
