// The commands that submit a job again.
import { describe, expect, test } from 'vitest';
import { noRequest } from '../../server/model/run/resources';
import { schedulerKinds } from '../../server/schedulers';
import { arrayOf, draft } from '../../server/schedulers/again';
import { untoldVariables } from '../../server/schedulers/again/variables';
import { G } from '../support/batch-scripts';
import { answering } from '../support/captures';
import { runProgram } from '../support/programs';

const opened = (name) =>
  answering(
    schedulerKinds.find((kind) => kind.name === name),
    null,
    { code: 0, stdout: 'LSF_UNIT_FOR_LIMITS=MB', stderr: '' },
  );

async function drafted(name, { tasks = null, known = tasks, request = {}, path = '/w/job.sh', ...given }) {
  const scheduler = await opened(name);
  const { rules } = scheduler.again;
  const plain = { name: 'fit', folder: '/w', startFolder: null, options: [], script: 'run\n', args: [], variables: {} };
  const recipe = { ...plain, ...given };
  const wanted = tasks && { again: tasks, original: arrayOf(rules, recipe.script, recipe.options, known) };
  const made = draft(scheduler, rules, recipe, { tasks: wanted, request: { ...noRequest, ...request } });
  const whole = made.pieces.map((piece) => made.command(piece, path, recipe.script !== null));
  return { ...made, whole, commands: whole.map((command) => command.replace('cd /w && ', '')) };
}

const words = (text) => text.split(' ');

test.each([
  ['slurm', '-a 1-9%4 -J old -p long --parsable', ['sbatch --partition=long --job-name=fit --array=2-3,7%4 job.sh']],
  ['sge', '-t 1-9 -tc 4 -N old -cwd', ['qsub -cwd -N fit -t 2-3 -tc 2 job.sh', 'qsub -cwd -N fit -t 7-7 -tc 2 job.sh']],
  ['lsf', '-J old[1-9]%4 -q long', ["bsub -q long -J 'fit[2-3,7]%4' < job.sh"]],
  ['pbs', '-J 1-9 -N old -q long', ['qsub -q long -N fit -J 2-3 job.sh', 'qsub -q long -N fit -J 7-8:2 job.sh']],
  ['torque', '-t 1-9%4 -N old -q long', ['qsub -q long -N fit -t 2-3,7%4 job.sh']],
])('%s: only the chosen tasks run, under their own numbers and the same limit', async (name, options, commands) => {
  expect((await drafted(name, { options: words(options), tasks: [2, 3, 7] })).commands).toEqual(commands);
});

test('Grid Engine: tasks keep the step of their array', async () => {
  const { commands } = await drafted('sge', { options: words('-t 1-100:10'), tasks: [11, 21, 51] });
  expect(commands).toEqual(['qsub -N fit -t 11-21:10 job.sh', 'qsub -N fit -t 51-51:10 job.sh']);
});

test.each([
  ['slurm', '', '--mem=1G -t 10', 'sbatch --mem=4096M --time=120 --job-name=fit job.sh'],
  ['slurm', '#SBATCH -c 4 --mem-per-cpu=100M', '-p a', /^sbatch --partition=a .*--mem-per-cpu=1024M /],
  ['sge', '#$ -pe smp 2 -l h_vmem=1G', '-l h_rt=60', /-l h_vmem=2048M/],
  ['sge', '', '-soft -l h_vmem=9G -hard', /-soft -l h_vmem=9G -hard .*-l h_vmem=4096M/],
  [
    'lsf',
    '#BSUB -M 500 -R "rusage[mem=500]"',
    '-W 5',
    /^(?=.*-M 4096 )(?=.*rusage\[mem=4096\])(?=.*-W 120 )(?!.*-W 5)/,
  ],
  ['pbs', '#PBS -l select=1:ncpus=2:mem=1gb', '-q a', /^(?=.*select=1:ncpus=2:mem=4096mb)(?=.*walltime=02:00:00)/],
  ['torque', '#PBS -l nodes=1:ppn=2,mem=1gb', '-l walltime=60', /^(?=.*mem=4096mb)(?=.*walltime=02:00:00)(?!.*=60)/],
])('%s: more memory and time overrule %j and %j', async (name, directive, options, expected) => {
  const request = { memoryBytes: 4 * G, timeSeconds: 7200 };
  const { commands } = await drafted(name, { script: `${directive}\nrun\n`, options: words(options), request });
  expect(commands[0]).toMatch(expected);
});

test.each([
  ['slurm', '#SBATCH -p a --dependency=afterok:5', '--hold', '#SBATCH --partition=a'],
  ['sge', '#$ -cwd -hold_jid 5', '-h', '#$ -cwd'],
  ['lsf', '#BSUB -w "done(5)"', '-H', '#'],
  ['pbs', '#PBS -W depend=afterok:5', '-h', '#'],
  ['torque', '#PBS -W depend=afterok:5', '-h', '#'],
])('%s: a further try does not wait as the first did', async (name, directive, hold, left) => {
  const made = await drafted(name, { script: `#!/bin/sh\n${directive}\nrun\n`, options: [hold] });
  expect([made.script, made.options, made.dropped.length]).toEqual([`#!/bin/sh\n${left}\nrun\n`, [], 2]);
});

describe('a script that splits its work by the size of its array', () => {
  const given = { options: ['--array=0-9'], tasks: [3] };

  test('is told the size of the first', async () => {
    const script = '#!/bin/bash\n#SBATCH -t 5\necho $SLURM_ARRAY_TASK_COUNT\n';
    const made = await drafted('slurm', { ...given, script });
    expect(runProgram('bash', ['-c', made.script], { encoding: 'utf8' })).toBe('10\n');
    expect(made.script).toMatch(/^#!\/bin\/bash\n#SBATCH -t 5\n/);
  });

  test('gets a warning where it is no shell script', async () => {
    const script = '#!/usr/bin/env python3\nimport os; print(os.environ["SLURM_ARRAY_TASK_COUNT"])\n';
    expect(await drafted('slurm', { ...given, script })).toMatchObject({
      script,
      warnings: [expect.stringContaining('SLURM_ARRAY_TASK_COUNT=10')],
    });
  });
});

test.each([
  ['sge', 'qsub -N fit -b y echo hi'],
  ['lsf', 'bsub -J fit echo hi'],
  ['pbs', 'qsub -N fit -- echo hi'],
])('%s: a bare command stays one', async (name, command) => {
  expect((await drafted(name, { script: null, path: 'echo', args: ['hi'] })).commands).toEqual([command]);
});

test.each(['lsf', 'pbs'])('%s: arguments that its script could not get are refused', async (name) => {
  await expect(drafted(name, { args: ['1994'] })).rejects.toThrow('gives a script no arguments');
});

test.each(['slurm', 'sge'])('%s: every word reaches the submit command as it was', async (name) => {
  const args = ['a b', '', '$(touch x)', "it's", 'two\nlines', '~', '*', '#'];
  const output = 'my "logs"/#a\\b';
  const { whole } = await drafted(name, { folder: '/', name: 'x; y', options: ['-o', output], args });
  const printing = `sbatch() { printf '%s\\0' "$@"; }; qsub() { sbatch "$@"; }`;
  const received = runProgram('bash', ['-c', `${printing}; ${whole[0]}`], { encoding: 'utf8' }).split('\0');
  const options = name === 'slurm' ? [`--output=${output}`, '--job-name=x; y'] : ['-o', output, '-N', 'x; y'];
  expect(received).toEqual([...options, '/w/job.sh', ...args, '']);
});

test.each([
  ['slurm', 'ended', {}, true],
  ['slurm', 'ended', { memoryBytes: G }, true],
  ['slurm', 'ended', { timeSeconds: 60 }, false],
  ['sge', 'ended', {}, false],
  ['sge', 'error', {}, true],
  ['sge', 'error', { memoryBytes: G }, false],
  ['lsf', 'ended', {}, true],
  ['lsf', 'ended', { memoryBytes: G }, false],
  ['pbs', 'ended', {}, false],
])('%s: a job that is %s is requeued with %j only if it then gets that: %s', async (name, state, request, is) => {
  const command = (await opened(name)).requeueCommand?.({ id: '5', task: 2, state }, { ...noRequest, ...request });
  expect(Boolean(command)).toBe(is);
});

test.each([
  ['align "$SAMPLE" >out/${RUN}_$SLURM_JOB_ID.txt; cd $HOME', [], ['SAMPLE', 'RUN']],
  ['echo SAMPLE: $SAMPLE', [], ['SAMPLE']],
  ['SEED=${SEED:-1}; fit $SEED', [], ['SEED']],
  ['align $SAMPLE $LANE', ['--export=ALL,SAMPLE=C01'], ['LANE']],
  ["n=1; export m=2; for f in a b; do read -r x; echo $f $n $m $x $1 '$NF' \\$no; done # $OLD", [], []],
  ['align $SAMPLE', ['--export=NONE'], []],
  ['align $SAMPLE $LANE', ['--export=SAMPLE'], ['SAMPLE']],
])('what %s may have had from the shell that first sent it is named', async (body, options, names) => {
  const { rules } = (await opened('slurm')).again;
  expect(untoldVariables(rules, { script: `#!/bin/bash\n${body}\n`, options })).toEqual(names);
});
