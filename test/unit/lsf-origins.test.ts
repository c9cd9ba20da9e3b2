// What LSF tells of how a job was submitted.
import { expect, test } from 'vitest';
import { parseDetails } from '../../server/schedulers/lsf/answers';
import { countingOf } from '../../server/schedulers/lsf/directives';
import { parseHistory } from '../../server/schedulers/lsf/history';
import { scriptIn } from '../../server/schedulers/lsf/report';
import { dependencyReason } from '../../server/schedulers/lsf/values';
import { capture } from '../support/captures';

const counting = countingOf('LSF_UNIT_FOR_LIMITS=MB', {}, false);
const ibm = { home: '/home/me', counting, isDescendant: false };
const volclava = { ...ibm, isDescendant: true };
const recorded = (name) => parseHistory(capture('lsf', name).stdout, 0, volclava)[0].origin;

const block = (label, fields, command = './fit') =>
  `\nJob <${label}>, Job Name <fit>, User <me>, Project <ice>, Command <${command}>
Fri Dec 25 10:31:36: Submitted from host <a>, CWD <$HOME/sim>, ${fields};\n`;
const originOf = (text, site = ibm) => parseDetails(text, site).get('70').origin;
const pathsOf = (...told) => originOf(...told).logs.map(({ path }) => path);

test('a bare command is kept with its request, and a script, whose lines are lost, is not', () => {
  expect(recorded('memlimit-bhist-l')).toMatchObject({
    folder: '/home/me',
    command: 'python3 hog.py 300',
    someOptions: '-q normal -o logs/%J.out -e logs/%J.err -R rusage[mem=50] -M 50'.split(' '),
  });
  expect(recorded('bhist-l-requeued').someOptions.join(' ')).toContain('-R span[hosts=1] -n 4');
  expect(recorded('bhist-l-done').someOptions.join(' ')).toContain('-W 10');
  expect(recorded('bhist-l-done').command).toBeUndefined();
  expect(originOf(block('70', 'Re-runnable', 'x'.repeat(255))).command).toBeUndefined();
  expect(originOf(block('70', 'Re-runnable', 'sort <in >out')).command).toBe('sort <in >out');
});

test.each([
  ['70', 'Output File <a.%J.%I>, Error File (overwrite) </e/{%J}>', ['/home/me/sim/a.70.0', '/e/{{}70}']],
  ['70', 'Output File </dev/null>, Error File <logs/>', ['/home/me/sim/logs/70.err']],
  ['70', 'Specified CWD </w/%U_%P/%J>, Output File <o>', ['/w/me_ice/70/o']],
  ['70', 'Specified CWD </w>, Output Directory <out>, Output File <o>', ['/home/me/sim/out/o']],
  ['70', 'Specified CWD </w/%JG>, Output File <o>', []],
  ['70', 'Re-runnable', []],
  ['70[3]', 'Output File <3/a.%I>', ['/home/me/sim/3/a.{task}']],
  ['70[3]', 'Output File <logs/>', ['/home/me/sim/logs/70.{task}.out']],
])('the logs of %s with %s', (label, fields, paths) => expect(pathsOf(block(label, fields))).toEqual(paths));

test("a task's number that LSF has filled in is told from one that was typed", () => {
  const task = (number) => block(`70[${number}]`, `Output File <run1/70.${number}.out>`);
  expect(originOf(task(1) + task(2))).toMatchObject({
    logs: [{ path: '/home/me/sim/run1/70.{task}.out' }],
    someOptions: ['-P', 'ice', '-o', 'run1/%J.%I.out'],
  });
  expect(parseHistory(task(1), 0, ibm)[0].origin.logs).toBeUndefined();
});

test('limits side by side, and lines that are folded below a time with a year', () => {
  const text = `Job <70>, User <me>, Command <x>
Mon Aug  4 12:28:51 2025: Submitted from host <a>, CWD </da\n${' '.repeat(26)}ta>, Output File <o>;

 CORELIMIT MEMLIMIT
      0 M     2 G\n`;
  expect(parseDetails(text, ibm).get('70')).toMatchObject({ memoryBytes: 2 ** 31, origin: { folder: '/data' } });
});

test.each([
  ['12', 'It waits for job 12.'],
  ['done(12) && exit(13[2], > 1) || !ended("fit*")', 'It waits for jobs 12, 13[2], fit*.'],
])('the dependency %s', (condition, reason) =>
  expect(dependencyReason('Job dependency condition not satisfied;', condition)).toBe(reason),
);

test("a job's report gives its script, unless that is cut short", () => {
  const report = capture('lsf', 'report-done').stdout.replace(/^.*\n/, '');
  expect(scriptIn(report)).toMatch(/^#!\/bin\/bash\n#BSUB -J chunk_1\n[^]*\nsleep 3\n$/);
  expect(scriptIn(report.replace('sleep 3\n', '\n(... more ...)\n'))).toBeNull();
  expect(scriptIn(`Subject: Job 3: <other> Exited\n\n${report}`)).toBeNull();
});
