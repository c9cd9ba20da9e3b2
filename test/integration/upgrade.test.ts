// A home that the last release left in the middle of its work goes on under this build.
import { existsSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { open, waitFor } from '../support/dashboard';
import { dashboard, states } from '../support/fixtures';
import { countStart, linesOf } from '../support/lab';
import { runProgram } from '../support/programs';
import { r, scratch } from '../support/readers';
import { unpack } from '../support/source-contract';
import { until } from '../support/until';

const released = '998f7a3';
const root = join(import.meta.dirname, '../..');

/** From this repository's history. Gives its command. */
function buildReleased() {
  const folder = scratch();
  const archive = join(folder, 'source.tar');
  runProgram('git', ['archive', '-o', archive, released, 'package.json', 'scripts', 'server'], { cwd: root });
  runProgram('tar', ['-xf', archive], { cwd: folder });
  for (const name of ['node_modules', 'out']) symlinkSync(join(root, name), join(folder, name));
  runProgram(process.execPath, ['scripts/build.js', 'server'], { cwd: folder });
  return [process.execPath, join(folder, 'dist/cli.js')];
}

function releasedDashboard() {
  const oldCommand = buildReleased();
  const app = dashboard({ local: { slots: 2, poll: '300ms', filePoll: '200ms' } });
  const newCommand = app.command;
  app.command = oldCommand;
  async function upgrade() {
    await app.json('stop');
    app.command = newCommand;
    await app.json('status');
  }
  return { app, upgrade };
}

const runFile = (name, count, lines) => ({
  name,
  axes: { n: { count } },
  outputs: { t: 't.csv' },
  command: [countStart, ...lines, `printf 'v\\n%s\\n' $CHUNK_N >"$CHUNK_OUT/t.csv"`].join('\n'),
});

/** What a user reads of a run, and an upgrade must not change. */
async function recordOf(app, id) {
  const run = await app.run(id);
  return {
    state: run.state,
    chunks: states(run),
    ended: run.chunks.flatMap(({ attempts }) =>
      attempts.filter(({ endedAt }) => endedAt).map(({ state, jobId, endedAt }) => [state, jobId, endedAt]),
    ),
    collection: run.collection,
    events: (await app.api(`/runs/${id}/events`)).map(({ at, actor, text }) => [at, actor, text]),
  };
}

test('finished, adopted and live runs of the last release go on, with each chunk run once', async () => {
  const { app, upgrade } = releasedDashboard();
  const finished = await app.submit(runFile('finished', 2, []));
  await app.json('collect', finished);
  const failed = await app.submit(runFile('failed', 1, ['exit 3']));
  await app.rested(failed);
  const registry = (await app.json('adopt', join(unpack('batchtools/slurm-complete/registry.tar.gz'), 'registry'))).id;
  await app.json('collect', registry, '--partial');

  const lines = ['[ $CHUNK_N.$CHUNK_ATTEMPT != 1.1 ]', waitFor('go')];
  const live = await app.submit(runFile('live', 6, lines), '--only', '1-5');
  await app.until(live, ({ counts }) => counts.running === 2 && counts.failed === 1);
  await app.json('hold', live, '--only', 5);
  const run = await app.until(
    live,
    (seen) =>
      states(seen).join() === 'failed:exit,running,running,queued,held,held' &&
      seen.pending === 0 &&
      !seen.chunks[0].attempts[0].provisional,
  );
  await app.api(`/runs/${live}/collect`, {});
  const records = () => Promise.all([finished, failed, registry, live].map((id) => recordOf(app, id)));
  const before = await records();
  await upgrade();
  await app.polls(3);
  expect(await records()).toEqual(before);
  const collection = () => app.api(`/runs/${live}/collection`);
  expect((await collection()).state).toBe('waiting');

  expect(await app.json('resume', live)).toMatchObject({ reached: 3 });
  open(run, 'go');
  const { results } = await until(collection, ({ state }) => state === 'merged');
  expect(readFileSync(results[0].path, 'utf8')).toBe('n,v\n1,1\n2,2\n3,3\n4,4\n5,5\n6,6\n');
  expect(linesOf(join(run.folder, 'starts')).sort()).toEqual(['1.1', '1.2', '2.1', '3.1', '4.1', '5.1', '6.1']);
  const again = await app.json('collect', registry, '--partial');
  expect(r(dirname(again.results[1].path), 'cat(readRDS("results/20.rds")$estimate)')).toBe('10');
});

test('the results of the last release are guarded like new ones', async () => {
  const { app, upgrade } = releasedDashboard();
  const collected = async (file, ...flags) => {
    const id = await app.submit(file);
    return { ...(await app.json('collect', id, ...flags)).results[0], id };
  };
  const plain = await collected(runFile('plain', 2, []));
  const removed = await collected(runFile('removed', 2, []), '--remove');
  const overwritten = await collected(runFile('overwritten', 2, []), '--out', 'both');
  await collected(runFile('overwriting', 2, []), '--out', 'both');
  const named = await collected({
    ...runFile('named', 2, ['echo $CHUNK_N >"$CHUNK_OUT/a.txt"']),
    outputs: { chunks: 'a.txt' },
  });
  const { id: keeping } = await app.rested(
    await app.submit({
      ...runFile('keeping', 1, ['echo big >"$CHUNK_OUT/big.dat"; exit 1']),
      outputs: { big: { file: 'big.dat', keep: `${app.folder}/big.dat` } },
    }),
  );
  await app.json('done', keeping, '--only', 1);
  await upgrade();

  await app.json('collect', plain.id);
  writeFileSync(plain.path, 'n,v\n1,7\n2,7\n');
  await expect(app.api(`/runs/${plain.id}/clean`, {})).rejects.toThrow('the chunks are not deleted');
  await expect(app.api(`/runs/${overwritten.id}/clean`, {})).rejects.toThrow('the chunks are not deleted');

  await app.json('resume', removed.id, '--redo', '--only', 2);
  expect((await app.json('collect', removed.id, '--partial')).results[0].path).not.toBe(removed.path);
  expect(readFileSync(removed.path, 'utf8')).toBe('n,v\n1,1\n2,2\n');

  await app.api(`/runs/${named.id}/clean`, {});
  await app.json('remove', named.id, '--files');
  expect(readdirSync(named.path)).toEqual(['1.txt', '2.txt']);

  expect(existsSync(join(app.folder, 'big.dat'))).toBe(false);
  await app.json('remove', keeping, '--files');
  expect(readFileSync(join(app.folder, 'big.dat'), 'utf8')).toBe('big\n');
});
