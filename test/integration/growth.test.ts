// Runs that grow and skip, as their results' own readers see them.
import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { dashboard, states } from '../support/fixtures';
import { python, r } from '../support/readers';

const text = (path) => readFileSync(path, 'utf8');

test('values that are put in between are merged in their places, and a skipped chunk leaves a gap', async () => {
  const app = dashboard();
  const file = (years, members) => ({
    name: 'grid',
    axes: { year: years, member: members },
    command: `/usr/bin/python3 -c "import numpy; numpy.save('$CHUNK_OUT/v.npy', [$CHUNK_YEAR.$CHUNK_MEMBER])"
      echo $CHUNK_YEAR.$CHUNK_MEMBER | tee -a ~/ledger >$CHUNK_OUT/v.txt`,
    outputs: { v: 'v.npy', note: 'v.txt' },
  });
  const id = await app.submit(file([1994, 1996], [2]));
  await app.json('collect', id);
  app.write('run.yaml', JSON.stringify(file({ from: 1993, to: 1996 }, [1, 2])));
  expect(await app.json('resume', id, '--update')).toMatchObject({ added: 6 });
  expect((await app.api(`/runs/${id}/collection`)).results[0].state).toBe('outdated');

  const { results } = await app.json('collect', id);
  const read = () => python(app.folder, 'print(np.load(a[0])[0].tolist())', results[0].path);
  expect(read()).toBe('[[1993.1, 1993.2], [1994.1, 1994.2], [1995.1, 1995.2], [1996.1, 1996.2]]');
  expect([text(`${results[1].path}/2.txt`), text(`${app.folder}/ledger`).split('\n').length]).toEqual(['1996.2\n', 9]);

  await app.json('skip', id, '--only', 2);
  const after = await app.json('collect', id, '--remove');
  expect(after).toMatchObject({ removed: true, gaps: [{ chunks: '2', why: 'is skipped' }] });
  expect(after.results.map(({ path, lacks }) => [path, lacks])).toEqual(results.map(({ path }) => [path, '2']));
  expect(read()).toMatch(/\[1996.1, nan\]\]$/);
  expect(() => text(`${results[1].path}/2.txt`)).toThrow('ENOENT');
});

test('a table takes rows anywhere, and a row that has changed or gone is only listed', async () => {
  const app = dashboard();
  app.write('t.csv', 'sample,rate\nA,1\nB,2\nC,oops\nD,oops\n');
  const id = await app.submit({
    name: 'table',
    table: 't.csv',
    command: `Rscript -e "saveRDS(data.frame(twice = 2 * $CHUNK_RATE), '$CHUNK_OUT/x.rds')"`,
    outputs: { x: 'x.rds' },
  });
  expect(states(await app.rested(id))).toEqual(['done', 'done', 'failed:exit', 'failed:exit']);

  app.write('t.csv', '\uFEFFsample,rate\r\nZ,9\r\nA,1\r\nB,5\r\nC,3\r\n');
  const { changes } = await app.json('resume', id, '--update');
  expect(changes).toEqual([
    'New: sample=Z',
    'Changed: sample=C (rate: oops → 3)',
    '1 new chunk.',
    expect.stringMatching(/^Gone from the file: sample=D\./),
    expect.stringMatching(/^Changed in the file: sample=B \(rate: 2 → 5\)\. Their chunks have run/),
  ]);
  const tries = async () =>
    (await app.rested(id)).chunks.map(({ at, attempts }) => `${at.sample}${at.rate} ${attempts.length}`);
  expect(await tries()).toEqual(['A1 1', 'B2 1', 'C3 2', 'Doops 1', 'Z9 1']);

  await app.json('skip', id, '--where', 'sample=D');
  await app.json('resume', id, '--update', '--redo', '--where', 'sample=B');
  expect(await tries()).toEqual(['A1 1', 'B5 2', 'C3 2', 'Doops 1', 'Z9 1']);
  const { results } = await app.json('collect', id);
  expect(r(app.folder, 'x <- readRDS(a); cat(paste0(x$sample, x$twice))', results.at(-1).path)).toBe(
    'Z18 A2 B10 C6 DNA',
  );
});

test("rows are not moved where a file is named by the row's number", async () => {
  const app = dashboard();
  app.write('t.csv', 'sample\nA\n');
  const outputs = { x: { file: 'x', keep: '~/{row}.txt' } };
  const id = await app.submit({ name: 'rows', table: 't.csv', command: 'echo $CHUNK_SAMPLE >$CHUNK_OUT/x', outputs });
  await app.rested(id);
  app.write('t.csv', 'sample\nZ\nA\n');
  expect(await app.cli('resume', id, '--update')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('add new ones at its end'),
  });
  app.write('t.csv', 'sample\nA\nZ\n');
  await app.json('resume', id, '--update');
  await app.rested(id);
  expect([1, 2].map((row) => text(`${app.folder}/${row}.txt`))).toEqual(['A\n', 'Z\n']);
});

test("a list takes further lines, and a script's array further tasks", async () => {
  const app = dashboard();
  const list = (...words) => app.write('list.txt', words.map((word) => `echo ${word} >>~/ledger\n`).join(''));
  const script = (tasks) =>
    app.write('job.sh', `#!/bin/bash\n#SBATCH --array=${tasks}\necho $SLURM_ARRAY_TASK_ID >>~/ledger\n`);
  const runs = [
    await app.json('submit', '--lines', list('a', 'b'), '--wait'),
    await app.json('submit', script('2-3'), '--wait'),
  ];
  list('new', 'a', 'b');
  script('0-3');
  for (const { id } of runs) {
    await app.json('resume', id, '--update');
    await app.json('wait', id);
  }
  expect(text(`${app.folder}/ledger`).trim().split('\n').sort()).toEqual(['0', '1', '2', '3', 'a', 'b', 'new']);

  // Such a script shares out its work by the number of tasks.
  app.write('job.sh', '#!/bin/bash\n#SBATCH --array=0-7\n./part $SLURM_ARRAY_TASK_ID $SLURM_ARRAY_TASK_COUNT\n');
  expect((await app.cli('resume', runs[1].id, '--update')).stderr).toContain('reads $SLURM_ARRAY_TASK_COUNT');
});

test('a result loses the file of old values, but not the last copy of a skipped chunk', async () => {
  const app = dashboard();
  app.write('t.csv', 'sample,dose\nA,1\nB,1\n');
  const outputs = { x: { file: 'x.txt', as: '{sample}{dose}.txt' } };
  const id = await app.submit({ name: 'x', table: 't.csv', command: 'echo $CHUNK_DOSE >$CHUNK_OUT/x.txt', outputs });
  const collected = async (...flags) => readdirSync((await app.json('collect', id, ...flags)).results[0].path);
  await collected();
  app.write('t.csv', 'sample,dose\nA,9\nB,1\n');
  await app.json('resume', id, '--update', '--redo', '--where', 'sample=A');
  expect(await collected('--remove')).toEqual(['A9.txt', 'B1.txt']);

  await app.json('skip', id, '--only', 2);
  await app.json('resume', id, '--redo');
  expect([await collected(), readdirSync(`${app.home}/outputs/${id}/x`)]).toEqual([['A9.txt'], ['A9.txt', 'B1.txt']]);
  await app.json('skip', id, '--only', 1);
  expect(await app.json('collect', id)).toMatchObject({ results: [], gaps: [{ chunks: '1-2', why: 'is skipped' }] });
});
