import { isDeepStrictEqual } from 'node:util';
import { expect, test } from 'vitest';
import { sum } from '../../server/model/lists';
import { labDashboard, states } from '../support/fixtures';
import { onLab } from '../support/lab';
import { until } from '../support/until';

const seconds = (clock) => clock.split(':').reduce((all, part) => all * 60 + Number(part), 0);

/** Each start of these jobs, as the scheduler's own command prints it. */
const accounting = {
  slurm: (ids) =>
    onLab(`sacct -n -P -D -j ${ids.join()} -o JobID,CPUTimeRAW,TotalCPU,State`)
      .trim()
      .split('\n')
      .map((line) => line.split('|'))
      .filter(([id]) => !id.includes('.'))
      .map(([, core, cpu, state]) => ({ core: Number(core), cpu: seconds(cpu), isLost: state !== 'COMPLETED' })),
  sge: (ids) =>
    onLab(ids.map((id) => `qacct -j ${id} || true`).join('\n'))
      .split(/^=+$/m)
      .slice(1)
      .map((record) => (name) => Number.parseFloat(new RegExp(`^${name} +(\\S+)`, 'm').exec(record)[1]))
      .map((field) => ({
        core: field('slots') * field('ru_wallclock'),
        cpu: field('cpu'),
        isLost: field('exit_status') !== 0,
      })),
};

const total = (records, figure) => Number(sum(records.map((record) => record[figure])).toFixed(3));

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
    const run = await app.rested(id);
    expect(states(run)).toEqual(ends);
    const jobs = new Set(run.chunks.flatMap(({ attempts }) => attempts.map(({ jobId }) => Number.parseInt(jobId, 10))));
    const both = async () => {
      const records = accounting[scheduler]([...jobs]);
      const lost = records.filter(({ isLost }) => isLost);
      const printed = {
        ...{ coreSeconds: total(records, 'core'), cpuSeconds: total(records, 'cpu') },
        ...{ gpuSeconds: 0, lostCoreSeconds: total(lost, 'core') },
      };
      return { printed, starts: records.length, shown: (await app.run(id)).usage };
    };
    const { shown } = await until(both, (now) => now.starts === starts && isDeepStrictEqual(now.shown, now.printed));
    expect([shown.coreSeconds >= 2 * ends.length, shown.cpuSeconds > 0.2 * ends.length]).toEqual([true, true]);
  }
});
