import { expect, test } from 'vitest';
import { jobLabel } from '../../server/model/cluster/job';
import { outcomeOfJob } from '../../server/model/cluster/known-job';
import { noResources } from '../../server/model/run/run';
import { sge } from '../../server/schedulers/sge';
import {
  jobListsIn,
  parseAccounting,
  parseJobLists,
  parseReason,
  parseSubmit,
} from '../../server/schedulers/sge/answers';
import { answering, capture, captureNames } from '../support/captures';

const parseQueue = (output) => parseJobLists(jobListsIn(output));
const queue = (name) => parseQueue(capture('sge', name).stdout);
const accounting = (name) => parseAccounting(capture('sge', name).stdout);
const brief = (jobs) => jobs.map((job) => `${jobLabel(job)} ${job.state}`).join(', ');

test('every state of a listing', () => {
  const jobs = queue('list-all-states-xml');
  expect(brief(jobs)).toBe('16 running, 17 suspended, 21 queued, 20 queued, 22 error, 18 held, 19 held');
  // Only with its requests does a listing show that a job is held for another.
  const withRequests = queue('list-all-states-xml-requests');
  expect(brief(withRequests)).toBe(brief(jobs).replace('19 held', '19 queued'));
  expect(withRequests.at(-1).reason).toBe('It waits for job 16.');
  expect(jobs[0]).toMatchObject({
    queue: 'all.q',
    node: 'localhost',
    startedAt: Date.parse('2026-12-25T10:36:41Z'),
    submittedAt: null,
  });
  expect(queue('list-empty-xml')).toEqual([]);
  expect(queue('list-requeued-xml').find(({ id }) => id === '23').state).toBe('running');
});

test.each(
  Object.entries({
    Rr: 'running',
    hr: 'running',
    t: 'running',
    dr: 'running',
    hs: 'suspended',
    S: 'suspended',
    T: 'suspended',
    hRq: 'held',
    Rq: 'queued',
    Eqw: 'error',
    Zz: 'unknown',
  }),
)('the letters %s mean %s', (letters, state) => {
  expect(
    parseQueue(capture('sge', 'list-all-states-xml').stdout.replace('<state>r<', `<state>${letters}<`))[0].state,
  ).toBe(state);
});

test('arrays, with gaps and steps', () => {
  const tasks = (name, id, state) =>
    queue(name).flatMap((job) => (job.id === id && job.state === state ? job.task : []));
  expect(tasks('list-array-with-gaps-xml', '24', 'queued')).toEqual([7, 8, 12, 14, 15, 16, 17, 20]);
  expect(tasks('list-array-with-gaps-xml', '24', 'held')).toEqual([18, 19]);
  expect(tasks('list-array-with-gaps-xml', '25', 'queued')).toEqual([30, 40, 60, 70, 80, 90, 100]);
  expect(tasks('list-array-xml', '24', 'running')).toEqual([4, 5, 6]);
  expect(queue('list-array-expanded-xml').every(({ task }) => task > 0)).toBe(true);
});

test('odd names', () => {
  expect(queue('list-odd-names-xml').map(({ name }) => name.slice(0, 8))).toEqual(['a|b', 'a<&>b', 'forecast']);
});

test.each(captureNames('sge', /^list-.*table/))('%s, a form that is not asked for, is never misread', (name) => {
  expect(() => queue(name)).toThrow('cannot be read');
});

test.each(['daemon-down-list', 'daemon-hung-list', 'environment-not-loaded'])('%s is a failed poll', async (name) => {
  await expect((await answering(sge, capture('sge', name))).list()).rejects.toThrow('qstat failed');
});

test.each([
  ['acct-array-one-task', 'exited 1'],
  ['acct-array-partly-done', 'exited 0, exited 1, exited 1'],
  ['acct-error-state-still-queued', 'start null'],
  ['acct-exit-1', 'exited 1'],
  ['acct-exit-100', 'exited 100'],
  ['acct-killed-pending', ''],
  ['acct-killed-running', 'cancelled null'],
  ['acct-multislot-limit-is-per-slot', 'exited 0'],
  ['acct-not-yet-written', ''],
  ['acct-oom-masked-exit-0', 'exited 0'],
  ['acct-oom-multislot-killed', 'memory null'],
  ['acct-oom-r-cannot-allocate', 'exited 1'],
  ['acct-oom-r-cannot-start', 'exited 127'],
  ['acct-requeued', 'exited 0'],
  ['acct-signal-segv', 'signal null'],
  ['acct-success', 'exited 0'],
  ['acct-two-ids-answers-first-only', 'exited 0'],
  ['acct-unknown-id', ''],
  ['acct-walltime', 'time null'],
  ['acct-walltime-while-suspended', 'time null'],
  ['daemon-down-acct-still-works', 'exited 0'],
])('qacct: %s', async (name, expected) => {
  const jobs = await (await answering(sge, capture('sge', name))).finished({ startedAfter: 0, endedAfter: 0 });
  expect(
    jobs
      .sort((a, b) => a.task - b.task)
      .map(({ ending }) => `${ending.verdict} ${ending.exitCode}`)
      .join(', '),
  ).toBe(expected);
});

test("accounting's figures", () => {
  expect(accounting('acct-oom-multislot-killed')[0]).toMatchObject({
    ...{ id: '7', task: null, name: 'oom_smp', memoryBytes: 800 * 1024 ** 2, peakBytes: Math.round(1.377 * 1024 ** 3) },
    ...{ startedAt: Date.parse('2026-12-25T10:36:27Z'), endedAt: Date.parse('2026-12-25T10:36:32Z') },
  });
  expect(accounting('acct-error-state-still-queued')[0]).toMatchObject({
    startedAt: null,
    peakBytes: null,
    memoryBytes: null,
  });
  expect(accounting('acct-by-name-pattern')).toHaveLength(2);
});

test('the reason for an error, and for a wait', () => {
  const reason = (name) => parseReason(capture('sge', name).stdout);
  expect(reason('detail-error-state')).toMatch(
    /^Grid Engine says: can't open output file .* No such file or directory$/,
  );
  expect(reason('detail-pending-memory')).toContain('offers only hc:h_vmem=59.547G');
  expect(reason('detail-pending-slots')).toContain('cannot run in PE');
  expect(reason('detail-finished-id')).toBeNull();
});

test.each([
  ['submit-terse', '2'],
  ['submit-default', '3'],
  ['submit-array', '24'],
  ['submit-array-step', '25'],
  ['submit-name-pipe', '33'],
  ['submit-name-markup', '34'],
])('qsub: %s', (name, jobId) => expect(parseSubmit(capture('sge', name))).toEqual({ kind: 'accepted', jobId }));

test.each([
  ...captureNames('sge', /^submit-(refused|name-(non|starts|with))/).map((name) => [name, 'refused']),
  ['daemon-down-submit', 'busy'],
])('qsub: %s is %s', (name, kind) => expect(parseSubmit(capture('sge', name)).kind).toBe(kind));

test.each(captureNames('sge', /^(kill|hold|release|suspend|resume|alter-array)/))('%s is no error', async (name) => {
  await expect(
    (await answering(sge, capture('sge', name))).control('cancel', [{ id: '1', task: 1 }]),
  ).resolves.toBeUndefined();
});

test('a kill that the scheduler never got is an error', async () => {
  await expect(
    (await answering(sge, capture('sge', 'daemon-down-kill'))).control('cancel', [{ id: '1', task: 1 }]),
  ).rejects.toThrow('qdel failed');
});

test('memory is asked for per slot, so that the job gets the whole', async () => {
  const scheduler = await answering(sge, null, capture('sge', 'limits'));
  const resources = { ...noResources, cores: 4, memoryBytes: 2 * 1024 ** 3, timeSeconds: 43_200 };
  const parts = scheduler.scriptParts({ name: 'a', size: 3, throttle: null, resources });
  expect(parts.resources).toEqual(expect.arrayContaining(['#$ -pe smp 4', '#$ -l h_vmem=512M', '#$ -l h_rt=43200']));
});

const endingWith = (fields) => {
  let record = capture('sge', 'acct-success').stdout;
  for (const [key, value] of Object.entries(fields))
    record = `${record.replace(new RegExp(`^${key} .*\\n`, 'm'), '')}${key} ${value}\n`;
  return parseAccounting(record)[0].ending;
};

test.each([
  [{ failed: '44  : execd enforced h_rt limit', exit_status: 137 }, 'time'],
  [{ failed: '46  : execd enforced h_vmem limit', exit_status: 137 }, 'memory'],
  [{ failed: '47  : execd enforced h_rss limit', exit_status: 137 }, 'memory'],
  [{ failed: '52  : cgroups enforced memory limit', exit_status: 137 }, 'memory'],
  [{ failed: 100, exit_status: 138 }, 'time'],
  [{ failed: 100, exit_status: 152 }, 'memory'],
  [{ failed: 100, exit_status: 152, category: '-l s_cpu=60', cpu: '60.1s' }, 'time'],
  [{ failed: 37, exit_status: 137, category: '-l h_cpu=60,h_rt=600', cpu: '60.1s' }, 'time'],
  [{ failed: 100, exit_status: 137, deleted_by: 'ana@login1' }, 'cancelled'],
  [{ failed: 100, exit_status: 137, deleted_by: 'NONE' }, 'signal'],
  [{ failed: '15 : in epilog', exit_status: 0 }, 'exited'],
  [{ failed: '19 : before writing exit_status', exit_status: 0 }, 'node'],
  [{ failed: '100 : assumedly after job', exit_status: 0 }, 'unknown'],
])('qacct: %j is %s', (fields, verdict) => expect(endingWith(fields).verdict).toBe(verdict));

test('a code that is in no table is shown as unknown, in the words of Grid Engine', () => {
  const ending = endingWith({ failed: '61  : some later reason', exit_status: 137 });
  expect(outcomeOfJob({ state: 'ended', absences: 0, ending })).toEqual({
    state: 'failed',
    cause: 'unknown',
    evidence: 'Grid Engine reports: failed 61 (some later reason), exit status 137.',
  });
});

test('a job with a working directory of its own is given no input from ours', async () => {
  const scheduler = await answering(sge, null);
  const hasInput = (extra) =>
    scheduler
      .scriptParts({ name: 'a', size: 3, throttle: null, resources: { ...noResources, extra } })
      .header.includes('#$ -i input');
  expect([hasInput([]), hasInput(['-wd /home/me'])]).toEqual([true, false]);
});
