import { describe, expect, test } from 'vitest';
import { sgeScripts } from '../../server/schedulers/sge/script';
import { awkward, G, readerOf } from '../support/batch-scripts';

const { read, options, asked, places, sees } = readerOf(sgeScripts, { JOB_ID: '100', SGE_TASK_ID: '1' });

describe('options', () => {
  test.each([
    ['-l h_rt=600,h_vmem=1G -pe smp 4 # four', ['-l h_rt=600', '-l h_vmem=1G', '-pe smp 4']],
    ['-l "h_rt=5 gpu"', ['-l h_rt=5', '-l gpu']],
    ['-soft -l a=1,b=2 -hard -l c=3', ['-soft -l a=1 -hard', '-soft -l b=2 -hard', '-l c=3']],
    [`-v A='b c' -p -100`, ['-v "A=b c"', '-p -100']],
    ['-binding env linear:1 -of_univa 2 -V', ['-binding env linear:1', '-of_univa 2', '-V']],
    ['-V\n./prepare\n-notify', ['-V', '-notify']],
    ['-l a=1 -N x\n-clear -l b=2', ['-l b=2']],
    ['-terse -sync n -b no -cwd -j y -S /bin/sh', []],
  ])('%j', (lines, expected) => {
    expect(options(lines)).toEqual(expected);
    expect(options(expected.join('\n'))).toEqual(expected);
  });

  test('what qsub passes over is named', () => {
    const { passedOn, unheeded } = read(
      '-soft\n-l a=1\n##$ -V\n #$ -V\n# $ -V\n-o ${JOB_ID}.$TASK_ID\n-e $HOME/$JOB_ID',
    );
    expect(passedOn).toMatchObject([{ option: '-l a=1' }]);
    expect(unheeded.map(({ line }) => line)).toEqual([2, 5, 6, 7]);
  });

  test('the default options come first, and the script overrules them', () => {
    const defaults = '# of the site\n-l h_rt=60 -cwd -sync y\n-N other';
    expect(read('-l h_rt=5 -N own', defaults)).toMatchObject({
      name: 'own',
      refused: [],
      passedOn: [
        { line: 0, option: '-l h_rt=60' },
        { line: 2, option: '-l h_rt=5' },
      ],
    });
    expect(read('', defaults).places(false).start).toBe("'.'");
    expect(read('-clear', defaults).refused).toMatchObject([{ option: '-clear' }]);
  });

  test.each([
    ['#$HOME/bin/tool', 'put a space after the #'],
    ['Ask for one core', 'put a space after the #'],
    ['–N a', 'typographic dash'],
    ['-l h_rt=5, h_vmem=1G', 'is not an option'],
    ['-lh_rt=5', 'is not an option'],
    ['-S /bin/bash -l', 'needs a value'],
    ['-j oe', 'y or n'],
    ['-N a/b', 'cannot have a /'],
    ['-t 0-3', 'begins below 1'],
    ['-t 1-3,5', 'cannot be read'],
    ['-t 1-3 -tc many', 'whole number'],
    ['-t 1-2000000', 'more than 1,000,000'],
  ])('%j is a mistake', (line, problem) => {
    expect(() => read(line)).toThrow(new RegExp(`^job.sh:2: .*${problem}`));
  });

  test('a line of shell that is commented out does not make a script one for Grid Engine', () => {
    expect(['#$HOME/bin/tool', '#$ -cwd', '#$-cwd'].map(sgeScripts.recognises)).toEqual([false, true, true]);
  });

  test.each(['-sync y', '-now yes', '-b y', '-verify', '-w v', '-h', '-hold_jid_ad 7', '-@ more', '-o a,n1:b'])(
    '%j is refused',
    (line) => {
      expect(read(line)).toMatchObject({ passedOn: [], refused: [{ option: line }] });
    },
  );

  test.each([
    ['-l h_vmem=2G,mem_free=1G,h_rt=1::30 -pe smp 4', { memoryBytes: 8 * G, timeSeconds: 3630, cores: 4 }],
    ['-pe mpi 16-32 -l mem=1G,gpu=2,s_rt=50', { tasks: 16, memoryBytes: 16 * G, gpus: 2, timeSoftSeconds: 50 }],
    ['-q long -l tmpfs=1G -soft -l h_vmem=8G', {}],
  ])('%s holds anywhere as %j', (lines, expected) => {
    expect(asked(lines)).toEqual(expected);
  });
});

test.each([
  // A script that takes ten items to a task stops at SGE_TASK_LAST.
  ['-t 1-30:10 -tc 2', { tasks: [1, 11, 21], throttle: 2, last: 30, step: 10 }],
  ['-t 1-9\n-t 4-2 -tc 0', { tasks: [2, 3, 4], throttle: null, last: 4, step: 1 }],
  ['-t 5', { tasks: [5], throttle: null, last: 5, step: 1 }],
  ['-tc 5', null],
])('the array of %j', (lines, array) => {
  expect(read(lines).array).toEqual(array);
});

test('-S wins over #!', () => {
  const interpreterOf = (text) => sgeScripts.read(text, 'job.sh').interpreter;
  expect(interpreterOf('#!/bin/sh\n#$ -S /bin/bash\n')).toEqual(['/bin/bash']);
  expect(interpreterOf('#!/bin/tcsh -f\n')).toEqual(['/bin/tcsh', '-f']);
});

test.each([
  ['', undefined, { start: '/home/ann', output: '>>align.o100', errors: '>>align.e100', input: 'null' }],
  ['-cwd -j y -e err', 7, { start: '.', output: '>>align.o100.7', errors: 'with output' }],
  ['-cwd -wd ~/w/$JOB_ID -i in.$TASK_ID', 7, { start: '/home/ann/w/100', input: 'in.7' }],
  ['-o logs -e logs', 7, { output: '>>logs [align.o100.7]', errors: '>>logs [align.e100.7]' }],
  ['-o n1:$HOME/$USER.$HOSTNAME.$JOB_NAME', 7, { output: '>>/home/ann/ann.n1.site.align [align.o100.7]' }],
  [
    '-o $TASK_ID-$$-$SGE_TASK_ID -e /dev/null',
    undefined,
    { output: '>>0-$-$SGE_TASK_ID [align.o100]', errors: 'null' },
  ],
  [`-wd "~${awkward}"`, undefined, { start: `~${awkward}` }],
])('the places of %j in task %s', (lines, task, expected) => {
  expect(places(lines, task)).toMatchObject(expected);
});

test("a job sees a plain submission's variables, and keeps its id", () => {
  const names = 'JOB_ID JOB_NAME SGE_O_WORKDIR SGE_TASK_ID SGE_TASK_FIRST SGE_TASK_LAST SGE_TASK_STEPSIZE';
  expect(sees(names, 7)).toBe('100|align|/sub mit|7|3|20|2');
  expect(sees(names)).toBe('100|align|/sub mit|undefined|undefined|undefined|undefined');
  expect(sees('JOB_ID NSLOTS', 7, { cores: 4 })).toBe('55|4');
});
