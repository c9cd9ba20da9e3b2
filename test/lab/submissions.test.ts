// Submit commands that fail, lie or refuse.
import { describe, expect, test } from 'vitest';
import { labDashboard } from '../support/fixtures';
import { gated, once } from '../support/gated';
import { onLab } from '../support/lab';
import { until } from '../support/until';

describe('a submission whose reply is lost', () => {
  const timeOut =
    'echo "sbatch: error: Batch job submission failed: Socket timed out on send/recv operation" >&2; exit 1';

  test('is found by name when sbatch accepts it and then fails', async () => {
    const { app, site } = labDashboard('slurm');
    site.fault('sbatch', `real --hold "$@" >/dev/null; ${timeOut}`);
    const id = await app.submit(gated(2));
    const held = await app.until(id, (run) => run.counts.held === 2);
    expect(site.liveJobs(id).sort()).toEqual(held.chunks.map((chunk) => chunk.attempts[0].jobId));
    site.open(held, 'go');
    await app.json('resume', id);
    await app.until(id, (run) => run.state === 'done');
    expect(site.calls('sbatch')).toHaveLength(1);
    expect(site.lines(held, 'starts').sort()).toEqual(['1.1', '2.1']);
  });

  test('is found by name when chunkwatch dies before it reads the reply', async () => {
    const { app, site } = labDashboard('slurm');
    site.fault('sbatch', `real "$@"; until [ ! -e "$0.fault" ]; do sleep 0.1; done`);
    const id = await app.submit(gated(2));
    await until(() => site.liveJobs(id).length === 2);
    await app.killServer();
    site.fault('sbatch', null);
    const run = await app.json('status', id);
    site.open(run, 'go');
    expect((await app.rested(id)).state).toBe('done');
    expect(site.calls('sbatch')).toHaveLength(1);
    expect(site.lines(run, 'starts').sort()).toEqual(['1.1', '2.1']);
  });

  test('is replaced when it never shows, and runs nothing if it arrives after all', async () => {
    const { app, site } = labDashboard('slurm');
    site.fault('sbatch', once(timeOut));
    const id = await app.submit(gated(2));
    const run = await app.until(id, ({ counts }) => counts.running === 2);
    onLab(`cd ${run.folder}/_chunkwatch/arrays/1 && sbatch --wait job.sh`);
    site.open(run, 'go');
    const ended = await app.rested(id);
    expect(ended.chunks.map(({ state, attempts }) => [state, attempts.length])).toEqual([
      ['done', 1],
      ['done', 1],
    ]);
    expect(site.lines(run, 'starts').sort()).toEqual(['1.1', '2.1']);
  });
});

test.each([
  ['slurm', 'sbatch', 'invalid partition specified: nope'],
  ['sge', 'qsub', 'unknown queue "nope"'],
])('%s: a refusal stops the run at once and is shown once', async (scheduler, command, said) => {
  const { app, site } = labDashboard(scheduler);
  const id = await app.submit(gated(1500, { resources: { queue: 'nope' } }));
  await until(
    () => app.api(`/runs/${id}`),
    (run) => run.state === 'failed',
  );
  expect(await app.api(`/runs/${id}/failures`)).toMatchObject([
    { cause: 'submit', count: 1500, evidence: expect.stringContaining(said) },
  ]);
  expect(site.calls(command)).toHaveLength(1);
});

test('a work folder in which Slurm cannot write its output is named as the cause', async () => {
  const { app, site } = labDashboard('slurm');
  app.configure({ lab: site.cluster({ workdir: `${site.folder}/a\\b` }) });
  const { id } = await app.rested(await app.submit(gated(2)));
  expect(await app.api(`/runs/${id}/failures`)).toMatchObject([
    { cause: 'submit', count: 2, evidence: expect.stringContaining('backslash') },
  ]);
});
