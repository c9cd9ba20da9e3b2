import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, type Page } from '@playwright/test';
import { stringify } from 'yaml';
import { waitFor } from '../support/dashboard';
import { button, expectAccessible, panel, test, visit } from '../support/page';
import { runProgram } from '../support/programs';
import { webhookReceiver } from '../support/receiver';

const part = (page: Page, name: string) => page.getByRole('region', { name, exact: true });

/** Opens a report with the network off, and gives the requests that it then makes. */
async function openOffline(page: Page, file: string) {
  await page.context().setOffline(true);
  const url = pathToFileURL(file).href;
  await page.goto('about:blank');
  const requests: string[] = [];
  page.on(
    'request',
    (request) => request.url() === url || /^(?:data|blob):/.test(request.url()) || requests.push(request.url()),
  );
  await page.goto(url);
  return requests;
}

/** Whatever a component asks for and the report lacks is an error in the console, which fails the test. */
async function useEveryControl(page: Page) {
  await expect(page.getByText(/^Loading|^Could not load|^not loaded/)).toHaveCount(0);
  await expect(page.getByRole('button', { name: /^(?:Resume|Correct|Kill|Hold|Skip|Run again|Apply)/ })).toHaveCount(0);
  await expect(page.locator('a:not([href^="#"])')).toHaveCount(0);
  await page.evaluate(async () => {
    const drawn = () => new Promise(requestAnimationFrame);
    for (const select of document.querySelectorAll('select')) {
      for (const { value } of [...select.options].reverse()) {
        select.value = value;
        select.dispatchEvent(new Event('change', { bubbles: true }));
        await drawn();
      }
    }
    for (const button of document.querySelectorAll('button')) {
      if (!button.ariaLabel?.startsWith('CSV')) button.click();
      await drawn();
    }
  });
  await expect(page.getByText(/^Loading|^Could not load|^not loaded/)).toHaveCount(0);
}

const markup = '</script><!--<img src=x onerror=alert(1)>$&';
const secrets = {
  wandb: '3f9a1c0de4b5a697887766554433',
  aws: 'wJalrXUtnFEMI/K7MDENG',
  flag: 'flag-0451-secret',
  password: 'hunter2222',
  webhook: 'hook-of-the-run',
  general: 'hook-of-the-home',
  command: 'word-of-the-command',
};
// It would load a picture and run a script, if it were let.
const svg = (
  site: string,
) => `<svg xmlns="http://www.w3.org/2000/svg" width="80" height="60"><rect width="80" height="60" fill="teal"/>
<image href="${site}/seen.png"/><script>console.error("a picture ran a script")</script></svg>`;

const sweep = (site: string) => ({
  name: 'sweep',
  axes: { lr: [0.1, 0.01], model: ['small', markup] },
  resources: { memory: '200M' },
  env: { WANDB_API_KEY: secrets.wandb, MAX_TOKENS: 4096 },
  notify: { webhook: `${site}/${secrets.webhook}`, command: `: ${secrets.command}` },
  setup: `export AWS_SECRET_ACCESS_KEY=${secrets.aws}`,
  command: `phase train
: --token=${secrets.flag} https://ann:${secrets.password}@example.org/data
for i in 1 2 3; do metric loss $((CHUNK_INDEX * 12 / i)); done
echo '${svg(site)}' >"$CHUNK_OUT/fit.svg"
[ $CHUNK_INDEX != 3 ] || { echo "Error: $WANDB_API_KEY and $AWS_SECRET_ACCESS_KEY cannot read $CHUNK_MODEL"; exit 1; }
[ $CHUNK_INDEX != 4 ] || { ${waitFor('go')}; }`,
  outputs: { fit: 'fit.svg' },
});

test('the report of a run that goes opens with no server and no network, and holds no secret', async ({
  page,
  app,
  closing,
}) => {
  const { url: site } = closing(await webhookReceiver());
  const clusters = { local: { slots: 8, poll: '300ms', filePoll: '200ms' } };
  app.write('home/config.yaml', stringify({ clusters, notify: { webhook: `${site}/${secrets.general}` } }));
  const id = await visit(page, app, sweep(site));
  await app.until(
    id,
    ({ counts, collection, chunks }) =>
      counts.failed === 1 && collection.fetched === 2 && chunks.every(({ attempts }) => attempts[0].metrics.loss),
  );
  const [download] = await Promise.all([page.waitForEvent('download'), button(page, 'Report').click()]);
  await expect(page.getByRole('status').filter({ hasText: 'Saved' })).toContainText('WANDB_API_KEY');
  const file = join(app.folder, download.suggestedFilename());
  await download.saveAs(file);
  const text = readFileSync(file, 'utf8');
  expect([...Object.values(secrets), app.server.token].filter((secret) => text.includes(secret))).toEqual([]);
  await page.goto('about:blank');
  await app.json('kill', id);
  await app.rested(id);
  await app.json('stop');

  await page.clock.install();
  const requests = await openOffline(page, file);
  await expect(page.getByRole('alert')).toContainText('The run was still going when this report was made');
  await expect(page.getByRole('group', { name: 'Filter by state' })).toHaveText(/2 done\s*1 failed\s*1 running/);
  await expect(part(page, 'Failures')).toContainText(`Error: ••••• and ••••• cannot read ${markup}`);
  await expect(part(page, 'Curves').getByRole('region', { name: 'loss' }).locator('canvas').first()).toBeVisible();
  await expect(part(page, 'Pictures').getByRole('img', { name: 'fit' })).toHaveCount(2);
  await expect(part(page, 'Timing').getByRole('row', { name: /^train/ })).toBeVisible();
  await expect(part(page, 'Cost')).toContainText(/core-(?:hours|minutes|seconds)/i);
  await expect(part(page, 'How it was started')).toContainText('WANDB_API_KEY: •••••\n  MAX_TOKENS: 4096');
  await expect(page.getByText(/^Masked:/)).toContainText('AWS_SECRET_ACCESS_KEY');

  // Read a day later, the chunk that ran has not run for a day.
  const timeline = part(page, 'Timing').getByRole('application', { name: 'Timeline' });
  const drawn = await timeline.textContent();
  await page.clock.fastForward(86_400_000);
  await expect(timeline).toHaveText(drawn);

  await button(part(page, 'Failures'), 'Show').click();
  await expect(panel(page)).toContainText(`lr 0.1 · model ${markup}`);
  await expect(panel(page)).toContainText(/loss\s*12/);
  await page.setViewportSize({ width: 390, height: 800 });
  await expect.poll(() => page.evaluate(() => document.documentElement.scrollWidth)).toBe(390);
  await expectAccessible(page);
  await useEveryControl(page);
  expect(requests).toEqual([]);
});

test('a run of steps, one step and an adopted run have reports', async ({ page, app }) => {
  const archive = join(import.meta.dirname, '../fixtures/batchtools/slurm-complete/registry.tar.gz');
  runProgram('tar', ['--no-same-owner', '-xzf', archive, '-C', app.folder]);
  const id = await app.submit({
    name: 'pipeline',
    axes: { sample: ['C01', 'C02'] },
    steps: { align: { command: 'true' }, call: { after: 'align', command: '[ $CHUNK_SAMPLE = C01 ]' } },
  });
  const adopted = await app.rested((await app.json('adopt', join(app.folder, 'registry'))).id);
  await app.rested(id);
  const [whole, step, registry] = await Promise.all(
    ['pipeline', 'pipeline/call', adopted.id].map((run) => app.json('report', run)),
  );

  await openOffline(page, whole.file);
  await expect(page.getByRole('list', { name: 'Critical chain' })).toContainText(/align.*call/);
  await expect(part(page, 'Timing of align').getByRole('table')).toBeVisible();
  await button(part(page, 'Failures'), 'Show').click();
  await expect(panel(page)).toContainText('call · sample C02');
  await expect(part(page, 'Grid of call')).toBeInViewport();
  await part(page, 'Grid of align').getByLabel('Colour').selectOption('duration');
  await expect(part(page, 'Grid of call').getByLabel('Colour')).toHaveValue('');
  await useEveryControl(page);

  await openOffline(page, step.file);
  await expect(page.getByRole('heading', { level: 1 })).toHaveText('pipeline/call');
  await expect(page.getByRole('group', { name: 'Filter by state' })).toHaveText(/1 done\s*1 failed/);
  await expect(part(page, 'Timing').getByRole('table')).toBeVisible();
  await useEveryControl(page);

  await openOffline(page, registry.file);
  await expect(part(page, 'Grid').getByRole('application')).toHaveAccessibleName(
    new RegExp(`${adopted.counts.done} done`),
  );
  await expect(part(page, 'How it was started')).toContainText('no run file');
  await useEveryControl(page);
});
