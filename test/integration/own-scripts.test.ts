// Batch scripts, lists of commands and axes of files, on this machine and on the stand-ins for LSF and PBS.
import { existsSync, readdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { dashboard, standInDashboard, states } from '../support/fixtures';
import { linesOf } from '../support/lab';

const textOf = (app, name) => readFileSync(join(app.folder, name), 'utf8');

describe('a batch script', () => {
  test("of Slurm's runs on this machine, in its folder, and can be corrected", async () => {
    const app = dashboard();
    const script = (check) =>
      [
        '\uFEFF#!/bin/bash',
        '#SBATCH --job-name=sweep --array=0-2 --mem=200M',
        '#SBATCH --partition=long',
        '#SBATCH -o "out dir/%x_%a.txt"',
        check,
        'echo "$SLURM_ARRAY_TASK_ID/$SLURM_ARRAY_TASK_COUNT $SLURM_SUBMIT_DIR $1"',
        // It would hold the output open for ever.
        'sleep 600 &',
        '',
      ].join('\r\n');
    const file = app.write('sim/job.sbatch', script('[ "$SLURM_ARRAY_TASK_ID" != 1 ] || exit 7'));
    const { stdout, stderr } = await app.cli('submit', file, '--json', '--', "$(touch x) 'y");
    expect(stderr).toContain('job.sbatch:3: #SBATCH --partition=long: it has no effect on this machine');
    const { id } = JSON.parse(stdout);
    const run = await app.rested(id);
    expect([run.name, run.memoryBytes >> 20, states(run)]).toEqual(['sweep', 200, ['done', 'failed:exit', 'done']]);

    app.write('sim/job.sbatch', script('true'));
    expect((await app.json('resume', id, '--update', file)).changes).toContain('  + true');
    expect((await app.rested(id)).state).toBe('done');
    for (const task of [0, 1, 2])
      expect(textOf(app, `sim/out dir/sweep_${task}.txt`)).toBe(`${task}/3 ${app.folder}/sim $(touch x) 'y\n`);
  });

  test('whose output cannot be written is not done', async () => {
    const app = dashboard();
    const file = app.write('job.sh', '#!/bin/sh\n#SBATCH -o result.txt\necho 42\n');
    symlinkSync('/dev/full', join(app.folder, 'result.txt'));
    const run = await app.rested((await app.json('submit', file)).id);
    expect(states(run)).toEqual(['failed:exit']);
    expect(run.chunks[0].attempts[0].errorLine).toContain('result.txt: No space left');
  });

  test('has an equal run file, whose keys overrule the directives', async () => {
    const { app } = standInDashboard('lsf-10');
    const file = app.write('job.lsf', '#BSUB -J "fit[1-9]%3"\n#BSUB -W 10 -q normal\n#BSUB -app odd\n./fit\n');
    const flags = ['--time', '1h', '--array', '4,6', '--dry-run'];
    const { runFile, ...plan } = await app.json('submit', file, ...flags);
    expect(plan).toMatchObject({ name: 'fit', cluster: 'lab', total: 2 });
    expect(plan.script.match(/^#BSUB -[JWqa].*/gm).sort()).toEqual(
      ['-J "fit-RUN-1[4,6]%3"', '-W 60', '-app odd', '-q normal'].map((option) => `#BSUB ${option}`),
    );
    const again = await app.json('submit', app.write('equal.yaml', runFile.text), '--dry-run');
    expect(again).toEqual({ ...plan, runFile: null });
    expect((await app.cli('submit', file, ...flags)).stdout).toContain(runFile.text);
  });

  test('is not sent with what cannot be honoured, and the message names that', async () => {
    const { app, site } = standInDashboard('pbs');
    const refusal = async (text, ...flags) => {
      const { code, stderr } = await app.cli('submit', app.write('job.sh', text), '--cluster', 'lab', ...flags);
      expect(code).toBe(2);
      return stderr;
    };
    expect(await refusal('#!/bin/bash\n#PBS -I\ntrue\n')).toContain('job.sh:2: #PBS -I');
    expect(await refusal('#!/bin/bash\n#SBATCH -t 5 --qos=fast\ntrue\n')).toContain(
      '#SBATCH --qos=fast: it is for Slurm',
    );
    expect(await refusal('#!/bin/bash\ntrue\n', '--directory', '/no/where')).toMatch(/\/no\/where .*No such file/);
    expect(await refusal('#!/bin/bash\ntrue\n', '--memory', '4')).toMatch(/^chunkwatch: resources.memory: /);
    expect(await refusal('\n')).toContain('is empty');
    expect([site.calls('qsub'), await app.api('/runs')]).toEqual([[], []]);
  });

  test.each([
    ['lsf-10', '#BSUB -J "fit[3-5]"\n#BSUB -oo fit.%I.out', '$LSB_JOBINDEX $LS_SUBCWD', 'fit.%.out'],
    ['pbs', '#PBS -N fit -J 3-5 -j oe\n#PBS -o fit.^array_index^.out', '$PBS_ARRAY_INDEX $PBS_O_WORKDIR', 'fit.%.out'],
    ['torque', '#PBS -N fit -t 3-5 -j oe\n#PBS -o fit.out', '$PBS_ARRAYID $PBS_O_WORKDIR', 'fit.out-%'],
  ])('on the stand-in for %s keeps its task in a second try', async (flavour, directives, seen, output) => {
    const { app } = standInDashboard(flavour);
    const script = `#!/bin/bash\n${directives}\necho "${seen}"\n[ "$CHUNK_INDEX.$CHUNK_ATTEMPT" != 2.1 ]\n`;
    app.write('sim/job.sh', script);
    const id = await app.submit({ script: `lab:${app.folder}/sim/job.sh`, retry: { exit: 1 } });
    expect((await app.rested(id)).chunks.map(({ attempts }) => attempts.length)).toEqual([1, 2, 1]);
    for (const task of [3, 4, 5])
      expect(textOf(app, `sim/${output.replace('%', task)}`)).toBe(`${task} ${app.folder}/sim\n`);
  });
});

test('on LSF, blaunch finds its job where chunks share one, and so cannot have its number', async () => {
  const { app, site } = standInDashboard('lsf-10');
  app.write('stand-ins/blaunch', '#!/bin/sh\necho "$LSB_JOBINDEX"\n', 0o755);
  const id = await app.submit({
    ...{ name: 'mpi', cluster: 'lab', axes: { i: { count: 4 } }, groupBy: 2, directory: site.folder },
    setup: `PATH=${app.folder}/stand-ins:$PATH`,
    command: 'echo "$LSB_JOBINDEX $(bash -c blaunch)" >>ledger',
  });
  await app.rested(id);
  expect(linesOf(`${site.folder}/ledger`).sort()).toEqual(['1 1', '2 1', '3 2', '4 2']);
});

test('each line of a list is a chunk, known by its text', async () => {
  const app = dashboard();
  const lines = ['echo "a  b" >one', 'cat missing >two', 'for n in 1 2; do echo $n; done   >three'];
  app.write('work/commands.txt', `# three\r\n${lines[0]}\r\n\r\n${lines[1]}\r\n${lines[2].replace(' >', '\\\r\n >')}`);
  const flags = ['--memory', '200M', '--time', '1m', '--group-by', 2, '--max-running', 1];
  const { id } = await app.json('submit', '--lines', 'work/commands.txt', ...flags);
  const run = await app.rested(id);
  expect([run.name, run.maxRunning, run.warnings, states(run)]).toEqual([
    'commands',
    1,
    [],
    ['done', 'failed:exit', 'done'],
  ]);
  expect(run.chunks.map(({ at }) => at.line)).toEqual(lines);
  app.write('work/missing', 'found\n');
  await app.json('resume', id);
  await app.rested(id);
  expect(['one', 'two', 'three'].map((name) => textOf(app, `work/${name}`))).toEqual(['a  b\n', 'found\n', '1\n2\n']);
});

test('an axis of files has what the star matched, and the path', async () => {
  const app = dashboard();
  const samples = ['$(touch x)', 'a [1]', 'C2', 'C10'];
  for (const name of samples) app.write(`f [q]/${name}_R1.fq`, `reads of ${name}`);
  app.write('f [q]/C2_R2.fq', '');
  const runFile = {
    name: 'align',
    axes: { sample: { files: '~/f [q]/*_R1.fq' } },
    command: 'cp "$CHUNK_SAMPLE_PATH" "$HOME/$CHUNK_SAMPLE.aligned"',
  };
  const run = await app.rested(await app.submit(runFile));
  expect([run.warnings, run.chunks.map(({ at }) => at.sample)]).toEqual([[], samples]);
  for (const name of samples) expect(textOf(app, `${name}.aligned`)).toBe(`reads of ${name}`);
  expect(existsSync(join(app.folder, 'x'))).toBe(false);

  for (const name of readdirSync(join(app.folder, 'f [q]'))) rmSync(join(app.folder, 'f [q]', name));
  await expect(app.submit(runFile)).rejects.toThrow(/run.yaml:4: axes.sample.files: no file on the cluster matches/);
});
