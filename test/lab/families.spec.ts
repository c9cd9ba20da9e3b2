import { expect } from '@playwright/test';
import { onLab, Site } from '../support/lab';
import { button, panel, tab, test } from '../support/page';

test("a loop's row opens as a grid with a hole, in which each view leads to the right job", async ({
  page,
  app,
  closing,
}) => {
  const site = closing(new Site('slurm'));
  app.configure({ lab: site.cluster() });
  const tag = `t${site.folder.slice(-6).replace(/\d/g, (digit) => 'abcdefghij'[digit])}`;
  await page.goto(await app.address(`/jobs?search=${tag}`));
  onLab(`cd ${site.folder}
for job in north_1994 north_1995 north_1996 south_1995 south_1996; do
  sbatch --mem 50M -J ${tag}_$job -o $job.out -e $job.err --wrap "echo fitting $job; [ $job != south_1995 ] || cat obs.csv"
done`);
  await expect(page.getByText('4 done, 1 failed')).toBeVisible();
  await button(page, 'Grid').click();
  await expect(page.getByRole('heading', { level: 1 })).toHaveText(`${tag}_{region}_{year}`);
  await expect(page.getByText('lab · 2 region × 3 year')).toBeVisible();
  await expect(page.getByRole('region', { name: 'Failures' })).toContainText('cat: obs.csv: No such file');

  await tab(page, 'Table').click();
  await expect(page.getByRole('row').filter({ hasText: 'exited' })).toContainText(/south\s*1995/);
  await tab(page, 'Tree').click();
  await page.getByRole('button', { name: /region south/ }).click();
  await expect(page.getByRole('button', { name: /year \d/ })).toHaveText([/1995/, /1996/]);
  await page.getByRole('button', { name: /year 1995/ }).click();
  await expect(panel(page)).toContainText(/fitting south_1995.*errors.*cat: obs.csv/s);
});
