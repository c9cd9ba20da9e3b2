/** What the options of Grid Engine's qsub ask for, and which of them a run cannot honour. */
import { readBytes } from '../commands';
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
import { furtherLimits, readTime, reservations } from './directives';
import { isYes, type SgeOption } from './script-options';

export function refusalOf(option: Option): string | null {
  const { line, flag, value } = option;
  // chunkwatch overrules these where they are defaults.
  const isOn = () => line > 0 && isYes(option);
  switch (flag) {
    case '-sync':
      return isOn() ? reasons.waits : null;
    case '-now':
      return isOn()
        ? 'With it a job that cannot start at once is refused, and a run waits its turn. Take it out.'
        : null;
    case '-b':
      return isOn() ? 'With it qsub would take the script for a program, and read no directive. Take it out.' : null;
    case '-verify':
    case '-help':
      return reasons.submitsNothing;
    case '-w':
      return /^[vp]/.test(value) ? reasons.submitsNothing : null;
    case '-h':
      return reasons.holds;
    case '-hold_jid_ad':
      return reasons.pairsTasks;
    case '-@':
      return 'chunkwatch does not read options from another file. Copy them into the script.';
    case '-i':
    case '-o':
    case '-e':
    case '-S':
      return value.includes(',')
        ? 'chunkwatch takes one path for all hosts, and a comma parts two. Give only one.'
        : null;
    default:
      return null;
  }
}

/** The fewest that `4`, `4-8`, `4-` or `-8` allows. */
const slotsIn = (environment: string) => countOf(/ (\d+)/.exec(environment)?.[1]) ?? 1;

/** Sites choose the names. One that does not sound like MPI is taken to keep its slots on one node. */
const isForRanks = (environment: string) => /mpi|orte|mvapich|fill|round|\b(?:ib|dc|dist)/i.test(environment);

function environmentMeaning(environment: string): Meaning {
  const slots = slotsIn(environment);
  const hasRanks = isForRanks(environment);
  return {
    ...anywhere(hasRanks ? { cores: null, tasks: slots } : { cores: slots, tasks: null }),
    // The name stays, and is given the run file's count when the job is written.
    without: (keys) => (hasRanks || !keys.includes('tasks') ? `-pe ${environment.split(' ')[0]}` : null),
  };
}

const isAmong = (name: string, names: string) => names.split('|').includes(name);

export function meaningsOf(options: readonly SgeOption[]): (option: Option) => Meaning {
  const environment = lastOf(options, '-pe')?.value ?? '';
  const soft = new Set<Option>(options.filter(({ isSoft }) => isSoft));
  const amountOf = (names: string) =>
    options
      .findLast(({ flag, value, isSoft }) => flag === '-l' && !isSoft && isAmong(value.split('=')[0] ?? '', names))
      ?.value.split('=')[1];
  // Of several requests for memory, the one that a retry goes by stands for them all.
  const perSlot = readBytes(amountOf('h_vmem') ?? amountOf(furtherLimits) ?? amountOf(reservations));
  const bytes = perSlot && perSlot * slotsIn(environment);

  function requestMeaning(request: string): Meaning {
    const [name = '', amount = ''] = request.split('=');
    if (name === 'h_vmem' || isAmong(name, furtherLimits)) return scaling(anywhere(memoryLimit(bytes)), bytes !== null);
    if (isAmong(name, reservations)) return scaling(anywhere({ memoryBytes: bytes }), bytes !== null);
    if (name === 'h_rt') return anywhere({ timeSeconds: readTime(amount) || null });
    if (name === 's_rt') return anywhere({ timeSoftSeconds: readTime(amount) || null });
    if (isAmong(name, 'gpu|gpus|ngpus')) return anywhere({ gpus: amount ? countOf(amount) : 1 });
    return ofThisSite(isAmong(name, 'h|hostname') ? { hosts: amount.split('|') } : {});
  }

  return (option) => {
    const { flag, value } = option;
    if (soft.has(option)) return ofThisSite();
    if (flag === '-l') return requestMeaning(value);
    if (flag === '-q') return ofThisSite({ queue: value });
    if (flag === '-A') return ofThisSite({ account: value });
    return flag === '-pe' ? environmentMeaning(value) : ofThisSite();
  };
}
