// Real samples of other tools' folders, read by their sources and collected through the commands.
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { jobWith } from '../../server/model/cluster/job';
import { withDirectives } from '../../server/schedulers/resubmit';
import { apt } from '../../server/sources/apt';
import { batchtools } from '../../server/sources/batchtools';
import { startr } from '../../server/sources/startr';
import { parseStates } from '../../server/sources/startr/ecflow';
import { recordedJobs, standInJobs } from '../stand-ins/recorded-jobs';
import { dashboard, states } from '../support/fixtures';
import { runProgram } from '../support/programs';
import { fixture, python, r, scratch } from '../support/readers';
import { judged, unpack } from '../support/source-contract';
import { until } from '../support/until';

const json = (...path) => JSON.parse(readFileSync(fixture(...path), 'utf8'));

const suiteIn = (folder, side) => join(folder, side, readdirSync(join(folder, side))[0]);

const chunksOf = (kind, path, jobs) => judged(kind, path, standInJobs(jobs));

const theirWord = {
  done: 'done',
  running: 'running',
  queued: 'pending',
  killed: 'killed',
  failed: 'crashed',
  waiting: 'not-submitted',
};

test.each(['one-way/midrun', 'one-way/retry', 'one-way/complete', 'two-way/midrun'])(
  'startR %s, from either side',
  async (sample) => {
    const folder = unpack('startr', sample, 'dirs.tar.gz');
    const expected = json('startr', sample, 'states.json');
    for (const side of ['scratch', 'suites']) {
      const chunks = await chunksOf(startr, suiteIn(folder, side), recordedJobs(fixture('startr', sample)));
      expect(chunks.map(({ state, info }) => [theirWord[state], info?.job.id ?? null])).toEqual(
        expected.map(({ state, jobId }) => [state, jobId]),
      );
      for (const { state, errorLine } of chunks) if (state === 'failed') expect(errorLine).toContain('singular matrix');
    }
    const believed = [...parseStates(readFileSync(fixture('startr', sample, 'get_state.txt'), 'utf8')).values()];
    expect(believed.map(({ state }) => state)).toEqual(expected.map(({ ecflow }) => ecflow));
  },
);

test('a startR suite on LSF or PBS is read by its own replies, and a resume changes its own directives', async () => {
  const suite = suiteIn(unpack('startr/one-way/retry/dirs.tar.gz'), 'scratch');
  const [reply] = runProgram('grep', ['-rlx', 'Submitted batch job 88', suite], { encoding: 'utf8' }).split('\n');
  for (const [text, id] of [
    ['Job <4417> is submitted to default queue <normal>.\n', '4417'],
    ['93.pbs01\n', '93.pbs01'],
  ]) {
    writeFileSync(reply, text);
    const chunks = await chunksOf(startr, suite, [jobWith({ id, task: null, name: 'Chunk', state: 'suspended' })]);
    expect(chunks[2]).toMatchObject({ state: 'suspended', info: { job: { id } } });
  }
  expect(withDirectives('#!/bin/bash\n#BSUB -n 1\n#BSUB -W 00:30\n#BSUB -oo out\nrun\n', ['#BSUB -W 120'])).toBe(
    '#!/bin/bash\n#BSUB -n 1\n#BSUB -oo out\n#BSUB -W 120\nrun\n',
  );
});

test.each(['one-way', 'two-way'])("collecting startR's %s suite gives what Collect() gave", async (kind) => {
  const [app, folder] = [dashboard(), unpack('startr', kind, 'collected/dirs.tar.gz')];
  const { id, shape, state } = await app.json('adopt', suiteIn(folder, 'suites'));
  expect([state, shape.map(({ name }) => name)]).toEqual(['done', ['dat', 'var', 'sdate', 'latitude', 'longitude']]);
  const { results } = await app.json('collect', id);
  const script = `ours <- readRDS(a[1]); theirs <- readRDS(a[2]); timings <- function(x) attr(x, "startR_compute_profiling")
same <- c("nchunks", "concurrent_chunks", "cores_per_job", "queue", "job_setup", "load", "compute")
cat(identical(c(ours), c(theirs)), identical(readRDS(a[3]), theirs[[1]]), identical(timings(ours)[same], timings(theirs)[same]), identical(names(timings(ours)), names(timings(theirs))))`;
  expect(r('.', script, results.at(-1).path, fixture('startr', kind, 'merged.Rds'), results[0].path)).toBe(
    'TRUE TRUE TRUE TRUE',
  );
  const { phases, settings } = await app.json('profile', id);
  expect([Object.keys(phases), settings.cores]).toEqual([['queue', 'setup', 'load', 'compute'], 1]);
});

test('a startR suite whose last longitudes never ran says that their number is assumed', async () => {
  const [app, folder] = [dashboard(), unpack('startr/one-way/midrun/dirs.tar.gz')];
  const { id } = await app.json('adopt', suiteIn(folder, 'scratch'));
  const [{ warnings }] = (await app.json('collect', id, '--partial', '--no-wait')).results;
  // The fourth lies between two of one length, and so is known.
  expect(warnings).toEqual([expect.stringMatching(/gap at longitude 10, longitude 11 is .* 2 is assumed for each/)]);
});

test.each(['slurm-midrun', 'sge-midrun', 'slurm-complete', 'sge-complete'])('batchtools %s', async (sample) => {
  const chunks = await chunksOf(
    batchtools,
    join(unpack('batchtools', sample, 'registry.tar.gz'), 'registry'),
    recordedJobs(fixture('batchtools', sample)),
  );
  const { find, getJobTable } = json('batchtools', sample, 'expected.json');
  const ids = (state, cause = null) =>
    chunks.flatMap((chunk, i) => (chunk.state === state && chunk.cause === cause ? i + 1 : []));
  const found = {
    done: ids('done'),
    error: ids('failed', 'exit'),
    running: ids('running'),
    queued: ids('queued'),
    expired: ids('failed', 'lost'),
    notSubmitted: ids('waiting'),
  };
  expect(found).toEqual(Object.fromEntries(Object.entries(find).map(([name, value]) => [name, [value].flat()])));
  expect(chunks.map(({ endedAt }) => endedAt ?? null)).toEqual(
    getJobTable.map(({ done }) => done && Math.round(1000 * done)),
  );
});

test('a registry shows parameters, errors and own parts of logs, and is collected with a table of its jobs', async () => {
  const [app, folder] = [dashboard(), unpack('batchtools/slurm-complete/registry.tar.gz')];
  const { id } = await app.json('adopt', join(folder, 'registry'));
  expect((await app.run(id)).chunks[6]).toMatchObject({
    at: { i: '7' },
    attempts: [{ errorLine: expect.stringContaining('i=7 (résidu trop grand)') }],
  });
  expect((await app.cli('logs', id, 4)).stdout).toMatch(
    /^.*Starting job.*id=4]\n.*\nfitting 4 \n\n.*successfully.*id=4]\n$/,
  );
  const { results } = await app.json('collect', id, '--partial');
  expect(
    r(
      join(results[1].path, '..'),
      'jobs <- read.csv("jobs.csv"); cat(nrow(jobs), jobs$state[7], readRDS(jobs$result[jobs$i == 20])$estimate)',
    ),
  ).toBe('20 failed 10');

  const { url } = await app.api(`/runs/${id}/outputs/results/link`, {});
  const downloads = scratch();
  runProgram('tar', ['-xf', '-'], {
    cwd: downloads,
    input: Buffer.from(await (await fetch(app.server.url + url)).arrayBuffer()),
  });
  expect(r(downloads, 'cat(readRDS(dir(pattern = "^20.rds$", recursive = TRUE))$estimate)')).toBe('10');
});

test('APT mid-run, where a job that the scheduler has lost no longer looks alive', async () => {
  const { jobs } = json('apt/mid-run/482913.expected.json');
  const logs = ['/home/hpcuser/tmp/482913/logs/x'];
  const listed = jobs
    .filter(({ status, job }) => ['running', 'requeued', 'starting', 'queued'].includes(status) && job !== 7)
    .map(({ job, status, schedulerId }) => ({
      ...jobWith({
        id: status === 'running' ? schedulerId : `9${job}`,
        task: null,
        name: `_${job}_score_grid`,
        state: ['running', 'starting'].includes(status) ? 'running' : 'queued',
      }),
      logs,
    }));
  const otherTask = {
    ...jobWith({ id: '5', task: null, name: '_7_score_grid', state: 'running' }),
    logs: ['/home/hpcuser/tmp/4829/logs/x'],
  };
  const chunks = await chunksOf(apt, fixture('apt/mid-run/482913'), [...listed, otherTask]);
  const ours = {
    done: 'done',
    failed: 'failed',
    crashed: 'failed',
    running: 'running',
    starting: 'running',
    requeued: 'queued',
    queued: 'queued',
  };
  expect(chunks.map(({ state }) => state)).toEqual(
    jobs.map(({ status, job }) => (job === 7 ? 'failed' : ours[status])),
  );
  for (const { job, error, timeSeconds, memMiB } of jobs.filter(({ resultFile }) => /res\d+\.mat/.test(resultFile))) {
    const { errorLine = null, phases, peakBytes } = chunks[job - 1];
    expect([errorLine, phases.run ?? null, peakBytes && peakBytes / 2 ** 20]).toEqual([error, timeSeconds, memMiB]);
  }
});

test('what a new APT job leaves is not put down to the job before it', async () => {
  const job = (id, number, state, rest) => ({
    ...jobWith({ id, task: null, name: `_${number}_score_grid`, state }),
    ...rest,
  });
  const earlier = {
    logs: ['/home/hpcuser/tmp/482913/logs/x'],
    ending: { verdict: 'cancelled', exitCode: null, detail: 'Deleted.' },
  };
  const chunks = await chunksOf(apt, fixture('apt/mid-run/482913'), [
    // Job 7 has started, and no listing has had it.
    job('7318001', 7, 'ended', earlier),
    // MATLAB is starting in job 8, about which the scheduler has not been asked.
    job('7318002', 8, 'ended', earlier),
    job('7318268', 8, 'running', { isUninspected: true }),
  ]);
  expect([chunks[6].info.job.id, chunks[7].info, chunks[7].state]).toEqual(['7318267', null, 'queued']);
});

test('an APT task of local processes is judged by its files alone, and is not acted on', async () => {
  const [app, task] = [dashboard(), join(scratch(), '7305')];
  cpSync(fixture('apt/complete/7305'), task, { recursive: true });
  python(
    task,
    `import os, scipy.io
params = scipy.io.loadmat('scripts/params.mat')['params']; params['UseCluster'][0, 0][...] = 0
scipy.io.savemat('scripts/params.mat', {'params': params}); open('scripts/stop', 'w').write('1')
for name in 'res/res2.mat res/res3.mat scripts/launched3 scripts/started3'.split(): os.remove(name)`,
  );
  const { id, notice } = await app.json('adopt', task);
  expect(states(await app.run(id))).toEqual(['done', 'running', 'waiting']);
  expect(notice).toContain('watched and collected only');
  expect(await app.cli('kill', id)).toMatchObject({ code: 2, stderr: expect.stringContaining('from MATLAB') });
});

test("APT's outputs are collected into one .mat that SciPy opens", async () => {
  const app = dashboard();
  const collected = async (task, ...flags) =>
    (await app.json('collect', (await app.json('adopt', fixture('apt', task))).id, ...flags)).results[0].path;
  const load = 'import json, scipy.io; x = scipy.io.loadmat(a[0])\n';
  const whole = python(
    '.',
    `${load}print(json.dumps([x['out1'].shape, [one.tolist() for one in x['out1'][:, 0]], [one['label'].item().item() for one in x['out2'][:, 0]]]))`,
    await collected('complete/7305'),
  );
  const { instances } = json('apt/complete/7305.expected.json');
  expect(JSON.parse(whole)).toEqual([
    [7, 1],
    instances.map(({ outputs }) => outputs[0]),
    instances.map(({ outputs }) => outputs[1].label),
  ]);
  const combined = await collected('mid-run/482913', '--partial', '--no-wait');
  expect(
    python('.', `${load}print(x['out2'].shape, x['out2'][1, 0, 0].item(), x['out2'][1, 0, 1].size)`, combined),
  ).toBe('(3, 1, 5) c=2 k=1 0');
});

test('a parent folder lists its runs, a watched one adopts them, and one of no known kind says what was looked for', async () => {
  const app = dashboard();
  const parent = join(app.folder, "it's $(all) here");
  mkdirSync(parent);
  expect(await app.cli('adopt', parent)).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/startR_chunking.def.*registry.rds.*params.mat/),
  });
  cpSync(fixture('apt/complete/7305'), join(parent, '7305'), { recursive: true });
  expect(await app.json('adopt', parent)).toEqual([{ source: 'apt', folder: join(parent, '7305'), isForeign: false }]);

  app.configure({ local: { poll: '300ms', watch: [parent] } });
  await app.json('jobs');
  const [first] = await until(
    () => app.api('/runs'),
    (runs) => runs[0]?.state === 'done',
  );
  await app.json('remove', first.id, '--files');
  renameSync(join(unpack('batchtools/sge-complete/registry.tar.gz'), 'registry'), join(parent, 'registry'));
  expect(
    await until(
      () => app.api('/runs'),
      (runs) => runs.length > 0,
    ),
  ).toMatchObject([{ source: 'batchtools' }]);
  expect(existsSync(join(parent, '7305/res/res1.mat'))).toBe(true);
});
