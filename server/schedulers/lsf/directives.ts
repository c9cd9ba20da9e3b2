import type { ClusterConfig } from '../../model/cluster/config';
import { slotsOf, slotsPerNode } from '../../model/run/resources';
import type { Resources } from '../../model/run/run';
import { mebibyte } from '../../model/units';
import { present, readBytes, readClock, taskList, withThrottle, writeMinutes } from '../commands';
import { flaggedNumber, type Figure } from '../figures';
import type { ArrayRequest } from '../scheduler';

/** How a site counts memory. */
export interface Counting {
  /** The bytes in a bare figure of `-M`, and of `rusage`. */
  limitUnit: number;
  reservationUnit: number;
  limitPerCore: boolean;
  reservationPerCore: boolean;
  /** `4000MB` is understood, which leaves no doubt. */
  takesSuffix: boolean;
}

/** `settings` holds the output of `bparams` and the lines of lsf.conf. */
export function countingOf(settings: string, cluster: ClusterConfig, takesSuffix: boolean): Counting {
  const named = /^\s*LSF_UNIT_FOR_LIMITS\s*=\s*"?([KMGT])/im.exec(settings)?.[1];
  const unit = cluster.memoryUnit ?? (named ? readBytes(`1${named}`) : null);
  const perTask = /^\s*RESOURCE_RESERVE_PER_(?:TASK|SLOT)\s*=\s*"?Y/im.test(settings);
  return {
    limitUnit: unit ?? 1024,
    reservationUnit: unit ?? mebibyte,
    limitPerCore: cluster.memoryPerCore ?? false,
    reservationPerCore: cluster.memoryPerCore ?? perTask,
    takesSuffix,
  };
}

// `-o` and not `-oo`, which volclava misreads.
export function headerOptions(request: ArrayRequest): string[] {
  const { name, plain, throttle } = request;
  if (plain) return [`-J "${name}"`, '-o 1.out'];
  return [`-J "${name}${withThrottle(`[${taskList(request)}]`, throttle)}"`, '-o %I.out'];
}

/** On one node, where the user's own flags may say so in place of the resources. */
function flaggedSlots(resources: Resources): number {
  const slots = flaggedNumber(resources, /(?:^| )-n ?(\d+)/g);
  const tile = flaggedNumber(resources, /span\[ptile=(\d+)/g);
  return Math.min(tile ?? Infinity, slots ? Math.ceil(slots / (resources.nodes ?? 1)) : slotsPerNode(resources));
}

export function resourceOptions(resources: Resources, site: Counting): string[] {
  const { tasks, nodes, gpus, memoryBytes, memoryHardBytes, timeSeconds } = resources;
  const { queue, account, hosts } = resources;
  const slots = slotsOf(resources);
  const perNode = flaggedSlots(resources);
  // LSF refuses a second span.
  const hasOwnSpan = resources.extra.some((flag) => flag.includes('span['));
  const amount = (bytes: number, unit: number, perCore: boolean, decimals: number) => {
    const share = perCore ? bytes / perNode : bytes;
    if (site.takesSuffix) return `${Math.ceil(share / mebibyte)}MB`;
    return String(Math.ceil((share / unit) * 10 ** decimals) / 10 ** decimals);
  };
  const limit = memoryHardBytes ?? memoryBytes;
  const reserved = memoryBytes ?? memoryHardBytes;
  const needs = present([
    !hasOwnSpan && (nodes ? `span[ptile=${perNode}]` : slots > 1 && !tasks && 'span[hosts=1]'),
    reserved && `rusage[mem=${amount(reserved, site.reservationUnit, site.reservationPerCore, 3)}]`,
  ]);
  return present([
    slots > 1 && `-n ${slots}`,
    needs.length > 0 && `-R "${needs.join(' ')}"`,
    limit && `-M ${amount(limit, site.limitUnit, site.limitPerCore, 0)}`,
    timeSeconds && `-W ${writeMinutes(timeSeconds)}`,
    gpus && `-gpu "num=${gpus}"`,
    queue && `-q ${queue}`,
    account && `-P ${account}`,
    hosts.length > 0 && `-m "${hosts.join(' ')}"`,
    ...resources.extra,
  ]);
}

/** Minutes, or `H:M`. */
export const readRunLimit = (text: string) => readClock(`${text}:0`);

export function figuresOf(site: Counting): Figure[] {
  const isBare = (text: string) => /\d$/.test(text);
  const memoryFigure = (before: string, unit: number, perCore: boolean): Figure => ({
    resource: 'memoryBytes',
    pattern: new RegExp(String.raw`(?<=${before})[\d.]+(?:[KMGTkmgt][Bb]?)?(?![\w@.])`, 'g'),
    read: (text) => (isBare(text) ? Number(text) * unit : readBytes(text)),
    write: (bytes, typed) => (isBare(typed) ? String(Math.ceil(bytes / unit)) : `${Math.ceil(bytes / mebibyte)}MB`),
    times: (resources) => (perCore ? flaggedSlots(resources) : 1),
  });
  return [
    // Some sites refuse a job unless its `select` repeats its `rusage`. This is raised first, while the two still match.
    {
      ...memoryFigure(
        String.raw`select\[[^\]]*\bmem ?>=? ?(?=([\w.]+)\b.*rusage\[[^\]]*\bmem ?= ?\1\b)`,
        site.reservationUnit,
        false,
      ),
      role: 'reservation',
    },
    // As a `further` limit, so that chunkwatch still writes its own `rusage` beside it.
    { ...memoryFigure('(?:^| )-M ?', site.limitUnit, site.limitPerCore), role: 'further' },
    {
      ...memoryFigure(String.raw`rusage\[[^\]]*\bmem ?= ?`, site.reservationUnit, site.reservationPerCore),
      role: 'further',
    },
    {
      resource: 'timeSeconds',
      pattern: /(?<=(?:^| )-W ?)\d+(?::\d+)?/g,
      read: readRunLimit,
      write: writeMinutes,
    },
  ];
}
