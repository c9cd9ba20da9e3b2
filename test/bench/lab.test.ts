// What chunkwatch adds to the real Slurm.
import { expect, test } from 'vitest';
import { closing, labDashboard } from '../support/fixtures';
import { onLab, Site } from '../support/lab';
import { until } from '../support/until';
import { race, report } from './measure';
import { openBrowser, openRun } from './paper-run';

const defaults = { poll: '60s', filePoll: '5s', fileLatency: '120s' };

test("from a job's last status line to its cell in the page", async () => {
  const { app, site } = labDashboard('slurm', defaults);
  const count = 12;
  // They end at all moments of the five seconds between two looks.
  const command = 'until [ -e go ]; do sleep 0.5; done; sleep $((CHUNK_N * 13 / 10)).$((CHUNK_N * 13 % 10))';
  const id = await app.submit({ name: 'latency', cluster: 'lab', axes: { n: { count } }, command });
  const { page } = await openRun(await (await openBrowser()).newContext(), app, id);
  await page.evaluate(() => {
    window.shown = [];
    const grid = document.querySelector('canvas');
    const note = () => {
      const done = Number(/(\d+) done/.exec(grid.ariaLabel)?.[1] ?? 0);
      requestAnimationFrame(() => setTimeout(() => window.shown.push({ done, at: Date.now() })));
    };
    new MutationObserver(note).observe(grid, { attributeFilter: ['aria-label'] });
  });
  site.open(await app.until(id, ({ counts }) => counts.running === count), 'go');
  const ends = (await app.rested(id)).chunks.map(({ attempts }) => Date.parse(attempts[0].endedAt)).sort();
  const shown = await until(
    () => page.evaluate(() => window.shown),
    (all) => all.at(-1)?.done === count,
  );
  const delays = ends.map((end, i) => (shown.find(({ done }) => done > i).at - end) / 1000);
  report('The longest time from a status line to its cell, against filePoll and a second', Math.max(...delays), 6, 1);
  expect(Math.min(...delays)).toBeGreaterThan(0);
});

test('1,000 trivial chunks', async () => {
  const bare = closing(new Site('slurm'));
  const baseline = async () => {
    const id = onLab(`cd ${bare.folder}; sbatch --parsable -a 1-1000 --mem 50M --wrap true`).trim();
    await until(() => onLab(`sleep 0.5; squeue -h -j ${id}`) === '', undefined, 900_000);
  };
  const { app } = labDashboard('slurm', defaults);
  await app.json('connect', 'lab');
  const file = app.write(
    'run.yaml',
    JSON.stringify({
      name: 'trivial',
      cluster: 'lab',
      axes: { n: { count: 1000 } },
      resources: { memory: '50M' },
      command: 'true',
    }),
  );
  const ours = async () => expect((await app.json('submit', file, '--wait')).counts.done).toBe(1000);
  const [took, bareTook] = await race([ours, baseline]);
  report('1,000 trivial chunks, less one filePoll, against a bare array', took - 5, bareTook, 1.3);
});
