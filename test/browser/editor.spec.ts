// Correcting a run and starting one: what is typed is kept, is what is asked for, and is sent once.
import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, type Page } from '@playwright/test';
import { open, waitFor } from '../support/dashboard';
import { button, expectAccessible, group, tab, test, visit } from '../support/page';
import { runProgram } from '../support/programs';
import { until } from '../support/until';

const editorOf = (page: Page) => page.getByRole('textbox', { name: 'Run file' });
const link = (page: Page, name: string) => page.getByRole('link', { name, exact: true });

async function replace(page: Page, from: string, to: string) {
  await editorOf(page).fill((await editorOf(page).inputValue()).replace(from, to));
}

async function chooseAction(page: Page, actions: string, item: string) {
  await button(group(page, actions), 'More actions').click();
  await page.getByRole('menuitem', { name: item }).click();
}

test('a correction outlasts all that happens while it is typed, and changes only what it says', {
  tag: '@refused',
}, async ({ page, app }) => {
  app.configure({ local: { slots: 2, poll: '300ms', filePoll: '200ms' }, south: { scheduler: 'local' } });
  const command = `case $CHUNK_N in 2) ;; [13]) ${waitFor('go')} ;; *) ${waitFor('rest')} ;; esac\necoh`;
  const id = await visit(page, app, { name: 'typo', axes: { n: { count: 7 } }, retry: { holdAfter: 3 }, command });
  await app.api(`/runs/${id}/throttle`, { maxRunning: 6 });
  await button(page, 'Correct…').click();
  await replace(page, 'ecoh', 'echo');
  const run = await app.run(id);
  open(run, 'go');
  await app.until(id, ({ guarded, pending }) => guarded && pending === 0);
  open(run, 'rest');
  await app.rested(id);
  const apply = button(page, 'Correct and resume 7 chunks');
  await expect(apply).toBeEnabled();
  await expect(page.getByLabel(/Also release/)).toBeChecked();

  await page.keyboard.press('Escape');
  await expect(page.getByRole('dialog')).toHaveCount(0);
  await page.reload();
  await button(page, 'Correct…').click();
  await expect(editorOf(page)).toHaveValue(/echo/);
  await replace(page, 'name:', 'cluster: south\nname:');
  await expect(page.getByRole('dialog')).toContainText('Line 1: cluster: this run is on local');
  await expect(apply).toBeDisabled();
  await replace(page, 'cluster: south\n', '');

  await expect(apply).toBeEnabled();
  await page.route('**/resume', (route) => route.abort('connectionreset'), { times: 1 });
  await apply.click();
  await expect(page.getByRole('dialog').getByRole('alert')).toContainText('does not answer');
  await page.getByLabel(/Also save it to/).check();
  await apply.click();
  await expect(page.getByText(/The run is corrected.*Saved to/)).toBeVisible();
  expect(await app.rested(id)).toMatchObject({ state: 'done', maxRunning: 6 });
  expect(readFileSync(join(app.folder, 'run.yaml'), 'utf8')).toContain('  echo');
});

test('the time that is typed after a time-out is asked for, and the result is then a click away', {
  tag: '@refused',
}, async ({ page, app }) => {
  const command = `${waitFor('go')}; printf 'x\\n1\\n' >"$CHUNK_OUT/x.csv"`;
  const id = await visit(page, app, { name: 'slow', command, resources: { time: '1s' }, outputs: { x: 'x.csv' } });
  await button(page, 'Correct…').click();
  open(await app.run(id), 'go');
  await replace(page, 'time: 1s', `time: 10m\n${'# a long file\n'.repeat(60)}  `);
  await page.keyboard.press('ControlOrMeta+End');
  await page.keyboard.type('maxr');
  await expect(page.getByRole('option')).toHaveText(/maxRunning/);
  await page.keyboard.press('Escape');
  await expect(page.getByRole('option')).toHaveCount(0);
  await page.keyboard.press('Control+Space');
  await expectAccessible(page);
  await page.keyboard.press('Enter');
  await page.keyboard.type('3');
  await expect(page.getByRole('region', { name: 'Changes' })).toContainText('maxRunning: none → 3');
  await expect(button(page, 'Correct and resume 1 chunk')).toBeInViewport();
  await button(page, 'Correct and resume 1 chunk').click();

  await button(page, 'Collect the results').click();
  expect((await app.run(id)).chunks[0].attempts.slice(-2)).toMatchObject([
    { cause: 'time', timeSeconds: 1 },
    { state: 'done', timeSeconds: 600 },
  ]);
  const buttons = group(page, 'Run actions').getByRole('button');
  await expect(buttons).toHaveText(['Report', 'See the results', 'Download the result', '']);
  const download = page.waitForEvent('download');
  await button(page, 'Download the result').click();
  expect(readFileSync(await (await download).path(), 'utf8')).toBe('x\n1\n');
});

test('a new run is kept until it is started, once, and its page waits for a server that is down', {
  tag: '@refused',
}, async ({ page, app }) => {
  await app.serveApart();
  const { port } = new URL(app.server.url);
  await page.goto(await app.address('/runs/new?from=file'));
  const text = `name: kept\ncommand: "true"\n${'# a long file\n'.repeat(60)}`;
  await editorOf(page).fill(`${text}notify: {webhook: http://127.0.0.1:1/secret}`);
  await page.keyboard.press('Tab');
  await expect(page.getByLabel('Folder')).toBeFocused();
  await page.getByLabel('Start from').selectOption('A range of years');
  await button(page, 'Bring back what you typed').click();

  await app.killServer();
  await expect(page.getByText('this page may be old')).toBeVisible();
  await link(page, 'Runs').click();
  await expect(page.getByText('The page that you asked for opens then.')).toBeVisible();
  await expect(editorOf(page)).toBeVisible();
  app.spawn('serve', '--no-open', '--port', port);
  await button(page, 'New run').click();
  await expect(editorOf(page)).toHaveValue(/kept.*secret/s);
  expect(await page.evaluate(() => JSON.stringify([sessionStorage, localStorage]))).not.toContain('secret');
  await page.reload();
  await expect(editorOf(page)).toHaveValue(`${text}notify: {webhook: hidden-as-in-draft}`);

  await tab(page, 'Batch script').click();
  await page
    .getByLabel('Script', { exact: true })
    .fill(`${app.write('job.sh', `#!/bin/bash\n${'#\n'.repeat(60)}true`)} `);
  await expect(button(page, 'Start 1 chunk')).toBeInViewport();
  // The first request arrives twice, and its answer is lost.
  const twice = (route) => Promise.all([route.fetch(), route.fetch()]).then(() => route.abort('connectionreset'));
  await page.route('**/api/runs', twice, { times: 1 });
  await button(page, 'Start 1 chunk').click();
  await expect(page.getByText('Start it again with the command')).toBeVisible();
  await button(page, 'Start 1 chunk').dblclick();
  await expect(button(page, '1 done')).toBeVisible();
  expect(await app.api('/runs')).toHaveLength(1);
});

test('marking done warns of a missing output, an active run is removed, and two registries get two names', {
  tag: '@absent',
}, async ({ page, app }) => {
  const command = `[ $CHUNK_N = 1 ] && exit 1; echo $$ >'${app.folder}/pid'; ${waitFor('go')}`;
  const file = { name: 'active', axes: { n: { count: 2 } }, command, outputs: { x: 'x.csv' } };
  const id = await visit(page, app, file, '?chunk=1');
  await app.until(
    id,
    ({ counts, chunks }) => counts.running === 1 && chunks[0].attempts[0]?.provisional === false && counts.failed === 1,
  );
  await chooseAction(page, 'Chunk actions', 'Mark as done');
  await expect(page.getByRole('dialog')).toContainText('There is no x.csv of chunk n=1');
  await button(page, 'Mark as done anyway').click();
  await expect(button(page, '1 done')).toBeVisible();

  await chooseAction(page, 'Run actions', 'Change jobs at once…');
  await page.getByLabel('maxRunning').fill('17');
  await page.keyboard.press('Escape');
  await expect(button(group(page, 'Run actions'), 'More actions')).toBeFocused();
  await chooseAction(page, 'Run actions', 'Change jobs at once…');
  await expect(page.getByLabel('maxRunning')).toHaveValue('17');
  await button(page, 'Cancel').click();

  const pid = await until(
    () => existsSync(join(app.folder, 'pid')) && Number(readFileSync(join(app.folder, 'pid'), 'utf8')),
  );
  await chooseAction(page, 'Run actions', 'Remove the run…');
  await expect(page.getByRole('dialog')).toContainText('The work on 1 started chunk is lost.');
  await button(page, 'Kill and remove').click();
  await expect(page.getByText('No runs yet')).toBeVisible();
  expect(() => process.kill(pid, 0)).toThrow('ESRCH');

  const archive = join(import.meta.dirname, '../fixtures/batchtools/slurm-midrun/registry.tar.gz');
  for (const [project, name] of [
    ['wheat', 'registry'],
    ['maize', 'maize-registry'],
  ]) {
    mkdirSync(join(app.folder, project));
    runProgram('tar', ['--no-same-owner', '-xzf', archive, '-C', join(app.folder, project)]);
    await link(page, 'Runs').click();
    await button(page, 'Adopt a run').click();
    await page.getByLabel('Folder', { exact: false }).first().fill(`${app.folder}/${project}/registry `);
    await button(page, 'Adopt').click();
    await expect(page.getByRole('heading', { level: 1 })).toHaveText(name);
  }
});
