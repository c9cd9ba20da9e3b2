// What the lab's own `sacct` and `qacct` print, to compare a run's usage with.
import { isDeepStrictEqual } from 'node:util';
import { sum } from '../../server/model/lists';
import { onLab } from './lab';
import { until } from './until';

const seconds = (clock) => clock.split(':').reduce((all, part) => all * 60 + Number(part), 0);

/** Each start of these jobs. */
const recordsOf = {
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

/** Waits until accounting has that many starts of a run's jobs, and the run's usage is their sum. Gives that usage. */
export async function usageAsAccounted(
  app,
  id,
  scheduler,
  starts,
  figures = ['coreSeconds', 'cpuSeconds', 'gpuSeconds', 'lostCoreSeconds'],
) {
  const look = async () => {
    const { usage, chunks } = await app.run(id);
    const jobs = new Set(
      chunks.flatMap(({ attempts }) =>
        attempts.filter(({ node }) => node).map(({ jobId }) => Number.parseInt(jobId, 10)),
      ),
    );
    const records = recordsOf[scheduler]([...jobs]);
    const lost = records.filter(({ isLost }) => isLost);
    const printed = {
      ...{ coreSeconds: total(records, 'core'), cpuSeconds: total(records, 'cpu') },
      ...{ gpuSeconds: 0, lostCoreSeconds: total(lost, 'core') },
    };
    return { usage, printed, records };
  };
  const agrees = ({ usage, printed, records }) =>
    records.length === starts && figures.every((name) => isDeepStrictEqual(usage[name], printed[name]));
  return (await until(look, agrees)).usage;
}
