// An adopted run says what its folder says, and nothing older.
import { renameSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { open, waitFor } from '../support/dashboard';
import { dashboard, states } from '../support/fixtures';
import { runProgram } from '../support/programs';
import { r } from '../support/readers';
import { until } from '../support/until';

const quick = { local: { slots: 8, poll: '300ms', filePoll: '200ms', fileLatency: '1s' } };

const histories = ({ chunks }) =>
  chunks.map(({ attempts }) => attempts.map(({ state, cause }) => cause ?? state).join(' '));

test('the same status files give the same verdicts and holds when launched, adopted and watched', async ({ skip }) => {
  const app = dashboard(quick);
  const id = await app.submit(
    {
      name: 'verdicts',
      axes: { n: { count: 9 } },
      retry: { memory: [] },
      // The line `oom` stands in for the kernel's count, which needs a cgroup of the job's own.
      command: `case $CHUNK_N.$CHUNK_ATTEMPT in
        [14].1) echo oom >>"$CHUNKWATCH_STATUS"; exit 137 ;;
        [25].1) exit 139 ;;
        [36].1) trap 'exit 1' USR1; kill -USR1 $PPID; ${waitFor('never')} ;;
        7.1) touch begun; ${waitFor('never')} ;;
      esac`,
    },
    '--only',
    '1-7',
  );
  await app.until(id, ({ counts, chunks }) => counts.failed === 6 && chunks[6].attempts[0]?.startedAt);
  await app.json('kill', id, '--only', '7,9');
  await app.until(id, ({ chunks }) => chunks.every(({ attempts }) => !attempts[0]?.provisional));
  expect(histories(await app.rested(id)).slice(0, 3)).toEqual(['memory', 'signal', 'time']);
  await app.json('done', id, '--only', '1,4');
  await app.json('resume', id, '--redo', '--only', '4-6');
  const launched = await app.rested(id);
  const verdicts = ['done', 'failed:signal', 'failed:time', 'done', 'done', 'done', 'killed', 'held', 'killed'];
  const tries = ['done', 'signal', 'time', 'done done', 'signal done', 'time done', 'killed', '', ''];
  expect([states(launched), histories(launched)]).toEqual([verdicts, tries]);
  await app.json('stop');

  const owner = dashboard(quick);
  await owner.json('adopt', launched.folder);
  const adopted = await owner.rested(id);
  expect([states(adopted), histories(adopted)]).toEqual([verdicts, tries]);

  skip(process.getuid() !== 0, 'Only root can give a folder away.');
  const copy = join(owner.folder, 'theirs');
  runProgram('cp', ['-a', launched.folder, copy]);
  runProgram('chown', ['-R', 'nobody', copy]);
  const watched = await owner.run((await owner.json('adopt', copy)).id);
  expect([watched.watchedOnly, states(watched)]).toEqual([true, verdicts]);
});

const withBatchtools = 'suppressMessages(library(batchtools)); options(batchtools.verbose = FALSE)';

test('a registry that was made anew in its folder is never collected with the old values', async () => {
  const app = dashboard(quick);
  const folder = join(app.folder, 'registry');
  // R is slow to start, so each is made now, and put back in its turn.
  r(
    app.folder,
    `${withBatchtools}
make <- function(name, seed, i, times, ids = NULL) {
  makeRegistry("registry", seed = seed, conf.file = NA)
  batchMap(function(i, times) i * times, i = i, more.args = list(times = times))
  submitJobs(ids)
  invisible(file.rename("registry", name))
}
make("first", 1, 1:2, 10); make("values", 1, 1:2, 20); make("half", 1, 1:2, 25, ids = 1)
make("seed", 2, 1:2, 30); make("parameters", 2, 3:4, 40)`,
  );
  const putBack = (name) => {
    rmSync(folder, { recursive: true, force: true });
    renameSync(join(app.folder, name), folder);
  };
  const collected = async (id, ...flags) => {
    const { results } = await app.json('collect', id, ...flags);
    return r(dirname(results.at(-1).path), 'cat(sapply(setdiff(read.csv("jobs.csv")$result, ""), readRDS))');
  };

  putBack('first');
  let { id } = await app.json('adopt', folder);
  expect(await collected(id)).toBe('10 20');
  putBack('values');
  expect(await collected(id)).toBe('20 40');
  putBack('half');
  expect(await collected(id, '--partial')).toBe('25');

  for (const [name, values] of [
    ['seed', '30 60'],
    ['parameters', '120 160'],
  ]) {
    putBack(name);
    expect(await app.cli('collect', id)).toMatchObject({
      code: 1,
      stdout: expect.stringContaining(`chunkwatch adopt ${folder}`),
    });
    expect((await app.run(id)).can).toEqual(['kill']);
    const earlier = id;
    ({ id } = await app.json('adopt', folder));
    expect(id).not.toBe(earlier);
    expect(await collected(id)).toBe(values);
  }
});

test('a registry with jobs that were never submitted is at rest, and a collect does not wait for them', async () => {
  const app = dashboard(quick);
  r(app.folder, `${withBatchtools}; makeRegistry("registry", conf.file = NA); batchMap(sqrt, 1:3); submitJobs(1:2)`);
  const { id, state, notice } = await app.json('adopt', 'registry');
  expect(state).not.toBe('running');
  expect([states(await app.run(id)), notice]).toEqual([
    ['done', 'done', 'waiting'],
    expect.stringContaining('not been submitted'),
  ]);
  expect(await app.cli('collect', id)).toMatchObject({ code: 1, stdout: expect.stringContaining('--partial') });
});

test('a collect that waits for a run is ended by a cancel, and the run goes on', async () => {
  const app = dashboard(quick);
  const id = await app.submit({
    name: 'waited',
    outputs: { t: 't.csv' },
    command: `${waitFor('go')}; printf 'v\\n1\\n' >"$CHUNK_OUT/t.csv"`,
  });
  const collecting = app.cli('collect', id);
  await until(async () => (await app.api(`/runs/${id}/collection`)).state === 'waiting');
  expect(await app.json('collect', id, '--cancel')).toEqual({ cancelled: true });
  expect(await collecting).toMatchObject({ code: 1, stdout: expect.stringContaining('cancelled') });
  open(await app.run(id), 'go');
  expect(await app.rested(id)).toMatchObject({ state: 'done', collection: { merged: false } });
});
