import { expect } from '@playwright/test';
import { launchSuite } from '../stand-ins/startr-suite';
import { onLab, Site } from '../support/lab';
import { button, expectAccessible, expectStates, group, kill, test } from '../support/page';
import { runProgram } from '../support/programs';

test('a batchtools registry is adopted mid-run, a job is killed and resumed, and getStatus() agrees', async ({
  page,
  app,
  closing,
}) => {
  const site = closing(new Site('slurm'));
  app.configure({ lab: site.cluster() });
  const inR = (script) =>
    onLab(`cd ${site.folder}; Rscript - <<'END'\nsuppressMessages(library(batchtools))\n${script}\nEND`);
  inR(`writeLines(c('#!/bin/bash', '#SBATCH -J <%= job.name %> -o <%= log.file %> --mem=<%= resources$memory %>', "Rscript -e 'batchtools::doJobCollection(\\"<%= uri %>\\")'"), 'slurm.tmpl')
writeLines('cluster.functions = makeClusterFunctionsSlurm("${site.folder}/slurm.tmpl", fs.latency = 0, scheduler.latency = 0)', 'batchtools.conf.R')
makeRegistry('registry'); batchMap(function(i) { while (i == 2 && !file.exists('go')) Sys.sleep(0.2); i^2 }, i = 1:4)
submitJobs(1:3, resources = list(memory = 432))`);

  await page.goto(await app.address());
  await button(page, 'Adopt a run').click();
  await page.getByRole('textbox', { name: 'Folder' }).fill(site.folder);
  await button(page, 'Adopt').click();
  await expect(page.getByRole('list', { name: 'Runs in the folder' })).toContainText('batchtools');
  await expectAccessible(page);
  await button(page, 'Open').click();
  await expect(page.getByRole('heading', { level: 1 })).toHaveText('registry');
  await expectStates(app, 'registry', 'done running done waiting');
  await kill(page, group(page, 'Run actions'), '2 chunks');
  await button(page, 'Resume 1 killed').click();
  await expect(page.getByRole('alertdialog')).toContainText('read-only');
  await button(page.getByRole('alertdialog'), 'Resume').click();
  await expectStates(app, 'registry', 'done running done waiting');
  site.open(site, 'go');
  await expect(button(page, '3 done')).toBeVisible();
  expect(await app.json('resume', 'registry', '--unfinished', '--memory', '400M')).toMatchObject({ reached: 1 });
  await expect(button(page, '4 done')).toBeVisible();
  const status = inR(
    "registry <- suppressMessages(loadRegistry('registry')); cat(getStatus()$done, getStatus()$expired, loadResult(2), getJobResources(2)$resources[[1]]$memory)",
  );
  expect(status).toBe('4 0 4 432');
});

test('a one-way startR suite runs to its end with only chunkwatch attending, and a click resumes its crash', async ({
  page,
  app,
  closing,
}) => {
  const site = closing(new Site('slurm'));
  app.configure({ lab: site.cluster() });
  onLab(`touch ${site.folder}/wait{1,2,3}`);
  const suite = closing(await launchSuite(app, site));
  const { id } = await app.json('adopt', suite.exec);
  await page.goto(await app.address(`/runs/${id}`));
  await expectStates(app, id, `done running failed running done running${' waiting'.repeat(6)}`);

  // A hold suspends the suite, so the slot that a kill frees stays free.
  await button(group(page, 'Run actions'), 'Hold').click();
  await expect(button(page, '6 held')).toBeVisible();
  expect(suite.client('--get_state')).toMatch(/^suite .*suspended:1/m);
  await app.json('kill', id, '--only', '2');
  await expect(button(page, '1 killed')).toBeVisible();
  onLab(`rm ${site.folder}/wait*`);
  await app.json('resume', id, '--only', '2,7-12', '--memory', '350M');
  await expect(button(page, '11 done')).toBeVisible({ timeout: 120_000 });
  await expect(page.getByRole('region', { name: 'Failures' })).toContainText('singular matrix');
  await button(page, 'Resume 1 failed').click();
  await expect(button(page, '12 done')).toBeVisible();
  await expect.poll(() => suite.client('--get_state')).toMatch(/^suite .*state:complete/m);
  expect(site.lines(site, 'starts')).toHaveLength(14);
  // Accounting tells what was asked for, some time after the results.
  const { chunks } = await app.until(id, (run) => run.chunks.every(({ attempts }) => attempts.at(-1).memoryBytes));
  expect(chunks[1].attempts.at(-1).memoryBytes).toBe(350 * 2 ** 20);

  const { results } = await app.json('collect', id, '--remove');
  expect(runProgram('Rscript', ['-e', `cat(readRDS("${results[1].path}")$mean[2, ])`], { encoding: 'utf8' })).toBe(
    '21 22 23 24 25 26',
  );
  expect(suite.client('--suites')).not.toContain('STARTR');
});
