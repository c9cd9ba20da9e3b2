// Many small chunks on this machine, beside GNU parallel on the same cores.
import { readdirSync, readFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { dashboard } from '../support/fixtures';
import { linesOf } from '../support/lab';
import { runProgram } from '../support/programs';
import { scratch } from '../support/readers';
import { race, report } from './measure';

const cores = availableParallelism();
const runFile = (count, command) => ({
  name: 'small',
  axes: { n: { count } },
  jobs: 1,
  atOnce: cores,
  resources: { cores },
  command,
});

/** With the default settings, and a server that is running. */
async function startedDashboard() {
  const app = dashboard();
  app.configure({ local: {} });
  await app.address();
  return app;
}

test.for([
  ['a builtin', 'true', 'true'],
  ['a program that prints', '/bin/echo $CHUNK_N', '/bin/echo'],
])('5,000 trivial chunks of %s', async ([what, command, theirCommand]) => {
  const count = 5000;
  const app = await startedDashboard();
  const file = app.write('run.yaml', JSON.stringify(runFile(count, command)));
  const ids = [];
  const ours = async () => {
    ids.push((await app.json('submit', file)).id);
    expect((await app.json('wait', ids.at(-1))).counts.done).toBe(count);
  };
  const theirs = () => {
    const cwd = scratch();
    const script = `seq ${count} | parallel --will-cite -j ${cores} --joblog log --results results ${theirCommand} >/dev/null`;
    runProgram('bash', ['-c', script], { cwd, env: app.env, timeout: 600_000 });
    expect(linesOf(join(cwd, 'log'))).toHaveLength(count + 1);
  };
  report(`5,000 chunks of ${what}, against parallel --joblog --results`, ...(await race([ours, theirs])), 1);
  const { chunks } = await app.run(ids[0]);
  expect(chunks.filter(({ attempts: [one] }) => one.startedAt && one.endedAt && one.peakBytes > 0)).toHaveLength(count);
});

/** The system calls of a job, as strace writes them, which are run once more by hand. */
async function callsOfJob(app, count) {
  const { folder } = await app.rested(await app.submit(runFile(count, 'true')));
  const traces = scratch();
  const script = `cd ${folder}/_chunkwatch && rm -r {status,logs,out,work}/0/* &&
    LOCAL_JOB_ID=1 LOCAL_TASK_ID=1 strace -ffqy -o ${traces}/trace bash arrays/1/job.sh`;
  runProgram('bash', ['-c', script], { env: app.env });
  const calls = readdirSync(traces).flatMap((name) => readFileSync(join(traces, name), 'utf8').split('\n'));
  const inFolder = calls.filter((call) => call.startsWith('mkdir(') || call.includes(folder));
  const matching = (all, pattern) => all.filter((call) => pattern.test(call)).length;
  return {
    processes: readdirSync(traces).length,
    programs: matching(calls, /^execve\(.* = 0$/),
    'files and folders made': readdirSync(`${folder}/_chunkwatch`, { recursive: true }).length,
    opens: matching(inFolder, /^open(at)?\([^,]*, "[^"]*_chunkwatch/),
    writes: matching(inFolder, /^write\(\d+<[^>]*_chunkwatch\/(status|logs)/),
    'looks at a path': matching(inFolder, /^(\w*stat\w*|\w*access\w*|chdir)\((AT_FDCWD<[^>]*>, )?"[^"]*\/runs\//),
  };
}

test('what one more chunk costs in processes and in operations on the run folder', async () => {
  const app = await startedDashboard();
  const [few, many] = [await callsOfJob(app, 100), await callsOfJob(app, 300)];
  const each = Object.keys(few).map((key) => `${key}: ${((many[key] - few[key]) / 200).toFixed(2)}`);
  process.stdout.write(`For each chunk, ${each.join(', ')}\n`);
  expect(many.processes - few.processes).toBeGreaterThanOrEqual(200);
});
