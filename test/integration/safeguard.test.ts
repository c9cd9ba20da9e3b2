// The ways in which a result or a keep file was once lost, each with what the user is told.
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { open, waitFor } from '../support/dashboard';
import { dashboard, states } from '../support/fixtures';
import { runProgram } from '../support/programs';

const read = (...path) => readFileSync(join(...path), 'utf8');
const table = (value, more = {}) => ({
  name: 'table',
  axes: { n: { count: 3 } },
  command: `printf 'v\\n%s\\n' ${value} >"$CHUNK_OUT/t.csv"`,
  outputs: { t: 't.csv' },
  ...more,
});
const keeping = (app, command, more = {}) => ({
  name: 'keeping',
  axes: { n: { count: 1 } },
  command: `cd "$CHUNK_OUT"; echo x >note.txt; ${command}`,
  outputs: { note: 'note.txt', big: { file: 'big.dat', keep: `${app.folder}/project/{n}.dat` } },
  ...more,
});
const refusal = (text) => ({ code: 2, stderr: expect.stringContaining(text) });

test('after --remove, a redo says what it needs, and a partial result goes beside the whole one', async () => {
  const app = dashboard();
  const id = await app.submit(table('$CHUNK_ATTEMPT'));
  const [{ path }] = (await app.json('collect', id, '--remove')).results;
  expect((await app.cli('resume', id, '--redo', '--only', 2)).stderr).toContain('a new whole result needs all of them');

  const refused = await app.cli('collect', id);
  expect([refused.code, states(await app.run(id))]).toEqual([1, ['done', 'done', 'done']]);
  expect(refused.stdout).toMatch(
    /\(n=1, n=3\): its output "t" was deleted after an earlier merge[^]*--redo --only 1,3/,
  );
  const [partial] = (await app.json('collect', id, '--partial')).results;
  expect([read(path), read(partial.path), partial.lacks]).toEqual([
    'n,v\n1,1\n2,1\n3,1\n',
    'n,v\n1,\n2,2\n3,\n',
    '1,3',
  ]);

  await app.json('resume', id, '--redo', '--only', '1,3');
  expect((await app.json('collect', id, '--remove')).results).toMatchObject([{ path, lacks: null }]);
  expect(read(path)).toBe('n,v\n1,2\n2,2\n3,2\n');
  expect((await app.cli('resume', id, '--redo')).stderr).toMatch(/only copy.*replaces the present one/);
});

test("another run's result is replaced only on request, and is then not taken for the first run's", async () => {
  const app = dashboard();
  const [first, second] = [await app.submit(table(1)), await app.submit(table(2))];
  const [{ path }] = (await app.json('collect', first, '--out', 'both')).results;
  expect(await app.cli('collect', second, '--out', 'both')).toMatchObject({
    code: 1,
    stdout: expect.stringContaining(`is the result "t" of run ${first}`),
  });
  expect([readdirSync(join(app.folder, 'both')), read(path)]).toEqual([['t.csv'], 'n,v\n1,1\n2,1\n3,1\n']);

  await app.json('collect', second, '--out', 'both', '--replace');
  expect((await app.api(`/runs/${first}/collection`)).results).toMatchObject([{ state: 'changed' }]);
  await expect(app.api(`/runs/${first}/outputs/t/link`, {})).rejects.toThrow('moved or changed');
  await expect(app.api(`/runs/${first}/clean`, {})).rejects.toThrow('the chunks are not deleted');
  expect(await app.cli('remove', first, '--files')).toMatchObject(refusal('no longer holds what this run merged'));
  expect(read((await app.json('collect', first)).results[0].path)).toBe('n,v\n1,1\n2,1\n3,1\n');
});

test('a refusal names all that --replace would overwrite', async () => {
  const app = dashboard();
  const outputs = { t: 't.csv', each: { file: 't.csv', as: '{n}.csv' } };
  const id = await app.submit(table(1, { outputs, axes: { n: { count: 5 } } }));
  const [merged, each] = (await app.json('collect', id)).results;
  for (const path of [merged.path, ...readdirSync(each.path).map((name) => join(each.path, name))])
    writeFileSync(path, 'mine');
  const { stdout } = await app.cli('collect', id);
  expect(stdout).toMatch(/t\.csv is there already.*1\.csv is there.*2\.csv is there.*3 further files.*overwrite them/);
});

test('a fetched chunk that was changed here is fetched again before its original is deleted', async () => {
  const app = dashboard();
  const run = await app.rested(await app.submit(table(1)));
  writeFileSync(join(run.collection.folder, 't/2.csv'), 'v\n9\n');
  expect(read((await app.json('collect', run.id, '--remove')).results[0].path)).toBe('n,v\n1,1\n2,1\n3,1\n');
});

test("a result within a run's folder stops its deletion, and a run that was never collected says so", async () => {
  const app = dashboard();
  const run = await app.rested(await app.submit(table(1)));
  const other = await app.submit(table(2));
  const [{ path }] = (await app.json('collect', other, '--out', run.folder)).results;
  expect(await app.cli('remove', run.id, '--files')).toMatchObject(refusal(`The result ${path} lies within`));
  renameSync(path, join(app.folder, 'safe.csv'));
  expect(await app.cli('remove', run.id, '--files')).toMatchObject({
    code: 0,
    stderr: expect.stringContaining('this is their only copy'),
  });
});

test('the keep file of a failed chunk is moved when it is marked done, and is not deleted before', async () => {
  const app = dashboard();
  const { id } = await app.rested(await app.submit(keeping(app, 'echo big >big.dat; exit 1')));
  expect(await app.cli('remove', id, '--files')).toMatchObject(
    refusal('"keep" files of chunk n=1 have not reached their paths'),
  );
  await app.json('done', id, '--only', 1);
  await app.json('collect', id, '--remove');
  await app.json('remove', id, '--files');
  expect(read(app.folder, 'project/1.dat')).toBe('big\n');
});

test('a keep file that could not be moved stops --remove until it can be', async () => {
  const app = dashboard();
  mkdirSync(join(app.folder, 'project/1.dat'), { recursive: true });
  const { id } = await app.rested(await app.submit(keeping(app, 'echo big >big.dat')));
  await app.json('done', id, '--only', 1);
  expect(await app.cli('collect', id, '--remove')).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('Nothing is deleted.'),
  });
  renameSync(join(app.folder, 'project'), join(app.folder, 'away'));
  await app.json('collect', id, '--remove');
  expect(read(app.folder, 'project/1.dat')).toBe('big\n');
});

test("a keep file that is a link outlives the run, and only a redo replaces one; another run's is set aside", async () => {
  const app = dashboard();
  const linking = (word) =>
    keeping(app, `echo ${word} $CHUNK_ATTEMPT >"$CHUNK_WORK/real"; ln -s "$CHUNK_WORK/real" big.dat`);
  const first = await app.submit(linking('first'));
  await app.rested(first);
  await app.json('resume', first, '--redo');
  await app.json('collect', first);
  await app.json('remove', first, '--files');
  const file = app.write('second.yaml', JSON.stringify(linking('second')));
  expect((await app.cli('submit', file, '--wait')).stderr).toContain('1.dat exists already');
  const project = join(app.folder, 'project');
  expect(readdirSync(project).map((name) => `${name}: ${read(project, name)}`)).toEqual([
    '1.dat: second 1\n',
    '1.dat.earlier1: first 2\n',
  ]);
});

test("another run's keep files in a run's folder stop its deletion", async () => {
  const app = dashboard();
  const { id, folder } = await app.rested(await app.submit(table(1)));
  await app.json('collect', id);
  const outputs = { big: { file: 'big.dat', keep: `${folder}/step2/{n}.dat` } };
  await app.rested(await app.submit(keeping(app, 'echo big >big.dat', { outputs })));
  expect(await app.cli('remove', id, '--files')).toMatchObject(refusal('step2/1.dat, which would be deleted'));
  expect(read(folder, 'step2/1.dat')).toBe('big\n');
});

test('--remove spares what no output names, and a later change to an output needs a redo', async () => {
  const app = dashboard();
  const spec = table(1, { command: `${table(1).command}; echo weights >"$CHUNK_OUT/model.bin"` });
  const { id, folder } = await app.rested(await app.submit(spec));
  await app.json('collect', id, '--remove');
  expect(readdirSync(join(folder, '_chunkwatch/out/0/2.1'))).toEqual(['model.bin']);
  const corrected = app.write(
    'new.yaml',
    JSON.stringify({ ...spec, outputs: { t: { file: 't.csv', header: false } } }),
  );
  await app.json('resume', id, '--update', corrected);
  expect(await app.cli('collect', id)).toMatchObject(refusal(`corrected since. To make them again`));
});

test('--remove follows no link out of the run', async () => {
  const app = dashboard();
  const command = `mkdir ${app.folder}/mine; echo x >${app.folder}/mine/a.txt; ln -s ${app.folder}/mine "$CHUNK_OUT/sub"`;
  const id = await app.submit(table(1, { axes: { n: { count: 1 } }, command, outputs: { a: 'sub/a.txt' } }));
  expect((await app.json('collect', id, '--remove')).removed).toBe(true);
  expect(read(app.folder, 'mine/a.txt')).toBe('x\n');
});

test('a run whose folder was purged with the one above it can still be removed', async () => {
  const app = dashboard();
  const id = await app.submit(keeping(app, 'echo big >big.dat'));
  const [{ path }] = (await app.json('collect', id)).results;
  rmSync(dirname((await app.run(id)).folder), { recursive: true });
  expect((await app.cli('remove', id, '--files')).code).toBe(0);
  expect([readdirSync(dirname(path)), read(app.folder, 'project/1.dat')]).toEqual([['note'], 'big\n']);
});

test('a run with only keep outputs lists them', async () => {
  const app = dashboard();
  const outputs = { big: { file: 'big.dat', keep: '~/project/{n}.dat' } };
  const id = await app.submit(keeping(app, 'echo big >big.dat', { outputs, axes: { n: { count: 2 } } }));
  expect(await app.json('collect', id)).toMatchObject({
    state: 'merged',
    kept: [{ name: 'big', files: [1, 2].map((chunk) => ({ chunk, path: `~/project/${chunk}.dat`, bytes: 4 })) }],
  });
  renameSync(join(app.folder, 'project/2.dat'), join(app.folder, 'moved'));
  expect((await app.cli('collect', id)).stdout).toContain('~/project/2.dat (not there)');
});

test('an output named chunks, and one named by "as", stay when the run goes, and download as archives', async () => {
  const app = dashboard();
  const id = await app.submit({
    name: 'names',
    axes: { lr: [0.1, '1e-3'], seed: 7 },
    command: 'echo $CHUNK_LR >"$CHUNK_OUT/a.txt"',
    outputs: { chunks: 'a.txt', plot: { file: 'a.txt', as: '{lr}_{seed}.txt' } },
  });
  const { results } = await app.json('collect', id);
  writeFileSync(join(results[1].path, 'mine.txt'), '');
  const { url } = await app.api(`/runs/${id}/outputs/plot/link`, {});
  const input = Buffer.from(await (await fetch(app.server.url + url)).arrayBuffer());
  expect(runProgram('tar', ['-xvOf', '-'], { input, encoding: 'utf8', stdio: 'pipe' })).toBe('0.1\n1e-3\n');
  await app.json('collect', id);
  await app.json('remove', id, '--files');
  expect(results.map(({ path }) => readdirSync(path))).toEqual([
    ['1.txt', '2.txt'],
    ['0.1_7.txt', '1e-3_7.txt', 'mine.txt'],
  ]);
});

test('once another machine has adopted a run, the first deletes nothing', async () => {
  const [first, second] = [dashboard(), dashboard()];
  const run = await first.rested(
    await first.submit(table(1, { command: `[ $CHUNK_ATTEMPT = 1 ] || ${waitFor('go')}; ${table(1).command}` })),
  );
  await first.json('collect', run.id);
  await second.json('adopt', run.folder);
  await second.json('resume', run.id, '--redo', '--only', 2);
  await second.until(run.id, ({ counts }) => counts.running === 1);
  for (const command of [
    ['remove', run.id, '--files'],
    ['remove', run.id, '--files', '--discard'],
    ['collect', run.id, '--remove'],
  ]) {
    const { code, stdout, stderr } = await first.cli(...command);
    expect([code, stdout + stderr]).toEqual([1, expect.stringContaining('Another chunkwatch has adopted this run')]);
  }
  expect(await second.cli('remove', run.id, '--files')).toMatchObject(refusal('still active'));
  open(run, 'go');
  expect([(await second.json('collect', run.id)).gaps, existsSync(run.collection.folder)]).toEqual([[], true]);
});

test('the collection says what is true now, and offers a rerun only where it can help', async () => {
  const app = dashboard();
  const command = `case $CHUNK_N.$CHUNK_ATTEMPT in 2.1) exit 1 ;; 2.2) ${waitFor('go')} ;; esac; ${table('$CHUNK_N').command}`;
  const run = await app.rested(await app.submit(table(1, { command })));
  const collection = () => app.api(`/runs/${run.id}/collection`);
  expect(await app.json('collect', run.id, '--partial')).toMatchObject({ gaps: [{ chunks: '2', remedy: 'rerun' }] });
  expect(JSON.parse((await app.cli('collect', run.id, '--json')).stdout)).toMatchObject({
    state: 'failed',
    results: [{ lacks: '2', state: 'there' }],
  });

  await app.json('resume', run.id);
  await app.until(run.id, ({ counts }) => counts.running === 1);
  expect((await collection()).gaps).toMatchObject([{ why: 'is running', remedy: 'wait' }]);
  const waiting = app.json('collect', run.id, '--out', 'whole');
  await expect.poll(async () => (await collection()).state, { timeout: 60_000 }).toBe('waiting');
  expect(await app.json('collect', run.id, '--partial', '--no-wait')).toMatchObject({
    state: 'waiting',
    results: [{ lacks: '2' }],
  });
  open(run, 'go');
  expect(read((await waiting).results[0].path)).toBe('n,v\n1,1\n2,2\n3,3\n');
});

test('chunks that do not fit are mended by a correction, with no rerun', async () => {
  const app = dashboard();
  const runFile = table(1, { command: 'echo 0,$CHUNK_N >"$CHUNK_OUT/t.csv"' });
  const id = await app.submit(runFile);
  const { code, stdout } = await app.cli('collect', id);
  expect([code, stdout]).toEqual([1, expect.stringContaining('"header: false"')]);
  expect(stdout).not.toContain('--redo');
  await app.json(
    'resume',
    id,
    '--update',
    app.write('run.yaml', JSON.stringify({ ...runFile, outputs: { t: { file: 't.csv', header: false } } })),
  );
  expect(await app.api(`/runs/${id}/collection`)).toMatchObject({ state: 'idle', gaps: [], message: null });
  expect(read((await app.json('collect', id)).results[0].path)).toBe('n,V1,V2\n1,0,1\n2,0,2\n3,0,3\n');
});
