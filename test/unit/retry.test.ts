import { describe, expect, test } from 'vitest';
import { adviceFor } from '../../server/model/analysis/advice';
import { judge } from '../../server/model/attempt/judge';
import { readLogSigns } from '../../server/model/attempt/log-signs';
import { withRequest } from '../../server/model/run/resources';
import { retryFor, taught } from '../../server/model/run/retry';
import { defaultRetry } from '../../server/model/run/retry-policy';
import { groupOf, noResources } from '../../server/model/run/run';
import { masked, sharedBy } from '../../server/model/analysis/triage';
import { lsf } from '../../server/schedulers/lsf';
import { pbs, torque } from '../../server/schedulers/pbs';
import { sge } from '../../server/schedulers/sge';
import { slurm } from '../../server/schedulers/slurm';
import { roomFor } from '../../server/engine/launched/launch';
import { parseReport } from '../../server/sources/native/report';
import { answering } from '../support/captures';

const G = 1024 ** 3;
const asks = (gigabytes, rest = {}) => ({
  ...noResources,
  memoryBytes: gigabytes && gigabytes * G,
  timeSeconds: 600,
  ...rest,
});
const next = (history, asked, policy = {}, ceilings = {}) =>
  retryFor({ ...defaultRetry, ...policy }, ceilings, { history, asked, typed: asked });
const ladder = { memory: [2, 4, 8, 16, 32].map((rung) => rung * G) };

test.each([
  [2, 1.99, 4],
  [2, 9, 16],
  [3, 0.1, 4],
  [32, 31, undefined],
  [null, 3, 4],
])('a request of %sG that used %sG gets %sG', (asked, used, rung) => {
  expect(next([{ cause: 'memory', peakBytes: used * G }], asks(asked), ladder)).toEqual(
    rung ? { memoryBytes: rung * G, timeSeconds: null } : null,
  );
});

test('a chunk that shared its memory is tried with half as many at once, also where no more can be asked for', () => {
  const after = (...rest) => next([{ cause: 'memory', peakBytes: G }], ...rest);
  const fewer = { memoryBytes: null, timeSeconds: null, atOnce: 16 };
  expect(after(asks(64, { atOnce: 32 }))).toEqual({ ...fewer, memoryBytes: 128 * G });
  expect(after(asks(64, { atOnce: 32 }), {}, { maxMemoryBytes: 64 * G })).toEqual(fewer);
  expect(after(asks(null, { atOnce: 32 }))).toEqual(fewer);
  expect(after(asks(64, { atOnce: 1 }), {}, { maxMemoryBytes: 64 * G })).toBeNull();
  expect(after(asks(64, { atOnce: 32 }), { memory: [] })).toBeNull();
});

test('the default ladder, its end, the ceiling, and the ladder of time', () => {
  const outOfMemory = [{ cause: 'memory', peakBytes: null }];
  expect([next(outOfMemory, asks(3)).memoryBytes, next(outOfMemory, asks(null)).memoryBytes]).toEqual([6 * G, 4 * G]);
  expect(retryFor(defaultRetry, {}, { history: outOfMemory, asked: asks(16), typed: asks(1) })).toBeNull();
  expect([3, 5].map((asked) => next(outOfMemory, asks(asked), {}, { maxMemoryBytes: 5 * G })?.memoryBytes)).toEqual([
    5 * G,
    undefined,
  ]);
  expect([next(outOfMemory, asks(2), { memory: [] }), next([{ cause: 'time' }], asks(2))]).toEqual([null, null]);
  expect(next([{ cause: 'time' }], asks(2), { time: [300, 1800] })).toEqual({ memoryBytes: null, timeSeconds: 1800 });
  expect(
    withRequest(asks(2, { memoryHardBytes: 3 * G, timeSoftSeconds: 540 }), { memoryBytes: 4 * G, timeSeconds: 1200 }),
  ).toMatchObject({ memoryHardBytes: 6 * G, timeSoftSeconds: 1140 });
});

test('time-outs are continued before their ladder is climbed, and a redo begins a new count', () => {
  const after = (tries, policy = {}) =>
    next(
      tries.split(' ').map((how) => (how === 'done' ? { state: how, cause: null } : { state: 'failed', cause: how })),
      asks(2),
      { continue: 2, ...policy },
    )?.timeSeconds;
  const [same, none] = [null, undefined];
  expect([
    after('time'),
    after('time node memory time'),
    after('time time time'),
    after('time time', { time: [1800] }),
    after('time time time', { time: [1800] }),
    after('time time done time'),
    after('exit'),
  ]).toEqual([same, same, none, same, 1800, same, none]);
});

test('node, start and lost share one count; exit has its own; a refusal and a kill have none', () => {
  const goesOn = (causes, policy?) =>
    next(
      causes.map((cause) => ({ cause })),
      asks(2),
      policy,
    ) !== null;
  expect([
    goesOn(['node', 'memory', 'lost']),
    goesOn(['node', 'start', 'lost']),
    goesOn(['exit']),
    goesOn(['node', 'exit'], { exit: 1 }),
    goesOn(['submit']),
    goesOn([null]),
  ]).toEqual([true, false, false, true, false, false]);
});

describe('out of memory', () => {
  const cause = ({ code = 1, peak = 0, log = '', patterns = [], ...rest }) => {
    const report = parseReport(['claim 7', 'start 1 n', 'phase 1 run', `peak ${(peak * G) / 1024}`, `end 2 ${code}`]);
    const verdict = judge({
      report,
      traces: { log: readLogSigns(log, patterns) },
      ending: null,
      resources: asks(4),
      usedBytes: null,
      memoryPercent: 99,
      ...rest,
    });
    return verdict.cause ?? verdict.state;
  };

  test('by the share of the request that a failure used', () => {
    expect([
      cause({ peak: 3.97 }),
      cause({ peak: 3.9 }),
      cause({ peak: 3.97, code: 0 }),
      cause({ usedBytes: 4 * G }),
      cause({ peak: 3.7, memoryPercent: 90 }),
    ]).toEqual(['memory', 'exit', 'done', 'memory', 'memory']);
    expect(cause({ peak: 4, resources: asks(4, { memoryHardBytes: 8 * G }) })).toBe('exit');
  });

  test.each([
    'Error: cannot allocate vector of size 1.5 Gb\nIn addition: a warning\nExecution halted',
    'numpy.core._exceptions._ArrayMemoryError: Unable to allocate 8 GiB',
    'MemoryError',
    'Out of memory!',
    'Error using zeros\nOut of memory. Type "help memory" for your options.',
    'Exception in thread "main" java.lang.OutOfMemoryError: Java heap space\n\tat Main.main(Main.java:3)',
    "terminate called after throwing an instance of 'std::bad_alloc'\n  what():  std::bad_alloc",
    'FATAL ERROR: Reached heap limit Allocation failed - JavaScript heap out of memory',
  ])('by the log: %j', (log) => expect(cause({ log: `${log}\ncleaning up\n` })).toBe('memory'));

  test("by the user's own texts, and not by a GPU's", () => {
    expect([cause({ log: 'pool (is) full', patterns: ['(is) full'] }), cause({ log: 'CUDA out of memory' })]).toEqual([
      'memory',
      'exit',
    ]);
  });
});

test('it learns the rung that most need, from ten chunks on, and never unlearns', () => {
  let lesson = { needs: {}, floor: null };
  const teach = (count, from, to) =>
    Array.from({ length: count }, () => (lesson = taught(lesson, from, to)).floor).at(-1);
  expect([
    teach(4, null, 0),
    teach(5, null, 4),
    teach(1, null, 4),
    teach(5, 4, 8),
    teach(1, 4, 8),
    teach(50, null, 0),
  ]).toEqual([null, null, 4, 4, 8, 8]);
});

test('error lines are masked, and a group says what it shares', () => {
  const lines = [
    ["cannot open '/d/a/1994.nc' (try 3) for liver", 'liver'],
    ["cannot open 'x/2001.nc' (try 12) for lung", 'lung'],
  ];
  expect(new Set(lines.map(([line, value]) => masked(line, [value]))).size).toBe(1);
  const axes = [
    { kind: 'count', name: 'lon', count: 4 },
    { kind: 'values', name: 'year', values: ['94', '95', '96'] },
  ];
  expect([
    sharedBy(axes, [5, 6, 7, 8], ['n1', 'n1', 'n1', 'n1'], 2),
    sharedBy(axes, [1, 7, 12], ['n1', 'n1', 'n1'], 1),
  ]).toEqual(['all at year 95 · all on n1', null]);
});

test('advice needs ten chunks, and gives figures to type', () => {
  const spec = {
    resources: asks(16, { timeSeconds: 7200 }),
    varying: {},
    grouping: null,
    maxRunning: 10,
    command: 'x',
  };
  const advise = (timed, retry = {}) =>
    adviceFor(
      {
        spec: { ...spec, retry },
        tally: { timed, seconds: 2 * timed, longestSeconds: 3, peakBytes: 1.1 * G },
      },
      5000,
    );
  expect([advise(9), advise(10).map((line) => /"(.*)"/.exec(line)[1])]).toEqual([
    [],
    ['memory: 1536M', 'time: 5m', 'groupBy: 150'],
  ]);
  expect(advise(10, { continue: 5 })).toEqual([expect.stringContaining('memory: 1536M')]);
});

test('`jobs` makes exactly that many groups, and a cluster is weighed by memory too', () => {
  expect(new Set(Array.from({ length: 101 }, (_, i) => groupOf({ jobs: 50 }, i + 1, 101))).size).toBe(50);
  const room = (free, bytesPerCore) =>
    roomFor({ free, bytesPerCore }, { resources: asks(16, { cores: 2 }), varying: {}, axes: [] });
  expect([room(100, 2 * G), room(40, 8 * G), room(40, null)]).toEqual([12.5, 20, 20]);
});

test.each([
  [
    slurm,
    '--cpus-per-task=2 --ntasks=8 --nodes=2 --gres=gpu:1 --mem=12288M --time=10 --partition=q --account=a --nodelist=n1,n2 -x y',
  ],
  [
    sge,
    '-pe mpi 16 -l h_vmem=1536M -l mem_free=1024M -l h_rt=600 -l s_rt=540 -l gpu=1 -l hostname=n1|n2 -q q -A a -x y',
  ],
  [lsf, '-n 16 -R "span[ptile=8] rusage[mem=8192]" -M 12582912 -W 10 -gpu "num=1" -q q -P a -m "n1 n2" -x y'],
  [
    pbs,
    '-l select=1:ncpus=8:mpiprocs=4:mem=12288mb:ngpus=1:host=n1+1:ncpus=8:mpiprocs=4:mem=12288mb:ngpus=1:host=n2 -l place=scatter -l walltime=00:10:00 -q q -A a -x y',
  ],
  [torque, '-l nodes=n1:ppn=8:gpus=1+n2:ppn=8:gpus=1 -l mem=24576mb -l walltime=00:10:00 -q q -A a -x y'],
])('every key of resources, on scheduler %#', async (kind, expected) => {
  const resources = asks(8, {
    cores: 2,
    tasks: 8,
    nodes: 2,
    gpus: 1,
    memoryHardBytes: 12 * G,
    timeSoftSeconds: 540,
    queue: 'q',
    account: 'a',
    hosts: ['n1', 'n2'],
    extra: ['-x y'],
  });
  const parts = (await answering(kind)).scriptParts({ name: 'n', size: 2, throttle: null, resources }, '/f');
  expect(parts.resources.map((line) => line.replace(/^\S+ /, '')).join(' ')).toBe(expected);
});
