/** What the options of PBS and Torque ask for, and which of them a run cannot honour. */
import { sum } from '../../model/lists';
import type { Asked } from '../../model/run/directives';
import { readBytes } from '../commands';
import {
  anywhere,
  countOf,
  type Meaning,
  memoryLimit,
  ofThisSite,
  type Option,
  reasons,
  scaling,
} from '../script-options';
import { type Chunk, chunksIn, fieldOf, nameOf, nodesIn, writeChunks } from './chunks';
import { readWalltime } from './figures';
import { optionOf } from './script-options';

export function refusalOf({ flag, value }: Option): string | null {
  switch (flag) {
    case '-I':
    case '-X':
    case '-x':
      return reasons.interactive;
    case '-h':
      return reasons.holds;
    case '--version':
      return reasons.submitsNothing;
    case '-W':
      if (/^block=[ty1]/i.test(value)) return reasons.waits;
      return /^interactive=[ty1]/i.test(value) ? reasons.interactive : null;
    default:
      return null;
  }
}

/** The value of the last `-l name=` or `-W name=`. */
export const settingOf = (options: readonly Option[], flag: string, name: string) =>
  options.findLast((option) => option.flag === flag && nameOf(option.value) === name)?.value.slice(name.length + 1);

const keysOfFields = new Map<string, (keyof Asked)[]>([
  ['ncpus', ['cores', 'tasks']],
  ['ppn', ['cores', 'tasks']],
  ['ompthreads', ['cores']],
  ['mpiprocs', ['tasks']],
  ['mem', ['memoryBytes', 'memoryHardBytes']],
  ['vmem', ['memoryBytes', 'memoryHardBytes']],
  ['ngpus', ['gpus']],
  ['gpus', ['gpus']],
]);

const cpusIn = (chunk: Chunk) => countOf(fieldOf(chunk, 'ncpus') ?? fieldOf(chunk, 'ppn')) ?? 1;

function chunksMeaning(line: number, name: string, list: string): Meaning {
  const chunks = chunksIn(list);
  const [first = { count: 1, fields: [] }] = chunks;
  const nodes = nodesIn(chunks);
  const ranks = countOf(fieldOf(first, 'mpiprocs')) ?? 1;
  const memory = fieldOf(first, 'mem') ?? fieldOf(first, 'vmem');
  const gpus = fieldOf(first, 'ngpus') ?? fieldOf(first, 'gpus');
  return {
    asks: {
      cores: Math.max(1, Math.floor(cpusIn(first) / ranks)),
      tasks: ranks > 1 ? ranks * nodes : null,
      nodes,
      ...(memory && memoryLimit(readBytes(memory))),
      ...(gpus && { gpus: countOf(gpus) }),
    },
    isPortable: chunks.length === 1 && first.fields.every((field) => keysOfFields.has(nameOf(field))),
    without(keys) {
      const stays = (field: string) => !keysOfFields.get(nameOf(field))?.some((key) => keys.includes(key));
      const kept = keys.includes('nodes') ? [{ ...first, count: 1 }] : chunks;
      const left = kept.map(({ count, fields }) => ({ count, fields: fields.filter(stays) }));
      return optionOf(line, '-l', `${name}=${writeChunks(left, list)}`).option;
    },
  };
}

export function meaningsOf(options: readonly Option[]): (option: Option) => Meaning {
  const setting = (name: string) => settingOf(options, '-l', name);
  const chunks = chunksIn(
    setting('select') ?? setting('nodes') ?? `1:ncpus=${setting('ncpus') ?? setting('procs') ?? 1}`,
  );
  const nodes = nodesIn(chunks) || 1;
  const cpusPerNode = sum(chunks.map((chunk) => chunk.count * cpusIn(chunk))) / nodes;
  const bytesOf = (amount: string | undefined, times: number) => Math.ceil((readBytes(amount) ?? 0) * times) || null;
  // Of several requests for memory, the plainest stands for them all.
  const bytes =
    bytesOf(chunks[0] && fieldOf(chunks[0], 'mem'), 1) ??
    bytesOf(setting('mem') ?? setting('vmem'), 1 / nodes) ??
    bytesOf(setting('pmem') ?? setting('pvmem'), cpusPerNode);

  const hasPlainMemory = setting('mem') !== undefined || chunks.some((chunk) => fieldOf(chunk, 'mem'));

  function resourceMeaning({ line, value }: Option): Meaning {
    const name = nameOf(value);
    const amount = value.slice(name.length + 1);
    switch (name) {
      case 'select':
      case 'nodes':
        return chunksMeaning(line, name, amount);
      case 'ncpus':
        return anywhere({ cores: countOf(amount) });
      case 'procs':
        return anywhere({ cores: null, tasks: countOf(amount) });
      case 'ngpus':
      case 'gpus':
        return anywhere({ gpus: countOf(amount) });
      case 'mem':
        return anywhere(memoryLimit(bytes));
      case 'vmem':
      case 'pmem':
      case 'pvmem': {
        // `vmem` is for the whole job, and a run file's memory for one node.
        const leads = !hasPlainMemory && (nodes === 1 || setting('vmem') === undefined);
        return scaling(anywhere(memoryLimit(bytes)), leads && /^[1-9]\d*[kmgt]?b?$/i.test(amount));
      }
      case 'walltime':
        return anywhere({ timeSeconds: readWalltime(amount) || null });
      default:
        return ofThisSite(name === 'host' ? { hosts: [amount] } : {});
    }
  }

  return (option) => {
    if (option.flag === '-l') return resourceMeaning(option);
    if (option.flag === '-q') return ofThisSite({ queue: option.value });
    return ofThisSite(option.flag === '-A' ? { account: option.value } : {});
  };
}
