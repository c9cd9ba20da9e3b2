import { describe, expect, test } from 'vitest';
import { jobLabel } from '../../server/model/cluster/job';
import { noResources } from '../../server/model/run/run';
import { lsf } from '../../server/schedulers/lsf';
import { parseDetails, parseSlots, parseSubmit, readNotice } from '../../server/schedulers/lsf/answers';
import { countingOf, resourceOptions } from '../../server/schedulers/lsf/directives';
import { isNotUnderstood, parseListing } from '../../server/schedulers/lsf/listing';
import { readTime } from '../../server/schedulers/lsf/values';
import { answering, captureNames } from '../support/captures';
import { answer, json, says, site } from '../support/lsf-answers';
import { runProgram } from '../support/programs';

test('the wide form, with names that hold spaces, scripts and brackets', () => {
  const jobs = Object.fromEntries(parseListing('wide', answer('mixed-bjobs-a-W')).map((job) => [jobLabel(job), job]));
  expect(Object.keys(jobs)).toHaveLength(36);
  expect(jobs[8].name).toBe('#!/bin/bash;# no name;echo "a | b";sleep 900');
  expect(jobs[11]).toMatchObject({
    name: 'my run RUN 2',
    state: 'running',
    startedAt: Date.parse('2026-12-25T10:31:38Z'),
  });
  expect([10, 12, 13, '15[3]', '15[6]'].map((id) => jobs[id].state)).toEqual([
    'suspended',
    'held',
    'queued',
    'running',
    'queued',
  ]);
  expect([jobs[9].node, jobs[13].node, jobs[21].name]).toEqual(['node01', null, 'a[1-5000]']);
  expect([jobs['15[1]'].ending.exitCode, jobs['15[2]'].state, jobs['15[2]'].ending]).toEqual([0, 'ended', null]);
});

test('a further column, a count before the host, and a byte that is no text', () => {
  const row =
    '77 me RUN long login 48*s06:48*s07 a|\uFFFD b 06/15-16:48:55 proj 165:53:45.00 114 0 17,18 06/15-16:48:56 -  96\n';
  expect(parseListing('wide', says(row))).toMatchObject([{ id: '77', node: 's06', name: 'a|\uFFFD b' }]);
});

test('JSON: causes, forecasts, and states that are not final', () => {
  const base = {
    JOBID: '5',
    JOBINDEX: '0',
    JOB_NAME: 'n[1]',
    START_TIME: 'Dec 25 10:00',
    FINISH_TIME: 'Dec 25 10:30 L',
    EXIT_CODE: '',
    EXIT_REASON: '',
  };
  const [pending, running, unknown, memory, killed, exited, done] = parseListing(
    'json',
    json(
      { ...base, STAT: 'PEND', PEND_REASON: 'Job slot limit reached;' },
      { ...base, STAT: 'RUN', JOBINDEX: '1' },
      { ...base, STAT: 'UNKWN' },
      { ...base, STAT: 'EXIT', EXIT_CODE: '1', EXIT_REASON: 'TERM_MEMLIMIT: too much', MAX_MEM: '1.5 Gbytes' },
      { ...base, STAT: 'EXIT', EXIT_REASON: 'TERM_OWNER: by you' },
      { ...base, STAT: 'EXIT', EXIT_CODE: '3' },
      { ...base, STAT: 'DONE' },
      { JOBID: '9', ERROR: 'Job <9> is not found' },
    ),
  );
  expect(pending).toMatchObject({
    name: 'n[1]',
    task: null,
    startedAt: null,
    reason: 'LSF says: Job slot limit reached',
  });
  expect(running).toMatchObject({ name: 'n', task: 1, endedAt: null });
  expect([unknown.state, memory.peakBytes]).toEqual(['unknown', 1.5 * 1024 ** 3]);
  expect([memory, killed, exited, done].map(({ ending }) => `${ending.verdict} ${ending.exitCode}`)).toEqual([
    'memory null',
    'cancelled null',
    'exited 3',
    'exited 0',
  ]);
});

test('the delimited form, with the delimiter in a name', () => {
  const row = ' 7^EXIT^140^-^q^h1^Feb  2 00:44^Feb  2 00:45^Feb  2 00:46 L^-^-^61 second(s)^-^x^y[2]\n';
  expect(parseListing('delimited', says(row))).toMatchObject([
    { id: '7', task: 2, name: 'x^y', ending: { verdict: 'time' } },
  ]);
});

test.each([
  ['Dec  31 23:48 L', '2027-01-01T05:00:00Z', '2026-12-31T23:48:00Z'],
  ['Feb 21 00:02 2019', '2026-12-25T00:00:00Z', '2019-02-21T00:02:00Z'],
  ['Apr 12 18:10:55 2026', '2026-12-25T00:00:00Z', '2026-04-12T18:10:55Z'],
  ['01/01-00:00:10', '2026-12-31T23:59:59Z', '2027-01-01T00:00:10Z'],
])('the time %s', (text, at, expected) => expect(readTime(text, Date.parse(at))).toBe(Date.parse(expected)));

describe('an empty queue is told from a failed poll', () => {
  test.each([
    ['wide', 'empty-bjobs-a'],
    ['wide', 'empty-bjobs-w'],
    ['delimited', 'empty-bjobs-o'],
    ['json', 'empty-bjobs-json'],
  ])('%s %s', (form, name) => expect(parseListing(form, answer(name))).toEqual([]));
  test.each([
    ...captureNames('lsf', /^down-|no-environment/).map(answer),
    says(''),
    says('LSF is down. Please wait...\n'),
    answer('bjobs-json'),
  ])('%#', (failed) => {
    for (const form of ['json', 'delimited', 'wide']) expect(() => parseListing(form, failed)).toThrow(/^bjobs/);
  });
});

test('forms that a site does not know are left for the next', async () => {
  for (const name of captureNames('lsf', /json-crash|noheader|refused|unknown-field/))
    expect(isNotUnderstood(answer(name))).toBe(true);
  const asked = [];
  const bjobs = (script) => (asked.push(script), answer(script.endsWith('-W') ? 'mixed-bjobs-a-W' : 'bjobs-noheader'));
  const scheduler = await answering(lsf, bjobs, says('IBM Platform LSF Standard 8.3.0'));
  expect([(await scheduler.list()).length, (await scheduler.list()).length, asked.length]).toEqual([36, 36, 4]);
});

describe('a listed job', () => {
  const listed = (row) => parseListing('json', json({ JOBID: '5', START_TIME: 'Dec 25 10:00', ...row }))[0];
  const exited = (EXIT_REASON) => listed({ STAT: 'EXIT', EXIT_CODE: '130', EXIT_REASON });

  test("with a cause that is not in the table ends as unknown, in LSF's words", () => {
    for (const words of ['TERM_KUBE: job killed by Kubernetes', 'TERM_GPU_OVERLOAD: something new'])
      expect(exited(words).ending).toEqual({ verdict: 'unknown', exitCode: null, detail: `LSF reports ${words}.` });
  });

  test('that exits in order to be requeued has not ended', () => {
    expect(exited('TERM_REQUEUE_OWNER: job killed and requeued by owner')).toMatchObject({
      state: 'queued',
      ending: null,
    });
  });

  test('is blocked by a dependency that can never be met, and not by one that still can', () => {
    const pending = (PEND_REASON) => listed({ STAT: 'PEND', PEND_REASON });
    expect(pending('Dependency condition invalid or never satisfied;')).toMatchObject({
      state: 'blocked',
      reason: 'LSF says: Dependency condition invalid or never satisfied.',
      startedAt: null,
    });
    expect(pending('Job dependency condition not satisfied;').state).toBe('queued');
  });

  test('in a state that is not in the table stays alive', () => {
    const row = (id, state) => `${id} me ${state} q login - n 06/15-16:48:55 proj 000:00:00.00 0 0 - - -\n`;
    expect(parseListing('wide', says(row(1, 'PEND') + row(2, 'FWD_PEND')))[1]).toMatchObject({
      state: 'unknown',
      reason: "LSF's state: FWD_PEND.",
    });
  });
});

test('a job that is forwarded to another cluster goes by the id and task that it was submitted with', async () => {
  const request = { name: 'n', size: 9, throttle: null, resources: noResources };
  const { jobId, task } = (await answering(lsf, says(''))).scriptParts(request, '');
  const seenWith = (variables) =>
    runProgram('bash', ['-c', `${variables}; echo ${jobId} ${task}`], { encoding: 'utf8' });
  expect(seenWith('LSB_JOBID=5 LSB_JOBINDEX=3')).toBe('5 3\n');
  expect(seenWith('LSB_JOBID=900 LSB_JOBINDEX=0 LSB_REMOTEJID=5 LSB_REMOTEINDEX=3')).toBe('5 3\n');
});

test.each([
  ['Group <lab>: Pending job slots threshold reached', 'busy'],
  ['Job array index too large', 'busy'],
  ['Timeout on connect call to server', 'busy'],
  ['Failed in an LSF library call: LIM is down; try later', 'busy'],
  ['Failed in an LSF library call: Failed in sending/receiving a message', 'unclear'],
  ['End of file', 'unclear'],
  ['Your quota threshold reached 100%, try later.\nRequest aborted by esub', 'refused'],
  ['Run time out of range.\nRequest aborted by esub', 'refused'],
])('bsub says %j', (words, kind) =>
  expect(parseSubmit(says('', `${words}. Job not submitted.\n`, 255)).kind).toBe(kind),
);

test('details, slots and reports', () => {
  const details = (name, id) => parseDetails(answer(name).stdout, site).get(id);
  expect(details('bjobs-l-pending', '13')).toMatchObject({
    reason: "LSF says: Job's resource requirements not satisfied: 1 host",
    memoryBytes: 1_000_000 * 2 ** 20,
    origin: { logs: [{ path: '/home/me/logs/13.out' }] },
  });
  expect(details('bjobs-l-done', '4').origin.logs).toEqual([
    { path: '/home/hpcuser/logs/4.out' },
    { path: '/home/hpcuser/logs/4.err' },
  ]);
  expect(parseSlots(answer('bhosts').stdout + answer('lshosts').stdout)).toEqual({
    free: 5,
    total: 16,
    bytesPerCore: (24149 * 1024 ** 2) / 2,
  });
  expect(
    ['runlimit-report', 'report-done', 'report-exit3-requeued'].map((name) => readNotice(answer(name).stdout)?.verdict),
  ).toEqual(['time', undefined, undefined]);
  const report = (verdict) => `# LSBATCH: User input\nrun\n-----\n\n${verdict}\n`;
  expect(readNotice(report('TERM_MEMLIMIT: too much.')).verdict).toBe('memory');
  expect(readNotice(report('TERM_MEMLIMIT: too much.') + report('Successfully completed.'))).toBeNull();
});

test('replies to bsub', () => {
  for (const name of captureNames('lsf', /^submit-/))
    expect(parseSubmit(answer(name)).jobId).toBe(/<(\d+)>/.exec(answer(name).stdout)[1]);
  for (const name of captureNames('lsf', /^refuse-/)) expect(parseSubmit(answer(name)).kind).toBe('refused');
  const chatty = `${'12\nquota 345\n'.repeat(5)}Job <77> is submitted to queue <q>.\n`;
  expect([chatty, '77\n', '77;clusterA\n'].map((text) => parseSubmit(says(text)).jobId)).toEqual(['77', '77', '77']);
  expect(
    [
      says('Bad. Job not submitted.\n'),
      says('1\n2\n'),
      says('', '', 255),
      says('', 'Pending job threshold reached. Job not submitted.', 255),
    ].map((one) => parseSubmit(one).kind),
  ).toEqual(['refused', 'unclear', 'unclear', 'busy']);
});

test('a kill that meets an ended job is no failure, an outage is, and id 0 is never sent', async () => {
  const kill = async (reply, id = '4') => (await answering(lsf, reply)).control('cancel', [{ id, task: null }]);
  for (const name of captureNames('lsf', /bkill/)) await expect(kill(answer(name))).resolves.toBeUndefined();
  await expect(kill(answer('down-mbatchd-bjobs-ntries'))).rejects.toThrow('Connection refused');
  await expect(kill(says('', 'called', 1), '0')).resolves.toBeUndefined();
});

test.each([
  ['', {}, 'rusage[mem=2048]" -M 2097152'],
  ['LSF_UNIT_FOR_LIMITS=KB', {}, 'rusage[mem=2097152]" -M 2097152'],
  ['LSF_UNIT_FOR_LIMITS=MB', {}, 'rusage[mem=2048]" -M 2048'],
  ['# LSF_UNIT_FOR_LIMITS=MB\nLSF_UNIT_FOR_LIMITS=GB', {}, 'rusage[mem=2]" -M 2'],
  ['LSF_UNIT_FOR_LIMITS=GB\n  RESOURCE_RESERVE_PER_TASK = Y', {}, 'rusage[mem=0.5]" -M 2'],
  ['', { memoryUnit: 1024 ** 2, memoryPerCore: true }, 'rusage[mem=512]" -M 512'],
  ['LSF_UNIT_FOR_LIMITS=GB', { memoryPerCore: true, takesSuffix: true }, 'rusage[mem=512MB]" -M 512MB'],
])('2 GB and 4 cores on a site with %j %j', (settings, cluster, expected) => {
  const counting = countingOf(settings, cluster, cluster.takesSuffix ?? false);
  const options = resourceOptions(
    { ...noResources, cores: 4, memoryBytes: 2 * 1024 ** 3, timeSeconds: 5400 },
    counting,
  );
  expect(options.join(' ')).toBe(`-n 4 -R "span[hosts=1] ${expected} -W 90`);
});
