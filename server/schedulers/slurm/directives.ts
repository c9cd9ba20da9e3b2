import type { Resources } from '../../model/run/run';
import { mebibyte } from '../../model/units';
import { present } from '../commands';
import type { ArrayRequest } from '../scheduler';

export function headerOptions({ name, size, throttle }: ArrayRequest): string[] {
  return [`--job-name=${name}`, `--array=1-${size}${throttle ? `%${throttle}` : ''}`, '--output=%a.out'];
}

export function resourceOptions(resources: Resources): string[] {
  const { cores, tasks, nodes, gpus, timeSeconds, queue, account, hosts } = resources;
  // Slurm reserves what it limits.
  const memoryBytes = resources.memoryHardBytes ?? resources.memoryBytes;
  const minutes = timeSeconds && Math.ceil(timeSeconds / 60);
  // Without a node count, Slurm would want every one of the hosts.
  const nodeCount = nodes ?? (hosts.length > 0 && !tasks ? 1 : null);
  return present([
    cores && `--cpus-per-task=${cores}`,
    tasks && `--ntasks=${tasks}`,
    nodeCount && `--nodes=${nodeCount}`,
    gpus && `--gres=gpu:${gpus}`,
    memoryBytes && `--mem=${Math.ceil(memoryBytes / mebibyte)}M`,
    minutes && `--time=${minutes}`,
    queue && `--partition=${queue}`,
    account && `--account=${account}`,
    hosts.length > 0 && `--nodelist=${hosts.join()}`,
    ...resources.extra,
  ]);
}

const variables: Record<string, string> = {
  'job-name': 'JOB_NAME',
  array: 'ARRAY_INX',
  output: 'OUTPUT',
  gres: 'GRES',
  mem: 'MEM_PER_NODE',
  time: 'TIMELIMIT',
  partition: 'PARTITION',
  account: 'ACCOUNT',
};

/** Variables that a profile may set as defaults, and that would win over the script's directives. */
export function overridingVariables(request: ArrayRequest): string[] {
  const options = [...headerOptions(request), ...resourceOptions(request.resources)];
  const names = options.flatMap((option) => variables[/^--([\w-]+)/.exec(option)?.[1] ?? ''] ?? []);
  return ['WAIT', ...names].map((name) => `SBATCH_${name}`);
}
