import { describe, expect, test } from 'vitest';
import { lsfScripts } from '../../server/schedulers/lsf/script';
import { awkward, G, readerOf } from '../support/batch-scripts';

const { read, options, asked, places, sees } = readerOf(lsfScripts, { LSB_JOBID: '100', LSB_JOBINDEX: '1' });

describe('options', () => {
  test.each([
    ['-n2 -M1000 -W30 -qlong # as the site says', ['-n 2', '-M 1000', '-W 30', '-q long']],
    [`-R"select[mem>5] rusage[mem=5]" -w 'done("a")'`, ['-R "select[mem>5] rusage[mem=5]"', `-w 'done("a")'`]],
    ['-We 10 -nnodes 2 -alloc_flags smt4 -x', ['-We 10', '-nnodes 2', '-alloc_flags smt4', '-x']],
    ['-E \\\n./check', ['-E ./check']],
    ['# BSUB -B\n##BSUB -x\n# BSUB options follow\n./prepare\n-N', ['-B', '-N']],
    ['-J a -oo b -e c -cwd d', []],
  ])('%j', (lines, expected) => {
    expect(options(lines)).toEqual(expected);
    expect(options(expected.join('\n'))).toEqual(expected);
  });

  test('what bsub passes over is named', () => {
    const { passedOn, unheeded } = read('–n 4\n#bsub -n 4\n-o $HOME/out');
    expect(passedOn).toEqual([]);
    expect(unheeded.map(({ line }) => line)).toEqual([2, 3, 4]);
  });

  test.each([
    ['-R span[hosts=1] rusage[mem=5]', 'is not an option'],
    ['-q', 'needs a value'],
    ['-D /work/sim', 'needs an amount'],
    ['-W HH:MM', 'needs an amount'],
    ['-J a[0-3]', 'begins below 1'],
    ['-J a[1-N]', 'cannot be read'],
    ['-J a[1-3', 'cannot be read'],
  ])('%j is a mistake', (line, problem) => {
    expect(() => read(line)).toThrow(new RegExp(`^job.sh:2: .*${problem}`));
  });

  test.each(['-K', '-H', '-I', '-Is', '-XF', '-w "done(7[*])"', '-pack jobs'])('%j is refused', (line) => {
    expect(read(line)).toMatchObject({ passedOn: [], refused: [{ option: line }] });
  });

  test.each([
    ['-n 4 -R "span[hosts=1]" -W 1:30 -M 2GB', { cores: 4, timeSeconds: 5400, memoryBytes: 2 * G }],
    ['-n 8 -R span[ptile=4] -gpu num=2', { tasks: 8, nodes: 2, gpus: 2 }],
    ['-R rusage[mem=1GB]', { memoryBytes: G }],
    ['-M 4000 -R rusage[mem=4000] -q long', {}],
  ])('%s holds anywhere as %j', (lines, expected) => {
    expect(asked(lines)).toEqual(expected);
  });

  test.each([
    ['select[mem>5] rusage[mem=5] span[hosts=1]', '-R "span[hosts=1]"'],
    ['rusage[mem=5GB:tmp=9]', '-R "rusage[tmp=9]"'],
    ['rusage[mem=5]', null],
  ])('without its memory, %s is %s', (requirement, left) => {
    expect(read(`-R "${requirement}"`).passedOn[0].without(['memoryBytes'])).toBe(left);
  });
});

test.each([
  ['-J "a b[1-6:2, 9]%2"', { name: 'a b', array: { tasks: [1, 3, 5, 9], throttle: 2 } }],
  ['-J[2-7:2]', { name: null, array: { tasks: [2, 4, 6], last: 7, step: 2 } }],
  ['-J a[1-2]\n-J b', { name: 'b', array: null }],
])('the name and array of %j', (lines, expected) => {
  expect(read(lines)).toMatchObject(expected);
});

test.each([
  ['', undefined, { start: '.', output: 'null', errors: 'with output', input: 'null' }],
  ['-o %J.%I -i in.%I', 7, { output: '>>100.7 [100.7.out]', errors: 'with output', input: 'in.7' }],
  ['-oo %J.%I -eo logs/', undefined, { output: '100.0 [100.out]', errors: 'logs/ [100.err]' }],
  ['-e err -cwd /w/%U/%J', undefined, { start: '/w/ann/100', output: 'null', errors: '>>err [100.err]' }],
  ['-outdir %J -oo out -e /dev/null', undefined, { output: '/sub mit/100/out [100.out]', errors: 'null' }],
  [`-cwd "${awkward}'"`, undefined, { start: `${awkward}'` }],
])('the places of %j in task %s', (lines, task, expected) => {
  expect(places(lines, task)).toMatchObject(expected);
});

test("a job sees a plain submission's variables, and keeps its id", () => {
  const names = 'LSB_JOBID LSB_JOBNAME LS_SUBCWD LSB_JOBINDEX LSB_JOBINDEX_END LSB_JOBINDEX_STEP';
  expect(sees(names, 7)).toBe('100|align[7]|/sub mit|7|20|2');
  expect(sees(names)).toBe('100|align|/sub mit|0|-|-');
  expect(sees('LSB_JOBID LSB_DJOB_NUMPROC', 7, { cores: 4 })).toBe('55|4');
});
