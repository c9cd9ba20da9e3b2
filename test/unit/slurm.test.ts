import { expect, test } from 'vitest';
import { jobLabel } from '../../server/model/cluster/job';
import { updated } from '../../server/model/cluster/known-job';
import { slurm } from '../../server/schedulers/slurm';
import { parseAccounting, parseQueue, parseSubmit } from '../../server/schedulers/slurm/answers';
import { readNotice } from '../../server/schedulers/slurm/endings';
import { answering, capture, captureNames } from '../support/captures';

const queue = (name) => parseQueue(capture('slurm', name).stdout);
const accounting = (name) => parseAccounting(capture('slurm', name).stdout);
const brief = (jobs) => jobs.map((job) => `${jobLabel(job)} ${job.ending?.verdict ?? job.state}`).join(', ');
const window = { startedAfter: 0, endedAfter: 0 };

test.each([
  [
    'list-all-states',
    '24 queued, 25 blocked, 26 queued, 28 queued, 23 held, 5 running, 20 running, 21 suspended, 22 suspended, 27 blocked',
  ],
  ['list-empty', ''],
  ['list-recently-finished', '2 exited, 6 exited, 8 memory'],
  ['list-requeued', '21 queued'],
  ['list-too-many-cpus', '55 blocked'],
  ['list-two-unknown-ids', ''],
  ['daemon-hung-list-afterwards', '362 running, 363 running'],
])('squeue: %s', (name, expected) => expect(brief(queue(name))).toBe(expected));

test('a waiting job has a reason and no start; a running one has its node and times', () => {
  const jobs = queue('list-all-states');
  expect(jobs[3]).toMatchObject({ startedAt: null, node: null, reason: expect.stringContaining('(Resources)') });
  expect(jobs[9].reason).toContain('more time than its partition allows');
  expect(jobs[5]).toMatchObject({
    name: 'walltime',
    node: 'node01',
    queue: 'main',
    startedAt: 1798194985000,
    reason: null,
  });
});

test('ranges give every task of an array, also the one that squeue -r drops', () => {
  expect(brief(queue('list-array-compact')).replace('31[100] queued, ', '')).toBe(brief(queue('list-array')));
  expect([queue('list-array-compact').length, queue('list-array').length]).toEqual([27, 26]);
  const waiting = queue('list-array-with-gaps-compact').filter(({ id, state }) => id === '30' && state !== 'running');
  expect(waiting.map(({ task }) => task)).toEqual([7, 8, 12, 14, 15, 16, 17, 18, 19, 20]);
});

test('an odd name hides no other row', () => {
  for (const jobs of [queue('list-odd-names'), accounting('acct-odd-names')]) {
    expect(jobs.map(({ name }) => name.slice(0, 12))).toEqual([
      'my run',
      'a|b',
      'a<&>b',
      'previsió_año',
      'forecast_ski',
    ]);
  }
  const withNewline = capture('slurm', 'list-odd-names').stdout.replace('my run', 'my\nrun');
  expect(
    parseQueue(withNewline)
      .map(({ name }) => name)
      .slice(0, 2),
  ).toEqual(['my\nrun', 'a|b']);
});

test.each([
  [
    'acct-array-cancelled',
    `30[1] exited, 30[2] exited, 30[3] exited, ${[4, 5, 6, 18, 7, 8, 12, 14, 15, 16, 17, 19, 20].map((task) => `30[${task}] cancelled`).join(', ')}`,
  ],
  ['acct-bad-log-dir', '10 start'],
  ['acct-exit-1', '6 exited'],
  ['acct-killed-pending', '26 cancelled'],
  ['acct-killed-running', '20 cancelled'],
  ['acct-not-yet-written', ''],
  ['acct-oom', '8 memory'],
  ['acct-oom-mem-per-cpu', '11 memory'],
  ['acct-oom-requeued-with-more-memory', '29 exited'],
  ['acct-oom-requeued-without-D', '29 exited'],
  ['acct-oom-script-exits-0', '9 memory'],
  ['acct-running-and-pending', '20 running, 21 suspended, 23 queued, 28 queued'],
  ['acct-signal-segv', '7 signal'],
  ['acct-success', '2 exited'],
  ['acct-unknown-id', ''],
  ['acct-walltime', '5 time'],
  ['daemon-down-acct-still-works', ''],
])('sacct: %s', (name, expected) => expect(brief(accounting(name))).toBe(expected));

test('the queue tells how a job ended as accounting does, and keeps an exit code above 127', () => {
  const records = accounting('acct-endings');
  const listed = records.map(({ id }) => queue('list-endings').find((job) => job.id === id));
  expect(listed.map(({ name, ending }) => `${name} ${ending.verdict} ${ending.exitCode}`)).toEqual([
    'exit3 exited 3',
    'exit137 exited 137',
    'killed signal null',
    'nolog start null',
    'ok exited 0',
  ]);
  expect(records[1].ending.exitCode).toBe(9);
  for (const [i, job] of listed.entries())
    expect(updated(updated(undefined, job), records[i]).ending).toEqual(job.ending);
});

test('a job that exited with 128, and was requeued and succeeded between two polls, has succeeded', () => {
  const listed = (stdout) => parseQueue(stdout).find(({ name }) => name === 'exit3');
  const { stdout } = capture('slurm', 'list-endings');
  const failed = updated(undefined, listed(stdout.replace('|768|', `|${128 << 8}|`)));
  const succeeded = listed(stdout.replace('|768|', '|0|').replaceAll('FAILED', 'COMPLETED'));
  expect([failed, updated(failed, succeeded)].map(({ ending }) => ending.exitCode)).toEqual([128, 0]);
});

test("accounting's figures", () => {
  expect(accounting('acct-success')[0]).toMatchObject({
    ...{ startedAt: 1798194985000, endedAt: 1798194987000, node: 'node01' },
    ...{ memoryBytes: 1024 ** 3, peakBytes: 4378624, ending: { exitCode: 0 } },
  });
  expect(accounting('acct-exit-1')[0].ending.exitCode).toBe(1);
  expect(accounting('acct-killed-pending')[0]).toMatchObject({ startedAt: null, node: null, peakBytes: null });
  expect(accounting('acct-oom-requeued-with-more-memory')[0]).toMatchObject({
    memoryBytes: 1024 ** 3,
    peakBytes: 578265088,
  });
  expect(accounting('acct-array-partly-done').filter(({ state }) => state === 'queued')).toHaveLength(14 + 8);
  const overStep = capture('slurm', 'acct-success').stdout.replace('2.batch|COMPLETED', '2.batch|OUT_OF_MEMORY');
  expect(brief(parseAccounting(overStep))).toBe('2 memory');
});

test.each(captureNames('slurm', /^list-.*(table|json|truncated)/))(
  '%s, a form that is not asked for, is never misread',
  (name) => {
    expect(() => queue(name)).toThrow('cannot be read');
  },
);

test.each(['daemon-down-list', 'daemon-hung-list', 'list-unknown-id'])('%s is a failed poll', async (name) => {
  await expect((await answering(slurm, capture('slurm', name))).list()).rejects.toThrow(
    /squeue failed: slurm_load_jobs/,
  );
});

test('accounting that is down fails, and accounting that is off says so', async () => {
  await expect((await answering(slurm, capture('slurm', 'daemon-down-accounting'))).finished(window)).rejects.toThrow(
    'Connection refused',
  );
  const off = { code: 1, stdout: '', stderr: 'Slurm accounting storage is disabled' };
  expect(await (await answering(slurm, off)).finished(window)).toBeNull();
});

test.each([
  ['submit-array', '30'],
  ['submit-array-step', '31'],
  ['submit-default', '3'],
  ['submit-parsable', '2'],
  ['submit-too-many-cpus-accepted', '55'],
  ['submit-unknown-dependency-accepted', '53'],
])('sbatch: %s', (name, jobId) => expect(parseSubmit(capture('slurm', name))).toEqual({ kind: 'accepted', jobId }));

test.each([
  ...captureNames('slurm', /^submit-refused/).map((name) => [name, 'refused']),
  ['daemon-down-submit', 'busy'],
  ['daemon-hung-submit', 'unclear'],
])('sbatch: %s is %s', (name, kind) => expect(parseSubmit(capture('slurm', name)).kind).toBe(kind));

test.each([
  ['77;clusterA\n', '77'],
  [`${'12 GB of 100 used\n2026\n'.repeat(5)}Submitted batch job 77\n`, '77'],
  ['12\n77\n', undefined],
])('an id is taken only from a clear reply: %j', (stdout, jobId) => {
  expect(parseSubmit({ code: 0, stdout, stderr: '' }).jobId).toBe(jobId);
});

test.each(captureNames('slurm', /^(kill-(?!malformed)|hold|release|stop-by|continue-by)/))(
  '%s is no error',
  async (name) => {
    await expect(
      (await answering(slurm, capture('slurm', name))).control('cancel', [{ id: '1', task: 1 }]),
    ).resolves.toBeUndefined();
  },
);

test.each(['daemon-down-kill', 'suspend-refused-for-users'])('%s is an error', async (name) => {
  await expect(
    (await answering(slurm, capture('slurm', name))).control('cancel', [{ id: '1', task: 1 }]),
  ).rejects.toThrow('failed');
});

test("Slurm's own lines in a job's output", () => {
  const logs = capture('slurm', 'log-oom-and-walltime')
    .stdout.split(/^==> .*$/m)
    .slice(1);
  expect(logs.map((log) => readNotice(log).verdict)).toEqual(['memory', 'memory', 'time']);
  expect(
    readNotice('slurmstepd: error: Exceeded job memory limit\n*** JOB 5 ON n1 CANCELLED AT 2026-01-01T00:00:00 ***')
      .verdict,
  ).toBe('memory');
  expect(readNotice('all fine')).toBeNull();
});

test('the largest array is one below MaxArraySize', async () => {
  expect((await answering(slurm, null, capture('slurm', 'limits'))).arrayLimit).toBe(1000);
});

test('max_array_tasks bounds it too', async () => {
  const limits = capture('slurm', 'limits');
  const stdout = `${limits.stdout}SchedulerParameters     = bf_continue,max_array_tasks=300\n`;
  expect((await answering(slurm, null, { ...limits, stdout })).arrayLimit).toBe(300);
});

test.each([
  ['EXPEDITING', 'queued', null],
  ['HIBERNATING', 'unknown', "Slurm's state: HIBERNATING."],
])('the state %s is %s', (word, state, reason) => {
  expect(parseQueue(capture('slurm', 'list-all-states').stdout.replace('RUNNING', word))[5]).toMatchObject({
    state,
    reason,
  });
});

test('an ending that is in no table is unknown, in the words of Slurm', () => {
  const [job] = parseAccounting(capture('slurm', 'acct-success').stdout.replace('COMPLETED', 'EVICTED'));
  expect(job.ending).toMatchObject({ verdict: 'unknown', detail: expect.stringContaining('EVICTED') });
  const notice = (why) => readNotice(`*** JOB 5 ON n1 CANCELLED AT 2026-01-01T00:00:00 ${why} ***`);
  expect(notice('DUE TO TASK FAILURE')).toMatchObject({
    verdict: 'unknown',
    detail: expect.stringContaining('TASK FAILURE'),
  });
  expect(notice('DUE TO NODE FAILURE, SEE SLURMCTLD LOG FOR DETAILS').verdict).toBe('node');
  expect([notice('DUE to SIGNAL Terminated').verdict, notice('DUE TO JOB REQUEUE')]).toEqual(['cancelled', null]);
});

const policy =
  "Batch job submission failed: Job violates accounting/QOS policy (job submit limit, user's size and/or time limits)";

test.each([
  ...'QOSMinGRES QOSMaxMemoryPerNode QOSMaxBillingPerJob QOSMaxCpuPerUserLimit AssocGrpCPUMinutesLimit AnyFutureLimit'
    .split(' ')
    .map((limit) => [[limit, policy], 'refused']),
  ...'QOSMaxSubmitJobPerUserLimit AssocMaxSubmitJobLimit QOSGrpSubmitJobsLimit MaxSubmitJobsPerAccount'
    .split(' ')
    .map((limit) => [[limit, policy], 'busy']),
  [[policy], 'refused'],
  [['Slurm job queue full, sleeping and retrying', 'It timed out.'], 'busy'],
  [['Batch job submission failed: Rate limit exceeded, please retry later'], 'busy'],
  [['Batch job submission failed: Unable to contact slurm controller (receive failure)'], 'unclear'],
])('sbatch: %j is %s', (lines, kind) => {
  const stderr = lines.map((line) => `sbatch: error: ${line}\n`).join('');
  expect(parseSubmit({ code: 1, stdout: '', stderr }).kind).toBe(kind);
});
