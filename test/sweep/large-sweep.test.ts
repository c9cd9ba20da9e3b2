import { expect, test } from 'vitest';
import { labDashboard } from '../support/fixtures';
import { countStart } from '../support/lab';
import { until } from '../support/until';

test('2,500 chunks go through a queue that takes 500, each exactly once', { timeout: 900_000 }, async () => {
  const { app, site } = labDashboard('slurm', { maxQueued: 500, poll: '2s', filePoll: '2s', fileLatency: '120s' });
  // The queue is at its fullest straight after a submission.
  site.fault('sbatch', `real "$@"; /usr/bin/squeue --me -h -r -o %j | grep -c '^large-' >>"$here/../queued"; true`);
  const id = await app.submit({
    name: 'large',
    cluster: 'lab',
    axes: { n: { count: 2500 } },
    maxRunning: 12,
    resources: { memory: '50M' },
    command: countStart,
  });
  const run = await until(
    () => app.api(`/runs/${id}`),
    ({ state }) => state !== 'running',
    880_000,
  );
  expect(run.counts.done).toBe(2500);
  expect(site.lines(run, 'starts').sort()).toEqual(Array.from({ length: 2500 }, (_, i) => `${i + 1}.1`).sort());
  const fullest = Math.max(...site.lines(site, 'queued').map(Number));
  expect([fullest > 400, fullest <= 500]).toEqual([true, true]);
});
