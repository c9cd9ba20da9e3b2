// Run again and Release on the real schedulers, checked by what the tasks wrote and by the scheduler's own records.
import { expect, onTestFinished, test } from 'vitest';
import { quote } from '../../server/model/text';
import { labDashboard, states } from '../support/fixtures';
import { linesOf, onLab } from '../support/lab';
import { until } from '../support/until';

function setUp(scheduler) {
  const { app, site } = labDashboard(scheduler);
  const folder = `${site.folder}/my work`;
  const tag = `t${site.folder.slice(-6)}`;
  onLab(`mkdir ${quote(folder)}`);
  const run = (script) => onLab(`cd ${quote(folder)}; ${script}`);
  onTestFinished(() => void onLab(`${scheduler === 'slurm' ? 'scancel -n' : 'qdel'} ${tag} || true`));
  return { app, site, tag, run, ledger: () => linesOf(`${folder}/ledger`).sort() };
}

/** Tasks 2 and 4 fail at their first start. */
const work = (task, words) => `echo "$${task} ${words}" >>ledger
case $${task} in 2 | 4) [ $(grep -c ^$${task} ledger) -gt 1 ] ;; esac\n`;

const captured = (app, id) =>
  until(
    () => app.api(`/runs/${id}/again`, {}),
    ({ steps }) => steps[0]?.missing === null,
  );

test('Slurm: tasks that cannot be requeued are submitted again, as they were but with more memory', async () => {
  const { app, site, tag, run, ledger } = setUp('slurm');
  const script = `#!/bin/bash\n#SBATCH --mem=50M\n${work('SLURM_ARRAY_TASK_ID', 'of $SLURM_ARRAY_TASK_COUNT $2 $A')}`;
  run(`printf %s ${quote(script)} >job.sh`);
  const jobId = run(`sbatch --parsable --no-requeue -J ${tag} -a 1-4 --export=ALL,A=b job.sh north 1994`).trim();
  const { id } = await app.json('adopt', '--jobs', jobId);
  await app.until(id, ({ counts }) => counts.failed === 2 && counts.done === 2);
  await captured(app, id);
  run('echo edited >job.sh');

  const shown = await app.cli('resume', id, '--memory', '80M');
  expect(shown).toMatchObject({ code: 1, stdout: expect.stringMatching(/job\.sh has changed since/) });
  expect(site.calls('sbatch')).toEqual([]);
  expect(await app.json('resume', id, '--memory', '80M', '--yes')).toMatchObject({ reached: 2, skipped: 2 });
  const { chunks } = await app.until(id, ({ state }) => state === 'done');

  expect(ledger()).toEqual([1, 2, 2, 3, 4, 4].map((task) => `${task} of 4 1994 b`));
  expect(site.calls('sbatch').map((call) => shown.stdout.includes(call))).toEqual([true]);
  const newId = Number.parseInt(chunks[1].attempts[1].jobId, 10);
  expect(onLab(`squeue -h -r -t all -j ${newId} -o '%K %m'`).trim().split('\n').sort()).toEqual(['2 80M', '4 80M']);
  expect(run('cat job.sh')).toBe('edited\n');
});

test('Slurm: a job that had a variable from its shell is not sent without it', async () => {
  const { app, tag, run, ledger } = setUp('slurm');
  const script = `#!/bin/bash\n${work('SLURM_ARRAY_TASK_ID', '$SAMPLE')}`;
  run(`printf %s ${quote(script)} >job.sh`);
  const jobId = run(`SAMPLE=C01 sbatch --parsable --no-requeue -J ${tag} -a 2 job.sh`).trim();
  const { id } = await app.json('adopt', '--jobs', jobId);
  await until(
    () => app.api(`/runs/${id}/again`, {}),
    ({ steps }) => steps[0]?.missing?.includes('reads $SAMPLE, which'),
  );
  expect(await app.cli('resume', id, '--yes')).toMatchObject({ code: 1, stdout: expect.stringContaining('--script') });
  run('sed -i "1a SAMPLE=C01" job.sh');
  await app.json('resume', id, '--yes', '--script', 'job.sh');
  await app.until(id, ({ state }) => state === 'done');
  expect(ledger()).toEqual(['2 C01', '2 C01']);
});

test('Slurm: of two clicks at once, one requeues', async () => {
  const { app, site, tag, run, ledger } = setUp('slurm');
  const id = run(`sbatch --parsable -J ${tag} -a 2 --wrap ${quote(work('SLURM_ARRAY_TASK_ID', 'ran'))}`).trim();
  const state = async () => (await app.json('jobs')).find(({ name }) => name === tag)?.state;
  await until(state, (seen) => seen === 'failed');
  const click = () => app.api('/jobs/resume', { jobs: [{ cluster: 'lab', id, name: tag }] });
  expect((await Promise.all([click(), click()])).map(({ reached }) => reached).sort()).toEqual([0, 1]);
  await until(state, (seen) => seen === 'done');
  expect([ledger(), site.calls('scontrol requeue').length]).toEqual([['2 ran', '2 ran'], 1]);
});

test('Grid Engine: a release runs nothing again, a wait is named, and failed tasks are submitted with more memory', async () => {
  const { app, tag, run, ledger } = setUp('sge');
  run(`printf %s ${quote(`#$ -S /bin/bash\n#$ -l h_vmem=200M\n${work('SGE_TASK_ID', '$1')}`)} >job.sh`);
  const jobId = run(`qsub -terse -h -cwd -j y -N ${tag} -t 1-5 job.sh 'a b'`).split('.')[0];
  const waiter = run(`qsub -terse -b y -j y -o /dev/null -N ${tag} -hold_jid ${jobId} true`).trim();
  const { id } = await app.json('adopt', '--jobs', jobId);
  await app.knowsLogsOf(jobId);
  await app.json('release', id, '--only', '1-4');
  await app.until(id, ({ counts }) => counts.failed === 2 && counts.done === 2);
  await captured(app, id);

  const note = `It waits for job ${jobId}.`;
  const jobs = [{ cluster: 'lab', id: waiter, name: tag }];
  expect(await app.api('/jobs/release', { jobs })).toEqual({ reached: 0, skipped: 1, note });
  const waiting = await app.json('adopt', '--jobs', waiter);
  expect(await app.cli('resume', waiting.id)).toMatchObject({ code: 1, stdout: `Nothing was resumed. ${note}\n` });

  expect(await app.json('release', id)).toMatchObject({ reached: 1, skipped: 4 });
  expect(states(await app.rested(id))).toEqual(['done', 'failed:exit', 'done', 'failed:exit', 'done']);
  expect(await app.json('resume', id, '--memory', '300M', '--yes')).toMatchObject({ reached: 2 });
  const { chunks } = await app.until(id, ({ state }) => state === 'done');
  expect(ledger()).toEqual([1, 2, 2, 3, 4, 4, 5].map((task) => `${task} a b`));
  const newId = Number.parseInt(chunks[3].attempts[1].jobId, 10);
  expect(onLab(`qacct -j ${newId}`)).toMatch(/^taskid +4\s[\s\S]*^category .*h_vmem=300M/m);
});

test('a hold on a job that has started since the last poll says that it missed', async () => {
  const { app, site, tag, run } = setUp('slurm');
  const id = run(`sbatch --parsable -J ${tag} --begin=now+1hour --wrap 'touch started; sleep 100'`).trim();
  await until(async () => (await app.json('jobs')).some(({ name }) => name === tag));
  const start = `real update JobId=${id} StartTime=now; until [ -e '${site.folder}/my work/started' ]; do sleep 0.1; done`;
  site.fault('scontrol', `[ "$1" != hold ] || { ${start}; }; real "$@"`);
  expect(await app.api('/jobs/hold', { jobs: [{ cluster: 'lab', id, name: tag }] })).toEqual({
    reached: 0,
    skipped: 1,
    note: `The hold missed ${id}, which had just started or ended.`,
  });
});
