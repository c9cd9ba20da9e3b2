import { join } from 'node:path';
import { expect, type Locator } from '@playwright/test';
import { ListedSlurm } from '../stand-ins/listed-slurm';
import { button, expectAccessible, panel, test } from '../support/page';

const filler = (count: number) => Array.from({ length: count }, (_, i) => `step ${i} of the long middle\n`).join('');

async function expectMatch(within: Locator, count: string, line: string) {
  await expect(within.getByText(count, { exact: true })).toBeVisible();
  await expect(within.getByRole('log')).toContainText(line);
  await expect(within.locator('mark.bg-orange-400')).toBeInViewport();
}

test("all of a chunk's log and of a job's is searched, and the matches are walked", async ({ page, app }) => {
  const log = `Launching first\n${filler(4000)}\u001b[31mwarning\u001b[0m: it's $(early)\n${filler(4000)}Warning: it's $(midway)\n${filler(4000)}warning: it's $(late)\n`;
  const slurm = new ListedSlurm(join(app.folder, 'slurm'));
  slurm.list([{ id: 7, name: 'by-hand', state: 'FAILED', output: log, errors: `${filler(4000)}Error: at last\n` }]);
  app.configure({ local: { poll: '300ms', filePoll: '200ms' }, north: slurm.cluster() });
  const id = await app.submit({ name: 'long', cluster: 'local', command: `cat ${app.write('log.txt', log)}` });
  // A page that followed the log from its start would hold all of it.
  await app.rested(id);
  await page.goto(await app.address(`/runs/${id}?chunk=1`));
  const chunk = panel(page);
  const search = page.getByLabel('Search the log');
  await expect(chunk.getByRole('log')).toContainText('$(late)');

  await search.fill("warning: it's $(");
  await expectMatch(chunk, '3 of 3', '$(late)');
  await search.press('Enter');
  await expectMatch(chunk, '2 of 3', '$(midway)');
  await button(chunk, 'Earlier match').click();
  await expectMatch(chunk, '1 of 3', '$(early)');
  await expectAccessible(page);
  await button(chunk, 'Earlier match').click();
  await expectMatch(chunk, '3 of 3', '$(late)');
  await button(chunk, 'Later match').click();
  await expectMatch(chunk, '1 of 3', '$(early)');

  await search.fill('launching');
  await expectMatch(chunk, '1 of 1', 'Launching first');
  await search.fill('nowhere');
  await expect(chunk).toContainText('no match');
  await chunk.getByRole('button', { name: 'Show later' }).click();
  await expect(chunk.getByRole('log')).toContainText('step 3000 of');
  await button(chunk, 'Go to the end').click();
  await expect(chunk.getByRole('log')).toContainText('$(late)');

  await page.getByRole('link', { name: 'Jobs' }).click();
  await page.getByRole('button', { name: 'by-hand' }).click();
  const job = page.getByRole('complementary', { name: 'Job' });
  await expect(job.getByRole('log')).toContainText('Error: at last');
  await search.fill('launching');
  await expectMatch(job, '1 of 1', 'Launching first');
});
