/** Running sums of what a run's tries have used, so that its view needs no query. */
import type { Entry, Fate, Share } from './entry';

const noSums = {
  tries: 0,
  /** Those that the scheduler has yet to count, or never will. */
  uncounted: 0,
  // Each figure, after how many tries it is known for.
  withCores: 0,
  coreSeconds: 0,
  withCpu: 0,
  cpuSeconds: 0,
  withGpus: 0,
  gpuSeconds: 0,
  // Of the tries for which both are known.
  withBoth: 0,
  heldSeconds: 0,
  busySeconds: 0,
  // What running tries hold, and the same times their starts. Their seconds at any moment follow from the two.
  cores: 0,
  coresSince: 0,
  gpus: 0,
  gpusSince: 0,
};

export type Sums = typeof noSums;

/** The most that any try has had. Unlike the sums, they are never taken back. */
interface Extremes {
  /** CPU time over elapsed time. */
  busyCores: number;
  cores: number;
  fewestCores: number | null;
  /** Some try had GPUs or several nodes, or may have had. Its idle cores may then have been of use. */
  isSpecial: boolean;
  /** Asked for by a try that succeeded. */
  memoryBytes: number;
  timeSeconds: number;
}

export interface Totals {
  byFate: Partial<Record<Fate, Sums>>;
  most: Extremes;
}

export const noTotals: Totals = {
  byFate: {},
  most: { busyCores: 0, cores: 0, fewestCores: null, isSpecial: false, memoryBytes: 0, timeSeconds: 0 },
};

function added(one: Sums, other: Partial<Sums>, sign = 1): Sums {
  const sums = { ...one };
  for (const key of Object.keys(other) as (keyof Sums)[]) sums[key] += sign * (other[key] ?? 0);
  return sums;
}

function sumsOf({ cores, gpus, seconds, since, cpuSeconds, isCounted }: Share): Partial<Sums> {
  const isTimed = seconds !== null || since !== null;
  const hasCores = isTimed && cores !== null;
  return {
    tries: 1,
    uncounted: Number(hasCores && !isCounted && since === null),
    ...(hasCores && { withCores: 1, coreSeconds: cores * (seconds ?? 0) }),
    ...(cpuSeconds !== null && { withCpu: 1, cpuSeconds }),
    ...(gpus !== null && (isTimed || gpus === 0) && { withGpus: 1, gpuSeconds: gpus * (seconds ?? 0) }),
    ...(cores !== null &&
      seconds !== null &&
      cpuSeconds !== null && { withBoth: 1, heldSeconds: cores * seconds, busySeconds: cpuSeconds }),
    ...(since !== null && {
      cores: cores ?? 0,
      coresSince: (cores ?? 0) * since,
      gpus: gpus ?? 0,
      gpusSince: (gpus ?? 0) * since,
    }),
  };
}

function extremesWith(most: Extremes, { fate, startedAt, endedAt, asked, shares }: Entry): Extremes {
  const own = shares.at(-1);
  if (!own || fate === 'going' || fate === 'requeued') return most;
  const { cores, gpus, nodes, seconds, cpuSeconds } = own;
  // The scheduler rounds to seconds, and the shorter of the two clocks never makes a try look idle.
  const clocked = startedAt !== null && endedAt !== null ? (endedAt - startedAt) / 1000 : 0;
  const elapsed = Math.min(seconds || Infinity, clocked || Infinity);
  const isDone = fate === 'done';
  return {
    busyCores: Math.max(most.busyCores, (cpuSeconds ?? 0) / elapsed),
    cores: Math.max(most.cores, cores ?? 0),
    fewestCores: cores === null ? most.fewestCores : Math.min(most.fewestCores ?? cores, cores),
    isSpecial: most.isSpecial || (cpuSeconds !== null && (gpus !== 0 || nodes !== 1)),
    memoryBytes: Math.max(most.memoryBytes, (isDone && asked.memoryBytes) || 0),
    timeSeconds: Math.max(most.timeSeconds, (isDone && asked.timeSeconds) || 0),
  };
}

/** Adds a try, or with -1 takes it out. */
export function totalled({ byFate, most }: Totals, entry: Entry, sign: 1 | -1): Totals {
  const next = { ...byFate };
  for (const share of entry.shares) {
    const sums = added(next[share.fate] ?? noSums, sumsOf(share), sign);
    if (sums.tries > 0) next[share.fate] = sums;
    else delete next[share.fate];
  }
  return { byFate: next, most: sign > 0 ? extremesWith(most, entry) : most };
}

export const sumOf = (all: readonly (Sums | undefined)[]) =>
  all.reduce((sums: Sums, one) => added(sums, one ?? {}), noSums);

/** With what running tries have held until `now`. */
export function sumsAt({ byFate }: Totals, now: number): Totals['byFate'] {
  const { going } = byFate;
  if (!going) return byFate;
  const until = (held: number, since: number) => Math.max(0, held * Math.round(now / 1000) - since);
  const soFar = { coreSeconds: until(going.cores, going.coresSince), gpuSeconds: until(going.gpus, going.gpusSince) };
  return { ...byFate, going: added(going, soFar) };
}
