import { readFileSync } from 'node:fs';
import { expect } from '@playwright/test';
import { open, waitFor } from '../support/dashboard';
import { button, expectAccessible, test, visit } from '../support/page';

test('the preview fills in, a gap is named and run again, and the result downloads', async ({ page, app }) => {
  const id = await visit(
    page,
    app,
    {
      ...{
        name: 'tiles',
        axes: { x: { size: 8, parts: 2 } },
        outputs: { image: { file: 'x.npy', along: { x: 1 } }, table: 't.csv' },
      },
      command: `cd "$CHUNK_OUT"; case $CHUNK_X.$CHUNK_ATTEMPT in 2.1) ${waitFor('go')}; exit 1 ;; esac
printf 'v\\n<b>%s</b>\\n' $CHUNK_X >t.csv; /usr/bin/python3 -c "import numpy; numpy.save('x.npy', numpy.eye(4))"`,
    },
    '?tab=outputs',
  );
  const painted = () =>
    page.getByRole('img', { name: 'image: 8 x across, 4 values down' }).evaluate(
      (canvas: HTMLCanvasElement) =>
        canvas
          .getContext('2d')
          .getImageData(0, 0, 8, 4)
          .data.filter((byte, i) => i % 4 === 3 && byte).length,
    );
  await expect.poll(painted).toBe(16);
  await expect(page.getByRole('cell', { name: '<b>1</b>' })).toBeVisible();

  await button(page, 'Collect').click();
  open(await app.run(id), 'go');
  await expect(page.getByRole('list', { name: 'Gaps' })).toHaveText(/Chunk 2 has failed/);
  await expectAccessible(page);
  await button(page, 'Run them again, then collect').click();
  await expect(page.getByText('Merged, with every chunk checked.')).toBeVisible();
  await expect.poll(painted).toBe(32);
  const [saved] = await Promise.all([page.waitForEvent('download'), button(page, 'Download').last().click()]);
  expect([saved.suggestedFilename(), readFileSync(await saved.path(), 'utf8')]).toEqual([
    'table.csv',
    'x,v\n1,<b>1</b>\n2,<b>2</b>\n',
  ]);

  await button(page, 'More actions').click();
  await page.getByRole('menuitem', { name: 'Remove the run…' }).click();
  await button(page, 'Remove').click();
  await expect(button(page, 'New run')).toBeVisible();
  await expect(page.getByText('tiles')).toHaveCount(0);
});

test('a collect that waits is cancelled, and can be asked for again', async ({ page, app }) => {
  const command = `${waitFor('go')}; printf 'v\\n1\\n' >"$CHUNK_OUT/t.csv"`;
  const id = await visit(page, app, { name: 'later', outputs: { table: 't.csv' }, command }, '?tab=outputs');
  const collecting = page.getByRole('region', { name: 'Collecting' });
  await button(collecting, 'Collect').click();
  await expect(collecting).toContainText('will be merged when the run ends');
  await button(collecting, 'Cancel').click();
  await expect(collecting).toContainText('Collecting was cancelled.');
  await expect(button(collecting, 'Cancel')).toHaveCount(0);

  open(await app.run(id), 'go');
  await app.rested(id);
  expect(await app.api(`/runs/${id}/collection?settle=true`)).toMatchObject({ state: 'failed', results: [] });
  await button(collecting, 'Collect').click();
  await expect(collecting).toContainText('Merged, with every chunk checked.');
  await expect(button(collecting, 'Cancel')).toHaveCount(0);
});
