import { describe, expect, test } from 'vitest';
import { parseCommandList } from '../../server/formats/command-list';
import { readConfig } from '../../server/formats/config-file';
import { equalRunFile, isBatchScript } from '../../server/formats/equal-run-file';
import { readRunFile } from '../../server/formats/run-file';
import { coordinatesOf, totalChunks } from '../../server/model/run/axes';
import { ownNumbers, plainArrayOf } from '../../server/model/run/task-numbers';
import { schedulerNames } from '../../server/schedulers';
import { pbsScripts } from '../../server/schedulers/pbs/script';
import { sgeScripts } from '../../server/schedulers/sge/script';
import { slurmScripts } from '../../server/schedulers/slurm/script';
import { homeAt } from '../../server/system/paths';

const config = 'clusters:\n  north: {resources: {memory: 1G, queue: short, account: me}}\n  south: {}';
const clusters = readConfig(homeAt('/nowhere'), schedulerNames, config);
const read = (text, gathered?) =>
  readRunFile({ file: null, folder: '/', text }, clusters, undefined, { parts: new Map([['', gathered]]) })[0].specs[0];
const places = ({ axes }) => Array.from({ length: totalChunks(axes) }, (_, i) => coordinatesOf(axes, i + 1));
const withAxes = (axes, gathered?) => read(`name: a\ncommand: b\n${axes}`, gathered);

function withScript(directives, keys = '', { dialect = slurmScripts, runsOn = null } = {}) {
  const text = `#!/bin/bash\n${directives.replace(/^/gm, `${dialect.prefix} `)}\n./run\n`;
  const { label, prefix, taskVariable } = dialect;
  const script = {
    dialect: label,
    prefix,
    taskVariable,
    runsOn,
    directives: dialect.read(text, 'job.sh'),
    defaultName: 'job.sh',
  };
  const work = { name: 'job.sh', text, folder: null, script };
  return read(`cluster: north\nscript: job.sh\n${keys}`, { work, matches: new Map() });
}

describe('an axis', () => {
  test.each([
    ['{from: 1994, to: 1996}', '1994 1995 1996'],
    ['{from: 0, to: 25, step: 10}', '0 10 20'],
    ['{from: 0.1, to: 0.3, step: 0.1}', '0.1 0.2 0.3'],
    ['{from: 1, to: -1, step: -0.5}', '1.0 0.5 0.0 -0.5 -1.0'],
    ['{from: 08, to: 11}', '08 09 10 11'],
    ['{from: 1, to: 2.5}', '1 2'],
    ['{from: 5, to: 5}', '5'],
  ])('%s is %s', (range, values) => {
    expect(withAxes(`axes: {x: ${range}}`).axes[0].values.join(' ')).toBe(values);
  });

  test.each([
    ['{from: 3, to: 1}', 'steps of 1 do not lead from 3 to 1'],
    ['{from: 1, to: 3, step: 0}', 'steps of 0 do not lead'],
    ['{from: 1, to: 999999999999}', 'the limit is 1,000,000'],
    ['{from: 2020-01-01, to: 2020-02-01}', 'is not a plain number'],
    ['{from: 1}', 'from and to'],
    ['{from: 1, to: 2, count: 2}', 'give either'],
    ['{files: fq/a.gz}', 'is not a path with a *'],
  ])('%s is refused', (form, problem) => {
    expect(() => withAxes(`axes: {x: ${form}}`)).toThrow(problem);
  });

  const listed = (...paths) => ({ work: null, matches: new Map([['*/*.fq', { pieces: ['/d/', '/', '.fq'], paths }]]) });

  test('of files joins what several stars match, and may be zipped', () => {
    const spec = withAxes('combine: zip\naxes: {s: {files: "*/*.fq"}, n: [1, 2]}', listed('/d/b/1.fq', '/d/a/1.fq'));
    expect(places(spec)).toEqual([
      { s: 'a_1', s_path: '/d/a/1.fq', n: '1' },
      { s: 'b_1', s_path: '/d/b/1.fq', n: '2' },
    ]);
    expect(() => withAxes('axes: {s: {files: "*/*.fq"}}', listed('/d/a_b/c.fq', '/d/a/b_c.fq'))).toThrow(
      'would both be',
    );
  });
});

describe('a script', () => {
  test.each([
    ['#!/bin/bash\n./run\n', 'job', true],
    ['# By me\n\n#$ -cwd\n./run\n', 'job', true],
    ['./run\n', 'job.sh', true],
    ['#!/bin/bash\ncat >run.yaml <<EOF\nname: a\ncommand: b\nEOF\n', 'job', true],
    ['#SBATCH -t 5\nname: a\ncommand: cat <<<b\n', 'run.txt', false],
    ['name: a\ncomand: |\n  #SBATCH -t 5\n', null, false],
    ['#!/usr/bin/env chunkwatch\n{name: a, command: b}\n', 'run.yaml', false],
  ])('is told from a run file: %j', (text, file, is) => {
    expect(isBatchScript(text, file)).toBe(is);
  });

  test("overrules the cluster's defaults, and is overruled by the run file", () => {
    const { resources, maxRunning } = withScript(
      '--mem-per-cpu=2G -t 10 --qos=fast -a 1-9%3\n-p long',
      'maxRunning: 5\nresources: {time: 1h, extra: [--qos=slow]}',
    );
    expect([maxRunning, resources]).toMatchObject([
      5,
      { memoryBytes: null, timeSeconds: 3600, queue: null, account: 'me' },
    ]);
    expect(resources.extra.map((flag) => flag.split(/[= ]/)[1])).toEqual(['2G', 'fast', 'long', 'slow']);
  });

  test('keeps the rest of a directive that is overruled in part', () => {
    const { resources } = withScript('-l select=2:ncpus=4:mem=2gb:model=bro', 'resources: {memory: 9G}', {
      dialect: pbsScripts,
    });
    expect([resources.memoryBytes / 2 ** 30, resources.extra]).toEqual([9, ['-l select=2:ncpus=4:model=bro']]);
  });

  test('is told the end of its array as that was typed', () => {
    expect(plainArrayOf(withScript('-t 1-100:10', '', { dialect: sgeScripts }))).toMatchObject({ last: 100, step: 10 });
  });

  test('on another scheduler asks for the same', () => {
    const runsOn = { label: 'LSF', isThisMachine: false };
    expect(withScript('-c 2 --mem-per-cpu=1G -t 1:00:00', '', { runsOn }).resources).toMatchObject({
      ...{ cores: 2, memoryBytes: 2 ** 31, timeSeconds: 3600, extra: [] },
    });
  });

  test('has its tasks beside further axes, unless those name others', () => {
    expect(places(withScript('-a 0,5', 'axes: {year: [1994]}'))).toEqual(
      ['0', '5'].map((task) => ({ task, year: '1994' })),
    );
    const spec = withScript('-a 0,5', 'axes: {task: {from: 10, to: 30, step: 10}}');
    expect(plainArrayOf(spec)).toMatchObject({ first: 10, last: 30, step: 10, count: 3 });
    expect(() => withScript('-t 1', 'axes: {task: [align]}')).toThrow("is no task's number");
  });

  test.each([
    ['script: north:a\ncluster: south', 'it lies on north, so it cannot run on south'],
    ['script: nrth:a', 'Did you mean "north"'],
    ['script: a\ncluster: [north, south]', 'needs one cluster'],
    ['script: a\ncommand: b', 'only one of'],
    ['lines: a\nargs: [1]', 'there is no script'],
  ])('%j is refused', (text, problem) => {
    expect(() => read(text)).toThrow(problem);
  });

  test('has a run file in which all text stays text', () => {
    const args = ['007', 'a: b', '*', '', '#x', 'two\nlines'];
    const keys = equalRunFile({ script: 'job.sh' }, 'north', {
      args,
      array: { tasks: [0, 2, 4], step: 2, throttle: 2 },
    }).replace(/^(cluster|script).*/gm, '');
    const spec = withScript('-t 1', keys);
    expect([spec.script.args, spec.maxRunning, spec.axes[0].values]).toEqual([args, 2, ['0', '2', '4']]);
  });
});

describe('an array', () => {
  const allowed = { least: 1, most: 10, ranges: 2 };
  const jobs = (...chunks) => chunks.map((chunk) => [chunk]);
  const command = withAxes('axes: {i: {count: 20}}');

  test('takes as many jobs as can keep their numbers', () => {
    expect(ownNumbers(command, jobs(2, 3, 5, 7), allowed).join(' ')).toBe('2,3 5,5');
    expect(ownNumbers(command, jobs(9, 10, 11), allowed).join(' ')).toBe('9,10');
    expect(ownNumbers(withScript('-a 0,4'), jobs(1, 2), { ...allowed, least: 0 }).join(' ')).toBe('0,0 4,4');
  });

  test('is numbered from 1 where they cannot', () => {
    expect(ownNumbers(command, jobs(11, 12), allowed)).toBeUndefined();
    expect(ownNumbers(command, [[1, 2]], allowed)).toBeUndefined();
    expect(ownNumbers(withScript('-a 1-2', 'axes: {y: [a, b]}'), jobs(1, 2, 3), allowed)).toBeUndefined();
  });
});

describe('a list', () => {
  test('keeps what is within a line', () => {
    const text = '  a # b\n\t# c\nd \\\\\ne \\\n  f\ne   f';
    expect(parseCommandList(text, 'list').commands).toEqual(['a # b', 'd \\\\', 'e   f', 'e   f']);
  });

  test('names a line that cannot work alone', () => {
    expect(() => parseCommandList('for d in *; do\n  rm -r "$d/"\ndone\n', 'list')).toThrow('list:3: "done" is part');
    expect(() => parseCommandList('# nothing\n', 'list')).toThrow('has no command');
    expect(parseCommandList('cd sim\ncd sim && ./run\nN=1 ./run', 'list').warnings).toEqual([
      expect.stringContaining('list:1: "cd sim" is a chunk of its own'),
    ]);
  });
});
