import { expect } from '@playwright/test';
import { button, expectAccessible, tab, test, visit } from '../support/page';

test('40 failures of three kinds are three groups; a click mends one, and a correction another', async ({
  page,
  app,
}) => {
  const id = await visit(page, app, {
    ...{ name: 'triage', axes: { n: { count: 10 }, kind: ['fine', 'big', 'big2', 'typo', 'data'] } },
    ...{ resources: { memory: '60M' }, retry: { memory: [], holdAfter: 0 } },
    command: `case $CHUNK_KIND in
  big*) /usr/bin/python3 -c 'import time; kept = b"x" * (70 << 20); time.sleep(1)' ;;
  typo) ecoh "chunk $CHUNK_N" ;;
  data) echo "Error: cannot open /data/$CHUNK_N/in.nc at byte $RANDOM"; exit 1 ;;
esac`,
  });
  await app.rested(id);
  const groups = page.getByRole('region', { name: 'Failures' }).getByRole('listitem');
  await expect(groups).toHaveText([
    /20 ran out of memory.*all at kind big–big2/,
    /10 exited with 127.*all at kind typo.*ecoh/,
    /10 exited with 1.*cannot open/,
  ]);

  await button(groups.first(), 'Resume with 120 MB').click();
  await expect(button(page, '30 done')).toBeVisible();
  await button(groups.filter({ hasText: 'ecoh' }), 'Correct…').click();
  const editor = page.getByRole('textbox', { name: 'Run file' });
  await editor.fill((await editor.inputValue()).replace('ecoh', 'echo'));
  await expect(page.getByRole('dialog')).toContainText(/- +typo\) ecoh.*\+ +typo\) echo/s);
  await expectAccessible(page);
  await button(page, 'Correct and resume 10 chunks').click();
  await expect(button(page, '40 done')).toBeVisible();
  await expect(groups).toHaveText([/cannot open/]);
  await tab(page, 'Events').click();
  await expect(page.getByRole('list', { name: 'Events' })).toContainText('Corrected the run, as version 2');

  await button(groups, 'Show').click();
  await button(page.getByRole('group', { name: 'Chunk actions' }), 'More actions').click();
  await page.getByRole('menuitem', { name: 'Mark as done' }).click();
  await expect(button(page, '41 done')).toBeVisible();
});

test('a new run shows its mistakes in place, and its plan before anything is sent', { tag: '@refused' }, async ({
  page,
  app,
}) => {
  await page.goto(await app.address());
  await button(page, 'New run').click();
  await tab(page, 'Run file').click();
  const editor = page.getByRole('textbox', { name: 'Run file' });
  await expect(button(page, 'Start 12 chunks')).toBeEnabled();
  await editor.fill('name: typed\ncommand: "true"\nresources: {time: 90}');
  await expect(page.getByRole('main').getByRole('alert')).toContainText('Line 3: resources.time');
  await expect(button(page, 'Start the run')).toBeDisabled();
  await expectAccessible(page);

  await editor.fill('name: typed\ncommand: "true"\naxes: {n: {count: 5}}');
  await page.getByLabel('Try only').fill('1-2');
  await expect(page.getByText('wrapper.sh')).toBeVisible();
  expect(await app.api('/runs')).toEqual([]);
  await button(page, 'Start 2 chunks').click();
  await expect(button(page, '2 done')).toBeVisible();
  await expect(button(page, '3 held')).toBeVisible();
});
