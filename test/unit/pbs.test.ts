import { describe, expect, test } from 'vitest';
import { judge } from '../../server/model/attempt/judge';
import { readLogSigns } from '../../server/model/attempt/log-signs';
import { jobLabel } from '../../server/model/cluster/job';
import { updated } from '../../server/model/cluster/known-job';
import { pbs } from '../../server/schedulers/pbs';
import { parseSlots, parseSubmit, readNotice } from '../../server/schedulers/pbs/answers';
import { openPbs, torqueDialect } from '../../server/schedulers/pbs/dialects';
import { parseQueue } from '../../server/schedulers/pbs/listing';
import { answering, capture, captureNames, pbsAsText } from '../support/captures';

const answer = (name) => capture('pbs', name);
const says = (stdout) => ({ stdout, stderr: '', code: 0 });
const brief = (jobs) =>
  jobs
    .map(
      (job) =>
        `${jobLabel(job).replace('.pbs01', '')} ${job.ending ? `${job.ending.verdict}${job.ending.exitCode ?? ''}` : job.state}`,
    )
    .join(', ');

const queue = (name) => parseQueue(name.endsWith('json') ? pbsAsText(name) : answer(name).stdout, openPbs);

test.each(
  Object.entries({
    'array-qstat-f-w': '13[1] exited0, 13[2] exited1, 13[3] running, 13[4] running, 13[5] queued, 13[6] queued',
    'array-ended-json': '23[1] exited0, 23[2] exited4, 23[3] memory',
    'array-finished-json': '13[1] ended, 13[2] ended, 13[3] ended, 13[4] cancelled, 13[5] cancelled, 13[6] ended',
    'qstat-f-odd-values': '14 held',
    'qstat-f-w': '6 running, 14 held',
    'deleted-queued-json': '9 cancelled',
    'deleted-running-json': '6 cancelled',
    'dependency-failed-json': '11 cancelled',
    'done-json': '1 exited0',
    'memlimit-json': '3 memory',
    'walltime-json': '5 time',
  }),
)('%s', (name, expected) => expect(brief(queue(name))).toBe(expected));

test('a folded listing of every state', () => {
  const jobs = Object.fromEntries(queue('mixed-qstat-f').map((job) => [jobLabel(job), job]));
  expect(jobs['9.pbs01'].reason).toBe(
    'PBS says: Can Never Run: Insufficient amount of resource: mem (R: 1tb A: 24149mb T: 24149mb).',
  );
  expect([jobs['14.pbs01'].name, jobs['15.pbs01'].name, jobs['6.pbs01'].node]).toEqual(['1e5', '0042', 'pbs01']);
  expect(jobs['13[5].pbs01']).toMatchObject({ id: '13[].pbs01', task: 5, startedAt: null, ending: null, reason: null });
  expect(jobs['3.pbs01']).toMatchObject({
    memoryBytes: 50 * 1024 ** 2,
    peakBytes: 320696 * 1024,
    startedAt: Date.parse('2026-12-25T10:38:37Z'),
  });
});

test('a result that was seen survives the deletion of the rest of its array', () => {
  expect(
    updated(updated(undefined, queue('array-qstat-f-w')[0]), queue('array-finished-json')[0]).ending.exitCode,
  ).toBe(0);
});

test("Torque's names, statuses and folded ids", () => {
  const id = `4[2].${'long.'.repeat(7)}org`;
  const block = (status) =>
    `Job Id: ${id.slice(0, 30)}\n\t${id.slice(30)}\n    Job_Name = sweep-2\n    job_state = C\n    exec_host = n1/0-23+n2/0-23\n    exit_status = ${status}\n    start_time = Sun Jun 28 23:20:51 2015\n    resources_used.walltime = 101:00:00\n`;
  const jobs = [-10, -11, 271, 267, 2].flatMap((status) => parseQueue(block(status), torqueDialect));
  expect(jobs.map(({ ending }) => ending.verdict)).toEqual(['memory', 'time', 'cancelled', 'signal', 'exited']);
  expect([jobLabel(jobs[0]), jobs[0].name, jobs[0].node, jobs[0].endedAt - jobs[0].startedAt]).toEqual([
    id,
    'sweep',
    'n1',
    101 * 3_600_000,
  ]);
});

test('an outage or an unreadable answer is a failed poll, and a job that has just ended is not', async () => {
  const list = async (qselect, qstat) =>
    (await answering(pbs, (script) => (script.includes('qselect') ? qselect : qstat))).list();
  await expect(list(answer('down-qselect'))).rejects.toThrow('cannot connect');
  for (const bad of [answer('down-qstat'), says(''), says('{"Jobs": {'), says('Job Id: 4.pbs01\n    Job_Name = cu')])
    await expect(list(answer('qselect'), bad)).rejects.toThrow(/^qstat/);
  expect(brief(await list(answer('qselect'), answer('known-and-unknown')))).toBe('6 running, 1 exited0');
  for (const name of ['unknown-id', 'finished-without-x'])
    expect(await list(answer('qselect'), answer(name))).toEqual([]);
  expect(await list(says(''))).toEqual([]);
});

test('history that is off is no accounting, and an old server has no throttle', async () => {
  const window = { startedAfter: 0, endedAfter: 0 };
  const modern = await answering(pbs, answer('history-off-qselect-x'), answer('server'));
  const old = await answering(pbs, says(''), says('pbs_version = 19.1.3'));
  expect([await modern.finished(window), await old.finished(window), old.setThrottle, modern.version]).toEqual([
    null,
    null,
    null,
    '23.06.06',
  ]);
  expect(modern.setThrottle).toBeTypeOf('function');
});

test('replies to qsub and qdel', async () => {
  for (const name of captureNames('pbs', /^submit-/))
    expect(parseSubmit(answer(name)).jobId).toBe(answer(name).stdout.trim());
  for (const name of captureNames('pbs', /^refuse-(?!array-too-big)/))
    expect(parseSubmit(answer(name))).toEqual({ kind: 'refused', message: expect.not.stringContaining('usage') });
  expect(
    [answer('down-qsub'), answer('refuse-array-too-big'), says('1\n2\n')].map((one) => parseSubmit(one).kind),
  ).toEqual(['busy', 'busy', 'unclear']);
  const order = async (name) => (await answering(pbs, answer(name))).control('cancel', [{ id: '1', task: null }]);
  for (const name of captureNames('pbs', /^qdel-/)) await expect(order(name)).resolves.toBeUndefined();
  await expect(order('down-qsub')).rejects.toThrow('cannot connect');
});

test('logs, notices and slots', () => {
  expect(queue('array-qstat-f-w')[2].origin.logs).toEqual([{ path: '/home/hpcuser/logs/13[{task}].pbs01.OU' }]);
  expect(
    ['memlimit', 'walltime', 'done'].map((name) => readNotice(answer(`${name}-output-file`).stdout)?.verdict),
  ).toEqual(['memory', 'time', undefined]);
  const nodes =
    'a\n     state = free\n     resources_available.ncpus = 12\n     resources_assigned.ncpus = 7\n\nb\n     state = down,offline\n     np = 8\n\nc\n     state = free\n     np = 8\n     jobs = 0-3/12.s,5/13.s\n';
  expect(parseSlots(nodes)).toMatchObject({ free: 5 + 3, total: 20 });
});

test('a hold on a begun array shows on its waiting elements', () => {
  const block = (id, state, hold) => `Job Id: ${id}.pbs01\n    job_state = ${state}\n    Hold_Types = ${hold}\n`;
  const listing = (hold) => block('7[]', 'B', hold) + block('7[1]', 'R', 'n') + block('7[2]', 'Q', 'n');
  const statesWith = (hold) => parseQueue(listing(hold), openPbs).map(({ state }) => state);
  expect(['u', 'n'].map(statesWith)).toEqual([
    ['running', 'held'],
    ['running', 'queued'],
  ]);
});

const entry = (id, fields) =>
  `Job Id: ${id}.pbs01\n${Object.entries(fields)
    .map(([key, value]) => `    ${key} = ${value}\n`)
    .join('')}`;

describe('a waiting job', () => {
  test("beyond Torque's limit on an array is queued, unless the user holds it too", () => {
    const listing =
      entry('7[3]', { job_state: 'H', Hold_Types: '' }) + entry('7[4]', { job_state: 'H', Hold_Types: 'u' });
    expect(brief(parseQueue(listing, torqueDialect))).toBe('7[3] queued, 7[4] held');
  });

  test('is blocked if it can never run, and queued while it waits for another', () => {
    const jobs = Object.fromEntries(queue('mixed-qstat-f').map((job) => [job.id, job]));
    expect(['8', '9', '10', '11'].map((id) => jobs[`${id}.pbs01`].state)).toEqual([
      'held',
      'blocked',
      'queued',
      'queued',
    ]);
    expect(jobs['11.pbs01'].reason).toBe('It waits for job 7.pbs01.');
  });

  test('is blocked, with its whole array, after too many failed starts', () => {
    const comment = 'Job Array Held, too many failed attempts to run subjob 7[1].pbs01';
    const depend = 'afterok:3.pbs01';
    const listing =
      entry('7[]', { job_state: 'H', Hold_Types: 's', depend, comment }) +
      entry('7[1]', { job_state: 'H', Hold_Types: 's', comment: 'job held, too many failed attempts to run' }) +
      entry('7[2]', { job_state: 'Q' });
    const blocked = { state: 'blocked', reason: expect.stringMatching(/administrator.*too many failed attempts/) };
    expect(parseQueue(listing, openPbs)).toMatchObject([blocked, blocked]);
  });
});

describe('an ended job', () => {
  const endingOf = (fields, dialect = openPbs) =>
    parseQueue(entry('7', { job_state: 'F', exec_host: 'n/0', ...fields }), dialect)[0].ending;

  test('with a status that is not in the table ends as unknown, with that status and the comment', () => {
    for (const dialect of [openPbs, torqueDialect]) {
      expect(endingOf({ Exit_status: -77, comment: 'Something new' }, dialect)).toMatchObject({
        verdict: 'unknown',
        detail: `${dialect.label} reports status -77: Something new.`,
      });
    }
  });

  test('that used too many cores says so', () => {
    expect(endingOf({ Exit_status: -25 })).toMatchObject({
      verdict: 'unknown',
      detail: expect.stringContaining('cores'),
    });
  });

  test('that was requeued and then deleted does not keep the status of its earlier start', () => {
    expect(endingOf({ Exit_status: -20, substate: 91 }).verdict).toBe('cancelled');
  });

  test('that failed with no status is not taken for deleted', () => {
    expect(endingOf({ substate: 93 }).verdict).toBe('unknown');
  });

  test('of a Torque array has its own status, though it never reached a node', () => {
    expect(brief(parseQueue(entry('7[1]', { job_state: 'C', exit_status: 271 }), torqueDialect))).toBe(
      '7[1] cancelled',
    );
  });
});

test('a job that moved to another server is alive until that server says that it has finished', async () => {
  const moved = (substate) =>
    entry('7[]', { job_state: 'M', substate, queue: 'long@far' }) +
    entry('7[1]', { job_state: 'X', queue: 'long@far' });
  const listWith = async (qstat) => {
    const reply = (script) => says(script.includes('qstat -x') ? qstat : script.includes('-s M') ? '7[].pbs01\n' : '');
    return (await answering(pbs, reply, (script) => (script.includes('-B') ? answer('server') : reply(script)))).list();
  };
  expect(await listWith(moved(94))).toMatchObject([{ task: 1, state: 'unknown', reason: 'PBS moved it to long@far.' }]);
  expect(await listWith(moved(92))).toMatchObject([{ task: 1, state: 'ended', ending: null }]);
});

describe("the cgroup hook's line on memory", () => {
  const line = 'Cgroup mem limit exceeded: \n';
  const outcomeOf = (exitCode, output) =>
    judge({
      report: { exitCode, signal: null, missingOutputs: [] },
      traces: { notice: readNotice(output), log: readLogSigns('') },
    });

  test('counts only for a command that got SIGKILL', () => {
    expect([0, 1, 137].map((code) => outcomeOf(code, line)).map(({ state, cause }) => cause ?? state)).toEqual([
      'done',
      'exit',
      'memory',
    ]);
  });

  test('does not hide a kill for time', () => {
    expect(outcomeOf(137, `${line}=>> PBS: job killed: walltime 9 exceeded limit 5\n`).cause).toBe('time');
  });
});

test('a kill for a reason that is not in the table is unknown', () => {
  expect(readNotice('=>> PBS: job killed: ncpus 3.9 exceeded limit 1 (sum)\n').verdict).toBe('unknown');
});

test.each([
  ["qsub: would exceed queue workq's per-user limit of jobs in 'Q' state", 'busy'],
  ['qsub: Request not allowed: Server shutting down', 'busy'],
  ['qsub: submit error (Bad Job Array Request MSG=Requested array size too large, limit is 100)', 'busy'],
  ['qsub: submit error (Pbs Server is currently too busy to service this request. Please retry this request.)', 'busy'],
  ['qsub: submit error (Error reading data from socket)', 'unclear'],
  [
    'Connection to server timed out. Trying againqsub: submit error (Maximum number of jobs already in queue)',
    'unclear',
  ],
  ['', 'unclear'],
  ["qsub: This job would exceed your project's budget", 'refused'],
  ['qsub: walltime out of range', 'refused'],
])('qsub says %j', (stderr, kind) => expect(parseSubmit({ stdout: '', stderr, code: 1 }).kind).toBe(kind));

test('a history that is too long for one call is spread over several listings', async () => {
  const all = Array.from({ length: 1500 }, (_, i) => `${i + 1}.pbs01`);
  let ended = all;
  const reply = (script) => {
    if (script.includes('qselect')) return says(script.includes('-H') ? ended.join('\n') : '');
    const ids = script.match(/\d+(?=\.pbs01)/g);
    if (ids.length > 1000) throw new Error('It timed out.');
    return says(ids.map((id) => entry(id, { job_state: 'F' })).join(''));
  };
  const scheduler = await answering(pbs, reply, answer('server'));
  await expect(scheduler.list()).rejects.toThrow('timed out');
  const listed = await scheduler.list();
  ended = [];
  listed.push(...(await scheduler.list()), ...(await scheduler.list()));
  expect(listed.map(({ id }) => id)).toEqual(all);
});
