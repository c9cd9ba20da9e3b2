// The relay is no second judge: whenever it acts, `judge` and the retry policy decide the same.
import { expect, test } from 'vitest';
import { blankAttempt, blankWatch } from '../../server/model/attempt/attempt';
import { judge } from '../../server/model/attempt/judge';
import { evidenceIn, measuredBy } from '../../server/model/attempt/reconcile';
import { noRequest, withRequest } from '../../server/model/run/resources';
import { retryFor } from '../../server/model/run/retry';
import { tracesFrom } from '../../server/sources/native/history';
import { parseReport } from '../../server/sources/native/report';
import { dice } from '../simulation/stand-ins/time';
import { began, failure, RelayOnPaper, success } from '../stand-ins/relay-on-paper';
import { capture } from '../support/captures';
import { closing } from '../support/fixtures';

const recordedOn = (scheduler) =>
  capture(scheduler, 'log-oom-and-walltime')
    .stdout.split(/^==> .* <==\n/m)
    .slice(1);
const [slurmOom, slurmMaskedOom, slurmTimeOut] = recordedOn('slurm');
const [rFailed, , , , rCannotStart] = recordedOn('sge');

const stopped = (why) => `slurmstepd-n1: error: *** JOB 5 ON n1 CANCELLED AT 2026-12-25T10:37:46 ${why}***\n`;
const terminated = [...began, 'signal TERM', 'end 1700000009 143'];
const python = 'Traceback (most recent call last):\n  File "a.py", line 1, in <module>\n    x = f()\n';

/** What real jobs leave. The relay must know each of them. */
const plain = {
  done: [success(), { ...success('mentions-memory'), log: 'Peak memory: 3 GB\n' }],
  memory: [
    { status: [...began, 'oom', 'end 1700000009 137'], notice: slurmOom, ending: 'memory' },
    { ...success(), notice: slurmMaskedOom, ending: 'memory' },
    failure(rFailed),
    failure(rCannotStart),
    failure(`${python}MemoryError\n`),
    failure(`${python}numpy.core._exceptions._ArrayMemoryError: Unable to allocate 74.5 GiB for an array\n`),
    failure(
      `Exception in thread "main" java.lang.OutOfMemoryError: Java heap space\n${'\tat A.b(A.java:1)\n'.repeat(30)}`,
    ),
    failure(`\r 10%\r 50%\r 90%\n\u001b[32mloaded\u001b[0m\n${rFailed}`),
    failure(`+ Rscript model.R\n${rFailed}`),
  ],
  time: [
    { status: terminated, notice: slurmTimeOut, ending: 'time' },
    { status: began, ending: 'time' },
    { status: [...began, 'warned', 'paused', 'end 1700000009 0'], ending: 'exited' },
    { status: [...began, 'warned', 'end 1700000009 138'], ending: 'exited' },
  ],
  node: [
    { status: began, ending: 'node' },
    { status: terminated, notice: stopped('DUE TO PREEMPTION '), ending: 'node' },
  ],
  exit: [failure('Error: no column 7\n'), failure('')],
};

const logLines = [
  ...[...recordedOn('sge'), ...recordedOn('slurm'), python, 'MemoryError', ' MemoryError', 'x MemoryErrorish'],
  ...['Out of memory!', 'CUDA out of memory', 'chip: out of memory', '+ echo out of memory', 'echo out of memory'],
  ...[
    '\u001b[31mout of \u001b[0mmemory',
    '\u001b[1mout of \u001b(B\u001b[mmemory',
    '\u001b]0;out of memory\u0007fine',
    'out of memory\rfine',
    'a\rb',
    'step\n'.repeat(14),
    'step\r'.repeat(16),
    '',
    '+ ls',
  ],
  ...[
    'at out of memory',
    'Error: vector memory limit of 1 Gb reached',
    'Execution halted',
    'ran dry',
    'x'.repeat(4000),
  ],
  ...["terminate called after throwing an instance of 'std::bad_alloc'", 'used some memory', 'Error: no column 7'],
  'Error in rule a:\n  out of memory\nExiting because a job execution failed. Look above for error message',
];

/** Any mixture of signs, also those that no job would leave. A cancellation would stop the relay for all. */
function generated({ pick, chance, between }) {
  const some = (share, ...lines) => (chance(share) ? lines : []);
  const code = pick([0, 0, 0, 1, 1, 2, 137, 143, 255, null]);
  const log = Array.from({ length: between(0, 4) }, () => `${pick(logLines)}\n`).join('');
  const isClean = code === 0 && chance(0.8);
  const status = [
    ...['claim 7', ...some(0.1, 'start 1699999000 node2', 'end 1699999001 1'), 'start 1700000000 node1'],
    ...(chance(0.9) ? ['loaded', 'phase 1700000001 run'] : some(0.5, 'unloaded')),
    ...some(0.6, `peak ${pick([9, 98, 99, 100, 150, 199, 201, 450, 5000]) * 1024}`),
    ...[...some(isClean ? 0 : 0.2, 'signal TERM'), ...some(0.15, 'warned'), ...some(0.07, 'oom')],
    ...some(code === 0 && !isClean ? 0.5 : 0, 'paused'),
    ...(isClean ? [...some(0.1, 'missing x.csv'), ...some(0.05, 'unkept x.csv')] : []),
    ...(isClean && /[Mm]emory|alloc/.test(log.slice(-4096)) ? ['mentions-memory'] : []),
    ...(code === null ? [] : [`end 1700000009 ${code}`, ...(isClean ? ['succeeded'] : [])]),
  ];
  const notices = [
    slurmOom,
    slurmTimeOut,
    ...['NODE FAILURE ', 'JOB REQUEUE ', 'SUNSPOTS '].map((why) => stopped(`DUE TO ${why}`)),
  ];
  const ending = pick(['exited', 'exited', 'exited', 'exited', 'memory', 'time', 'node', 'signal', 'unknown', 'start']);
  return { status, log, notice: chance(0.15) ? pick(notices) : '', ending };
}

const policies = [
  { awk: 'awk', resources: { memory: '100M', time: '10m' }, retry: { time: ['20m', '1h'], continue: 1, node: 1 } },
  {
    ...{ awk: 'mawk', maxMemoryBytes: 300 << 20, maxTimeSeconds: 1500 },
    resources: { memory: '100M', memoryHard: '150M', time: '10m', timeSoft: '9m' },
    retry: { memory: ['200M', '400M'], time: ['20m', '1h'], memoryPercent: 60, memoryPatterns: ['ran dry'], exit: 1 },
  },
  { awk: 'mawk', resources: {}, retry: { time: ['20m'], continue: 2 } },
];

test.concurrent.for(policies)('with $awk and $retry', async ({ resources, retry, ...site }, { onTestFinished }) => {
  const known = Object.entries(plain).flatMap(([cause, all]) => all.map((left) => ({ cause, left })));
  const runFile = { axes: { n: { count: 500 } }, resources, retry: { ...retry, holdAfter: 0 } };
  const paper = await closing(new RelayOnPaper(), onTestFinished).start(runFile, site);
  const { spec } = paper.runs[0];
  const reading = { memoryPatterns: spec.retry.memoryPatterns, readNotice: paper.scheduler.readNotice };
  const random = dice(site.awk.length + (retry.continue ?? 0));
  const histories = new Map();
  const requests = new Map();
  const retried = new Set();

  expect(await paper.wake()).toBe('');
  for (let round = 0, seen = 0; round < 4; round++) {
    const arrays = (await paper.arrays()).filter(({ array }) => array.number > seen);
    seen = arrays.at(-1).array.number;
    const cases = arrays.flatMap(({ array, attempts }) =>
      attempts.map((attempt) => {
        const { cause, left = generated(random) } = (round === 0 && known[attempt.chunk - 1]) || {};
        const isToldApart = ['exited', 'memory', 'time', 'node'].includes(left.ending);
        paper.leave(array, attempt, { ...left, ending: isToldApart ? left.ending : 'other' });
        return { array, attempt, left, cause };
      }),
    );
    paper.endJobs();
    expect(await paper.wake()).toBe('');
    const { rows } = paper;
    const later = (await paper.arrays()).filter(({ array }) => array.number > seen);

    for (const { array, attempt, left, cause } of cases) {
      const { chunk } = attempt;
      const report = parseReport(left.status);
      const logTail = Buffer.from(left.log ?? '')
        .subarray(-4096)
        .toString();
      const traces = tracesFrom({ logTail, schedulerOutput: left.notice ?? '', aliveAt: null }, true, reading);
      const ending = {
        verdict: left.ending,
        exitCode: left.ending === 'exited' ? report.exitCode : null,
        detail: 'So.',
      };
      const evidence = evidenceIn({ ...blankWatch(), report, traces, ending }, array, spec.retry.memoryPercent);
      const verdict = judge({ ...evidence, silence: { neverRan: false } });
      const history = [...(histories.get(chunk) ?? []), { ...blankAttempt(), ...measuredBy(report), ...verdict }];
      histories.set(chunk, history);
      const change = retryFor(spec.retry, paper.config, { history, asked: array.resources, typed: spec.resources });

      const row = rows[chunk - 1];
      const next = later.find(({ attempts }) => attempts.some((one) => one.chunk === chunk));
      const about = JSON.stringify({ left, verdict, change, row });
      if (cause)
        expect([verdict.cause ?? verdict.state, row.cause], about).toEqual([
          cause,
          expect.not.stringMatching('unsure'),
        ]);
      if (cause === 'done') expect(row.state, about).toBe('done');
      if (row.state === 'done') expect(verdict.state, about).toBe('done');
      if (row.state === 'failed') expect([verdict.cause, change], about).toEqual([row.cause, null]);
      expect(row.state === 'live', about).toBe(next !== undefined);
      if (!next) continue;
      expect(change, about).not.toBeNull();
      const own = requests.get(chunk) ?? noRequest;
      const request = {
        memoryBytes: change.memoryBytes ?? own.memoryBytes,
        timeSeconds: change.timeSeconds ?? own.timeSeconds,
      };
      requests.set(chunk, request);
      expect(next.array.resources, about).toEqual(withRequest(spec.resources, request));
      expect(next.attempts.find((one) => one.chunk === chunk).number, about).toBe(history.length + 1);
      retried.add(verdict.cause);
    }
  }
  expect([...retried].sort()).toEqual(['memory', 'node', 'time']);
});
