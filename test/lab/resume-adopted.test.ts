// A resume of an adopted run shows at once, so what comes after it waits for the new job.
import { dirname } from 'node:path';
import { io } from 'socket.io-client';
import { expect, test } from 'vitest';
import { usageAsAccounted } from '../support/accounting';
import { closing, labDashboard, states } from '../support/fixtures';
import { onLab } from '../support/lab';
import { r } from '../support/readers';
import { until } from '../support/until';

test("an array with a name like chunkwatch's own is resumed and waited for, and its log is followed and kept", async () => {
  const { app, site } = labDashboard('slurm');
  const jobId = onLab(`cd ${site.folder}; sbatch --parsable -J align-sample-12 -a 1-2 --mem 50M <<'END'
#!/bin/bash
task=$SLURM_ARRAY_TASK_ID
echo $task >>starts
echo task $task
[ $task = 2 ] || exit 0
[ -e mended ] || exit 3
for step in one two; do until [ -e $step ]; do sleep 0.1; done; echo $step; done
END`).trim();
  const { id } = await app.json('adopt', '--jobs', jobId);
  expect(states(await app.rested(id))).toEqual(['done', 'failed:exit']);

  site.open(site, 'mended');
  expect(await app.json('resume', id)).toMatchObject({ reached: 1 });
  expect((await app.run(id)).state).toBe('running');
  const waiting = app.cli('wait', id, '--json');
  await app.until(id, ({ chunks }) => chunks[1].attempts[1]?.state === 'running');

  const socket = closing(io(app.server.url, { auth: { token: app.server.token } }));
  let log = '';
  socket.on('log', (_target, part) => (log += part.text));
  socket.emit('follow', { run: id, chunk: 2, attempt: 2 });
  await until(() => log.includes('task 2\n'));
  for (const step of ['one', 'two']) {
    site.open(site, step);
    await until(() => log.endsWith(`${step}\n`));
  }
  expect(JSON.parse((await waiting).stdout).state).toBe('done');
  expect(site.lines(site, 'starts').sort()).toEqual(['1', '2', '2']);
  await usageAsAccounted(app, id, 'slurm', 3);

  // As when Slurm has forgotten the job.
  site.fault('squeue', 'true');
  await app.json('stop');
  expect((await app.cli('logs', id, 1)).stdout).toBe('task 1\n');
});

test("a collect straight after a resume of a registry waits for the new job's result", async () => {
  const { app, site } = labDashboard('slurm');
  onLab(`cd ${site.folder}; Rscript - <<'END'
suppressMessages(library(batchtools))
writeLines(c('#!/bin/bash', '#SBATCH -J <%= job.name %> -o <%= log.file %> --mem=400', "Rscript -e 'batchtools::doJobCollection(\\"<%= uri %>\\")'"), 'slurm.tmpl')
writeLines('cluster.functions = makeClusterFunctionsSlurm("${site.folder}/slurm.tmpl", fs.latency = 0, scheduler.latency = 0)', 'batchtools.conf.R')
makeRegistry('registry')
batchMap(function(i) { write(i, 'starts', append = TRUE); stopifnot(file.exists('mended')); i^2 }, i = 3)
submitJobs()
END`);
  const { id } = await app.json('adopt', `${site.folder}/registry`);
  expect(states(await app.rested(id))).toEqual(['failed:exit']);
  // batchtools submits no job again while Slurm still lists it.
  const [{ jobId }] = (await app.run(id)).chunks[0].attempts;
  await until(() => !onLab('squeue --me -h -o %i').split('\n').includes(jobId));

  site.open(site, 'mended');
  expect(await app.json('resume', id)).toMatchObject({ reached: 1 });
  const [collected, waited] = await Promise.all([app.json('collect', id), app.json('wait', id)]);
  expect(r(dirname(collected.results.at(-1).path), 'cat(readRDS(read.csv("jobs.csv")$result))')).toBe('9');
  expect([waited.state, site.lines(site, 'starts')]).toEqual(['done', ['3', '3']]);
  // R catches the error, so to Slurm both jobs succeeded.
  await usageAsAccounted(app, id, 'slurm', 2, ['coreSeconds', 'cpuSeconds']);
});
