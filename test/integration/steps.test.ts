// Steps with real shells and files, through the commands. test/simulation has their logic.
import { existsSync, readFileSync, rmSync, truncateSync } from 'node:fs';
import { expect, test } from 'vitest';
import { dashboard, states } from '../support/fixtures';
import { until } from '../support/until';

const lines = (path) => readFileSync(path, 'utf8').replace(/\n$/, '').split('\n');

/** Each job notes itself in the ledger, whose lines since the last call this gives. */
function ledgerOf(app) {
  const path = app.write('ledger', '');
  return () => {
    const ran = lines(path).filter(Boolean).sort();
    app.write('ledger', '');
    return ran;
  };
}

const noting = (step, command) => `echo ${step} $CHUNK_S >>~/ledger; ${command}`;

test('inputs are the files of the tries that count, whatever their names, in a command and in a script', async () => {
  const app = dashboard();
  const values = ["it's $HOME", 'say "hi"', 'tab\there'];
  app.write(
    'count.sh',
    '#!/bin/sh\n#SBATCH --time=5\ninputs join both | while read -r f; do cat "$f"; done >"$CHUNK_OUT/all.txt"\n',
  );
  app.write('note.txt', 'shared\n');
  const id = await app.submit({
    name: 'odd',
    axes: { n: [1, 2], s: values },
    retry: { exit: 1 },
    steps: {
      make: {
        upload: ['note.txt'],
        command:
          'echo "try $CHUNK_ATTEMPT" | tee "$CHUNK_OUT/a" >"$CHUNK_OUT/b"; [ $CHUNK_INDEX.$CHUNK_ATTEMPT != 2.1 ]',
        outputs: { a: 'a' },
      },
      kept: {
        each: ['n'],
        command: 'echo "kept $CHUNK_N" >"$CHUNK_OUT/k"',
        outputs: { k: { file: 'k', keep: '~/my files/{n}' } },
      },
      join: {
        after: ['make', 'kept'],
        each: ['n'],
        command: `cp "$CHUNK_INPUTS" ~/inputs.$CHUNK_N
          { inputs make a; inputs kept k; echo note.txt; } | while read -r f; do cat "$f"; done >"$CHUNK_OUT/both"`,
        outputs: { both: 'both' },
      },
      count: { after: 'join', each: [], script: 'count.sh', outputs: { all: 'all.txt' } },
    },
  });
  const run = await app.rested(id);
  expect([run.state, run.total, run.steps.map(({ name }) => name)]).toEqual([
    'done',
    11,
    ['odd/make', 'odd/kept', 'odd/join', 'odd/count'],
  ]);
  expect(run.steps.map(({ collection }) => collection.fetched)).toEqual([0, 0, 0, 1]);
  const { results } = await app.json('collect', 'odd/count');
  expect(lines(`${results[0].path}/1.txt`)).toEqual([
    ...['try 1', 'try 1', 'try 1', 'kept 1', 'shared'],
    ...['try 2', 'try 1', 'try 1', 'kept 2', 'shared'],
  ]);
  const table = lines(`${app.folder}/inputs.2`).map((line) => line.split('\t'));
  expect(table.map((row) => row.toSpliced(2, 1))).toEqual([
    ['step', 'output', 'n', 's'],
    ['make', 'a', '2', "it's $HOME"],
    ['make', 'a', '2', '"say ""hi"""'],
    ['make', 'a', '2', 'tab\\there'],
    ['kept', 'k', '2', ''],
  ]);
  expect(table.at(-1)[2]).toBe(`${app.folder}/my files/2`);
});

test('a chunk is not done without its inputs, even where the shell hides that', async () => {
  const app = dashboard({ local: { slots: 8, poll: '300ms', filePoll: '200ms', fileLatency: '1s' } });
  const id = await app.submit({
    name: 'x',
    steps: {
      a: { command: 'echo 1 >$CHUNK_OUT/x', outputs: { x: 'x' } },
      typo: { after: 'a', command: 'name=y; cat $(inputs a $name)' },
      fine: { after: 'a', command: 'cat $(inputs a x) || true' },
    },
  });
  expect(states(await app.rested(id))).toEqual(['done', 'failed:exit', 'done']);
  expect((await app.cli('status', id)).stdout).toContain(
    'inputs a y: there is no such step and output. This chunk has: a x',
  );

  const [{ remote }] = (await app.api('/runs/x%2Fa/chunks/1')).files;
  for (const [spoil, what] of [
    [truncateSync, 'has 0 bytes, where its job wrote 2'],
    [rmSync, 'is not there'],
  ]) {
    spoil(remote);
    await app.json('resume', 'x/fine', '--redo');
    expect(states(await app.rested(id)).at(-1)).toBe('failed:exit');
    expect((await app.cli('logs', 'x/fine')).stdout).toContain(`the input x of a ${what}`);
  }
});

test('a checkpoint lasts across tries, but not across other inputs or values', async () => {
  const app = dashboard();
  const ran = ledgerOf(app);
  app.write('t.csv', 'sample,dose\nA,1\n');
  const command =
    'echo $CHUNK_DOSE.$CHUNK_ATTEMPT >>"$CHUNK_WORK/seen"; echo $STEP $(cat "$CHUNK_WORK/seen") >>~/ledger';
  const steps = { a: { env: { STEP: 'a' } }, b: { after: 'a', env: { STEP: 'b' } } };
  const id = await app.submit({ name: 'x', table: 't.csv', command, steps });
  const after = async (...words) => {
    await app.rested(id);
    ran();
    const { reached } = await app.json('resume', ...words, '--redo');
    await app.rested(id);
    return [reached, ...ran()];
  };
  expect(await after('x/b')).toEqual([1, 'b 1.1 1.2']);
  expect(await after('x/a')).toEqual([1, 'a 1.1 1.2', 'b 1.3']);
  app.write('t.csv', 'sample,dose\nA,9\n');
  expect(await after('x/a', '--update')).toEqual([1, 'a 9.3', 'b 9.4']);

  app.write('t.csv', 'sample,dose\nA,5\n');
  app.write('run.yaml', JSON.stringify({ name: 'x', table: 't.csv', command, steps: { ...steps, c: { after: 'b' } } }));
  expect((await app.cli('resume', 'x', '--update')).stderr).toContain('a new step would get other values');
});

const samples = (values, more = {}) => ({
  name: 'seq',
  axes: { s: values },
  steps: {
    align: { command: noting('align', 'printf "v\\n$CHUNK_S\\n" >$CHUNK_OUT/x.csv'), outputs: { x: 'x.csv' } },
    sum: {
      after: 'align',
      each: [],
      command: noting('sum', '[ ! -e ~/broken ]; (echo v; inputs align x | xargs tail -qn1) >$CHUNK_OUT/x.csv'),
      outputs: { x: 'x.csv' },
    },
  },
  ...more,
});

test('every command takes the whole, and one step', async () => {
  const app = dashboard();
  const ran = ledgerOf(app);
  const file = app.write('seq.yaml', JSON.stringify(samples(['a', 'b', 'c'])));
  const say = async (...words) => (await app.cli(...words)).stdout;
  expect(await say('submit', file, '--dry-run')).toMatch(/align +3 chunks +3 s\n +sum +1 chunk +← align \(all of it\)/);

  const { id } = await app.json('submit', file, '--where', 's=a');
  expect(await app.cli('wait', 'seq')).toMatchObject({ code: 1, stdout: expect.stringContaining('on local: held') });
  await app.json('resume', 'seq');
  await app.json('wait', id);
  expect(ran()).toEqual(['align a', 'align b', 'align c', 'sum']);
  expect((await app.json('status')).map(({ name, steps }) => [name, steps.length])).toEqual([['seq', 2]]);
  expect(await app.json('status', `${id}/sum`)).toMatchObject({ name: 'seq/sum', total: 1, step: { whole: id } });
  expect((await say('status', 'seq', '--csv')).split(/\r?\n/).map((line) => line.split(',', 4).join())).toEqual([
    'step,chunk,s,state',
    ...['align,1,a,done', 'align,2,b,done', 'align,3,c,done', 'sum,1,,done', ''],
  ]);
  expect(await say('status', 'seq', '--chunks')).toMatch(/align:\nCHUNK +s +STATE[^]*sum:\nCHUNK +STATE/);
  expect(await say('profile', 'seq')).toMatch(/align\/run +3[^]*sum\/run +1/);
  expect(await app.json('logs', 'seq', 's=b')).toMatchObject({ index: 2 });
  expect((await app.json('throttle', 'seq', 2)).steps.map(({ maxRunning }) => maxRunning)).toEqual([2, 2]);
  expect((await app.cli('status', 'seq/sun')).stderr).toContain('mean "sum"? The steps of seq are: align, sum.');
  expect((await app.cli('remove', 'seq/sum')).stderr).toContain('goes only with the whole run');

  const redo = ['resume', 'seq/align', '--redo', '--where', 's=b'];
  expect(await say(...redo, '--dry-run')).toContain('This outdates 1 chunk, which then runs again: 1 of sum.');
  expect((await app.cli(...redo)).stderr).toContain('This outdates 1 chunk');
  await app.json('skip', 'seq', '--where', 's=c');
  expect(await app.json('wait', 'seq')).toMatchObject({ counts: { done: 3, skipped: 1 } });
  expect([...new Set(ran())]).toEqual(['align b', 'sum']);

  await app.json('collect', 'seq', '--out', 'results');
  expect([lines(`${app.folder}/results/align/x.csv`), lines(`${app.folder}/results/sum/x.csv`)]).toEqual([
    ['s,v', 'a,a', 'b,b', 'c,'],
    ['v', 'a', 'b'],
  ]);
  const { folder } = await app.json('status', 'seq');
  expect(await app.json('clean', '--older-than', '0.001s', '--yes')).toMatchObject([{ id, deleted: true }]);
  expect([existsSync(folder), await app.json('remove', 'seq'), await app.json('status')]).toEqual([false, { id }, []]);
});

test('inputs are not deleted while a later step may need them, and are asked for once they are', async () => {
  const app = dashboard();
  const ran = ledgerOf(app);
  const broken = app.write('broken', '');
  const id = await app.submit(samples(['a', 'b']));
  await app.rested(id);
  const [{ remote }] = (await app.api('/runs/seq%2Falign/chunks/1')).files;
  expect(await app.cli('collect', 'seq/align', '--remove')).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('seq/sum is not done, and may still need these outputs'),
  });
  expect(existsSync(remote)).toBe(true);

  rmSync(broken);
  await app.json('resume', 'seq');
  await app.json('collect', 'seq/align', '--remove');
  expect([existsSync(remote), (await app.run(id)).state]).toEqual([false, 'done']);
  ran();
  app.write('run.yaml', JSON.stringify(samples(['a', 'b', 'c'])));
  expect((await app.cli('resume', 'seq', '--update')).stderr).toContain(
    `To make them again: chunkwatch resume ${id}/align --redo`,
  );
  expect(await app.run(id)).toMatchObject({ state: 'done', total: 3, version: 1 });
  await app.json('resume', `${id}/align`, '--redo', '--update');
  expect([(await app.rested(id)).state, ran()]).toEqual(['done', ['align a', 'align b', 'align c', 'sum']]);
});

test('a run of steps that grew is adopted from its folder, and goes on', async () => {
  const [app, other] = [dashboard(), dashboard()];
  const id = await app.submit(samples(['b', 'd']));
  await app.rested(id);
  app.write('run.yaml', JSON.stringify(samples(['a', 'b', 'c', 'd'])));
  await app.json('resume', 'seq', '--update');
  await app.json('skip', 'seq', '--where', 's=d');
  const before = await app.rested(id);
  await until(() => existsSync(`${before.steps[0].folder}/_chunkwatch/holds.json`));
  await app.json('stop');

  const ran = ledgerOf(other);
  expect((await other.json('adopt', before.steps[1].folder)).id).toBe(id);
  const facts = ({ chunks }) => chunks.map(({ step, index, at, state }) => [step, index, at.s, state]);
  expect([facts(await other.rested(id)), ran()]).toEqual([facts(before), []]);
  await other.json('resume', 'seq/align', '--where', 's=d');
  const { results } = await other.json('collect', 'seq/sum');
  expect([ran(), lines(results[0].path)]).toEqual([
    ['align d', 'sum'],
    ['v', 'a', 'b', 'c', 'd'],
  ]);
});
