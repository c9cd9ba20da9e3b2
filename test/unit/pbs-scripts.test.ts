import { describe, expect, test } from 'vitest';
import { pbsScripts, torqueScripts } from '../../server/schedulers/pbs/script';
import { awkward, G, readerOf } from '../support/batch-scripts';

const pbs = readerOf(pbsScripts, { PBS_JOBID: '100[1].srv', PBS_ARRAY_ID: '100[].srv', PBS_ARRAY_INDEX: '1' });
const torque = readerOf(torqueScripts, { PBS_JOBID: '100[1].srv', PBS_ARRAYID: '1' });
const readers = { pbs, torque };

describe.each(['pbs', 'torque'])('the options of %s', (name) => {
  const { read, options, asked } = readers[name];

  test.each([
    ['-lnodes=2:ppn=4,walltime=15:00 -V # all of them', ['-l nodes=2:ppn=4', '-l walltime=15:00', '-V']],
    ['-W depend=afterok:1,afterany:2,umask=022', ['-W depend=afterok:1,afterany:2', '-W umask=022']],
    [`-v "A='b,c'",D=e\\ f -mabe`, [`-v "A='b,c',D=e f"`, '-m abe']],
    [`-v 'A="b"'`, [`-v "A="'"'"b"'"'""`]],
    ['-v A=\\\n./b', ['-v A=./b']],
    ['  #PBS -V\n##PBS -q a\n# PBS -q b\n./prepare\n-q c', ['-V']],
    ['-N a -o b -j oe -k doe -z -S /bin/sh', []],
  ])('%j', (lines, expected) => {
    expect(options(lines)).toEqual(expected);
    expect(options(expected.join('\n'))).toEqual(expected);
  });

  test.each(['-I', '-h', '-W block=true'])('%j is refused', (line) => {
    expect(read(line)).toMatchObject({ passedOn: [], refused: [{ option: line }] });
  });

  test.each([
    ['-l select=2:ncpus=8:mpiprocs=2:mem=4GB:ngpus=1', { nodes: 2, tasks: 4, cores: 4, memoryBytes: 4 * G, gpus: 1 }],
    ['-l nodes=2:ppn=4,mem=8gb,pmem=3gb', { nodes: 2, cores: 4, memoryBytes: 4 * G }],
    ['-l ncpus=3,pmem=1gb,walltime=1:02:00:00', { cores: 3, memoryBytes: 3 * G, timeSeconds: 26 * 3600 }],
    ['-l select=1:system=big -l place=scatter -q long', {}],
  ])('%s holds anywhere as %j', (lines, expected) => {
    expect(asked(lines)).toEqual(expected);
  });
});

test('a stray word is a mistake to PBS, and Torque passes over it', () => {
  expect(() => pbs.read('-A my project')).toThrow('job.sh:2: "project" is not an option');
  expect(torque.read('–q long').unheeded).toMatchObject([
    { line: 2, why: expect.stringContaining('typographic dash') },
  ]);
});

test('only Torque fills in variables', () => {
  expect(pbs.read('-o /home/$USER/out').unheeded).toMatchObject([{ why: expect.stringContaining('$USER') }]);
  expect(torque.read('-o /home/$USER/out').unheeded).toEqual([]);
});

test('each has arrays of its own form', () => {
  expect(pbs.read('-J 0-7:2%3').array).toMatchObject({ tasks: [0, 2, 4, 6], throttle: 3 });
  expect(pbs.read('-J 1-2 -W max_run_subjobs=1')).toMatchObject({ array: { throttle: 1 }, passedOn: [] });
  expect(torque.read('-t 0-2,10%2').array).toMatchObject({ tasks: [0, 1, 2, 10], throttle: 2 });
  expect(() => pbs.read('-J 1-2,5')).toThrow('cannot be read');
  expect(() => torque.read('-t 1-9:2')).toThrow('cannot be read');
});

test.each([
  ['-q long', true, true],
  ['-J 1-5', true, false],
  ['-l select=1', true, false],
  ['-t 1-5', false, true],
])('a script with %s is for PBS: %s, and for Torque: %s', (line, ...expected) => {
  expect([pbsScripts, torqueScripts].map(({ recognises }) => recognises(`#PBS ${line}\n`))).toEqual(expected);
});

test('#! wins over -S', () => {
  const interpreterOf = (text) => pbsScripts.read(text, 'job.sh').interpreter;
  expect(interpreterOf('#!/usr/bin/python3\n#PBS -S /bin/bash\n')).toEqual(['/usr/bin/python3']);
  expect(interpreterOf('#PBS -S /bin/ksh@n1,/bin/tcsh\n')).toEqual(['/bin/tcsh']);
});

test.each([
  ['pbs', '', undefined, { start: '/home/ann', output: '/sub mit/align.o100', errors: '/sub mit/align.e100' }],
  ['pbs', '-j oe -k doe', 7, { output: '/sub mit/align.o100.7', errors: 'with output' }],
  ['pbs', '-j eo -e n1:/l/^array_index^', 7, { output: '/l/7 [100[1].srv.ER]', errors: 'with output' }],
  ['pbs', '-k o -o out -e /dev/null', undefined, { output: '/home/ann/align.o100', errors: 'null' }],
  ['pbs', `-o "${awkward}'"`, undefined, { output: `/sub mit/${awkward}' [100[1].srv.OU]` }],
  ['torque', '-d sub', 7, { start: 'sub', output: '/sub mit/align.o100-7', errors: '/sub mit/align.e100-7' }],
  ['torque', '-o out -e /tmp', 7, { output: '/sub mit/out-7 [align.o100-7]', errors: '/tmp [align.e100-7]' }],
  ['torque', '-o new/ -e /dev/null', 7, { output: '/sub mit/new/ [align.o100-7]', errors: 'null' }],
  ['torque', '-o $HOME/${PBS_JOBNAME}.log', undefined, { output: '/home/ann/align.log [align.o100]' }],
  ['torque', `-o "${awkward}'"`, 7, { output: `/sub mit/${awkward}'-7 [align.o100-7]` }],
])('%s: the places of %j in task %s', (name, lines, task, expected) => {
  expect(readers[name].places(lines, task)).toMatchObject(expected);
});

test("a job sees a plain submission's variables, and keeps its id", () => {
  const names = 'PBS_JOBID PBS_JOBNAME PBS_O_WORKDIR';
  expect(pbs.sees(`${names} PBS_ARRAY_ID PBS_ARRAY_INDEX`, 7)).toBe('100[1].srv|align|/sub mit|100[].srv|7');
  expect(pbs.sees('PBS_ARRAY_ID PBS_ARRAY_INDEX')).toBe('-|-');
  expect(pbs.sees('PBS_JOBID NCPUS', 7, { cores: 4 })).toBe('55|4');
  expect(torque.sees(`${names} PBS_ARRAYID`, 7)).toBe('100[1].srv|align-7|/sub mit|7');
  expect(torque.sees('PBS_JOBNAME PBS_ARRAYID')).toBe('align|-');
  expect(torque.sees('PBS_JOBID PBS_NP', 7, { cores: 4, nodes: 2 })).toBe('55|8');
});
