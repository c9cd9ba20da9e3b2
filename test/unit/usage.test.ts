import { describe, expect, test } from 'vitest';
import { adviceFor, fitsOf } from '../../server/model/analysis/advice';
import { jobWith } from '../../server/model/cluster/job';
import { updated } from '../../server/model/cluster/known-job';
import { staysOf } from '../../server/model/cluster/stay';
import { noProgress, noResources } from '../../server/model/run/run';
import { shareOut } from '../../server/model/usage/shares';
import { formatFigure } from '../../server/model/usage/text';
import { noTotals, sumsAt, totalled } from '../../server/model/usage/totals';
import { heldAsAsked, reportsAllCpu } from '../../server/model/usage/tries';
import { parseHistory } from '../../server/schedulers/lsf/history';
import { parseListing } from '../../server/schedulers/lsf/listing';
import { heldBy as heldOnPbs } from '../../server/schedulers/pbs/held';
import { parseAccounting as parseQacct } from '../../server/schedulers/sge/answers';
import { countingIn, heldBy as heldOnSge } from '../../server/schedulers/sge/held';
import { parseAccounting as parseSacct } from '../../server/schedulers/slurm/answers';
import { parseReport } from '../../server/sources/native/report';
import { capture } from '../support/captures';

const G = 2 ** 30;
const brief = (job) => staysOf(job).map(({ cores, seconds, cpuSeconds }) => [cores, seconds, cpuSeconds]);

describe('what a scheduler says that a job used', () => {
  const sacct = (resources, { cpu = '1-02:03:04', stepEnd = 160, site = undefined } = {}) =>
    parseSacct(
      `7|7|CANCELLED|0:0|90|100|160|60|5|8|1G||${cpu}|n[1-2]|fit|7|/home/me|7|sbatch a=b|7|${resources}
7.batch|7.batch|CANCELLED|0:0|100|100|${stepEnd}|60||4||1|${cpu}|n1|batch|7.batch||7.batch||7.batch|cpu=4\n`,
      site,
    )[0];

  test('Slurm: each start of a requeued job', () => {
    const [job] = parseSacct(capture('slurm', 'acct-oom-requeued-with-more-memory').stdout);
    expect(brief(job)).toEqual([
      [1, 0, 0.307],
      [1, 3, 0.415],
    ]);
  });

  test('Slurm: GPUs count once, and are not known where the site does not count them', () => {
    const job = sacct('cpu=8,gres/gpu:a100=4,gres/gpu=4,gres/gpumem=0,node=2');
    expect(job.stay).toMatchObject({ cores: 8, gpus: 4, nodes: 2, seconds: 60, cpuSeconds: 93_784, isFinal: true });
    expect(job.origin).toMatchObject({ workFolder: '/home/me', line: 'sbatch a=b' });
    const site = { hosts: new Map(), hidesGpus: true };
    const others = [sacct('cpu=8,gres/gpu:a=1,gres/gpu:b=2'), sacct('cpu=8'), sacct('cpu=8', { site })];
    expect(others.map(({ stay }) => stay.gpus)).toEqual([3, 0, null]);
  });

  test('Slurm: a step that outlasts its job has CPU time to add', () =>
    expect(sacct('cpu=8', { cpu: '00:00:00', stepEnd: 'Unknown' }).stay).toMatchObject({
      cpuSeconds: null,
      isFinal: false,
    }));

  test("Grid Engine: the record of a job's part on another node adds only CPU time", () => {
    const record = (start, seconds, cpu) =>
      `${'='.repeat(30)}\njobnumber 5\nstart_time Fri Dec 25 10:00:0${start} 2026\nslots 8\nfailed 0\nexit_status 0\nru_wallclock ${seconds}s\ncpu ${cpu}s\n`;
    expect(parseQacct(record(2, 50, 190.5) + record(0, 60, 200)).map(brief)).toEqual([[[8, 60, 390.5]]]);
  });

  test.each([
    ['YES', 'h_rt=60,gpu=1', 4],
    ['JOB', '-l gpu=1', 1],
    ['YES', '-l h_rt=60', 0],
    ['YES', '-l cuda_devices=2', null],
  ])('Grid Engine: GPUs that are consumed as %s, with %s', (consumed, requests, gpus) => {
    const counting = countingIn(`gpu   gpu   INT   <=   YES   ${consumed}   0   0`, 'smp', 'gpu');
    expect(heldOnSge('4', requests, 'smp', counting)).toEqual({ cores: 4, gpus, nodes: 1 });
  });

  test.each([
    ['00:01:30', '01:00:00'],
    ['90 second(s)', '3600.0 second(s)'],
  ])('LSF: a run time of %s', (RUN_TIME, CPU_USED) => {
    const row = { JOBID: '1', STAT: 'DONE', EXEC_HOST: '16*a:b:b', START_TIME: 'Dec 20 16:25', RUN_TIME, CPU_USED };
    const stdout = JSON.stringify({ RECORDS: [row] });
    const [{ stay }] = parseListing('json', { stdout, stderr: '', code: 0, time: Date.now() });
    expect(stay).toMatchObject({ cores: 18, nodes: 2, gpus: null, seconds: 90, cpuSeconds: 3600 });
  });

  test('LSF: its history', () => {
    const { stdout, time } = capture('lsf', 'bhist-l-done');
    const busy = stdout
      .replace('Dispatched to <node01>', 'Dispatched to 2 Hosts/Processors <node01> <node01>')
      .replace('0.0 seconds', '6.5 seconds');
    const site = { home: '/', counting: {}, isDescendant: true };
    expect([stdout, busy].map((text) => brief(parseHistory(text, time, site)[0]))).toEqual([
      [[1, 4, null]],
      [[2, 4, 6.5]],
    ]);
  });

  test.each([
    [{ exec_host: 'b141/0*16+b142/0*16', 'Resource_List.ngpus': '4' }, [32, 2, 4]],
    [{ exec_host: 'r1/0-23+r2/0-3,8', exec_gpus: 'r1-gpu/0+r2-gpu/0' }, [29, 2, 2]],
    [{ exec_host: 'a/0+a/1' }, [2, 1, 0]],
    [{ exec_host: 'a/3', 'Resource_List.nodes': '1:gpus=1' }, [1, 1, null]],
  ])('PBS: %j', (fields, [cores, nodes, gpus]) => expect(heldOnPbs(fields)).toEqual({ cores, nodes, gpus }));
});

const stay = (start, seconds = null, cpuSeconds = null, rest = {}) => ({
  ...{ startedAt: 1000 * start, cores: 4, gpus: 0, nodes: 1 },
  ...{ seconds, cpuSeconds, isFinal: cpuSeconds !== null, ...rest },
});

test('a job keeps the starts that it was seen to have, and accounting has the last word on them', () => {
  const seen = (state, more = {}) => jobWith({ id: '1', task: null, name: 'a', state, ...more });
  const ended = (more) => seen('ended', { ending: { verdict: 'exited', exitCode: 0 }, ...more });
  const requeued = [seen('running', { stay: stay(100) }), seen('queued'), ended({ stay: stay(500, 20) })].reduce(
    updated,
    undefined,
  );
  expect(brief(requeued)).toEqual([
    [4, null, null],
    [4, 20, null],
  ]);
  const record = ended({ stay: stay(501, 20, 7), earlierStays: [stay(101, 50, 9)] });
  const later = [record, ended({ stay: stay(500, 20) }), ended({ stay: stay(501, 20, 7) })].reduce(updated, requeued);
  expect(brief(later)).toEqual([
    [4, 50, 9],
    [4, 20, 7],
  ]);
});

const tried = (fate, start, end, cpuSeconds = null, asked = {}) => ({
  ...{ fate, startedAt: start && 1000 * start, endedAt: end && 1000 * end, cpuSeconds },
  asked: { cores: 3, gpus: 0, nodes: 1, memoryBytes: null, timeSeconds: null, ...asked },
});
const totalsOf = (entries) => entries.reduce((totals, entry) => totalled(totals, entry, 1), noTotals);

describe('sharing out a job', () => {
  const byFate = (tries, job, now = 0) =>
    Object.entries(sumsAt(totalsOf(shareOut(tries, job)), 1000 * now)).map(
      ([fate, { withCores, coreSeconds, withCpu, cpuSeconds }]) =>
        `${fate} ${withCores ? coreSeconds : '?'} ${withCpu ? cpuSeconds : '?'}`,
    );

  test.each([
    ['with no word from the scheduler', [tried('done', 100, 110, 5)], {}, ['done 30 5']],
    ["the scheduler's figures win", [tried('done', 100, 110, 5)], { stay: stay(99, 12, 40) }, ['done 48 40']],
    ['a try that never told of its end', [tried('lost', 100, null)], {}, ['lost ? ?']],
    [
      'chunks in turn',
      [tried('done', 100, 110, 1), tried('exit', 110, 140, 9)],
      { stay: stay(99, 44, 20) },
      ['done 44 2', 'exit 132 18'],
    ],
    [
      'the chunk that was killed takes what the others leave',
      [tried('done', 100, 110, 8), tried('killed', 110, null)],
      { stay: stay(100, 60, 50) },
      ['done 40 8', 'killed 200 42'],
    ],
    [
      "chunks that all have the job's times",
      [tried('done', 100, 110), tried('time', 100, 140), tried('time', 100, 140)],
      { stay: stay(100, 40, 8) },
      ['done 40 2', 'time 120 6'],
    ],
    [
      'a start before a requeue is lost',
      [tried('done', 500, 510)],
      { earlierStays: [stay(100, 50, 9)], stay: stay(500, 10, 2) },
      ['requeued 200 9', 'done 40 2'],
    ],
    [
      'two tries in one job that was run again',
      [tried('exit', 100, 150), tried('done', 500, 510)],
      { earlierStays: [stay(100, 50, 9)], stay: stay(500, 10, 2) },
      ['exit 200 9', 'done 40 2'],
    ],
  ])('%s', (_, tries, job, expected) => expect(byFate(tries, job)).toEqual(expected));

  test('chunks that run side by side pay by their own times, and together no more than their job', () => {
    const beside = (fate, start, end) => tried(fate, start, end, null, { cores: 4, atOnce: 2 });
    const ended = [beside('done', 100, 130), beside('exit', 100, 110)];
    expect(byFate(ended, { stay: stay(100, 30) })).toEqual(['done 90 ?', 'exit 30 ?']);
    const going = [ended[1], beside('going', 100, null), beside('going', 110, null)];
    expect(byFate(going, {}, 120)).toEqual(['exit 20 ?', 'going 60 ?']);
  });

  test('a shared job that is requeued loses only the chunk that it was at', () => {
    const tries = [tried('done', 100, 110), { ...tried('done', 500, 510), chunk: 2 }];
    const job = { earlierStays: [stay(100, 15)], stay: stay(500, 10) };
    expect(byFate(tries, job)).toEqual(['done 80 ?', 'requeued 20 ?']);
  });

  test('a running job counts once, up to now', () => {
    const tries = [tried('done', 100, 110), tried('going', 100, null), tried('going', 100, null)];
    expect(byFate(tries, { stay: stay(100) }, 130)).toEqual(['done 40 ?', 'going 80 ?']);
  });
});

test("a report's CPU time, in any locale, unless a signal or a launcher has hidden some", () => {
  const cpuOf = (...lines) => parseReport(['start 1 n', ...lines]).cpuSeconds;
  const reports = [
    cpuOf('cpu 61.250 0.500'),
    cpuOf('cpu 1,250 0\uFFFD500'),
    cpuOf('signal TERM', 'cpu 1.000 0.000'),
    cpuOf(),
  ];
  expect(reports).toEqual([61.75, 1.75, null, null]);
  const sees = (command, resources = {}) => reportsAllCpu({ ...noResources, ...resources }, { command });
  expect([sees('./fit'), sees('srun ./fit'), sees('./fit', { tasks: 2 })]).toEqual([true, false, false]);
});

test('a request says what a job holds, unless flags may overrule it', () => {
  const held = (resources) => Object.values(heldAsAsked({ ...noResources, ...resources }));
  expect(held({ cores: 2, tasks: 8, nodes: 2, gpus: 2 })).toEqual([16, 4, 2]);
  expect(held({ cores: 2, extra: ['--exclusive', '--gres=gpu:1'] })).toEqual([null, null, null]);
});

test('hours, and a sum that is not whole', () =>
  expect([formatFigure(15), formatFigure(12_600, 2), formatFigure(4_608_000), formatFigure(null)]).toEqual([
    '0.0042',
    'at least 3.5',
    '1,280',
    null,
  ]));

describe('advice on cores', () => {
  const job = (busy, held = {}, fate = 'done', asked = {}) =>
    shareOut([tried(fate, 100, 200, null, { cores: 8, ...asked })], {
      stay: stay(100, 100, busy && 100 * busy, { cores: 8, ...held }),
    });
  const runOf = (jobs, resources = {}) => ({
    spec: { resources: { ...noResources, cores: 8, ...resources }, varying: {}, retry: {}, command: 'x' },
    tally: { ...noProgress.tally, timed: 10, seconds: 1000, peakBytes: 3 * G, usage: totalsOf(jobs.flat()) },
  });
  const advised = (...given) => adviceFor(runOf(...given), 10).map((line) => /"(.*)"/.exec(line)[1]);

  test.each([
    ['one thread', [job(1.02), job(0.9)], {}, ['cores: 1']],
    ['the busiest try decides, also one that failed', [job(1), job(2.5, {}, 'exit')], {}, ['cores: 3']],
    ['over half are busy', [job(4.5)], {}, []],
    ['a CPU time is not known', [job(1), job(null)], {}, []],
    ['GPUs', [job(1, { gpus: 1 })], { gpus: 1 }, []],
    ['several nodes', [job(1, { nodes: 2 })], {}, []],
    ['MPI ranks', [job(1)], { cores: 1, tasks: 8 }, []],
    ['whole nodes', [job(1, { cores: 64 })], {}, []],
    ['tries from before the request was raised', [job(1, { cores: 1 })], {}, []],
  ])('%s', (_, jobs, resources, expected) => expect(advised(jobs, resources)).toEqual(expected));

  test('next to no CPU time may be that of workers that are not counted', () => {
    const run = runOf([job(0.06), job(0.19)]);
    expect(adviceFor(run, 10)).toEqual([expect.stringMatching(/8 cores.*mostly wait.*workers that are not counted/)]);
    expect(fitsOf(run)).toEqual([{ resource: 'cores', asked: 8, used: 0.19, enough: null }]);
    expect(adviceFor(runOf([job(0.06, { cores: 1 })], { cores: 1 }), 10)).toEqual([]);
  });

  test('after failures at a limit, the request that did is the one to make', () => {
    const run = runOf([job(8, {}, 'memory'), job(8, {}, 'done', { memoryBytes: 4 * G })], { memoryBytes: 2 * G });
    const enough = (hasFailedChunks) => fitsOf(run, hasFailedChunks).map((fit) => fit.enough);
    expect([enough(false), enough(true)]).toEqual([
      [8, 4 * G],
      [8, null],
    ]);
  });
});
