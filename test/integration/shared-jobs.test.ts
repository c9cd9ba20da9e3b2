// What the chunks of one job share, and what each keeps to itself, on the local scheduler.
import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { open, waitFor } from '../support/dashboard';
import { dashboard, states } from '../support/fixtures';
import { countStart, linesOf } from '../support/lab';
import { until } from '../support/until';

const job = (count, rest) => ({ name: 'shared', cluster: 'local', axes: { n: { count } }, jobs: 1, ...rest });
const ledger = ({ folder }, name) => linesOf(`${folder}/${name}`);
const jobsOf = (run) => new Set(run.chunks.flatMap(({ attempts }) => attempts.map(({ jobId }) => jobId)));
const isAlive = (pid) => /\) [^Z]/.test(linesOf(`/proc/${pid}/stat`)[0] ?? '');

test.concurrent('a free place takes the next chunk, and a kill ends one chunk alone', async ({ onTestFinished }) => {
  const app = dashboard({}, onTestFinished);
  const command = `${countStart}; echo "chunk $CHUNK_N"
    case $CHUNK_N.$CHUNK_ATTEMPT in
      1.1) ${waitFor('go')} ;;
      2.1) (sleep 600 & echo $! >orphan)
        bash -c 'trap "sleep 1; echo saved >saved; exit" TERM; : >listens; sleep 600 & wait' ;;
      4.1) exit 3 ;;
      5.1) kill -SEGV $$ ;;
      6.1) ${waitFor('go')} ;;
    esac`;
  const id = await app.submit(job(8, { atOnce: 3, command }));
  const stand = (expected) => app.until(id, (run) => states(run).join(' ') === expected && run.pending === 0);
  const run = await stand('running running done failed:exit failed:signal running queued queued');
  await until(() => ledger(run, 'starts').length === 6 && existsSync(`${run.folder}/listens`));

  await app.json('kill', id, '--only', '2');
  await stand('running killed done failed:exit failed:signal running done done');
  expect([isAlive(ledger(run, 'orphan')[0]), ledger(run, 'saved')]).toEqual([false, ['saved']]);
  // They run again while their first job goes on.
  await app.json('resume', id);
  await stand('running done done done done running done done');
  open(run, 'go');
  const ended = await app.rested(id);
  expect(ledger(run, 'starts').sort().join(' ')).toBe('1.1 2.1 2.2 3.1 4.1 4.2 5.1 5.2 6.1 7.1 8.1');
  expect((await app.cli('logs', id, 7)).stdout).toBe('chunk 7\n');
  for (const { attempts } of ended.chunks) expect(attempts[0].peakBytes).toBeGreaterThan(1e6);
});

test.concurrent.for([1, 3])(
  'the profile and setupOnce run once in a job, and each chunk has a shell like theirs, %i at once',
  async (atOnce, { onTestFinished }) => {
    const app = dashboard({}, onTestFinished);
    app.write(
      '.bash_profile',
      `[ ! "$CHUNK_RUN_DIR" ] || echo profile >>"$CHUNK_RUN_DIR/once"
      shopt -s extglob expand_aliases
      alias tool='echo aliased'; module() { case $1 in +(-)*) ;; *) echo "$2" ;; esac; }
      shopt -u extglob; ulimit -S -n 300; umask 027; unset LOCAL_TASK_ID; set -u; trap 'exit 7' ERR`,
    );
    const setupOnce = `echo setupOnce >>once; mkdir scratch; cd scratch; trap 'echo "exit $plain" >>../once' EXIT
      plain=$'two\\nlines' list=(a 'b c'); export SHARED="it's $EPOCHS"; declare -A map; sleep 600 & server=$!`;
    const command = `echo $$ >>../pids; kill -0 $server; plain+=$CHUNK_N; map[a]=1 map[b]=2; [ \${#map[@]} = 2 ]
      echo $(tool) $(module load R) $(ulimit -n) $(umask) \${LOCAL_TASK_ID-unset} \${PWD##*/} "\${plain//$'\\n'/_}" \\
        "\${list[1]}" $(printenv SHARED) $(printenv plain || echo private) $own >>../seen`;
    const keys = { atOnce, env: { EPOCHS: 'given' }, setupOnce, setup: 'own=$((2 * CHUNK_N))', command };
    const run = await app.rested(await app.submit(job(4, keys)));
    expect([run.state, jobsOf(run).size, new Set(ledger(run, 'pids')).size]).toEqual(['done', 1, 4]);
    expect(ledger(run, 'seen').sort()).toEqual(
      [1, 2, 3, 4].map((n) => `aliased R 300 0027 unset scratch two_lines${n} b c it's given private ${2 * n}`),
    );
    await until(() => ledger(run, 'once').length === 4);
    expect(ledger(run, 'once')).toEqual(['profile', 'setupOnce', 'exit two', 'lines']);
  },
);

test.concurrent("the first chunk's kill ends nothing that setupOnce has started, and runs none of its traps", async ({
  onTestFinished,
}) => {
  const app = dashboard({}, onTestFinished);
  const setupOnce = `sleep 600 & server=$!; : >data; trap 'rm data' EXIT TERM`;
  const command = `${countStart}; [ $CHUNK_N != 1 ] || sleep 600; ${waitFor('go')}; kill -0 $server; cat data`;
  const id = await app.submit(job(2, { atOnce: 2, setupOnce, command }));
  const run = await app.run(id);
  await until(() => ledger(run, 'starts').length === 2);
  await app.json('kill', id, '--only', '1');
  await app.until(id, ({ counts, pending }) => counts.killed === 1 && pending === 0);
  open(run, 'go');
  expect(states(await app.rested(id))).toEqual(['killed', 'done']);
});

test.concurrent('a job that is told to stop writes the end of each running chunk, and leaves', async ({
  onTestFinished,
}) => {
  const app = dashboard({}, onTestFinished);
  const keys = { atOnce: 4, setupOnce: 'ps -o pgid= -p $$ >wrapper', command: `${countStart}; sleep 600` };
  const id = await app.submit(job(4, keys));
  const run = await app.run(id);
  await until(() => ledger(run, 'starts').length === 4);
  process.kill(-Number(ledger(run, 'wrapper')[0]), 'SIGTERM');
  const { chunks } = await app.rested(id);
  expect(chunks.map(({ attempts }) => attempts[0].exitCode)).toEqual([143, 143, 143, 143]);
});

test.concurrent('a setupOnce that fails is told for every chunk, and one that exits lets none begin', async ({
  onTestFinished,
}) => {
  const app = dashboard({}, onTestFinished);
  await app.address();
  const runWith = async (last) => {
    const keys = { atOnce: 2, setupOnce: `echo ran >>once\nconda activate x\n${last}`, command: countStart };
    return app.rested((await app.api('/runs', { text: JSON.stringify(job(3, keys)) })).id);
  };
  const runs = await Promise.all(['true', 'exit 5', 'phase run; exit 0'].map(runWith));
  expect(
    runs.map((run) => [...new Set(states(run)), ledger(run, 'once').length, existsSync(`${run.folder}/starts`)]),
  ).toEqual([
    ['done', 1, true],
    ['failed:exit', 1, false],
    ['failed:start', 1, false],
  ]);
  for (const { attempts } of runs.flatMap(({ chunks }) => chunks))
    expect(attempts[0].evidence).toContain('Line 2 of "setupOnce" failed with exit 127: conda activate x');
  expect((await app.cli('logs', runs[1].id, 3)).stdout).toContain('conda: command not found');
});

test.concurrent('a warning of the time limit reaches each running chunk once', async ({ onTestFinished }) => {
  const app = dashboard({}, onTestFinished);
  const command = `[ $CHUNK_N != 1 ] && [ $CHUNK_ATTEMPT = 1 ] || exit 0
    trap 'echo $CHUNK_N >>warned; got=yes' USR1; echo $CHUNK_N >>ready
    until [ "$got" ]; do sleep 0.1 || :; done; sleep 0.3; exit 1`;
  const setupOnce = 'ps -o pgid= -p $$ >wrapper';
  const id = await app.submit(job(5, { atOnce: 2, setupOnce, command, retry: { continue: 1 } }));
  const run = await app.run(id);
  await until(() => ledger(run, 'ready').length === 2);
  await app.json('hold', id, '--only', '4-5');
  await app.until(id, ({ counts }) => counts.held === 2);
  process.kill(Number(ledger(run, 'wrapper')[0]), 'SIGUSR1');
  const { chunks } = await app.rested(id);
  expect(ledger(run, 'warned').sort()).toEqual(['2', '3']);
  expect(chunks.map(({ attempts }) => attempts.map(({ cause, state }) => cause ?? state).join())).toEqual([
    'done',
    'time,done',
    'time,done',
    '',
    '',
  ]);
});
