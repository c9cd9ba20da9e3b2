/** What the finished chunks say about how the run should be asked for next time. */
import type { Fit } from '../api/cost-views';
import { chunksPerJob } from '../run/batches';
import type { Run } from '../run/run';
import { formatDuration, formatSize, mebibyte, plural, typedDuration, typedSize } from '../units';
import { noTotals } from '../usage/totals';
import { heldAsAsked } from '../usage/tries';

const enough = 10;

/** The next 1, 1.5, 2, 3, 4, 6, 8… times the unit. */
function roundUp(amount: number, unit: number): number {
  const power = unit * 2 ** Math.max(0, Math.floor(Math.log2(amount / unit)));
  return [1, 1.5, 2].map((step) => step * power).find((round) => round >= amount) ?? amount;
}

const atOnceIn = ({ spec }: Run) => Math.min(spec.resources.atOnce ?? 1, chunksPerJob(spec));

/** How many chunks a job runs one after the other. */
const turnsPerJob = (run: Run) => Math.ceil(chunksPerJob(run.spec) / atOnceIn(run));

/** A smaller request is worth making only if it is this many times smaller. */
const leastSaving = { cores: 2, memory: 2, time: 3 };

/** `needed` is what the chunks that are done call for, with a margin. */
function fit(
  { tally }: Run,
  resource: Fit['resource'],
  asked: number,
  used: number | null,
  needed: number | null,
): Fit {
  if (needed === null || tally.timed < enough) return { resource, asked, used, enough: null };
  return { resource, asked, used, enough: asked >= leastSaving[resource] * needed ? needed : asked };
}

function coresFit(run: Run): Fit | null {
  const { resources, varying, command } = run.spec;
  const { most, byFate } = run.tally.usage ?? noTotals;
  // An adopted run has no request but what its jobs were given.
  const held = command === '' ? null : heldAsAsked(resources);
  const asked = held ? held.cores : most.cores;
  if (!asked || varying.cores || varying.tasks || varying.nodes) return null;
  const isMeasured = byFate.done !== undefined && byFate.done.withBoth === byFate.done.tries;
  const isPlain = !most.isSpecial && (resources.tasks ?? 1) * (resources.nodes ?? 1) === 1;
  // Slurm rounds up to a whole core's threads. A site that gives whole nodes would give them for a smaller request too.
  const isAsAsked = most.fewestCores !== null && most.fewestCores >= asked && most.cores <= asked + 1;
  // One busy thread comes to a little over one core, with the shell and the system.
  const needed = Math.max(1, Math.ceil(most.busyCores - 0.15));
  return fit(run, 'cores', asked, most.busyCores || null, isMeasured && isPlain && isAsAsked ? needed : null);
}

/** Workers that leave the job's shell are often not counted, so next to no CPU time does not show that cores are spare. */
const looksIdle = ({ resource, asked, used, enough: needed }: Fit) =>
  resource === 'cores' && needed !== null && needed < asked && (used ?? 0) < 0.2;

function memoryFit(run: Run): Fit | null {
  const { resources, varying } = run.spec;
  const { peakBytes } = run.tally;
  if (!resources.memoryBytes || varying.memory) return null;
  const needed = peakBytes && roundUp(1.25 * peakBytes * atOnceIn(run), 128 * mebibyte);
  return fit(run, 'memory', resources.memoryBytes, peakBytes, needed);
}

function timeFit(run: Run): Fit | null {
  const { resources, varying, retry } = run.spec;
  const { longestSeconds, timed } = run.tally;
  // The tally has only the last try of a chunk that was continued.
  if (!resources.timeSeconds || varying.time || retry.continue) return null;
  const needed = 300 * Math.max(1, Math.ceil((1.5 * longestSeconds * turnsPerJob(run)) / 300));
  return fit(run, 'time', resources.timeSeconds, timed > 0 ? longestSeconds : null, needed);
}

/** Where tries have failed at a limit, the request that would have done is the one with which they then succeeded. */
function afterFailures({ tally }: Run, one: Fit, hasFailedChunks: boolean): Fit {
  const { byFate, most } = tally.usage ?? noTotals;
  if (one.resource === 'cores' || !byFate[one.resource]) return one;
  const succeededWith = one.resource === 'memory' ? most.memoryBytes : most.timeSeconds;
  return { ...one, enough: hasFailedChunks || succeededWith < one.asked ? null : succeededWith };
}

/** Each part of the request that is the same for all chunks, beside what they used. */
export function fitsOf(run: Run, hasFailedChunks = false): Fit[] {
  return [coresFit(run), memoryFit(run), timeFit(run)]
    .filter((one) => one !== null)
    .map((one) => (looksIdle(one) ? { ...one, enough: null } : afterFailures(run, one, hasFailedChunks)));
}

const describeIdle = ({ asked }: Fit) =>
  `Chunks hold ${asked} cores, and show almost no CPU time. Either they mostly wait, and one core would do, or they use workers that are not counted, as with R's makeCluster.`;

function describeSaving({ spec }: Run, { resource, asked, used, enough: needed }: Fit): string | null {
  if (needed === null || used === null || needed >= asked) return null;
  const askers = spec.resources.atOnce ? 'Jobs' : 'Chunks';
  if (resource === 'memory')
    return `${askers} ask for ${formatSize(asked)}, and ${spec.resources.atOnce ? 'no chunk' : 'none'} has used more than ${formatSize(used)}. With "memory: ${typedSize(needed)}", more can run at once.`;
  if (resource === 'time')
    return `Jobs ask for ${formatDuration(asked)}, and no chunk has taken more than ${formatDuration(used)}. With "time: ${typedDuration(needed)}", they can start sooner.`;
  const request = spec.command === '' ? `${plural(needed, 'core')} each` : `"cores: ${needed}"`;
  const busy = Math.ceil(10 * used) / 10;
  return `${askers} hold ${asked} cores, and none has kept more than ${busy} busy on average. With ${request}, they cost less.`;
}

export function adviceFor(run: Run, total: number): string[] {
  const { spec, tally } = run;
  if (tally.timed < enough) return [];
  const advice = fitsOf(run).flatMap((one) => describeSaving(run, one) ?? []);
  const cores = coresFit(run);
  if (cores && looksIdle(cores)) advice.unshift(describeIdle(cores));
  const perJob = turnsPerJob(run);
  const mean = tally.seconds / tally.timed;
  // Jobs of about five minutes, but enough of them to keep the slots full.
  const groupBy = Math.floor(Math.min(300 / mean, total / (spec.maxRunning ?? 50)));
  if (
    mean * perJob < 30 &&
    groupBy >= 4 * perJob &&
    atOnceIn(run) === 1 &&
    spec.command !== '' &&
    !spec.retry.continue
  ) {
    advice.push(
      `A chunk takes ${formatDuration(mean)}, which is little beside the start of a job. With "groupBy: ${groupBy}", each job runs that many in turn.`,
    );
  }
  return advice;
}
