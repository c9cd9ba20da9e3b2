import { expect, test } from 'vitest';
import { labDashboard, states } from '../support/fixtures';
import { countStart } from '../support/lab';

const rungs = (run) => run.chunks.map(({ attempts }) => attempts.map(({ memoryBytes }) => memoryBytes >> 20).join(' '));
const takes = `/usr/bin/python3 -c "import time; kept = b'x' * ($CHUNK_NEED << 20); time.sleep(3)"`;

test.each(['slurm', 'sge'])('%s: chunks of two cores climb to the rung that each needs', async (scheduler) => {
  const { app } = labDashboard(scheduler);
  const id = await app.submit({
    ...{ name: 'ladder', cluster: 'lab', axes: { need: [50, 300, 620, 1000] }, command: takes },
    ...{ resources: { cores: 2, memory: '200M', time: '5m' }, retry: { memory: ['200M', '400M', '800M'] } },
  });
  const run = await app.rested(id, 200_000);
  expect(states(run)).toEqual(['done', 'done', 'done', 'failed:memory']);
  // A retry may skip a rung that the measured use has already passed.
  expect(rungs(run)).toEqual([
    '200',
    '200 400',
    expect.stringMatching(/^200 (400 )?800$/),
    expect.stringMatching(/^200( 400)?( 800)?$/),
  ]);
  expect(run.chunks.flatMap(({ attempts }) => attempts.map(({ timeSeconds }) => timeSeconds))).toEqual(
    expect.not.arrayContaining([600]),
  );
});

test("R's failed allocation on Grid Engine is retried with more", async () => {
  const { app } = labDashboard('sge');
  const id = await app.submit({
    name: 'r',
    cluster: 'lab',
    env: { OPENBLAS_NUM_THREADS: 1 },
    resources: { memory: '600M' },
    command: `Rscript -e 'x <- rep(1, 7.5e7)'`,
  });
  const run = await app.rested(id);
  expect([run.state, rungs(run)]).toEqual(['done', ['600 1200']]);
  expect(run.chunks[0].attempts[0].errorLine).toContain('cannot allocate vector');
});

test('a job that fills the page cache and then fails is not out of memory', async () => {
  const { app } = labDashboard('slurm');
  const id = await app.submit({
    name: 'cache',
    cluster: 'lab',
    resources: { memory: '100M' },
    command: 'for i in 1 2 3 4 5 6; do dd if=/dev/zero of=f$i bs=1M count=25 conv=fsync; done; sleep 2; exit 1',
  });
  expect((await app.rested(id)).chunks).toMatchObject([{ cause: 'exit', attempts: [{ number: 1 }] }]);
});

test('a passing refusal uses no retry, and a job that cannot start is tried twice more', async () => {
  const { app, site } = labDashboard('slurm', { fileLatency: '2s' });
  site.fault(
    'sbatch',
    `[ $(grep -c ^sbatch "$here/calls") -gt 2 ] || { echo 'sbatch: error: AssocMaxSubmitJobLimit' >&2; exit 1; }; real --parsable -o /no/such/folder/out job.sh`,
  );
  const id = await app.submit({ name: 'refused', cluster: 'lab', command: countStart });
  const run = await app.rested(id);
  expect([run.chunks[0].attempts.map(({ cause }) => cause), site.calls('sbatch').length]).toEqual([
    ['start', 'start', 'start'],
    5,
  ]);
});
