import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { dashboard } from '../support/fixtures';
import { until } from '../support/until';

test('a report replaces an earlier one, and nothing else', async () => {
  const app = dashboard();
  const id = await app.submit({ name: 'sea ice', command: 'true' });
  await app.rested(id);
  const first = await app.json('report', 'sea ice');
  expect(first).toMatchObject({ file: join(app.folder, `sea-ice-${id}-report.html`), isGoing: false, masked: [] });
  // A run may add 8 MB to the page's own code and fonts.
  expect(first.bytes).toBeLessThan(1_900_000);
  const second = await app.json('report', id, '--out', first.file);
  const written = readFileSync(first.file);
  expect([written.length, written.includes(second.madeAt)]).toEqual([second.bytes, true]);

  const thesis = app.write('thesis.html', '<!doctype html><p>Three years');
  const refusals = await Promise.all(
    [thesis, 'nowhere/report.html', 'home'].map((out) => app.cli('report', id, '--out', out)),
  );
  expect(refusals).toMatchObject([
    { code: 2, stderr: expect.stringContaining('is no report') },
    { code: 2, stderr: expect.stringContaining('There is no folder') },
    { code: 2, stderr: expect.stringContaining('is a folder') },
  ]);
  expect(readFileSync(thesis, 'utf8')).toBe('<!doctype html><p>Three years');
  expect(readdirSync(app.folder).filter((name) => name.includes('report'))).toHaveLength(1);
});

test('100,000 long values and large pictures stay under 10 MB, and each cut is stated', async () => {
  const app = dashboard();
  const paths = Array.from(
    { length: 100_000 },
    (_, i) => `/archive/cmip6/ScenarioMIP/EC-Earth3/ssp585/Omon/tos_${i}.nc`,
  );
  app.write('files.csv', `path\n${paths.join('\n')}\n`);
  const id = await app.submit(
    {
      name: 'large',
      table: 'files.csv',
      command: `printf '<svg xmlns="http://www.w3.org/2000/svg">%1200000s</svg>' >"$CHUNK_OUT/map.svg"`,
      outputs: { map: 'map.svg' },
    },
    '--only',
    '1-8',
  );
  await until(
    () => app.api(`/runs/${id}`),
    ({ collection }) => collection.fetched === 8,
  );
  const { file, cuts } = await app.json('report', id);
  expect(readFileSync(file).length).toBeLessThan(10_000_000);
  expect(cuts).toEqual([
    expect.stringMatching(/^grid: The 100,000 values of \w+ would take too much room/),
    expect.stringMatching(/^grid: It can be coloured by 2 of \d figures/),
    'pictures: map: 4 of 8 pictures, spread over the run.',
  ]);
});

test('secrets that a correction replaced are masked in the failures from before it', async () => {
  const app = dashboard();
  const version = (age: string) => ({
    name: 'corrected',
    axes: { site: ['north', 'south'] },
    env: { API_TOKEN: `${age}-env-4711` },
    setup: `export DB_PW=${age}-setup-4711`,
    command: 'echo "Error: refused $API_TOKEN, $DB_PW"; [ $CHUNK_SITE = south ]',
  });
  const id = await app.submit(version('old'), '--only', '1');
  await app.rested(id);
  await app.json('resume', id, '--only', '2', '--update', app.write('new.yaml', JSON.stringify(version('new'))));
  const html = readFileSync((await app.json('report', id)).file, 'utf8');
  expect(html.match(/Error: refused [^$"]+"/g)).toEqual(['Error: refused •••••, •••••"']);
  expect(html.match(/\w+-\w+-4711/g)).toBeNull();
});
