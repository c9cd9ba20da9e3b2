// Metrics that are given again and again, from real programs, as they arrive and as they are printed.
import { appendFileSync, readFileSync, rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { Database } from '../../server/system/sqlite';
import { open, waitFor } from '../support/dashboard';
import { dashboard, states } from '../support/fixtures';
import { runProgram } from '../support/programs';

const valuesOf = (points, name) => points.filter((point) => point.name === name).map(({ value }) => value);
const latest = (run, chunk = 0) => run.chunks[chunk].attempts.at(-1)?.metrics ?? {};

test('values arrive by all three ways while a chunk runs, and R reads them back', async () => {
  const app = dashboard();
  const python = `import os
with open(os.environ["CHUNK_METRICS"], "a") as f:
    for loss in (0.5, 1e-120, 3e200, float("inf"), float("nan")): print("metric", "val/loss", loss, file=f)`;
  const r = `for (x in c(1/4, -Inf, NA)) cat("metric fit", x, "MiB/s\\n", file = Sys.getenv("CHUNK_METRICS"), append = TRUE)`;
  const command = `metric "my step" 1; metric "my step" 2.5D+00; metric once 7; metric comma 0,5
    python3 -c '${python}'; Rscript -e '${r}'
    printf '\\r 10%%| [acc=0.1, n=1]\\r\\033[1m 20%%| [acc=0.2\\033[0m]\\r 30%%| [acc=0.3'
    ${waitFor('go')}
    echo '5]'; for i in $(seq 300); do metric "my step" $i; echo "phase load 0.001" >>"$CHUNK_METRICS"; done
    metric my_step 1.2.3; printf 'metric once 8' >>"$CHUNK_METRICS"`;
  const began = Date.now();
  const id = await app.submit({ name: 'series', command, metrics: { values: { acc: 'acc=(\\S+)' } } });

  // The last number of the log is not whole yet.
  const early = { my_step: 2.5, once: 7, 'val/loss': 'NaN', 'fit (MiB/s)': 'NaN', acc: 0.2 };
  const run = await app.until(id, (run) => latest(run).acc === 0.2 && latest(run)['fit (MiB/s)'] === 'NaN');
  expect([states(run), latest(run)]).toEqual([['running'], early]);
  expect(run.series.curves.toSorted()).toEqual(['acc', 'fit (MiB/s)', 'my_step', 'val/loss']);
  expect(run.advice).toEqual([expect.stringMatching(/the line "metric comma 0,5" was left out/)]);

  open(run, 'go');
  const [ended] = (await app.rested(id)).chunks[0].attempts;
  expect([ended.metrics, ended.phases.load]).toEqual([{ ...early, my_step: 300, once: 8, acc: 0.35 }, 0.3]);
  const points = await app.json('metrics', id);
  expect(valuesOf(points, 'val/loss')).toEqual([0.5, 1e-120, 3e200, 'Infinity', 'NaN']);
  expect(['acc', 'once'].map((name) => valuesOf(points, name))).toEqual([
    [0.1, 0.2, 0.35],
    [7, 8],
  ]);
  const own = points.filter(({ name }) => name === 'my_step');
  expect(own.map(({ step, value }) => [step, value]).slice(2)).toEqual(
    Array.from({ length: 300 }, (_, i) => [i + 3, i + 1]),
  );
  expect(own[0]).toEqual({ chunk: 1, attempt: 1, name: 'my_step', step: 1, at: expect.any(String), value: 1 });
  const times = [began, ...own.map(({ at }) => Date.parse(at)), Date.parse(ended.endedAt)];
  expect(times).toEqual(times.toSorted((a, b) => a - b));

  const { stdout, stderr } = await app.cli('metrics', id, '--csv');
  expect(stderr).toContain('metric comma 0,5');
  const read = `x <- read.csv("${app.write('metrics.csv', stdout)}"); cat(names(x), x$value[x$name == "fit (MiB/s)"])`;
  expect(String(runProgram('Rscript', ['-e', read]))).toBe('chunk attempt name step at value 0.25 -Inf NaN');
});

test('a series goes on across continued tries and a restart, and begins anew when its chunk is run again', async () => {
  const app = dashboard();
  // Each try does two epochs from its checkpoint. The first is stopped within a number.
  const command = `at=$(cat "$CHUNK_WORK/at" 2>/dev/null || echo 0)
    metric loss $((at + 1)); metric loss $((at + 2)); echo $((at + 2)) >"$CHUNK_WORK/at"
    [ $at != 0 ] || printf 'metric loss 9' >>"$CHUNK_METRICS"
    [ $at != 2 ] || ${waitFor('go')}
    [ $at -lt 4 ] || exit 0
    trap 'exit 0' USR1; sleep 600 & kill -USR1 $PPID; wait`;
  const id = await app.submit({ name: 'continued', retry: { continue: 3 }, command });
  const run = await app.until(id, (run) => latest(run).loss === 4);
  await app.killServer();
  open(run, 'go');
  await app.cli('wait', id);
  const rows = async () =>
    (await app.json('metrics', id)).map(({ attempt, step, value }) => `${attempt} ${step} ${value}`);
  const line = async () => (await app.api(`/runs/${id}/curve?name=loss`)).lines;
  expect(await rows()).toEqual(['1 1 1', '1 2 2', '2 3 3', '2 4 4', '3 5 5', '3 6 6']);
  expect(await line()).toEqual([{ chunk: 1, steps: [1, 2, 3, 4, 5, 6], values: [1, 2, 3, 4, 5, 6] }]);
  expect((await app.run(id)).chunks[0].attempts.map(({ metrics }) => metrics.loss)).toEqual([2, 4, 6]);

  await app.json('resume', id, '--redo');
  await app.until(id, (run) => run.state === 'done' && run.chunks[0].attempts.length === 4);
  expect((await rows()).slice(6)).toEqual(['4 1 7', '4 2 8']);
  expect(await line()).toEqual([{ chunk: 1, steps: [1, 2], values: [7, 8] }]);
});

test('a try that begins anew has no part in the series before it, and a killed one leaves no half number', async () => {
  const app = dashboard();
  const command = `[ $CHUNK_ATTEMPT != 3 ] || ${waitFor('go')}
    printf 'loss=%s\\nloss=12%s\\nloss=1' $CHUNK_LR $CHUNK_ATTEMPT; ${waitFor('never')}`;
  const runFile = {
    name: 'anew',
    table: 'rates.csv',
    retry: { continue: 3 },
    command,
    metrics: { values: { loss: 'loss=(\\S+)' } },
  };
  const line = async () => (await app.api('/runs/anew/curve?name=loss')).lines[0]?.values;
  const killed = async (loss) => {
    await app.until('anew', (run) => latest(run).loss === loss);
    await app.api('/runs/anew/kill', {});
    return app.until('anew', ({ state, chunks }) => state === 'killed' && !chunks[0].attempts.at(-1).provisional);
  };
  app.write('rates.csv', 'id,lr\na,10\n');
  await app.submit(runFile);
  await killed(121);
  await app.api('/runs/anew/resume', {});
  const run = await killed(122);
  expect([latest(run), await line()]).toEqual([{ loss: 122 }, [10, 121, 10, 122]]);

  app.write('rates.csv', 'id,lr\na,0.1\n');
  await app.json('resume', 'anew', '--update');
  await app.until('anew', ({ chunks }) => chunks[0].attempts[2]?.state === 'running');
  expect(await line()).toBeUndefined();
  open(run, 'go');
  await killed(123);
  expect(await line()).toEqual([0.1, 123]);
});

test('only what was appended is read, a file that is written anew replaces its series, and limits are told', async () => {
  const app = dashboard();
  const command = `echo "$CHUNK_METRICS" >"$CHUNK_RUN_DIR/file$CHUNK_N"
    case $CHUNK_N in
    1) awk 'BEGIN { for (i = 1; i <= 80000; i++) print "metric loss", i == 54321 ? 99 : 1 / i }' ;;
    2) echo 'metric best 0.7' ;;
    3) for i in $(seq 51); do echo "metric m$i 1"; done ;;
    esac >"$CHUNK_METRICS"
    ${waitFor('go')}
    [ $CHUNK_N != 2 ] || echo 'metric best 0.9' >"$CHUNK_METRICS"`;
  const id = await app.submit({ name: 'appended', axes: { n: { count: 3 } }, command });
  const run = await app.until(id, (run) => latest(run).loss === 1 / 80000 && latest(run, 1).best && run.advice[0]);
  expect(run.advice).toEqual([expect.stringContaining('"m51" was left out: a try may give 50 names')]);

  // A change to the start would show if it were read again.
  const file = readFileSync(`${run.folder}/file1`, 'utf8').trim();
  runProgram('dd', [`if=${app.write('start', 'metric loss 5')}`, `of=${file}`, 'conv=notrunc', 'status=none']);
  appendFileSync(file, 'metric loss 2\n');
  await app.until(id, (run) => latest(run).loss === 2);
  const { lines, isThinned } = await app.api(`/runs/${id}/curve?name=loss&points=100`);
  const [{ steps, values }] = lines;
  expect([isThinned, steps.length <= 100, values[0], steps.at(-1)]).toEqual([true, true, 1, 80001]);
  expect(steps[values.indexOf(99)]).toBe(54321);

  open(run, 'go');
  await app.rested(id);
  expect(valuesOf(await app.json('metrics', id, '--where', 'n=2'), 'best')).toEqual([0.9]);
  expect((await app.cli('metrics', id, '--name', 'bets')).stderr).toContain('Did you mean "best"?');
  const points = await app.json('metrics', id);
  expect(points).toHaveLength(80001 + 1 + 50);
  expect(points.slice(0, 80001).every(({ step }, i) => step === i + 1)).toBe(true);

  // As an earlier version left it.
  await app.cli('stop');
  const database = new Database(`${app.home}/chunkwatch.db`);
  database.exec('delete from readings; delete from series');
  database.close();
  expect(valuesOf(await app.json('metrics', id, '--name', 'loss'), 'loss')).toHaveLength(80001);
});

test("a program of the user's that is called metric is still the one that runs", async () => {
  const app = dashboard();
  app.write('bin/metric', '#!/bin/sh\necho "own $1"\n', 0o755);
  const id = await app.submit({ name: 'own', setup: `PATH=${app.folder}/bin:$PATH`, command: 'metric a 1' });
  const run = await app.rested(id);
  expect([latest(run), (await app.cli('logs', id, 1)).stdout]).toEqual([{}, 'own a\n']);

  // Once all has been read, nothing is missing for the folder's being gone.
  await app.json('metrics', id);
  rmSync(run.folder, { recursive: true });
  expect(await app.cli('metrics', id)).toEqual({ stdout: '[]\n', stderr: '', code: 0 });
});
