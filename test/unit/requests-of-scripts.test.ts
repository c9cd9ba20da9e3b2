// What chunkwatch's own job asks for, beside the directives that it passes on.
import { expect, test } from 'vitest';
import { readConfig } from '../../server/formats/config-file';
import { readRunFile } from '../../server/formats/run-file';
import { withRequest } from '../../server/model/run/resources';
import { schedulerKinds, schedulerNames } from '../../server/schedulers';
import { withFigures } from '../../server/schedulers/figures';
import { jobScript } from '../../server/schedulers/job-script';
import { homeAt } from '../../server/system/paths';
import { G, M, readerOf } from '../support/batch-scripts';
import { answering } from '../support/captures';

const clusters = readConfig(homeAt('/nowhere'), schedulerNames, 'clusters: {north: {}}');

/** `keys` are a run file's resources, which overrule the directives. */
async function submission(name, lines, keys = {}) {
  const kind = schedulerKinds.find((each) => each.name === name);
  const scheduler = await answering(kind, null, { code: 0, stdout: 'LSF_UNIT_FOR_LIMITS=MB', stderr: '' });
  const script = { runsOn: null, directives: readerOf(kind.scripts, {}).read(lines), taskVariable: 'TASK' };
  const text = JSON.stringify({ cluster: 'north', script: 'job.sh', resources: keys });
  const gathered = { work: { name: 'job.sh', text: '', folder: null, script }, matches: new Map() };
  const [
    {
      specs: [spec],
    },
  ] = readRunFile({ file: null, folder: '/', text }, clusters, undefined, { parts: new Map([['', gathered]]) });
  const asked = withFigures(scheduler.figures, spec.resources);
  function optionsAt(request) {
    const resources = withRequest(asked, { memoryBytes: null, timeSeconds: null, ...request });
    const array = { name: 'a', size: 2, throttle: null, resources };
    const { header } = scheduler.scriptParts(array, '');
    const own = jobScript(scheduler, array, '', null).lines.filter((line) => line[0] === '#' && !header.includes(line));
    return own.map((line) => line.replace(/^\S+ /, '')).join('; ');
  }
  return { asked, optionsAt };
}

test.each([
  ['slurm', '--mem 1g -t10', 1024, 600, '--mem=2048M; --time=20'],
  ['slurm', '-c4 --mem-per-c 100 --time "1:00:00"', 400, 3600, '--cpus-per-task=4; --mem-per-cpu=200M; --time=120'],
  ['slurm', '--gres=gpu:a100:2 --mem-per-gpu=1G -t1', 2048, 60, '--gres=gpu:a100:2; --mem-per-gpu=2048M; --time=2'],
  ['sge', '-pe smp 2 -l "h_vmem=1G h_rt=60"', 2048, 60, '-w e; -pe smp 2; -l h_vmem=2048M; -l h_rt=120'],
  ['sge', '-soft -l h_vmem=8G\n-l mem=1G,h_rt=60', 1024, 60, '-soft -l h_vmem=8G -hard; -l mem=2048M; -l h_rt=120'],
  ['lsf', '-M1g -W1:00', 1024, 3600, '-M 2048MB; -W 120'],
  [
    'lsf',
    '-R"select[mem>500] rusage[mem=500]" -M500 -W5',
    500,
    300,
    '-R "select[mem>1000] rusage[mem=1000]"; -M 1000; -W 10',
  ],
  [
    'pbs',
    '-lselect=2:ncpus=4:mem=1GB,walltime=30:00',
    1024,
    1800,
    '-l select=2:ncpus=4:mem=2048mb; -l walltime=01:00:00',
  ],
  ['pbs', '-l ncpus=4,mem=1gb,walltime=60', 1024, 60, '-l ncpus=4; -l mem=2048mb; -l walltime=00:02:00'],
  [
    'torque',
    '-l nodes=1:ppn=2,pmem=1gb,walltime=1:00:00:00',
    2048,
    86_400,
    '-l nodes=1:ppn=2; -l pmem=2048mb; -l walltime=48:00:00',
  ],
])('%s: the figures of %j are found, and doubled', async (name, lines, megabytes, timeSeconds, doubled) => {
  const { asked, optionsAt } = await submission(name, lines);
  expect(asked).toMatchObject({ memoryBytes: megabytes * M, timeSeconds });
  expect(optionsAt({ memoryBytes: 2 * megabytes * M, timeSeconds: 2 * timeSeconds })).toBe(doubled);
});

test.each([
  ['sge', '-pe smp 4', '-w e; -l h_vmem=1024M; -pe smp 4'],
  ['pbs', '-l select=2:ncpus=4+1:model=big', '-l select=2:ncpus=4:mem=4096mb+1:model=big:mem=4096mb'],
  ['pbs', '-l ncpus=4', '-l mem=4096mb; -l ncpus=4'],
  ['pbs', '-l nodes=2:ppn=4', '-l mem=8192mb; -l nodes=2:ppn=4'],
  ['pbs', '-l walltime=60', '-l select=1:ncpus=1:mem=4096mb; -l walltime=60'],
  ['torque', '-l nodes=n1:ppn=2+n2:ppn=2', '-l mem=8192mb; -l nodes=n1:ppn=2+n2:ppn=2'],
  ['torque', '-l procs=8', '-l mem=4096mb; -l procs=8'],
])('%s: %j names no memory, and a retry gets 4 GB all the same', async (name, lines, expected) => {
  expect((await submission(name, lines)).optionsAt({ memoryBytes: 4 * G })).toBe(expected);
});

test.each([
  // qsub -w e would refuse a load value.
  ['sge', '-l mem_free=1G', {}, '-l mem_free=1G'],
  ['lsf', '-n 2 -R span[hosts=1]', { cores: 4 }, '-n 4; -R "span[hosts=1]"'],
  ['sge', '-pe shm 2-4', { cores: 8 }, '-w e; -pe shm 8'],
  ['sge', '-pe orte 40', { cores: 8 }, '-w e; -pe orte 8'],
  ['sge', '-pe orte 40', { tasks: 80 }, '-w e; -pe orte 80'],
  ['sge', '-l h_rt=600,s_rt=540', { time: '1h' }, '-w e; -l h_rt=3600'],
  ['slurm', '-t 60 --time-min=30', { time: '10m' }, '--time=10'],
  ['pbs', '-l scratch=5gb', {}, '-l scratch=5gb'],
  ['pbs', '-l select=2:ncpus=4:mem=1gb:model=a', { memory: '2G' }, '-l select=2:ncpus=4:model=a:mem=2048mb'],
  ['pbs', '-l select=2:ncpus=4:mpiprocs=2', { cores: 8 }, '-l select=2:mpiprocs=2:ncpus=16:ompthreads=8'],
  ['pbs', '-l select=2:ncpus=4,place=pack', { nodes: 3 }, '-l select=3:ncpus=4; -l place=pack'],
  ['pbs', '-l ncpus=4,mem=1gb', { cores: 8 }, '-l ncpus=8; -l mem=1gb'],
  ['torque', '-l nodes=2:ppn=4:big', { cores: 8, gpus: 1 }, '-l nodes=2:big:ppn=8:gpus=1'],
])('%s: %j with %j is sent as %j', async (name, lines, keys, expected) => {
  expect((await submission(name, lines, keys)).optionsAt({})).toBe(expected);
});

test.each([
  ['slurm', '-n4 --mem-per-cpu=300', {}, '--ntasks=4; --mem-per-cpu=2048M'],
  ['slurm', '-c4 --mem-per-cpu=300', { cores: 8 }, '--cpus-per-task=8; --mem-per-cpu=1024M'],
  ['slurm', '-G2 --cpus-per-gpu=4 --mem-per-cpu=3G', {}, '--gpus=2; --cpus-per-gpu=4; --mem-per-cpu=1024M'],
  ['slurm', '-N2 -G8 --mem-per-gpu=3G', {}, '--nodes=2; --gpus=8; --mem-per-gpu=2048M'],
  ['slurm', '-n2 --gpus-per-task=2 --mem-per-gpu=3G', {}, '--ntasks=2; --gpus-per-task=2; --mem-per-gpu=2048M'],
  ['slurm', '--exclusive --mem=0', {}, '--mem=8192M; --exclusive'],
  ['slurm', '--mem-per-cpu=0', {}, '--mem=8192M'],
  ['slurm', '--mem-per-cpu=1G', { memoryHard: '9G' }, '--mem=9216M'],
  ['sge', '-pe smp 4 -l tmem=1G', {}, '-pe smp 4; -l tmem=2048M'],
  ['sge', '-pe shm 4 -l h_vmem=6G,mem_free=3G', { cores: 2 }, '-pe shm 2; -l h_vmem=4096M; -l mem_free=2048M'],
  ['sge', '-l mem_free=1G', {}, '-l mem_free=8192M'],
  ['sge', '-l h_vmem=INFINITY', {}, '-w e; -l h_vmem=8192M'],
  ['lsf', '-M500 -R"select[mem>500] rusage[mem=500]"', {}, '-M 8192; -R "select[mem>8192] rusage[mem=8192]"'],
  ['torque', '-l nodes=2:ppn=4,pmem=3gb', { cores: 8 }, '-l nodes=2:ppn=8; -l pmem=1024mb'],
  ['pbs', '-l select=1:ncpus=2:vmem=3gb', {}, '-l select=1:ncpus=2:mem=8192mb'],
  ['torque', '-l procs=4,pmem=1gb', {}, '-l procs=4; -l pmem=2048mb'],
  ['torque', '-l nodes=2,vmem=1gb', {}, '-l mem=16384mb; -l nodes=2'],
  ['torque', '-l nodes=2:ppn=4,pmem=1gb,mem=8gb', {}, '-l mem=16384mb; -l nodes=2:ppn=4'],
])('%s: %j with 8 GB and %j is sent as %j', async (name, lines, keys, expected) => {
  const { asked, optionsAt } = await submission(name, lines, { memory: '8G', ...keys });
  expect([asked.memoryBytes, optionsAt({})]).toEqual([8 * G, expected]);
});

test('a retry goes on from the memory that overruled the script, in its words', async () => {
  const { optionsAt } = await submission('sge', '-pe smp 4 -l tmem=1G', { memory: '8G' });
  expect(optionsAt({ memoryBytes: 16 * G })).toBe('-pe smp 4; -l tmem=4096M');
});
