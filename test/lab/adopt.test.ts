import { expect, test } from 'vitest';
import { launchSuite } from '../stand-ins/startr-suite';
import { usageAsAccounted } from '../support/accounting';
import { waitFor } from '../support/dashboard';
import { closing, dashboard, labDashboard, states } from '../support/fixtures';
import { countStart, onLab } from '../support/lab';
import { runProgram } from '../support/programs';
import { fixture } from '../support/readers';
import { until } from '../support/until';

test('an APT task is killed and resumed on Grid Engine, with no job doubled and no other task touched', async () => {
  const { app, site } = labDashboard('sge');
  const task = `${site.folder}/7305`;
  const sample = runProgram('tar', ['-czf', '-', '-C', fixture('apt/complete'), '7305']).toString('base64');
  // Stand-ins for APT's workers, which need MATLAB.
  const script = (job) => `#$ -l h_vmem=300m\n#$ -e ${task}/logs\n#$ -o ${task}/logs\n#$ -N _${job}_fit_patch
cd ${task}; echo >scripts/launched${job}; printf '%s@lab ' $JOB_ID >scripts/started${job}; echo job $JOB_ID >logs/report_${job}.txt; echo ${job} >>starts
until [ -e go ]; do sleep 0.2; done; cp kept/res${job}.mat res/res_${job}.mat; mv res/res_${job}.mat res/res${job}.mat`;
  const other = onLab(`cd ${site.folder}; echo ${sample} | base64 -d | tar -xzmf -; cd 7305
mv res kept; mkdir res; cp kept/res1.mat res; rm scripts/{started,launched}[23]; printf 1 >scripts/state
${[2, 3].map((job) => `cat >scripts/submit${job}.pbs <<'END'\n${script(job)}\nEND`).join('\n')}
qsub scripts/submit2.pbs >&2; qsub -h scripts/submit3.pbs >&2; echo true | qsub -terse -h -o /tmp -N _3_fit_patch`).trim();
  const queued = () => onLab("qstat -r | grep -c 'jobname: *_._fit_patch' || true").trim();

  const { id } = await app.json('adopt', task, '--cluster', 'lab');
  await app.until(id, (run) => states(run).join() === 'done,running,held');
  await until(() => site.lines({ folder: task }, 'starts').length);
  expect(await app.json('kill', id)).toMatchObject({ reached: 2 });
  expect(states(await app.rested(id))).toEqual(['done', 'killed', 'killed']);
  expect([queued(), onLab(`cat ${task}/scripts/stop`)]).toEqual(['1', '2']);

  expect(await app.json('resume', id, '--memory', '400M')).toMatchObject({ reached: 2 });
  expect(await app.json('resume', id)).toMatchObject({ reached: 0 });
  await until(() => site.lines({ folder: task }, 'starts').length === 3);
  expect(await app.json('resume', id, '--unfinished', '--only', '2')).toMatchObject({ reached: 1 });
  await until(() => site.lines({ folder: task }, 'starts').length === 4);
  expect(queued()).toBe('3');
  site.open({ folder: task }, 'go');
  const run = await app.until(id, ({ state }) => state === 'done');
  expect([site.lines(run, 'starts').sort(), run.chunks[2].attempts.at(-1).memoryBytes]).toEqual([
    ['2', '2', '2', '3'],
    400 * 2 ** 20,
  ]);
  for (const { number, jobId } of run.chunks[1].attempts)
    expect((await app.cli('logs', id, 2, '--attempt', number)).stdout).toBe(`job ${jobId}\n`);
  onLab(`qdel ${other}`);
  // The first chunk was done before, in a job that this Grid Engine never had.
  const { lacking } = await usageAsAccounted(app, id, 'sge', 4);
  expect(lacking.coreSeconds).toBe(1);
});

test('startR chunks that outnumber the slots wait for them, and without ecFlow those with a script resume', async () => {
  const { app, site } = labDashboard('slurm');
  onLab(`touch ${site.folder}/wait{1,2,3,4}`);
  const suite = closing(await launchSuite(app, site));
  const { id } = await app.json('adopt', suite.exec);
  const becomes = (expected) => app.until(id, (run) => states(run).join(' ') === expected);
  const firstSix = 'done running failed:exit running done running';
  await becomes(firstSix + ' waiting'.repeat(6));
  expect(await app.json('kill', id, '--only', '7-12')).toMatchObject({ reached: 6 });
  await becomes(firstSix + ' killed'.repeat(6));
  expect(await app.json('resume', id, '--only', '7-12')).toMatchObject({ reached: 6 });
  await becomes(firstSix + ' waiting'.repeat(6));
  onLab(`rm ${site.folder}/wait1`);
  const rest = `running done running done running${' waiting'.repeat(4)}`;
  await becomes(`done done failed:exit ${rest}`);

  await suite.close();
  await app.until(id, ({ notice }) => notice?.includes('ecFlow'));
  expect(await app.json('resume', id, '--only', '3', '--time', '7m')).toMatchObject({ reached: 1 });
  const { attempts } = (await becomes(`done done done ${rest}`)).chunks[2];
  expect(attempts.map(({ cause }) => cause)).toEqual(['exit', null]);
  expect(onLab(`scontrol show job ${attempts[1].jobId}`)).toContain('TimeLimit=00:07:00');
  const logs = await Promise.all([1, 2].map((attempt) => app.cli('logs', id, 3, '--attempt', attempt)));
  expect(logs.map(({ stdout }) => stdout.includes('singular matrix'))).toEqual([true, false]);
  expect(await app.json('kill', id)).toMatchObject({ reached: 3, note: expect.stringContaining('needs ecFlow') });
});

test('a native run is adopted into an empty home mid-run, and finishes with no chunk repeated', async () => {
  const { app, site } = labDashboard('slurm', { maxQueued: 4 });
  const id = await app.submit(
    {
      ...{ name: 'moving', cluster: 'lab', axes: { n: { count: 10 } }, outputs: { t: 't.csv' }, retry: { memory: [] } },
      command: `${countStart}; [ $CHUNK_N.$CHUNK_ATTEMPT != 2.1 ]; [ $CHUNK_N -le 2 ] || ${waitFor('go')}; printf 'v\\n1\\n' >"$CHUNK_OUT/t.csv"`,
    },
    '--only',
    '1-2',
  );
  await app.until(id, ({ chunks }) => chunks[1].attempts[0]?.cause === 'exit' && !chunks[1].attempts[0].provisional);
  await app.json('resume', id);
  const { folder } = await app.until(id, ({ counts }) => counts.running >= 3);

  // The first server stays up, and may submit nothing further.
  const second = dashboard({ lab: site.cluster() });
  expect(await second.json('adopt', folder)).toMatchObject({ id, source: 'native' });
  site.open({ folder }, 'go');
  const run = await second.rested(id);
  expect([run.state, run.chunks[1].attempts.map(({ cause }) => cause)]).toEqual(['done', ['exit', null]]);
  expect(site.lines(run, 'starts').sort().join(' ')).toBe('1.1 10.1 2.1 2.2 3.1 4.1 5.1 6.1 7.1 8.1 9.1');
  expect((await second.json('collect', id)).gaps).toEqual([]);
  await usageAsAccounted(second, id, 'slurm', 11);
  await app.until(id, ({ notice }) => notice?.includes('Another chunkwatch has adopted this run'));

  // To anyone but the lab's user, the folder is someone else's.
  runProgram('cp', ['-a', folder, `${app.folder}/theirs`]);
  const stranger = dashboard();
  const watched = await stranger.json('adopt', `${app.folder}/theirs`);
  expect(watched).toMatchObject({ counts: { done: 10 }, watchedOnly: true, notice: expect.stringMatching(/only/) });
  expect(await stranger.cli('resume', watched.id, '--redo')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('watched only'),
  });
});
