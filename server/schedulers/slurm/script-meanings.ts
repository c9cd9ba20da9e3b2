/** What sbatch's options ask for, and which of them a run cannot honour. */
import { slotsPerNode } from '../../model/run/resources';
import {
  anywhere,
  countOf,
  lastOf,
  type Meaning,
  memoryLimit,
  ofThisSite,
  type Option,
  reasons,
  scaling,
} from '../script-options';
import { readMemory, readTimeLimit } from './directives';
import { optionOf } from './script-options';

export function refusalOf({ flag, value }: Option): string | null {
  switch (flag) {
    case '--wait':
      return reasons.waits;
    case '--test-only':
    case '--help':
    case '--usage':
    case '--version':
      return reasons.submitsNothing;
    case '--hold':
      return reasons.holds;
    case '--uid':
      return reasons.otherUser;
    case '--wrap':
      return 'It stands in for a script. Take it out, and write its command into the script.';
    case 'hetjob':
      return 'A heterogeneous job cannot be part of an array. Submit it with sbatch, and follow it on the Jobs page.';
    case '--dependency':
      if (/\bsingleton\b/i.test(value))
        return 'singleton goes by the name of the job, and chunkwatch gives each submission a name of its own. Take it out, and use --max-running 1.';
      return /\baftercorr\b/i.test(value) ? reasons.pairsTasks : null;
    case '--signal':
      return /^R?BR?:(?!(?:(?:SIG)?(?:USR1|TERM)|10|15)(?:@|$))/i.test(value)
        ? 'Only USR1 and TERM are handed on to the script. Use one of them. Example: --signal=B:USR1@60'
        : null;
    case '--nodefile':
    case '--bbf':
    case '--export-file':
      return value.startsWith('/') ? null : reasons.relativeFile;
    case '--nodelist':
    case '--exclude':
      return value.indexOf('/') > 0 ? reasons.relativeFile : null;
    default:
      return null;
  }
}

const isGpu = (resource: string) => /^(?:gres[:/])?gpu(?::|$)/.test(resource);

/** `2` or `a100:2` */
const gpuCount = (text: string) => countOf(text.split(':').at(-1));

function layoutOf(options: readonly Option[]) {
  const number = (flag: string) => countOf(lastOf(options, flag)?.value.split('-')[0]);
  const nodes = number('--nodes');
  const tasksPerNode = number('--ntasks-per-node');
  const tasks = number('--ntasks') ?? (tasksPerNode && tasksPerNode * (nodes ?? 1));
  const cores = number('--cpus-per-task');
  return {
    nodes,
    tasks,
    cpusPerNode: tasksPerNode ? tasksPerNode * (cores ?? 1) : slotsPerNode({ cores, tasks, nodes }),
  };
}

function gresMeaning({ line, value }: Option): Meaning {
  const gpu = value.split(',').find(isGpu);
  if (!gpu) return ofThisSite();
  const others = value.split(',').filter((resource) => !isGpu(resource));
  return {
    asks: { gpus: /:\d+$/.test(gpu) ? gpuCount(gpu) : 1 },
    isPortable: /^gpu(?::\d+)?$/.test(value),
    ...(others.length > 0 && { without: () => optionOf(line, 'gres', others.join()).option }),
  };
}

export function meaningsOf(options: readonly Option[]): (option: Option) => Meaning {
  const { nodes, tasks, cpusPerNode } = layoutOf(options);
  const limit = lastOf(options, '--time');
  return (option) => {
    const { flag, value } = option;
    const gpus = (perNode: number) => {
      const count = gpuCount(value);
      return { asks: { gpus: count && Math.ceil(count * perNode) }, isPortable: countOf(value) !== null };
    };
    switch (flag) {
      case '--cpus-per-task':
        return anywhere({ cores: countOf(value) });
      case '--cpus-per-gpu':
        return ofThisSite({ cores: null });
      case '--ntasks':
        return anywhere({ tasks: countOf(value) });
      case '--ntasks-per-node':
        return anywhere({ tasks });
      case '--nodes':
        return anywhere({ nodes: countOf(value.split('-')[0]) });
      case '--mem':
        return anywhere(memoryLimit(readMemory(value)));
      case '--mem-per-cpu':
        return scaling(
          anywhere(memoryLimit((readMemory(value) ?? 0) * cpusPerNode || null)),
          readMemory(value) !== null,
        );
      case '--mem-per-gpu':
        return scaling(ofThisSite(memoryLimit(null)), readMemory(value) !== null);
      case '--time':
        return anywhere({ timeSeconds: readTimeLimit(value) || null });
      case '--time-min':
        // It goes with the limit that it must stay below.
        return ofThisSite(limit ? { timeSeconds: readTimeLimit(limit.value) || null } : {});
      case '--gres':
        return gresMeaning(option);
      case '--gpus':
        return gpus(1 / (nodes ?? 1));
      case '--gpus-per-node':
        return gpus(1);
      case '--gpus-per-task':
        return gpus((tasks ?? nodes ?? 1) / (nodes ?? 1));
      case '--partition':
        return ofThisSite({ queue: value });
      case '--account':
        return ofThisSite({ account: value });
      case '--nodelist':
        return ofThisSite({ hosts: [value] });
      default:
        return ofThisSite();
    }
  };
}
