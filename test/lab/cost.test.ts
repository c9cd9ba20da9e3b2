import { expect, test } from 'vitest';
import { usageAsAccounted } from '../support/accounting';
import { labDashboard, states } from '../support/fixtures';
import { onLab } from '../support/lab';
import { until } from '../support/until';

const burn = `/usr/bin/python3 -c 'import time
while time.process_time() < 0.2: pass'; sleep 1`;

const submitArray = {
  slurm: 'sbatch --parsable -J by-hand -c 2 -a 1-2 -o /dev/null',
  sge: 'qsub -terse -N by-hand -pe smp 2 -t 1-2 -o /dev/null -j y -S /bin/bash',
};

test.concurrent.for(['slurm', 'sge'])('%s: usage is what accounting prints', async (scheduler, { onTestFinished }) => {
  const { app, site } = labDashboard(scheduler, {}, onTestFinished);
  const script = `#!/bin/bash\n${burn}\n[ $SLURM_ARRAY_TASK_ID$SGE_TASK_ID = 1 ]`;
  const [array] = onLab(`cd ${site.folder}; ${submitArray[scheduler]} <<'END'\n${script}\nEND`).match(/\d+/);
  const common = { cluster: 'lab', resources: { cores: 2, memory: '200M' } };
  const tried = await app.submit({
    ...{ ...common, name: 'tried', axes: { fate: ['retried', 'killed'] }, retry: { exit: 1 } },
    command: `${burn}; [ $CHUNK_FATE = retried ] || { touch "$CHUNK_RUN_DIR/burnt"; sleep 600; }; [ $CHUNK_ATTEMPT = 2 ]`,
  });
  const shared = await app.submit({ ...common, name: 'shared', axes: { n: [1, 2, 3] }, groupBy: 3, command: burn });
  const { id: adopted } = await app.json('adopt', '--jobs', array, '--cluster', 'lab');

  const going = await app.until(tried, (run) => states(run)[1] === 'running' && run.usage.coreSeconds > 0);
  await until(() => onLab(`ls ${going.folder}`).includes('burnt'));
  await app.json('kill', tried, '--only', '2');

  for (const [id, ends, starts] of [
    [tried, ['done', 'killed'], 3],
    [shared, ['done', 'done', 'done'], 1],
    [adopted, ['done', 'failed:exit'], 2],
  ]) {
    expect(states(await app.rested(id))).toEqual(ends);
    const { coreSeconds, cpuSeconds, lacking } = await usageAsAccounted(app, id, scheduler, starts);
    expect(lacking).toBeUndefined();
    expect(coreSeconds).toBeGreaterThanOrEqual(2 * ends.length);
    expect(cpuSeconds).toBeGreaterThan(0.2 * ends.length);
  }
});
