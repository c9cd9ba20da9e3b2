import { readFileSync, writeFileSync } from 'node:fs';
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
  await expect(page.getByRole('list', { name: 'Gaps' })).toHaveText(/Chunk x=2 has failed/);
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

const tables = (more = {}) => ({
  name: 'tables',
  axes: { n: { count: 2 } },
  command: `printf 'v\\n%s\\n' $CHUNK_N >"$CHUNK_OUT/t.csv"`,
  outputs: { table: 't.csv' },
  ...more,
});

test('after a partial merge and a resume, the tab offers the whole one and no rerun', async ({ page, app }) => {
  const command = `[ $CHUNK_N.$CHUNK_ATTEMPT != 2.1 ]; ${tables().command}`;
  const id = await visit(page, app, tables({ command }), '?tab=outputs');
  const collecting = page.getByRole('region', { name: 'Collecting' });
  await app.rested(id);
  await button(collecting, 'Merge what there is').click();
  await expect(collecting).toContainText('Merged, with gaps.');
  await button(collecting, 'Collect again').click();
  await expect(collecting).toContainText('No result was written');
  await expect(button(page, 'Download')).toBeEnabled();

  await app.json('resume', id);
  await expect(collecting).toContainText('The missing chunks are done.');
  await expect(collecting).not.toContainText('has failed');
  await expect(collecting.getByRole('button')).toHaveText(['Collect again']);
  await button(collecting, 'Collect again').click();
  await expect(collecting).toContainText('Merged, with every chunk checked.');
});

test('chunks that do not fit are offered no rerun', async ({ page, app }) => {
  const command = `printf 'v%s\\n1\\n' $CHUNK_N >"$CHUNK_OUT/t.csv"`;
  await visit(page, app, tables({ command }), '?tab=outputs');
  await button(page, 'Collect').click();
  await expect(page.getByRole('list', { name: 'Gaps' })).toContainText('Give every chunk the same columns');
  await expect(button(page, 'Run them again, then collect')).toHaveCount(0);
});

test('a result that was edited is replaced, or its chunks deleted, only once that is confirmed', async ({
  page,
  app,
}) => {
  const id = await visit(page, app, tables(), '?tab=outputs');
  const [{ path }] = (await app.json('collect', id)).results;
  writeFileSync(path, 'n,v\n1,8\n2,9\n');
  await page.reload();
  await expect(button(page, 'Download')).toBeDisabled();

  await button(page, 'More actions').click();
  await page.getByRole('menuitem', { name: 'Remove the run…' }).click();
  await page.getByRole('checkbox').check();
  await expect(page.getByRole('dialog')).toContainText('no longer holds what this run merged');
  await expect(button(page, 'Remove, and lose them')).toBeVisible();
  await expectAccessible(page);
  await button(page, 'Cancel').click();

  await button(page, 'Collect again').click();
  await button(page, 'Replace it…').click();
  expect(readFileSync(path, 'utf8')).toBe('n,v\n1,8\n2,9\n');
  await button(page.getByRole('alertdialog'), 'Replace').click();
  await expect(page.getByText('Merged, with every chunk checked.')).toBeVisible();
  expect(readFileSync(path, 'utf8')).toBe('n,v\n1,1\n2,2\n');
});

test('a run with only keep outputs lists their files', async ({ page, app }) => {
  await visit(page, app, tables({ outputs: { big: { file: 't.csv', keep: '~/kept/{n}.csv' } } }), '?tab=outputs');
  await expect(page.getByRole('row')).toHaveText([/Chunk/, /kept\/1.csv4 B/, /kept\/2.csv4 B/]);
  await expectAccessible(page);
});
