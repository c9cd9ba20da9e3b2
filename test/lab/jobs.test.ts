// Jobs that chunkwatch did not start.
import { expect, test } from 'vitest';
import { usageAsAccounted } from '../support/accounting';
import { waitFor } from '../support/dashboard';
import { labDashboard, states } from '../support/fixtures';
import { countStart, onLab } from '../support/lab';
import { until } from '../support/until';

const tagOf = (site) => `t${site.folder.slice(-6)}`;

test('Grid Engine: an array keeps its causes and logs, an old job of its id is ignored, and a command to paste is given', async () => {
  const { app, site } = labDashboard('sge');
  const tag = tagOf(site);
  const submit = (tasks) =>
    onLab(`cd ${site.folder}; qsub -terse -cwd -j y -N ${tag} -t ${tasks} -l h_rt=8 job.sh`).split('.')[0];
  onLab(
    `cd ${site.folder}; echo 'echo task $SGE_TASK_ID; [ -e mended ] || case $SGE_TASK_ID in 2) exit 3 ;; 3) sleep 60 ;; esac' >job.sh`,
  );
  const jobId = submit('1-3 -h');
  const old = `${'='.repeat(62)}\nowner        other\njobname      ancient\njobnumber    ${jobId}\ntaskid       1\nfailed       0\nexit_status  9\nend_time     Mon Jan  5 10:00:00 2015`;
  site.fault('qacct', `real "$@"; echo '${old}'`);
  const { id } = await app.json('adopt', '--jobs', jobId);
  await app.knowsLogsOf(jobId);
  expect(await app.json('resume', id)).toMatchObject({ reached: 3 });
  expect(states(await app.until(id, ({ state }) => state === 'failed'))).toEqual([
    'done',
    'failed:exit',
    'failed:time',
  ]);
  expect((await app.cli('logs', id, 2)).stdout).toBe('task 2\n');
  expect(await app.cli('resume', id)).toMatchObject({
    code: 1,
    stdout: expect.stringContaining(`-N ${tag} -t 2-3 job.sh\n`),
  });

  onLab(`touch ${site.folder}/mended`);
  submit('2-3');
  expect((await app.until(id, ({ state }) => state === 'done')).chunks.map(({ attempts }) => attempts.length)).toEqual([
    1, 2, 2,
  ]);
  site.fault('qacct', 'exit 127');
  await app.cli('stop');
  expect((await app.json('jobs', '--cluster', 'lab')).filter(({ name }) => name === tag)).toHaveLength(5);
});

test("the user's own format, and a name with spaces, a pipe and a byte that is no text, hide no job", async () => {
  const { app, site } = labDashboard('slurm');
  app.configure({ lab: site.cluster({ setup: 'export SQUEUE_FORMAT=%u SQUEUE_STATES=R SACCT_FORMAT=user' }) });
  const ids = [`$'a b|c\\xff'`, tagOf(site)].map((name) =>
    onLab(`sbatch --parsable -H -o /dev/null -J ${name} --wrap true`).trim(),
  );
  const jobs = (await app.json('jobs')).filter(({ id }) => ids.includes(id));
  onLab(`scancel ${ids.join(' ')}`);
  expect(jobs).toMatchObject([
    { name: tagOf(site), state: 'held', run: null },
    { name: 'a b|c\uFFFD', state: 'held' },
  ]);
});

test('a job that Slurm requeues after a node failure stays one chunk with one job', async () => {
  const { app, site } = labDashboard('slurm');
  const id = await app.submit({
    name: 'requeued',
    cluster: 'lab',
    resources: { memory: '300M' },
    command: `${countStart}\n${waitFor('go')}`,
  });
  const run = await app.until(id, (seen) => seen.folder && site.lines(seen, 'starts').length === 1);
  const [jobId] = site.liveJobs(id);
  // The lab has one node, which the other tests need, so one listing only says that it failed.
  site.fault(
    'squeue',
    `rm "$0.fault"; real "$@" | sed '/-${id}-/s/RUNNING/NODE_FAIL/'; /usr/bin/scontrol requeue ${jobId.replace('[', '_').replace(']', '')}`,
  );
  await app.until(id, ({ counts }) => counts.queued === 1);
  await until(() => site.lines(run, 'starts').length === 2);
  site.open(run, 'go');
  expect((await app.rested(id)).chunks).toMatchObject([
    { state: 'done', attempts: [{ jobId, memoryBytes: 300 * 1024 ** 2 }] },
  ]);
  expect([site.calls('sbatch').length, (await app.json('jobs')).filter((job) => job.run === id).length]).toEqual([
    1, 1,
  ]);
  await usageAsAccounted(app, id, 'slurm', 2);
});

test('the figures of a job are taken when accounting has them only after the queue has shown its end', async () => {
  const { app, site } = labDashboard('slurm');
  const tag = tagOf(site);
  // The first answer that has the job is as from a database that lags.
  site.fault('sacct', `rows=$(real "$@"); grep -q ${tag} <<<"$rows" && rm "$0.fault"; grep -v ${tag} <<<"$rows"`);
  const jobId = onLab(`sbatch --parsable -H -o /dev/null -J ${tag} --mem 70M --wrap true`).trim();
  const { id } = await app.json('adopt', '--jobs', jobId);
  await app.json('resume', id);
  await app.until(id, ({ state }) => state === 'done');
  const run = await app.until(id, ({ chunks }) => chunks[0].attempts[0].memoryBytes !== null);
  expect(run.chunks).toMatchObject([{ state: 'done', attempts: [{ memoryBytes: 70 * 2 ** 20 }] }]);
});
