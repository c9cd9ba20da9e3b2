import { slotsPerNode } from '../../model/run/resources';
import type { Resources } from '../../model/run/run';
import { present, readBytes, readClock, taskList, withThrottle, writeMegabytes, writeMinutes } from '../commands';
import { flaggedNumber, type Figure } from '../figures';
import type { ArrayRequest } from '../scheduler';
import { longNames } from './script-options';

export const outputName = ({ plain }: ArrayRequest) => (plain ? '1.out' : '%a.out');

export function headerOptions(request: ArrayRequest): string[] {
  const { name, plain, throttle } = request;
  return present([
    `--job-name=${name}`,
    !plain && `--array=${withThrottle(taskList(request), throttle)}`,
    `--output=${outputName(request)}`,
  ]);
}

/** `perCore`: the site takes `--mem-per-cpu` only. */
export function resourceOptions(resources: Resources, perCore = false): string[] {
  const { cores, tasks, nodes, gpus, timeSeconds, queue, account, hosts } = resources;
  // Slurm reserves what it limits.
  const bytes = resources.memoryHardBytes ?? resources.memoryBytes;
  // Without a node count, Slurm would want every one of the hosts.
  const nodeCount = nodes ?? (hosts.length > 0 && !tasks ? 1 : null);
  return present([
    cores && `--cpus-per-task=${cores}`,
    tasks && `--ntasks=${tasks}`,
    nodeCount && `--nodes=${nodeCount}`,
    gpus && `--gres=gpu:${gpus}`,
    bytes &&
      (perCore ? `--mem-per-cpu=${writeMegabytes(bytes / cpusPerNode(resources))}` : `--mem=${writeMegabytes(bytes)}`),
    timeSeconds && `--time=${writeMinutes(timeSeconds)}`,
    queue && `--partition=${queue}`,
    account && `--account=${account}`,
    hosts.length > 0 && `--nodelist=${hosts.join()}`,
    ...resources.extra,
  ]);
}

const nodesOf = (resources: Resources) =>
  flaggedNumber(resources, /(?:^| )(?:--nodes[= ]|-N ?)(\d+)/g) ?? resources.nodes;

/** On one node, of what each task gets `each` of. */
function forAllTasks(resources: Resources, each: number | null): number {
  const tasksPerNode = flaggedNumber(resources, /--ntasks-per-node[= ](\d+)/g);
  if (tasksPerNode) return (each ?? 1) * tasksPerNode;
  const tasks = flaggedNumber(resources, /(?:^| )(?:--ntasks[= ]|-n ?)(\d+)/g) ?? resources.tasks;
  return slotsPerNode({ cores: each, tasks, nodes: nodesOf(resources) });
}

function gpusPerNode(resources: Resources): number {
  const count = (flag: string) =>
    flaggedNumber(resources, new RegExp(String.raw`(?:^| )(?:${flag})(?:[\w.-]+:)?(\d+)\b`, 'g'));
  const inAll = count('--gpus[= ]|-G ?');
  const perTask = count('--gpus-per-task[= ]');
  return (
    count(String.raw`--gpus-per-node[= ]|--gres[= ](?:\S*,)?gpu:`) ??
    (inAll && Math.ceil(inAll / (nodesOf(resources) ?? 1))) ??
    (perTask && forAllTasks(resources, perTask)) ??
    resources.gpus ??
    1
  );
}

function cpusPerNode(resources: Resources): number {
  const cores = flaggedNumber(resources, /(?:^| )(?:--cpus-per-task[= ]|-c ?)(\d+)/g) ?? resources.cores;
  const perGpu = flaggedNumber(resources, /--cpus-per-gpu[= ](\d+)/g) ?? 0;
  return Math.max(forAllTasks(resources, cores), perGpu * gpusPerNode(resources));
}

/** Minutes, `M:S`, `H:M:S`, `D-H`, `D-H:M` or `D-H:M:S`. */
export function readTimeLimit(text: string): number | null {
  const colons = text.split(':').length - 1;
  if (text.includes('-')) return readClock(text + ':0'.repeat(Math.max(0, 2 - colons)));
  return readClock(colons === 0 ? `${text}:0` : text);
}

/** A bare figure is in megabytes. */
export const readMemory = (text: string) => readBytes(/\d$/.test(text) ? `${text}M` : text);

const memoryFigure = (flag: string, times?: Figure['times']): Figure => ({
  resource: 'memoryBytes',
  pattern: new RegExp(String.raw`(?<=${flag}[= ]["']?)\d+[KMGT]?B?`, 'gi'),
  read: readMemory,
  write: writeMegabytes,
  times,
});

export const figures: Figure[] = [
  memoryFigure('--mem'),
  memoryFigure('--mem-per-cpu', cpusPerNode),
  memoryFigure('--mem-per-gpu', gpusPerNode),
  {
    resource: 'timeSeconds',
    // Not the -t within a quoted comment.
    pattern: /(?<=(?:--time[= ]|(?<!["'].*)(?:^| )-t ?)["']?)\d[\d:-]*/g,
    read: readTimeLimit,
    write: writeMinutes,
  },
];

const memoryVariables = ['MEM_PER_NODE', 'MEM_PER_CPU', 'MEM_PER_GPU'];

/** Where an option's variable is not just its name in capitals. */
const variables: Record<string, string[] | undefined> = {
  // Slurm's own notices go to the errors.
  output: ['OUTPUT', 'ERROR'],
  time: ['TIMELIMIT'],
  mem: memoryVariables,
  'mem-per-cpu': memoryVariables,
  'mem-per-gpu': memoryVariables,
};

/** Variables that a profile may set as defaults, and that would win over the script's directives. */
export function overridingVariables(request: ArrayRequest): string[] {
  const options = [...headerOptions(request), ...resourceOptions(request.resources)].join(' ');
  const names = [...options.matchAll(/(?:^| )-(?:-([a-z-]+)|([A-Za-z]))/g)]
    .flatMap(([, long, short = '']) => long ?? longNames[short] ?? [])
    .flatMap((name) => variables[name] ?? name.toUpperCase().replaceAll('-', '_'));
  return ['WAIT', 'ARRAY_INX', ...names].map((name) => `SBATCH_${name}`);
}

/** Jobs that went to another cluster would be in no listing. */
export function otherCluster(lines: readonly string[], own: string | undefined): string | null {
  const named = lines.map((line) => /^#SBATCH.* (?:--clusters?[= ]|-M ?)["']?([^\s"']+)/.exec(line)?.[1]);
  const other = named.find((name) => name !== undefined && name !== own);
  if (!other) return null;
  const one = other === 'all' ? 'NAME' : other.split(',')[0];
  return `--clusters=${other} sends jobs where chunkwatch does not look for them. Take it out, and give that cluster its own entry in config.yaml, with: setup: export SLURM_CLUSTERS=${one}`;
}
