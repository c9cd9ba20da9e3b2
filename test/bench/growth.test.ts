// How the costs of a run grow with its size.
import { setTimeout as pause } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { cpuSeconds, megabytes, report, seconds } from './measure';
import { openBrowser, openRun, paperRun } from './paper-run';

/** `shown` is the time until all chunks show as done, and `time` until the scheduler has confirmed that too. */
async function finish(count) {
  const { slurm, app, becomes } = await paperRun({ n: { count } }, { poll: '1s' });
  const shown = await seconds(async () => {
    while (slurm.ended.length < count) {
      // As fast as the server keeps up.
      await becomes(({ counts }) => counts.done >= slurm.ended.length - 4000 && counts.queued + counts.running > 0);
      slurm.start(1000);
      slurm.finish(1000);
      await pause(0);
    }
    await becomes(({ counts }) => counts.done === count);
  });
  const time = shown + (await seconds(() => becomes(({ state }) => state === 'done')));
  const [work, memory] = [cpuSeconds(app.server.pid, false), megabytes(app.server.pid, 'VmHWM')];
  // Each job has held one core for one second, and none was submitted twice.
  await becomes(({ usage }) => usage.coreSeconds === count);
  expect([slurm.ended.length, slurm.arrays.size]).toEqual([count, count / 1000]);
  await app.cli('stop');
  return { shown, time, work, memory };
}

async function compare(fewer, more) {
  const [some, many] = [await finish(fewer), await finish(more)];
  const sizes = [more, fewer].map((count) => count.toLocaleString('en')).join(' chunks against ');
  report(`${sizes}, from the first submission until all show as done`, many.shown, some.shown, 12);
  report("The same, until the run's end", many.time, some.time, 12);
  report("The same, in the server's CPU time", many.work, some.work, 12);
  report('The same, in its peak memory', many.memory, some.memory, 12, 'MB');
}

test('10,000 and 100,000 chunks', () => compare(10_000, 100_000));

test('a million chunks run to their end', () => compare(100_000, 1_000_000));

test('a run at the limit of 1,000,000 chunks opens', async () => {
  const browser = await openBrowser();
  const paints = [];
  for (const count of [100, 1000]) {
    const { app, id, becomes } = await paperRun({ a: { count: 1000 }, b: { count } }, { maxQueued: 5000 });
    await becomes(({ counts }) => counts.queued === 5000);
    await app.polls(1, 'lab');
    const { page, seconds: painted } = await openRun(await browser.newContext(), app, id);
    await page.getByRole('button', { name: `${(1000 * count - 5000).toLocaleString('en')} waiting` }).waitFor();
    await page.close();
    paints.push(painted);
  }
  report('The grid of 1,000,000 chunks painted, against that of 100,000', paints[1], paints[0]);
});
