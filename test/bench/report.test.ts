// The report of a run that has too much of everything.
import { appendFileSync, linkSync, mkdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { Cksum } from '../../server/formats/cksum';
import { report, seconds } from './measure';
import { openBrowser, paperRun } from './paper-run';

const total = 100_000;
const files = Array.from({ length: total / 10 }, (_, i) => `/archive/${'ScenarioMIP/EC-Earth3/'.repeat(8)}tos_${i}.nc`);
const dots = Array.from({ length: 900 }, (_, i) => `<circle cx="${(i * 37) % 400}" cy="${(i * i) % 300}" r="2"/>`);
const picture = Buffer.from(`<svg xmlns="http://www.w3.org/2000/svg" width="400" height="300">${dots.join('')}</svg>`);
const told = `output ${picture.length} ${new Cksum().update(picture).digest()} map\n`;
const word = (number) => [...String(number)].map((digit) => 'abcdefghij'[digit]).join('');

/** What the job would have written. Every third fails, in one of 500 ways, and every fiftieth has twelve curves. */
function work(slurm, job) {
  const { chunk, file } = job;
  if (chunk % 3 === 0) {
    writeFileSync(`${file('logs')}.log`, `Error: ${word(chunk % 500)} ${'is not what was expected, '.repeat(12)}\n`);
    return slurm.end(job, 'FAILED', 1);
  }
  const points = Array.from({ length: chunk % 50 === 1 ? 1200 : 0 }, (_, i) => {
    return `metric loss_${word(i % 12)} ${(1 + (chunk % 7) + Math.sin(i * chunk)) / (1 + i / 100)}\n`;
  });
  if (points.length > 0) writeFileSync(`${file('logs')}.metrics`, points.join(''));
  // A file can have only so many names.
  const original = join(slurm.site.folder, `${chunk % 4}.svg`);
  if (chunk <= 12) writeFileSync(original, picture);
  mkdirSync(file('out'));
  linkSync(original, join(file('out'), 'map.svg'));
  appendFileSync(file('status'), told);
  slurm.end(job, 'COMPLETED', 0);
}

test('the report of 100,000 chunks with long values, failures, curves and pictures', async () => {
  const { slurm, app, id, becomes } = await paperRun(
    { member: { count: 10 }, file: files },
    {},
    { outputs: { map: 'map.svg' }, fetch: 'later' },
  );
  while (slurm.ended.length < total) {
    slurm.start(1000);
    for (const job of slurm.running) work(slurm, job);
    await becomes(({ counts }) => counts.done + counts.failed >= slurm.ended.length - 4000);
    await pause(0);
  }
  await becomes(({ state }) => state === 'failed');

  let made;
  const making = await seconds(async () => (made = await app.json('report', id)));
  process.stdout.write(`${made.cuts.join('\n')}\n`);
  const page = await (await openBrowser()).newPage();
  const opening = await seconds(async () => {
    await page.goto(pathToFileURL(made.file).href);
    await page.getByRole('img', { name: 'map' }).first().waitFor();
  });
  report('The size of the report, against its limit', statSync(made.file).size / 1e6, 10, 1, 'MB');
  report('Opening it, against making it', opening, making);
  expect(await page.getByRole('group', { name: 'Filter by state' }).textContent()).toMatch(
    /66,667 done.*33,333 failed/,
  );
  expect(await page.getByRole('region', { name: 'loss_a' }).count()).toBe(1);
  expect(statSync(made.file).size).toBeLessThan(10_000_000);
});
