/** What bsub's options ask for, and which of them a run cannot honour. */
import type { Asked } from '../../model/run/directives';
import { readBytes } from '../commands';
import {
  anywhere,
  countOf,
  lastOf,
  type Meaning,
  memoryLimit,
  needsAmount,
  ofThisSite,
  type Option,
  reasons,
  scaling,
} from '../script-options';
import { readRunLimit } from './directives';
import { optionOf } from './script-options';

export function refusalOf({ flag, value }: Option): string | null {
  if (/^-(?:I[SX]?[ps]?|XF|tty)$/.test(flag)) return reasons.interactive;
  switch (flag) {
    case '-K':
      return reasons.waits;
    case '-h':
    case '-V':
      return reasons.submitsNothing;
    case '-H':
      return reasons.holds;
    case '-w':
      return value.includes('[*]') ? reasons.pairsTasks : null;
    case '-f':
      return value.startsWith('/') ? null : reasons.relativeFile;
    case '-pack':
    case '-json':
    case '-yaml':
    case '-jsdl':
    case '-jsdl_strict':
      return 'chunkwatch does not read jobs from another file. Write its options as #BSUB lines.';
    default:
      return null;
  }
}

/** Each site has its own unit for a bare figure. */
const bytesIn = (amount: string) => (/^[\d.]+[KMGT]/i.test(amount) ? readBytes(amount) : null);

const reservedMemory = /(?<=rusage\[[^\]]{0,200})\bmem ?= ?([\w.]+)(?:\/\w+)?/;
const repeatedMemory = /select\[[^\]]{0,200}\bmem ?>=? ?([1-9][\w.]*)\b.*rusage\[[^\]]{0,200}\bmem ?= ?\1\b/;
const tile = /span\[ptile=(\d+)\]/;

function requirementWithout(requirement: string, keys: readonly (keyof Asked)[]): string {
  let rest = keys.includes('nodes') ? requirement.replace(tile, '') : requirement;
  if (keys.includes('memoryBytes')) {
    rest = rest.replace(reservedMemory, '').replace(/rusage\[([^\]]*)\]/, (_, list: string) => {
      const others = list.split(/[:,]/).filter((each) => each.trim());
      return others.length > 0 ? `rusage[${others.join(':')}]` : '';
    });
    rest = rest.replace(/select\[ ?mem ?>=? ?[\w.]+ ?\]/, '');
  }
  return rest.trim();
}

export function meaningsOf(options: readonly Option[]): (option: Option) => Meaning {
  const slots = countOf(lastOf(options, '-n')?.value.split(',')[0]) ?? 1;
  const isOnOneHost = options.some(({ flag, value }) => flag === '-R' && /span\[hosts=1\]/.test(value));
  const limit = bytesIn(lastOf(options, '-M')?.value ?? '');
  // Sites that want the amount in `select` too refuse a job without it.
  const scales = options.some(({ flag, value }) => flag === '-R' && repeatedMemory.test(value));

  function requirementMeaning({ line, value }: Option): Meaning {
    const memory = reservedMemory.exec(value)?.[1];
    const perNode = countOf(tile.exec(value)?.[1]);
    const rest = requirementWithout(value, ['memoryBytes', 'nodes']).replace('span[hosts=1]', '');
    // With several slots, only the site knows whether the amount is for each.
    const bytes = limit ?? (memory && slots === 1 ? bytesIn(memory) : null);
    return {
      asks: { ...(memory && { memoryBytes: bytes }), ...(perNode && { nodes: Math.ceil(slots / perNode) }) },
      isPortable: rest.trim() === '' && (!memory || bytes !== null),
      scales,
      without(keys) {
        const left = requirementWithout(value, keys);
        return left ? optionOf(line, '-R', left).option : null;
      },
    };
  }

  return (option) => {
    const { flag, value } = option;
    switch (flag) {
      case '-n': {
        const count = countOf(value.split(',')[0]);
        return anywhere(isOnOneHost || count === 1 ? { cores: count, tasks: null } : { cores: null, tasks: count });
      }
      case '-nnodes':
        return anywhere({ nodes: countOf(value) });
      case '-R':
        return requirementMeaning(option);
      case '-M':
        return scaling(anywhere(memoryLimit(bytesIn(value))), scales);
      case '-W':
        return anywhere({ timeSeconds: readRunLimit(value) || null });
      case '-gpu':
        return { asks: { gpus: countOf(/\bnum=(\d+)/.exec(value)?.[1]) ?? 1 }, isPortable: /^num=\d+$/.test(value) };
      case '-q':
        return ofThisSite({ queue: value });
      case '-P':
        return ofThisSite({ account: value });
      case '-m':
        return ofThisSite({ hosts: value.split(' ') });
      default:
        // As where Slurm's -D, a folder, was carried over.
        if (/^-[cCDFSv]$/.test(flag) && !/^\d/.test(value)) throw needsAmount(option);
        return ofThisSite();
    }
  };
}
