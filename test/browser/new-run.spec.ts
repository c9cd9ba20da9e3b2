import { expect } from '@playwright/test';
import { open, waitFor } from '../support/dashboard';
import { button, expectAccessible, panel, tab, test } from '../support/page';

const command = (sample) =>
  `echo --reference /project/lab/shared/genomes/GRCh38/primary.fa --threads 4 --sample ${sample} --out /scratch/aligned/latest; [ ${sample} != C02 ]`;

test('a list is picked by keyboard, taken into the editor, and its chunks are shown by their text', async ({
  page,
  app,
}) => {
  app.write('work/commands.txt', ['C01', 'C02', 'C03'].map(command).join('\n'));
  await page.goto(await app.address('/runs/new'));
  await tab(page, 'List of commands').click();
  await button(page, 'Browse…').click();
  const files = page.getByRole('listbox', { name: 'Files' }).getByRole('option');
  await expect(files).toContainText(['work/']);
  await page.keyboard.type('wor');
  await page.keyboard.press('Enter');
  await expect(files).toHaveText(['../', 'commands.txt']);
  for (const key of ['ArrowDown', 'ArrowDown', 'Enter']) await page.keyboard.press(key);
  await page.getByLabel('Memory').fill('200M');
  await expect(page.getByText('resources: {memory: 200M}')).toBeVisible();
  await expectAccessible(page);

  await button(page, 'Open in the editor').click();
  await expect(page.getByRole('textbox', { name: 'Run file' })).toHaveValue(/lines: .*work\/commands\.txt/);
  await button(page, 'Start 3 chunks').click();
  const failures = page.getByRole('region', { name: 'Failures' });
  await expect(failures).toContainText(/1 exited with 1.*"echo .*--sample C02.*" #2/);
  await button(failures, 'Show').click();
  await expect(panel(page).getByRole('heading').first()).toContainText('--sample C02');
  await expect(panel(page).getByRole('region', { name: 'The whole line' })).toHaveText(command('C02'));
});

test('a pasted script runs after another run, and its tasks keep their numbers', async ({ page, app }) => {
  const first = await app.submit({ name: 'first', command: waitFor('go') });
  await page.goto(await app.address('/runs/new'));
  await button(page, 'Paste it instead').click();
  await page
    .getByRole('textbox', { name: 'Script' })
    .fill('#!/bin/bash\n#SBATCH --array=0-20:10\n[ "$SLURM_ARRAY_TASK_ID" = 10 ]');
  const planned = page.waitForResponse((response) => response.request().postData()?.includes(first) ?? false);
  await page.getByRole('combobox', { name: 'Start', exact: true }).selectOption(first);
  await planned;
  await button(page, 'Start 3 chunks').click();
  await expect(page.getByText(/It starts when/)).toContainText('first');
  open(await app.run(first), 'go');
  await expect(page.getByRole('region', { name: 'Failures' })).toContainText(/2 exited with 1.*task=0, task=20/);
});
