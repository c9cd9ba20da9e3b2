import { once } from 'node:events';
import { readFileSync, rmSync, truncateSync } from 'node:fs';
import { createServer } from 'node:http';
import { expect, type Locator } from '@playwright/test';
import { open, waitFor } from '../support/dashboard';
import { button, expectAccessible, group, panel, tab, test, visit } from '../support/page';
import { drawPictures } from '../support/pictures';

const sheet = (page) => page.getByRole('application', { name: /^Pictures of/ });
const tile = (page, name) => sheet(page).getByTitle(name, { exact: true });

/** The strongest colour in the corner of a picture, as the browser draws it. */
const expectColour = (within: Locator, colour: string) =>
  expect
    .poll(() =>
      within.getByRole('img').evaluate(async (image: HTMLImageElement) => {
        await image.decode();
        const context = new OffscreenCanvas(8, 8).getContext('2d');
        context.drawImage(image, 0, 0);
        const [red, green, blue] = context.getImageData(4, 4, 1, 1).data;
        return Object.entries({ red, green, blue }).flatMap(([name, strength]) => (strength > 200 ? name : []));
      }),
    )
    .toEqual([colour]);

test('the sheet fills in along the axes, is walked by keys, and shows a rerun’s new picture', async ({ page, app }) => {
  drawPictures(app.folder, 'red', 'blue', 'green');
  const id = await visit(
    page,
    app,
    {
      name: 'sweep',
      axes: { colour: ['red', 'blue'], seed: [7, 8] },
      command: `cd "$CHUNK_OUT"; colour=$CHUNK_COLOUR
case $CHUNK_INDEX.$CHUNK_ATTEMPT in 2.1) ${waitFor('go')} ;; 4.1) exit 1 ;; 1.2) colour=green; ${waitFor('again')} ;; esac
for kind in png jpg svg; do cp "${app.folder}/$colour.$kind" a.$kind; done; echo '{"loss":{"best":0.50}}' >a.json; seq 20000 >a.txt`,
      outputs: {
        ...{ plot: 'a.png', photo: 'a.jpg', scores: 'a.json', notes: 'a.txt' },
        drawing: { file: 'a.svg', keep: '~/kept/{colour}{seed}.svg' },
      },
    },
    '?tab=pictures',
  );
  const [first, right, below] = ['red · seed 7', 'blue · seed 7', 'red · seed 8'].map((at) =>
    tile(page, `colour ${at}`),
  );
  await expectColour(first, 'red');
  await expect(right).toContainText('running');
  await expect(tile(page, 'colour blue · seed 8')).toContainText('exited with an error');
  open(await app.run(id), 'go');
  await expectColour(right, 'blue');
  const [a, b, c] = await Promise.all([first, right, below].map((one) => one.boundingBox()));
  expect([b.y === a.y && b.x > a.x, c.x === a.x && c.y > a.y]).toEqual([true, true]);
  for (const output of ['photo', 'drawing', 'plot']) {
    await page.getByRole('combobox', { name: 'Output' }).selectOption(output);
    await expect(right.getByRole('img', { name: output })).toBeVisible();
    await expectColour(right, 'blue');
  }

  await page.getByRole('combobox', { name: 'Size' }).press('Tab');
  await expect(first).toBeFocused();
  await page.keyboard.press('ArrowDown');
  await expect(below).toBeFocused();
  await page.keyboard.press('Space');
  await expectColour(page.getByRole('dialog', { name: /colour red · seed 8/ }), 'red');
  await page.keyboard.press('ArrowUp');
  await page.keyboard.press('ArrowRight');
  await expectColour(page.getByRole('dialog', { name: /colour blue · seed 7/ }), 'blue');
  await page.keyboard.press('Escape');
  await expect(right).toBeFocused();
  await page.keyboard.press('Enter');
  await expect(panel(page).getByRole('heading')).toHaveText('colour blue · seed 7');
  await page.keyboard.press('ArrowLeft');
  await expect(panel(page).getByRole('heading')).toHaveText('colour red · seed 7');
  await expectColour(button(panel(page), 'drawing'), 'red');
  await expect(group(page, 'Text of scores')).toHaveText('{ "loss": { "best": 0.50 } }');
  await expect(panel(page)).toContainText('Only the first 64 kB are shown');
  await expectAccessible(page);

  await app.json('resume', id, '--only', '1', '--redo');
  await expect(first).toContainText('running');
  await expect(panel(page).getByRole('img', { name: /plot|drawing/ })).toHaveCount(0);
  open(await app.run(id), 'again');
  await expectColour(first, 'green');
  await expectColour(button(panel(page), 'drawing'), 'green');

  const fourth = await page.getByRole('tab').nth(3).textContent();
  await page.keyboard.press('1');
  await expect(tab(page, 'Grid')).toHaveAttribute('aria-selected', 'true');
  await page.keyboard.press('4');
  await expect(tab(page, fourth)).toHaveAttribute('aria-selected', 'true');
});

test('what a job wrote runs no script and loads nothing, also in a tab of its own', async ({ page, app, closing }) => {
  const heard: string[] = [];
  const listener = closing(createServer((request, response) => (heard.push(request.url), response.end())));
  await once(listener.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${listener.address().port}`;
  const script = `console.log('ran'); fetch('${url}/script')`;
  const svg = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 40 30" onload="${script}">
<style>@import url(${url}/style);</style><rect width="40" height="30" fill="red"/><script>${script}</script>
<image x="20" width="9" height="9" href="${url}/image"/>
<foreignObject x="30" width="9" height="9"><img xmlns="http://www.w3.org/1999/xhtml" src="${url}/foreign" onerror="${script}"/></foreignObject></svg>`;
  const hostile = app.write('script', svg);
  app.write('html', `<!doctype html><html><script>${script}</script></html>`);
  app.write('cut', svg.slice(0, -20));
  truncateSync(app.write('huge', ''), 17 * 2 ** 20);
  const said: string[] = [];
  page.context().on('console', (message) => said.push(message.text()));
  await visit(
    page,
    app,
    {
      name: 'hostile',
      axes: { file: ['script', 'html', 'cut', 'huge'] },
      command: `cp "${app.folder}/$CHUNK_FILE" "$CHUNK_OUT/a.png"`,
      outputs: { plot: 'a.png' },
    },
    '?tab=pictures',
  );
  await expect(tile(page, 'file html').getByTitle('is not a PNG, JPEG or SVG')).toHaveText('damaged');
  await expect(tile(page, 'file cut')).toContainText('damaged');
  await expect(tile(page, 'file huge')).toContainText('too large');
  await tile(page, 'file huge').click();
  await expect(panel(page)).toContainText('It has 17 MB, and a picture is shown up to 16 MB.');
  await expectColour(tile(page, 'file script'), 'red');

  const src = await tile(page, 'file script').getByRole('img').getAttribute('src');
  expect(src).not.toContain(app.server.token);
  const own = await page.context().newPage();
  await own.goto(src);
  expect(await own.evaluate(() => [origin, document.documentElement.localName])).toEqual(['null', 'svg']);
  expect([heard, said.filter((text) => text === 'ran')]).toEqual([[], []]);

  // Opened as it was written, the same file does all of that.
  await own.goto(`file://${app.write('script.svg', readFileSync(hostile))}`);
  await expect.poll(() => [...new Set(heard)].sort()).toEqual(['/foreign', '/image', '/script', '/style']);
  expect(said).toContain('ran');
  await own.close();
});

test('of 100,000 chunks, only those in view are drawn and loaded', async ({ page, app }) => {
  app.write(
    'a.svg',
    '<svg xmlns="http://www.w3.org/2000/svg" width="40" height="30"><rect width="40" height="30" fill="blue"/></svg>',
  );
  const asked = new Set<string>();
  page.on('request', (request) => asked.add(/chunks\/(\d+)\/outputs/.exec(request.url())?.[1]));
  const runFile = {
    name: 'many',
    axes: { n: { count: 100_000 } },
    command: `cp "${app.folder}/a.svg" "$CHUNK_OUT"`,
    outputs: { plot: 'a.svg' },
  };
  const id = await app.submit(runFile, '--only', '1,100000');
  // At this size, the sheet is taller than a browser lays out.
  await page.goto(await app.address(`/runs/${id}?tab=pictures&size=large`));
  await expectColour(tile(page, 'n 1'), 'blue');
  await expect(tile(page, 'n 2')).toContainText('held');
  expect(asked.has('100000')).toBe(false);
  await sheet(page).scrollIntoViewIfNeeded();
  await sheet(page).evaluate((scroller) => scroller.scrollTo(0, scroller.scrollHeight));
  await expectColour(tile(page, 'n 100000'), 'blue');
  await expect(tile(page, 'n 100000')).toBeInViewport();
  expect(await sheet(page).getByRole('button').count()).toBeLessThan(20);
});

test('a slice is chosen and read, and a deleted result says so', { tag: '@absent' }, async ({ page, app }) => {
  const script = `import netCDF4, numpy as np
with netCDF4.Dataset('a.nc', 'w') as file:
    for name, values in {'level': [850, 500], 'lat': [-10, 0, 10], 'lon': [.1, .2, .3, .4]}.items():
        file.createDimension(name, len(values)); file.createVariable(name, 'f4', name)[:] = values
    file.createVariable('tas', 'f4', ('level', 'lat', 'lon'))[:] = np.arange(24).reshape(2, 3, 4) + .1; file['tas'].units = 'K'
    file.createVariable('count', 'i4', ('lat', 'lon'))[:] = 2 ** 24 + np.arange(12).reshape(3, 4)`;
  const command = `cd "$CHUNK_OUT"; /usr/bin/python3 "${app.write('make.py', script)}"`;
  const id = await visit(page, app, { name: 'field', command, outputs: { field: 'a.nc' } }, '?tab=pictures');
  await expect(tab(page, 'Grid')).toHaveAttribute('aria-selected', 'true');
  await expect(tab(page, 'Pictures')).toHaveCount(0);
  const [{ path }] = (await app.json('collect', id)).results;
  await tab(page, 'Outputs').click();
  const map = page.getByRole('application', { name: /^Values of/ });
  const figure = page.getByRole('figure');
  await map.hover({ position: { x: 2, y: 2 } });
  await expect(figure).toContainText('8.1 K at lon 0.1 · lat 10');
  await page.mouse.move(0, 0);
  await page.getByRole('slider', { name: 'level' }).press('ArrowRight');
  await expect(page.getByRole('slider', { name: 'level' })).toHaveAttribute('aria-valuetext', '500');
  for (const key of ['Tab', 'ArrowRight', 'ArrowRight', 'ArrowDown']) await page.keyboard.press(key);
  await expect(figure).toContainText('17.1 K at lon 0.2 · lat 0');
  await expectAccessible(page);
  await page.getByRole('combobox', { name: 'Variable' }).selectOption('count');
  await expect(page.getByRole('img', { name: 'count: 4 lon across, 3 lat down' })).toBeVisible();
  await page.getByRole('combobox', { name: 'Across' }).selectOption('lat');
  await expect(page.getByRole('img', { name: 'count: 3 lat across, 4 lon down' })).toBeVisible();
  await map.focus();
  for (const key of ['ArrowLeft', 'Shift+ArrowLeft', 'Shift+ArrowDown']) await page.keyboard.press(key);
  await expect(figure).toContainText('16777219 at lat -10 · lon 0.4');

  rmSync(path);
  await button(page, 'Download').click();
  await expect(
    page.getByText(/Nothing was downloaded: .*field.nc has been moved or deleted.* Collect the run again/),
  ).toBeVisible();
  await expect(button(page, 'Download')).toBeDisabled();
});
