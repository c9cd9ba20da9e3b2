// What the polls learn of jobs that were submitted by hand, checked against what the scheduler really did.
import { readFileSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { quote } from '../../server/model/text';
import { onLab, Site } from '../support/lab';
import { until } from '../support/until';
import { watchCluster } from '../support/watched-cluster';

function setUp(scheduler) {
  const site = new Site(scheduler);
  const folder = `${site.folder}/my work`;
  const tag = `t${site.folder.slice(-6)}`;
  const ids = [];
  onLab(`mkdir -p ${quote(folder)}/logs`);
  const run = (script) => onLab(`cd ${quote(folder)}; ${script}`);
  const submit = (command) => ids[ids.push(/^\d+/.exec(run(command))[0]) - 1];
  onTestFinished(() => {
    onLab(`${scheduler === 'slurm' ? 'scancel' : 'qdel'} ${ids.join(' ')} || true`);
    site.close();
  });
  /** Only a file that is clearly older than a job can stand for its script. */
  const writeOld = async (name, text) => {
    run(`printf %s ${quote(text)} >${name}`);
    await until(() => Number(run(`echo $(($(date +%s) - $(stat -c %Z ${name})))`)) > 2);
  };
  return { site, folder, tag, run, submit, writeOld, watched: watchCluster(site.cluster()) };
}

const hasEnded = (job) => job.ending !== null;
const textsOf = (paths) => paths.map((path) => readFileSync(path, 'utf8'));
const speaks = (words) => `echo out ${words}; echo err ${words} >&2; exit 3\n`;

test('Slurm: a submission outlasts its script, and each task has the logs that it wrote', async () => {
  const { site, folder, tag, run, submit, writeOld, watched } = setUp('slurm');
  const script = `#!/bin/bash\n#SBATCH -e logs/%x-%3a-%N-%u.err\n${speaks('$SLURM_ARRAY_TASK_ID $1')}`;
  await writeOld('job.sh', script);
  const options = [
    '--parsable',
    '-H',
    '-J',
    `${tag} a`,
    '--mem=50M',
    '-a',
    '1-3',
    '-o',
    'logs/%j-100%%.out',
    '--export=ALL,A=b',
  ];
  const array = submit(`sbatch ${options.map(quote).join(' ')} job.sh 1994`);
  const wrapped = submit(
    `sbatch --parsable -J ${tag} -d afterany:${array} --wrap 'echo "a  b" -n 1' --mem-per-cpu=20M -c 2`,
  );
  const temporary = submit(`cp job.sh gone.sh; sbatch --parsable -H -o same.out -a 1-2 gone.sh a b; rm gone.sh`);

  const waiting = await watched.job(wrapped, null, (job) => job.reason);
  expect(waiting).toMatchObject({ state: 'queued', reason: `It waits for job ${array}.`, memoryBytes: 40 * 2 ** 20 });
  for (const job of [await watched.job(array, 1), waiting, await watched.job(temporary, 1)])
    await watched.captured(job, (origin) => origin.script);
  run(`echo edited >job.sh; scontrol release ${array} ${temporary}`);

  for (const task of [1, 2, 3]) {
    const job = await watched.job(array, task, hasEnded);
    expect(textsOf(watched.board.ownLogs(job))).toEqual([`out ${task} 1994\n`, `err ${task} 1994\n`]);
  }
  const { board } = watched;
  const sharing = await watched.job(temporary, 2, hasEnded);
  expect([board.knownLogs(sharing)[0], textsOf(board.ownLogs(sharing))]).toEqual([`${folder}/same.out`, ['err 2 a\n']]);
  // Accounting, which has the submit line, may be behind the queue.
  const submissionOf = (job) =>
    until(
      () => board.submissionOf(job),
      ({ options, doubtfulLine }) => options ?? doubtfulLine,
    );
  expect(await submissionOf(await watched.job(array, 2))).toMatchObject({
    folder,
    script,
    options,
    scriptPath: `${folder}/job.sh`,
    args: ['1994'],
    doubtfulLine: null,
  });
  expect(await submissionOf(await watched.job(wrapped, null, hasEnded))).toMatchObject({
    script: expect.stringMatching(/\necho "a {2}b" -n 1\n$/),
    scriptPath: null,
    options: ['--parsable', '-J', tag, '-d', `afterany:${array}`, '--mem-per-cpu=20M', '-c', '2'],
  });
  expect(await submissionOf(sharing)).toMatchObject({
    script,
    args: null,
    doubtfulLine: expect.stringMatching(/ gone.sh a b$/),
  });
  expect(watched.database.all('select 1 from scripts where text = ?', script)).toHaveLength(1);
  expect(site.calls('squeue').filter((call) => call.includes(' -j '))).toEqual([]);
});

test('Slurm: a job that came and went while the server was stopped is listed, with its logs and its submission', async () => {
  const { site, folder, tag, submit, writeOld, watched } = setUp('slurm');
  const script = `#!/bin/bash\n#SBATCH --error "logs/e %A_%a.txt" # errors\n${speaks('$SLURM_ARRAY_TASK_ID')}`;
  await writeOld('job.sh', script);
  await watched.polls(1);
  await watched.stop();
  const id = submit(`sbatch --parsable -J ${tag} -a 4 job.sh`);
  await until(() => onLab(`sacct -n -X -j ${id} -o State`).includes('FAILED'));
  // As after MinJobAge. Accounting is down at first, and then behind.
  site.fault('squeue', `real "$@" | sed /${tag}/d`);
  site.fault(
    'sacct',
    `case $(grep -c ^sacct "$here/calls") in ${site.calls('sacct').length + 1}) exit 1 ;; ${site.calls('sacct').length + 2}) real "$@" | sed /${tag}/d ;; *) real "$@" ;; esac`,
  );
  watched.start();
  const job = await watched.job(id, 4, hasEnded);
  expect(textsOf(await until(() => watched.board.ownLogs(job)))).toEqual(['out 4\n', 'err 4\n']);
  expect(await watched.board.submissionOf(job)).toMatchObject({
    folder,
    script,
    args: [],
    options: ['--parsable', '-J', tag, '-a', '4'],
  });
});

test('Grid Engine: a submission is rebuilt so that it makes the same job, and holds no secret', async () => {
  const { folder, tag, run, submit, watched } = setUp('sge');
  const script = `#$ -S /bin/bash\n#$ -l h_rt=100\n${speaks('$SGE_TASK_ID $1')}`;
  run(`printf %s ${quote(script)} >job.sh`);
  const args = ['a <b>, c', '', 'd'];
  const array =
    submit(`qsub -terse -h -N ${tag} -cwd -t 1-3:2 -tc 2 -l h_vmem=200M -soft -l h_cpu=50 -hard -pe smp 2 -p -5 -r y \
    -v A='b c' -o 'logs/$JOB_NAME.$HOSTNAME.$TASK_ID' -e logs job.sh ${args.map(quote).join(' ')}; echo edited >job.sh`);
  const piped = submit(
    `echo 'echo $SAMPLE \${MY_TOKEN:+set}' | SAMPLE=C01 MY_TOKEN=hush1 OTHER=hush2 qsub -terse -V -cwd -j y -N ${tag} -hold_jid ${array}`,
  );
  const bare = submit(`qsub -terse -h -b y -N ${tag} -o /dev/null -j y echo hello`);

  const first = await watched.job(array, 1);
  const waiting = await watched.job(piped);
  expect([first, waiting]).toMatchObject([
    { state: 'held', memoryBytes: 400 * 2 ** 20 },
    { state: 'queued', reason: `It waits for job ${array}.` },
  ]);
  for (const job of [first, waiting]) await watched.captured(job, (origin) => origin.script);
  const { board } = watched;
  const submission = await board.submissionOf(first);
  expect(submission).toMatchObject({ folder, script, args, scriptPath: `${folder}/job.sh` });
  const twin = submit(`qsub -terse -h ${[...submission.options, 'job.sh', ...args].map(quote).join(' ')}`);
  const described = (id) =>
    run(`qstat -j ${id}`).replace(
      /^(?:job_number|exec_file|submission_time|jid_successor_list|scheduling info):.*\n/gm,
      '',
    );
  expect(described(twin)).toBe(described(array));
  expect(await board.submissionOf(await watched.job(bare))).toMatchObject({
    command: 'echo',
    args: ['hello'],
    script: null,
  });

  run(`qrls ${array}`);
  expect(textsOf(board.ownLogs(await watched.job(array, 3, hasEnded)))).toEqual([
    'out 3 a <b>, c\n',
    'err 3 a <b>, c\n',
  ]);
  expect(textsOf(await board.logsOf(await watched.job(piped, null, hasEnded)))).toEqual(['C01 set\n']);
  expect(await board.submissionOf(waiting)).toMatchObject({
    scriptPath: null,
    variables: { SAMPLE: 'C01' },
    withheld: ['MY_TOKEN'],
    options: expect.arrayContaining(['-V']),
  });
  expect(JSON.stringify(watched.database.all('select * from job_origins'))).not.toMatch(/hush/);
});

test('Grid Engine: a job that no listing had is listed, with the logs that can be found, and a job in error says why', async () => {
  const { site, tag, submit, watched } = setUp('sge');
  await watched.polls(1);
  const stuck = submit(`qsub -terse -b y -N ${tag} -o /nowhere/out true`);
  const hidden = `${tag}-brief`;
  site.fault('qstat', `real "$@" | sed '/<job_list/{:a;N;/<\\/job_list>/!ba;/${hidden}/d}'`);
  const found = submit(`echo ${quote(speaks('here'))} | qsub -terse -cwd -S /bin/bash -N ${hidden} -l h_rt=60`);
  const elsewhere = submit(`qsub -terse -cwd -b y -N ${hidden} -j y -o logs/named.txt false`);
  const job = await watched.job(found, null, hasEnded);
  expect(textsOf(await until(() => watched.board.ownLogs(job)))).toEqual(['out here\n', 'err here\n']);
  expect((await watched.job(stuck, null, ({ reason }) => reason)).reason).toContain('/nowhere/out');
  const other = await watched.job(elsewhere, null, hasEnded);
  await watched.captured(other, ({ wasSearched }) => wasSearched);
  expect(await watched.board.logsOf(other)).toEqual([]);
  expect(await watched.board.submissionOf(job)).toMatchObject({
    script: null,
    options: null,
    someOptions: ['-N', hidden, '-l', 'h_rt=60'],
  });
  // Each listing begins a poll.
  const polls = readFileSync(`${site.folder}/bin/calls`, 'utf8')
    .split(/^qstat -xml -u.*\n/m)
    .slice(1);
  expect(Math.max(...polls.map((calls) => calls.split('qacct').length - 1))).toBe(1);
});
