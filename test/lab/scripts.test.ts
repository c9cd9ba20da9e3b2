// A script that is submitted plainly, and the same script under chunkwatch, on real schedulers.
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join, relative } from 'node:path';
import { expect, test } from 'vitest';
import { quote } from '../../server/model/text';
import { labDashboard, states } from '../support/fixtures';
import { linesOf, onLab } from '../support/lab';
import { until } from '../support/until';

/** Its tasks are 2, 4 and 6. Task 4 fails once wherever `../fail` exists. */
const sweeps = {
  slurm: {
    submit: 'sbatch --wait job.sh 1994 "a b"',
    script: `#!/bin/bash
#SBATCH -J sweep --array=2-6:2%2
#SBATCH --mem 100M -t 5 -c 2   # a comment
#SBATCH --output=logs/%x_%3a.out
#SBATCH --error=logs/%x_%a.err
#SBATCH --export=ALL,COLOUR=green
task=$SLURM_ARRAY_TASK_ID from=$SLURM_SUBMIT_DIR
seen="$SLURM_JOB_NAME $SLURM_ARRAY_TASK_MIN $SLURM_ARRAY_TASK_MAX $SLURM_ARRAY_TASK_STEP $SLURM_ARRAY_TASK_COUNT $SLURM_MEM_PER_NODE"
step() { srun -n 2 -o step_%a.txt bash -c 'echo "$SLURM_ARRAY_TASK_ID"'; }`,
  },
  sge: {
    submit: 'qsub -sync y job.sh 1994 "a b"',
    script: `#$ -S /bin/bash
#$ -N sweep -t 2-6:2 -tc 2
#$ -cwd -l h_vmem=300M,h_rt=0:5:0
task=$SGE_TASK_ID from=$SGE_O_WORKDIR
#$ -o logs/$JOB_NAME.$TASK_ID.out -e logs/$JOB_NAME.$TASK_ID.err
#$ -v COLOUR=green
seen="$JOB_NAME $SGE_TASK_FIRST $SGE_TASK_LAST $SGE_TASK_STEPSIZE $(ulimit -v)"
step() { :; }`,
  },
};

const body = `
echo "$task" >>../starts
if [ "$task" = 4 ] && rm ../fail 2>/dev/null; then exit 3; fi
false
step
echo "task $task of $seen in $COLOUR, with $# arguments: $1 and $2"
echo "a warning of task $task" >&2
[ "$from" = "$PWD" ] && sed -n "\${task}p" "$from/inputs.txt" >"result_$task.txt"
`;

const filesIn = (folder) =>
  Object.fromEntries(
    readdirSync(folder, { recursive: true, encoding: 'utf8' })
      .filter((name) => statSync(join(folder, name)).isFile())
      .map((name) => [name, readFileSync(join(folder, name), 'utf8')]),
  );

test.concurrent.for(['slurm', 'sge'])(
  '%s: a script with a task that fails once leaves the same files as its plain submission',
  async (scheduler, { onTestFinished }) => {
    const { site, app } = labDashboard(scheduler, {}, onTestFinished);
    const { script, submit } = sweeps[scheduler];
    const [plain, watched] = ['plain', 'watched'].map((side) => `${site.folder}/${side}/sim`);
    for (const folder of [plain, watched])
      onLab(
        `mkdir -p ${folder}/logs && cd ${folder} && seq 101 106 >inputs.txt && printf %s ${quote(script + body)} >job.sh`,
      );
    onLab(`touch ${watched}/../fail; cd ${plain}; (${submit}; touch ../over) >/dev/null 2>&1 </dev/null &`);

    const fromHome = relative(`${site.folder}/..`, `${watched}/job.sh`);
    const { id } = JSON.parse((await app.cli('submit', `lab:${fromHome}`, '--json', '--', 1994, 'a b')).stdout);
    const first = await app.rested(id, 200_000);
    expect(first).toMatchObject({ name: 'sweep', maxRunning: 2, shape: [{ name: 'task', length: 3 }] });
    expect(states(first)).toEqual(['done', 'failed:exit', 'done']);
    expect(first.chunks[1]).toMatchObject({ at: { task: '4' }, attempts: [{ exitCode: 3, timeSeconds: 300 }] });
    await app.json('resume', id);
    expect((await app.rested(id, 200_000)).state).toBe('done');

    await until(() => readdirSync(`${plain}/..`).includes('over'), undefined, 200_000);
    expect(filesIn(plain)).toMatchObject({ 'result_4.txt': '104\n' });
    expect(filesIn(watched)).toEqual(filesIn(plain));
    expect(linesOf(`${watched}/../starts`).sort()).toEqual(['2', '4', '4', '6']);
    const { stdout: log } = await app.cli('logs', id, 2);
    expect(log).toMatch(/^task 4 of sweep 2 6 2 .* in green, with 2 arguments: 1994 and a b$/m);
    expect(log).toContain('a warning of task 4');
  },
);

const names = {
  slurm: { task: 'SLURM_ARRAY_TASK_ID', folder: 'SLURM_SUBMIT_DIR' },
  sge: { task: 'SGE_TASK_ID', folder: 'SGE_O_WORKDIR' },
};

test.concurrent.for(['slurm', 'sge'])(
  "%s: a command's task variable is its chunk's number, in a shared job and in a second try",
  async (scheduler, { onTestFinished }) => {
    const { site, app } = labDashboard(scheduler, {}, onTestFinished);
    const { task, folder } = names[scheduler];
    const id = await app.submit({
      ...{ name: 'wrapped', cluster: 'lab', directory: site.folder, axes: { i: { count: 4 } }, groupBy: 2 },
      retry: { exit: 1 },
      command: `[ "$CHUNK_INDEX.$CHUNK_ATTEMPT" != 3.1 ]; echo "$CHUNK_INDEX $${task} $${folder}" >>ledger`,
    });
    expect((await app.rested(id, 200_000)).state).toBe('done');
    expect(linesOf(`${site.folder}/ledger`).sort()).toEqual([1, 2, 3, 4].map((n) => `${n} ${n} ${site.folder}`));
  },
);

test.concurrent('a parallel job on Grid Engine really has the number that it sees, by which qrsh finds it', async ({
  onTestFinished,
}) => {
  const { site, app } = labDashboard('sge', {}, onTestFinished);
  const script = `#!/bin/bash
#$ -t 7-9 -pe smp 2 -cwd -j y -o /dev/null
[ "$SGE_TASK_ID.$CHUNK_ATTEMPT" != 8.1 ] && echo "$SGE_TASK_ID \${SGE_JOB_SPOOL_DIR##*.}" >>ledger\n`;
  const file = app.write('mpi.sh', script);
  const { id } = await app.json('submit', file, '--directory', site.folder);
  expect(states(await app.rested(id, 200_000))).toEqual(['done', 'failed:exit', 'done']);
  await app.json('resume', id);
  expect((await app.rested(id, 200_000)).chunks[1].attempts[1].jobId).toMatch(/\[8\]$/);
  expect(linesOf(`${site.folder}/ledger`).sort()).toEqual(['7 7', '8 8', '9 9']);
});

test.concurrent('a script that is no array is a plain job, and its own memory is raised when that runs out', async ({
  onTestFinished,
}) => {
  const { site, app } = labDashboard('slurm', {}, onTestFinished);
  const script = `#!/usr/bin/python3
#SBATCH --mem-per-cpu=60M -c 2
import os, time
kept = b"x" * (150 << 20)
time.sleep(2)
print(os.environ["SLURM_MEM_PER_CPU"], os.environ.get("SLURM_ARRAY_TASK_ID"))\n`;
  const { id } = await app.json('submit', app.write('fit.py', script), '--directory', site.folder);
  const { state, chunks } = await app.rested(id, 200_000);
  const [first, ...later] = chunks[0].attempts;
  expect([state, first.cause, first.memoryBytes >> 20]).toEqual(['done', 'memory', 120]);
  const { jobId, memoryBytes } = later.at(-1);
  expect(linesOf(`${site.folder}/slurm-${jobId}.out`)).toEqual([`${memoryBytes >> 21} None`]);
});

test.concurrent('a script that no node can meet fails once, in the words of sbatch', async ({ onTestFinished }) => {
  const { site, app } = labDashboard('slurm', {}, onTestFinished);
  const script = '#!/bin/bash\n#SBATCH --mem=900G\ntrue\n';
  const { id } = await app.json('submit', app.write('wide.sh', script));
  const run = await app.rested(id, 200_000);
  expect(states(run)).toEqual(['failed:submit']);
  expect(run.chunks[0].attempts).toMatchObject([{ evidence: expect.stringContaining('node configuration') }]);
  expect(site.calls('sbatch')).toHaveLength(1);
  expect(onLab(`squeue -h -t all -o '%T' -n wide-${id}-1`).trim()).toBe('FAILED');
});
