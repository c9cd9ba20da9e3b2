import { expect, test } from 'vitest';
import { labDashboard } from '../support/fixtures';
import { onLab } from '../support/lab';
import { until } from '../support/until';

test('300 jobs that ended before chunkwatch started open as a run, and a failed one is requeued', {
  timeout: 900_000,
}, async () => {
  const { app, site } = labDashboard('slurm');
  const tag = `t${site.folder.slice(-6)}`;
  onLab(
    `cd ${site.folder}; for i in $(seq -w 300); do sbatch -Q --mem 10M -J ${tag}_$i -o $i.log --wrap "echo job $i; [ $i != 007 -o -e mended ]"; done`,
  );
  await until(() => !onLab('squeue -o %j').includes(tag), undefined, 400_000);
  await until(() => onLab(`sacct -nX -o JobName%30,State | grep -c '${tag}_.*ED'; true`).trim() === '300');
  const { id } = await app.json('adopt', '--jobs', `${tag}_*`);
  const run = await app.run(id);
  expect(run).toMatchObject({
    source: 'jobs',
    state: 'failed',
    total: 300,
    folder: null,
    counts: { done: 299, failed: 1 },
  });
  expect(run.chunks[6]).toMatchObject({
    at: { job: `${tag}_007` },
    cause: 'exit',
    attempts: [{ exitCode: 1, node: 'node01' }],
  });
  expect((await app.json('profile', id)).phases).toMatchObject({ queue: { count: 299 }, run: { count: 299 } });
  expect((await app.cli('logs', id, 7)).stdout).toBe('job 007\n');

  onLab(`touch ${site.folder}/mended`);
  expect(await app.json('resume', id)).toEqual({ reached: 1, skipped: 299 });
  await app.until(id, ({ state }) => state === 'done', 200_000);
  expect((await app.json('adopt', '--jobs', `${tag}_*`)).id).toBe(id);
});
