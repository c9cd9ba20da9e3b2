// Jobs from a shell loop, Snakemake and submitit: their row on the Jobs page, their error lines and their grid.
import { test } from 'vitest';
import { quote } from '../../server/model/text';
import { labDashboard } from '../support/fixtures';
import { linesOf, onLab } from '../support/lab';
import { pydataPath } from '../support/machine.js';
import { until } from '../support/until';

async function setUp(scheduler, whenOver) {
  const { app, site } = labDashboard(scheduler, {}, whenOver);
  const run = (script) => onLab(`cd ${site.folder}; ${script}`);
  const write = (name, text) => run(`printf %s ${quote(text)} >${name}`);
  await app.json('jobs', '--cluster', 'lab');
  /** Once so many jobs have failed, and each has its error line. */
  const rows = async (search, failed) => {
    const isRead = ({ failures }) => failures.every(({ job }) => job.errorLine);
    const holds = (page) => page.counts.failed === failed && page.rows.every(isRead);
    return (await until(() => app.api(`/jobs/page?cluster=lab&search=${search}`), holds)).rows;
  };
  /** Of a run, once all its jobs have ended and it has so many failures with an error line. */
  const groups = async (id, failed) => {
    const hasErrorLine = ({ attempts }) => attempts.at(-1).errorLine;
    await app.until(id, ({ state, chunks }) => state !== 'running' && chunks.filter(hasErrorLine).length === failed);
    const isRead = (all) => all.reduce((sum, { count, errorLine }) => sum + (errorLine ? count : 0), 0) === failed;
    return (await until(() => app.api(`/runs/${id}/failures`), isRead)).map(({ count, errorLine }) => [
      count,
      errorLine,
    ]);
  };
  // Digits would be taken for a part of the names.
  const tag = `t${site.folder.slice(-6).replace(/\d/g, (digit) => 'abcdefghij'[digit])}`;
  return { app, site, run, write, rows, groups, tag };
}

const failuresOf = (row) => row.failures.map(({ counts, job }) => [counts.failed, job.errorLine]).sort();
const triesOf = ({ chunks }) =>
  chunks.map(({ at, attempts }) => `${Object.values(at).join(' ')}: ${attempts.map(({ state }) => state).join(' ')}`);

const planOf = async (app, id) => JSON.stringify(await app.api(`/runs/${id}/again`, {}));

const loops = {
  slurm: { submit: 'sbatch --parsable --mem 50M -J', hold: '-H', release: 'scontrol release' },
  sge: { submit: 'qsub -terse -cwd -S /bin/bash -N', hold: '-h', release: 'qrls' },
};

test.concurrent.for(Object.keys(loops))('a shell loop on %s', async (scheduler, { expect, onTestFinished }) => {
  const { app, run, write, rows, groups, tag } = await setUp(scheduler, onTestFinished);
  const { submit, hold, release } = loops[scheduler];
  write(
    'reg.sh',
    `#!/bin/bash
echo "fitting $1 $2"
[ ! -e problem ] || { cat problem >&2; exit 3; }
[ $2 != 1995 ] || { echo "Error: singular matrix for $1" >&2; exit 3; }
`,
  );
  const jobs = ['north 1994', 'north 1995', 'north 1996', 'south 1994', 'south 1995'];
  const send = async (...words) => {
    const line = (word) => `set -- ${word}; ${submit} ${tag}_$1_$2 ${hold} -o $1$2.out -e $1$2.err reg.sh $1 $2`;
    const ids = run(words.map(line).join('\n')).trim().split('\n');
    await until(
      () => app.api(`/jobs/page?search=${tag}`),
      ({ counts }) => counts.held === ids.length,
    );
    await app.knowsLogsOf(...ids);
    run(`${release} ${ids.join()}`);
  };
  await send(...jobs);

  const [row, ...others] = await rows(tag, 2);
  expect([row.title, others]).toEqual([`${tag}_{region}_{year}`, []]);
  expect(failuresOf(row)).toEqual([[2, expect.stringMatching(/^Error: singular matrix for (north|south)$/)]]);
  const { id, startedAt } = await app.json('adopt', '--jobs', row.title);
  expect(startedAt).toBe(row.submittedAt);
  expect(await groups(id, 2)).toEqual([[2, 'Error: singular matrix for north']]);
  expect((await app.cli('logs', id, 'region=south', 'year=1995')).stdout).toMatch(
    /^==> output: .*south1995.out <==\nfitting south 1995\n\n==> errors: .*south1995.err <==\nError: singular matrix for south\n$/,
  );

  // Within a second of the first, a job of the same name would count as a further chunk of the same loop.
  const sentAt = (await app.run(id)).chunks.map(({ attempts }) => Date.parse(attempts[0].submittedAt));
  await until(() => Date.now() > Math.max(...sentAt) + 3000);
  run('echo "fatal: the disk is full" >problem');
  await send('north 1995', 'east 1996');
  expect(await groups(id, 3)).toEqual([
    [2, 'fatal: the disk is full'],
    [1, 'Error: singular matrix for south'],
  ]);
  expect(triesOf(await app.api(`/runs/${id}?chunks=true&where=region%3Dnorth&where=region%3Deast`))).toEqual([
    'north 1994: done',
    'north 1995: failed failed',
    'north 1996: done',
    'east 1996: failed',
  ]);
  expect(await app.run(id)).toMatchObject({ state: 'failed', total: 6, counts: { done: 3, failed: 3, waiting: 0 } });
  expect((await app.cli('logs', id, 'region=north', 'year=1995', '--attempt', 1)).stderr).toContain('Other jobs write');
});

test.concurrent('jobs that failed alike are one group while accounting has only some', async (context) => {
  const { site, run, write, rows, tag } = await setUp('slurm', context.onTestFinished);
  site.fault('sacct', `real "$@" | sed '/^[0-9]*_2[|.]/d'`);
  write('fit.sh', '#!/bin/bash\necho "Error: singular matrix" >&2; exit 3\n');
  run(`sbatch --mem 50M --array 1-3 -J ${tag} fit.sh`);
  const [row] = await until(
    () => rows(tag, 3),
    ([{ failures }]) => failures.some(({ job }) => job.exitCode === 3),
  );
  context.expect(failuresOf(row)).toEqual([[3, 'Error: singular matrix']]);
});

test.concurrent('Snakemake', async ({ expect, onTestFinished }) => {
  const { app, site, run, write, rows, groups, tag } = await setUp('slurm', onTestFinished);
  write(
    'Snakefile',
    `rule all:
    input: "liver.bam", "lung.bam", "skin.vcf"
rule ${tag}_map:
    output: "{sample}.bam"
    shell: "echo 'bwa: no index for {wildcards.sample}' >&2; false"
rule ${tag}_call:
    output: "{sample}.vcf"
    log: "logs/{sample}.log"
    shell: "cat genome.fa 2>{log}"
`,
  );
  // Without CI, it looks at its jobs only every ten seconds.
  run(`{ CI=true snakemake --cluster 'sbatch --mem 300M' --jobs 3 --keep-going; echo $? >exit; } &>/dev/null &`);
  expect(await until(() => linesOf(`${site.folder}/exit`)[0])).toBe('1');
  const [row, ...others] = await rows(tag, 3);
  expect([row.title, others]).toEqual(['snakejob.{rule}.*.sh', []]);
  const expected = [
    [1, 'cat: genome.fa: No such file or directory [sample=skin]'],
    [2, expect.stringMatching(/^bwa: no index for (liver|lung) \[sample=\1\]$/)],
  ];
  expect(failuresOf(row)).toEqual(expected);
  const { id, shape } = await app.json('adopt', '--jobs', `snakejob.${tag}_{rule}.*.sh`);
  expect(shape).toEqual([
    { name: 'rule', length: 2 },
    { name: 'nth', length: 2 },
  ]);
  expect((await groups(id, 3)).sort()).toEqual(expected);
  expect(await planOf(app, id)).toContain('Run Snakemake again.');
});

test.concurrent('submitit', async ({ expect, onTestFinished }) => {
  const { app, run, write, rows, groups, tag } = await setUp('slurm', onTestFinished);
  write(
    'send.py',
    `import submitit
def fit(x):
    if x == 1: raise ValueError(f"${tag} cannot fit {x}")
executor = submitit.AutoExecutor(folder="logs")
executor.update_parameters(timeout_min=5, slurm_mem="200M")
print(*[job.job_id for job in executor.map_array(fit, [0, 1]) + [executor.submit(fit, x) for x in [1, 2, 3]]])
`,
  );
  const [task, , ...singles] = run(`${pydataPath} send.py`).trim().split(' ');
  const [array] = task.split('_');
  const failure = [[1, `ValueError: ${tag} cannot fit 1`]];
  expect((await rows(tag, 2)).map((row) => [row.kind, row.title, failuresOf(row)]).sort()).toEqual([
    ['array', 'submitit', failure],
    ['family', 'submitit', failure],
  ]);

  const mapped = await app.json('adopt', '--jobs', array);
  expect(await groups(mapped.id, 1)).toEqual(failure);
  expect(triesOf(await app.rested(mapped.id))).toEqual(['0: done', '1: failed']);
  expect(await planOf(app, mapped.id)).toContain('Submit it again from Python.');
  const { id } = await app.json('adopt', '--jobs', 'submitit');
  expect(triesOf(await app.rested(id)).slice(-3)).toEqual(
    ['failed', 'done', 'done'].map((state, i) => `${singles[i]}: ${state}`),
  );
  expect((await app.cli('logs', id, `job=${singles[0]}`)).stdout).toMatch(/Loading pickle.*==> errors.*cannot fit 1/s);
});
