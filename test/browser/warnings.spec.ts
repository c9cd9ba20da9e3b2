import { expect } from '@playwright/test';
import { button, expectAccessible, expectStates, test } from '../support/page';

const runFile = (command) => `name: align\naxes:\n  sample: [A, B]\ncommand: ${command}\n`;
const advice = /command: \{sample\} is not filled in.*\$\{CHUNK_SAMPLE\}/;

test('a run file that cannot do what it says is warned of wherever it is given', { tag: '@refused' }, async ({
  page,
  app,
}) => {
  const file = app.write('run.yaml', runFile('ls {sample}'));
  const warned = { stderr: expect.stringMatching(advice), code: 0 };
  const inJson = async (...args) => {
    const answer = await app.cli(...args, '--json');
    expect(answer).toMatchObject(warned);
    expect(JSON.parse(answer.stdout).warnings).toEqual([expect.stringMatching(advice)]);
    return JSON.parse(answer.stdout);
  };
  await inJson('submit', file, '--dry-run');
  const { id } = await inJson('submit', file);
  await expectStates(app, id, 'failed failed');
  app.write('run.yaml', runFile('ls -l {sample}'));
  await inJson('resume', id, '--update');

  const warning = page.getByRole('alert').filter({ hasText: advice });
  await page.goto(await app.address('/runs/new?from=file'));
  await page.getByRole('textbox', { name: 'Run file' }).fill(runFile('ls {sample}'));
  await expect(warning).toContainText('Line 4');
  await expect(button(page, 'Start 2 chunks')).toBeEnabled();
  await expectAccessible(page);

  await app.rested(id);
  await page.goto(await app.address(`/runs/${id}`));
  await page
    .getByRole('button', { name: /^Correct/ })
    .first()
    .click();
  await expect(page.getByRole('dialog').locator(warning)).toBeVisible();
  await page.getByLabel('Run file').fill(runFile('echo "$CHUNK_SAMPLE"'));
  await expect(warning).toBeHidden();

  // In a long file, the dialog's buttons stay in view, and do not cover an error.
  await page.getByLabel('Run file').fill(`${runFile('ls')}${'\n'.repeat(80)}nmae: x`);
  const error = page.getByRole('alert').filter({ hasText: 'unknown key' });
  await expect(error).toBeVisible();
  await page.getByRole('dialog').evaluate((dialog) => dialog.scrollTo(0, 0));
  await expect(button(page, 'Cancel')).toBeInViewport();
  const { y, height } = await error.boundingBox();
  expect(y + height).toBeLessThan((await button(page, 'Cancel').boundingBox()).y);
});
