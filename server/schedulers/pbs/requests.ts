/** The options that ask for nodes, cores and memory. The user's own flags may ask for some of them, and ours must fit in. */
import type { Resources } from '../../model/run/run';
import { mebibyte } from '../../model/units';
import { present } from '../commands';
import { type Chunk, chunksIn, fieldOf, nameOf, nodesIn, writeChunks } from './chunks';

export const megabytes = (bytes: number) => `${Math.ceil(bytes / mebibyte)}mb`;

/** Both ask per node. Ranks with no node count go on one node, where the memory then has one meaning. */
function perNode({ cores, tasks, nodes, memoryBytes, memoryHardBytes }: Resources) {
  const ranks = Math.ceil((tasks ?? nodes ?? 1) / (nodes ?? 1));
  return { count: nodes ?? 1, ranks, cpus: ranks * (cores ?? 1), bytes: memoryHardBytes ?? memoryBytes };
}

/** Matches the value of a resource in a flag. */
const valueOf = (names: string) => new RegExp(String.raw`(?<=(?:^| )-l *["']?(?:\S*,)?(?:${names})=)[^\s,"']+`, 'g');

const flagged = ({ extra }: Resources, names: string) => extra.join(' ').match(valueOf(names))?.at(-1);

/** The user's flags, in which `select` or `nodes` has gained those of our fields that it lacks. */
function completed(resources: Resources, name: string, fieldsFor: (chunk: Chunk, nodes: number) => string[]): string[] {
  const complete = (list: string) => {
    const typed = chunksIn(list);
    const chunks = nodesIn(typed) === 1 ? typed.map((chunk) => ({ ...chunk, count: resources.nodes ?? 1 })) : typed;
    const filled = chunks.map((chunk) => {
      const lacking = fieldsFor(chunk, nodesIn(chunks)).filter((field) => fieldOf(chunk, nameOf(field)) === undefined);
      return { ...chunk, fields: [...chunk.fields, ...lacking] };
    });
    return writeChunks(filled, list);
  };
  return resources.extra.map((flag) => flag.replace(valueOf(name), complete));
}

export interface Requests {
  ours: string[];
  extra: string[];
}

function withinSelect(resources: Resources): Requests {
  const { cores, tasks, gpus, hosts } = resources;
  const { count, bytes } = perNode(resources);
  const extra = completed(resources, 'select', (chunk, nodes) => {
    const ranks = tasks ? Math.ceil(tasks / nodes) : Number(fieldOf(chunk, 'mpiprocs')) || 1;
    return present([
      (cores ?? tasks) && `ncpus=${ranks * (cores ?? 1)}`,
      tasks && `mpiprocs=${ranks}`,
      // Or each rank would start a thread for every core of the node.
      ranks > 1 && cores && `ompthreads=${cores}`,
      bytes && `mem=${megabytes(bytes)}`,
      gpus && `ngpus=${gpus}`,
      hosts.length > 0 && `host=${hosts[0]}`,
    ]);
  });
  return { ours: scattered(resources, count), extra };
}

const scattered = (resources: Resources, count: number) =>
  count > 1 && !flagged(resources, 'place') ? ['-l place=scatter'] : [];

/** The older way to ask, for the job as a whole. PBS refuses it beside `select`. */
function withoutSelect(resources: Resources): Requests {
  const { cores, tasks, nodes, gpus, hosts } = resources;
  if (nodes || tasks || flagged(resources, 'nodes')) return torqueRequests(resources, 'ngpus');
  const { bytes } = perNode(resources);
  const ours = present([
    cores && `-l ncpus=${cores}`,
    bytes && `-l mem=${megabytes(bytes)}`,
    gpus && `-l ngpus=${gpus}`,
    hosts.length > 0 && `-l host=${hosts[0]}`,
  ]);
  return { ours, extra: resources.extra };
}

export function openPbsRequests(resources: Resources): Requests {
  if (flagged(resources, 'select')) return withinSelect(resources);
  if (flagged(resources, 'nodes|ncpus|mem|vmem|ngpus|mpiprocs|host|arch')) return withoutSelect(resources);
  const { count, ranks, cpus, bytes } = perNode(resources);
  const { tasks, gpus, hosts, extra } = resources;
  const each = present([
    `ncpus=${cpus}`,
    tasks && `mpiprocs=${ranks}`,
    bytes && `mem=${megabytes(bytes)}`,
    gpus && `ngpus=${gpus}`,
  ]);
  // PBS has no "any of these hosts", so the first ones are asked for.
  const chunks =
    hosts.length > 0 ? hosts.slice(0, count).map((host) => ['1', ...each, `host=${host}`]) : [[count, ...each]];
  const select = `-l select=${chunks.map((chunk) => chunk.join(':')).join('+')}`;
  // A resource that the site has named may clash with `select` too.
  const isNeedless = select === '-l select=1:ncpus=1' && !resources.cores && flagged(resources, String.raw`\w+`);
  return { ours: isNeedless ? [] : [select, ...scattered(resources, count)], extra };
}

export function torqueRequests(resources: Resources, gpuName = 'gpus'): Requests {
  const { count, cpus, bytes } = perNode(resources);
  const { cores, tasks, gpus, hosts } = resources;
  const gpuField = gpus && `${gpuName}=${gpus}`;
  const extra = completed(resources, 'nodes', (_, nodes) =>
    present([(cores ?? tasks) && `ppn=${Math.ceil((tasks ?? 1) / nodes) * (cores ?? 1)}`, gpuField]),
  );
  const typed = flagged({ ...resources, extra }, 'nodes');
  const hasOwn = typed ?? flagged(resources, 'procs|size|select') ?? extra.find((flag) => /(?:^| )-L /.test(flag));
  const isNeedless = cpus === 1 && count === 1 && !gpus && hosts.length === 0 && flagged(resources, 'ncpus');
  const each = present([`ppn=${cpus}`, gpuField]).join(':');
  const nodes = hosts.length > 0 ? hosts.slice(0, count) : [count];
  const ours = present([
    !hasOwn && !isNeedless && `-l nodes=${nodes.map((node) => `${node}:${each}`).join('+')}`,
    // `mem` is for the whole job.
    bytes && `-l mem=${megabytes(bytes * (typed ? nodesIn(chunksIn(typed)) : count))}`,
  ]);
  return { ours, extra };
}
