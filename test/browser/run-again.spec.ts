import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from '@playwright/test';
import { Dashboard } from '../support/dashboard';
import { button, expectAccessible, test } from '../support/page';
import { StandInSite } from '../support/stand-in-site';

test('Run again shows its command, and sends that one once', async ({ page, context, closing }) => {
  const site = closing(new StandInSite('torque'));
  const app = closing(new Dashboard({ lab: site.cluster() }));
  const path = join(site.folder, 'fit.sh');
  const task = '$PBS_ARRAYID';
  writeFileSync(path, `cd ${site.folder}; echo ${task} >>ledger; [ ${task} != 2 ] || [ $(grep -c 2 ledger) = 2 ]\n`);
  // Nothing keeps a script that came on stdin.
  site.shell('qsub -N fit -t 1-3 <fit.sh');
  await context.grantPermissions(['clipboard-read', 'clipboard-write']);
  await page.goto(await app.address('/jobs'));
  await expect(button(page, '2 done')).toBeVisible();
  await button(page.getByRole('group', { name: 'Actions on fit' }), 'Run again…').click();

  const dialog = page.getByRole('dialog', { name: 'Run again' });
  await expect(dialog).toContainText('Its script could not be captured.');
  await expect(button(dialog, 'Run again')).toBeDisabled();
  await dialog.getByLabel('Script').fill(`${path}.none`);
  await expect(dialog).toContainText('There is no file');
  await dialog.getByLabel('Script').fill(path);
  await dialog.getByLabel('Memory').fill('200M');
  const command = dialog.locator('pre');
  await expect(command).toContainText(/qsub .*mem=200mb .*-t 2 fit\.sh$/);
  const shown = await command.innerText();
  await expectAccessible(page);
  await button(dialog, 'Copy').click();
  await expect.poll(() => page.evaluate(() => navigator.clipboard.readText())).toBe(shown);

  await button(dialog, 'Run 1 job again').dblclick();
  await expect(button(page, '3 done')).toBeVisible();
  await expect(button(page, 'Run again…')).toHaveCount(0);
  expect(site.lines(site, 'ledger').sort()).toEqual(['1', '2', '2', '3']);
  expect(site.calls('qsub').slice(1)).toEqual([shown.replace(/^cd .* && /, '')]);
});
