// How the costs of a run grow with its size.
import { setTimeout as pause } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { cpuSeconds, megabytes, report, seconds } from './measure';
import { openBrowser, openRun, paperRun } from './paper-run';

/** Finishes all but ten, which go on running. */
async function finish(count) {
  const { slurm, app, becomes } = await paperRun({ n: { count: count + 10 } }, { poll: '1s' });
  const time = await seconds(async () => {
    while (slurm.ended.length < count) {
      // As fast as the server keeps up.
      slurm.start(1000);
      slurm.finish(Math.min(1000, count - slurm.ended.length));
      await becomes(({ counts }) => counts.done >= slurm.ended.length - 4000 && counts.queued + counts.running > 0);
      await pause(0);
    }
    await becomes(({ counts }) => (slurm.start(10), counts.done === count && counts.running === 10));
  });
  const [work, memory] = [cpuSeconds(app.server.pid, false), megabytes(app.server.pid, 'VmHWM')];
  await app.cli('stop');
  return { time, work, memory };
}

test('10,000 and 100,000 chunks', async () => {
  const [some, many] = [await finish(10_000), await finish(100_000)];
  report('100,000 chunks against 10,000, from the first submission to the last end', many.time, some.time, 12);
  report("The same, in the server's CPU time", many.work, some.work, 12);
  report('The same, in its peak memory', many.memory, some.memory, 12, 'MB');
  expect(some.work).toBeGreaterThan(0);
});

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
