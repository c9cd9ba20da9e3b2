import { describe, expect, test } from 'vitest';
import { noResources } from '../../server/model/run/run';
import { overridingVariables } from '../../server/schedulers/slurm/directives';
import { slurmScripts } from '../../server/schedulers/slurm/script';
import { awkward, G, M, readerOf } from '../support/batch-scripts';

const real = { SLURM_JOB_ID: '108', SLURM_ARRAY_JOB_ID: '100', SLURM_ARRAY_TASK_ID: '1', SLURM_ARRAY_TASK_MAX: '2' };
const { read, options, asked, places, sees } = readerOf(slurmScripts, real);

describe('options', () => {
  test.each([
    ['--mem 4G -t10 -c 2', ['--mem=4G', '--time=10', '--cpus-per-task=2']],
    [
      '--part=short --mem-per-c 1G --tasks-per-node=2',
      ['--partition=short', '--mem-per-cpu=1G', '--ntasks-per-node=2'],
    ],
    ['-N1 # one node, and not -N2', ['--nodes=1']],
    ['--qos=a#b', ['--qos=a']],
    [`--comment="a # b" -C 'x|y'`, ['--comment="a # b"', '--constraint=x|y']],
    [String.raw`--comment="say \"so\""`, [String.raw`--comment="say \"so\""`]],
    ['-Os --exclusive=user --nice', ['--overcommit', '--oversubscribe', '--exclusive=user', '--nice']],
    ['--of-a-plugin 3 --another', ['--of-a-plugin=3', '--another']],
    ['--mem\n4G', ['--mem=4G']],
    ['-c 2 \\', ['--cpus-per-task=2']],
    ['--parsable -Q -J a -o b -a 1-2 -D c', []],
    [
      '--signal=B:USR1@60 --signal=USR2 -d afterok:1',
      ['--signal=B:USR1@60', '--signal=USR2', '--dependency=afterok:1'],
    ],
  ])('%j', (lines, expected) => {
    expect(options(lines)).toEqual(expected);
    expect(options(expected.join('\n'))).toEqual(expected);
  });

  test('what sbatch passes over is named, unless it was plainly switched off', () => {
    const { passedOn, unheeded } = read('-c 1\n##SBATCH -c 2\n# SBATCH -c 3\n  #SBATCH -c 4\n./prepare\n-c 5');
    expect(passedOn).toMatchObject([{ line: 2, option: '--cpus-per-task=1' }]);
    expect(unheeded.map(({ line, option }) => `${line} ${option}`)).toEqual(['4 -c 3', '5 -c 4', '7 -c 5']);
    expect(unheeded[2].why).toContain('line 6');
    expect(read('-o $SCRATCH/out').unheeded[0].why).toContain('$SCRATCH');
  });

  test.each([
    ['–N 1', 'typographic dash'],
    ['--mail-user me@site now', '"now" is not an option'],
    ['--exclusive user', '"user" is not an option'],
    ['--me=1', 'in full'],
    ['-J "a', 'never closed'],
    ['--time', 'needs a value'],
    ['-Z', 'no option'],
    ['--open-mode=keep', 'append or truncate'],
    ['-A [your group] # <ask us>', String.raw`"\[your group\]" seems to be a placeholder`],
    ['-c 2 \u00a0# cores', 'no-break space'],
    ['--array=1-<last>', '"<last>" seems to be a placeholder'],
    ['--time=D-HH:MM', '"--time=D-HH:MM" needs an amount'],
    ['--array=5-1', 'cannot be read'],
    ['--array=1-$N', 'cannot be read'],
    ['--array=1-9:0', 'cannot be read'],
    ['--array=0-99999999999999', 'more than 1,000,000'],
    ['--array=4294967297', 'too high'],
    [`--comment=${'x'.repeat(10_001)}`, 'over the limit'],
  ])('mistake %#', (line, problem) => {
    expect(() => read(line)).toThrow(new RegExp(`^job.sh:2: .*${problem}`));
  });

  test.each([
    '--wait',
    '-W',
    '--test-only',
    '--wrap=true',
    'hetjob',
    '-H',
    '-d singleton',
    '--dep=afterok:1,aftercorr:2',
    '--signal=B:USR2@60',
    '--signal=B:INT',
    '--nodefile=hosts',
    '--uid=bob',
    './prepare\n#PBS -l walltime=5:00',
  ])('%j is refused', (lines) => {
    expect(read(lines)).toMatchObject({ passedOn: [], refused: [{ why: expect.stringMatching(/\. [A-Z].*\S$/) }] });
  });

  test('a placeholder that sbatch would take is a warning', () => {
    const { unheeded } = read('-A <group>\n-D /work/<you>\n-C [rome] --mail-user="Ann <ann@site>" # <optional>');
    expect(unheeded.map(({ why }) => why.split(' ')[0])).toEqual(['"<group>"', '"<you>"']);
  });

  test('--ignore-pbs lets a script have directives for both', () => {
    expect(read('--ignore-pbs\n#PBS -l walltime=5:00').refused).toEqual([]);
  });

  test.each([
    ['--mem=500 -t 1-2 -c 4', { memoryBytes: 500 * M, timeSeconds: 26 * 3600, cores: 4 }],
    ['--mem-per-cpu=1G -c2 -n8 -N2', { memoryBytes: 8 * G, cores: 2, tasks: 8, nodes: 2 }],
    ['-N 2-4 --ntasks-per-node=3 --gres=gpu:2', { nodes: 2, tasks: 6, gpus: 2 }],
    ['--mem=0 -t UNLIMITED -p short --gres=gpu:a100:1', {}],
  ])('%s holds anywhere as %j', (lines, expected) => {
    expect(asked(lines)).toEqual(expected);
  });

  test('other resources stay when the GPUs are overruled', () => {
    expect(read('--gres=gpu:2,scratch:10').passedOn[0].without(['gpus'])).toBe('--gres=scratch:10');
  });

  test("a profile's defaults do not win over a flag, however that is spelt", () => {
    const resources = { ...noResources, extra: ['-p short -t5', '--mem-per-cpu=1G'] };
    expect(overridingVariables({ name: 'a', size: 1, throttle: null, resources })).toEqual(
      expect.arrayContaining(['SBATCH_PARTITION', 'SBATCH_TIMELIMIT', 'SBATCH_MEM_PER_NODE']),
    );
  });
});

test.each([
  ['--array=0-3', { tasks: [0, 1, 2, 3], throttle: null, last: 3, step: 1 }],
  ['-a 2-9:4%2', { tasks: [2, 6], throttle: 2, last: 6, step: 4 }],
  ['-a1-2\n--arr=[10,9,1-2,2]%0', { tasks: [1, 2, 9, 10], throttle: null, last: 10, step: 1 }],
])('the array of %j', (lines, array) => {
  expect(read(lines).array).toEqual(array);
});

test('the last name wins, and #! has at most one argument', () => {
  expect(read('-J a\n--job-name "b c"').name).toBe('b c');
  const interpreterOf = (text) => slurmScripts.read(text, 'job.sh').interpreter;
  expect(interpreterOf('#! /usr/bin/env -S python3 -u \n')).toEqual(['/usr/bin/env', '-S python3 -u']);
  expect(interpreterOf('#SBATCH -c 1\n')).toEqual(['/bin/bash']);
});

test.each([
  ['', undefined, { start: '.', output: 'slurm-108.out', errors: 'with output', input: 'null' }],
  ['', 7, { output: 'slurm-100_7.out' }],
  ['-o %x.%A.%3a.%b.%j.%J -e %u@%N-%n-%2t-%s', 17, { output: 'align.100.017.7.108.108', errors: 'ann@n1-0-00-batch' }],
  ['-o %A_%a-%%j-%q-%12j-%', undefined, { output: '108_4294967294-%j-%q-0000000108-%' }],
  [String.raw`-o a\\%j`, undefined, { output: 'a%j' }],
  ['-o log -e log --open-mode=append', undefined, { output: '>>log', errors: 'with output' }],
  ['-o /dev/null -e err -i in.%a -D sub', 7, { output: 'null', errors: 'err', input: 'in.7', start: 'sub' }],
  [`-o "${awkward}'%a" -D "${awkward}"`, 7, { output: `${awkward}'7`, start: awkward }],
])('the places of %j in task %s', (lines, task, expected) => {
  expect(places(lines, task)).toMatchObject(expected);
});

test("a job sees a plain submission's variables, and keeps its id", () => {
  const array = ['JOB_ID', 'TASK_ID', 'TASK_MIN', 'TASK_MAX', 'TASK_STEP', 'TASK_COUNT'].map(
    (end) => `SLURM_ARRAY_${end}`,
  );
  const names = `SLURM_JOB_ID SLURM_JOB_NAME SLURM_SUBMIT_DIR ${array.join(' ')}`;
  expect(sees(names, 7)).toBe('108|align|/sub mit|100|7|3|20|2|9');
  expect(sees(names)).toBe('108|align|/sub mit|-|-|-|-|-|-');
  expect(sees(`${names} SLURM_CPUS_PER_TASK SLURM_NTASKS`, 7, { cores: 4 })).toBe(
    '55|align|/sub mit|55|7|3|20|2|9|4|1',
  );
});
