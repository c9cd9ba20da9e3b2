/** Which failures are tried again, and with what. All of it is pure. */
import { type Attempt, secondsRun } from '../attempt/attempt';
import { sum } from '../lists';
import { type limits, noRequest, type Request } from './resources';
import type { Ceilings, Lesson, RetryPolicy } from './retry-policy';
import type { Resources } from './run';
import type { Cause } from '../attempt/states';

const assumedMemory = 2 * 1024 ** 3;

const counters: Partial<Record<Cause, 'node' | 'exit'>> = {
  node: 'node',
  start: 'node',
  lost: 'node',
  exit: 'exit',
  signal: 'exit',
  output: 'exit',
  unknown: 'exit',
};

/** A `setup` or profile that leaves with 0 would do so on any node. */
const counterOf = ({ cause, exitCode, phases }: Attempt) =>
  cause === 'start' && exitCode === 0 && 'setup' in phases ? 'exit' : cause && counters[cause];

export function rungAbove(ladder: readonly number[], floor: number, ceiling: number | null): number | null {
  const rung = ladder.find((one) => one > floor);
  const allowed = rung && Math.min(rung, ceiling ?? rung);
  return allowed && allowed > floor ? allowed : null;
}

/** What the run file asks for is the first rung, since it may have been corrected since the attempt began. */
const beginningAt = (typed: number | null, ladder: readonly number[]) =>
  typed === null || ladder.length === 0 ? ladder : [typed, ...ladder.filter((rung) => rung > typed)];

/** Of a chunk's attempts, those that ran out of time since it last succeeded: a redo begins a new count. */
export const timeOutsIn = (history: readonly Attempt[]) =>
  history.slice(history.findLastIndex(({ state }) => state === 'done') + 1).filter(({ cause }) => cause === 'time');

/** The ladder is of requests, and the use was up against the hard limit. */
export const usePerRequest = ({ memoryBytes, memoryHardBytes }: Resources) =>
  memoryBytes && memoryHardBytes ? memoryHardBytes / memoryBytes : 1;

/** How many further failures of each sort a chunk with this history may have, and still be tried again with no more. */
export function triesLeft(policy: RetryPolicy, history: readonly Attempt[]) {
  const counted = (counter: 'node' | 'exit') => history.filter((one) => counterOf(one) === counter).length;
  return {
    node: policy.node - counted('node'),
    exit: policy.exit - counted('exit'),
    continue: (policy.continue ?? 0) - timeOutsIn(history).length,
  };
}

/** It gives each chunk more room also where a job can ask for no more. */
const fewerAtOnce = ({ atOnce = 1 }: Request) => (atOnce > 1 ? { atOnce: Math.floor(atOnce / 2) } : null);

interface Failed {
  /** The chunk's attempts, oldest first. The last is the failure. */
  history: readonly Attempt[];
  /** What that attempt asked for, and what the run file asks for this chunk. */
  asked: Resources;
  typed: Resources;
}

/** What to change for a further try; null if there is to be none. Only the resource that ran out is raised. */
export function retryFor(policy: RetryPolicy, ceilings: Ceilings, { history, asked, typed }: Failed): Request | null {
  const last = history.at(-1);
  if (!last?.cause) return null;
  if (last.cause === 'memory') {
    if (policy.memory?.length === 0) return null;
    const base = typed.memoryBytes ?? typed.memoryHardBytes ?? assumedMemory;
    const request = asked.memoryBytes ?? asked.memoryHardBytes;
    const used = (last.peakBytes ?? 0) / usePerRequest(asked);
    const ladder = beginningAt(typed.memoryBytes, policy.memory ?? [2, 4, 8, 16].map((factor) => factor * base));
    const fewer = fewerAtOnce(asked);
    // A job that asked for nothing may have had a whole node, which is more than any figure that we could assume.
    if (fewer && request === null && !policy.memory) return { ...noRequest, ...fewer };
    const memoryBytes = rungAbove(ladder, Math.max(request ?? 0, used), ceilings.maxMemoryBytes);
    return memoryBytes === null && !fewer ? null : { ...noRequest, memoryBytes, ...fewer };
  }
  if (last.cause === 'time') {
    if (triesLeft(policy, history).continue >= 0) return noRequest;
    const ladder = beginningAt(typed.timeSeconds, policy.time);
    const timeSeconds = rungAbove(ladder, asked.timeSeconds ?? secondsRun(last) ?? 0, ceilings.maxTimeSeconds);
    return timeSeconds === null ? null : { ...noRequest, timeSeconds };
  }
  const counter = counterOf(last);
  return counter && triesLeft(policy, history)[counter] >= 0 ? noRequest : null;
}

/**
 * For a resume by hand: twice the resource that ran out. Where the site's default applied, the use stands in for it.
 * A `next` request that is no longer what the attempt `asked` for has not been tried yet, and stays as it is.
 */
export function raised(asked: Request, next: Request, cause: Cause | null, last?: Attempt): Request {
  const resource = cause === 'memory' ? 'memoryBytes' : cause === 'time' ? 'timeSeconds' : null;
  if (resource && next[resource] !== null && next[resource] !== asked[resource])
    return { ...noRequest, [resource]: next[resource] };
  if (cause === 'memory' && asked.memoryBytes === null && fewerAtOnce(asked))
    return { ...noRequest, ...fewerAtOnce(asked) };
  if (cause === 'memory')
    return { ...noRequest, memoryBytes: 2 * (asked.memoryBytes ?? Math.max(assumedMemory, last?.peakBytes ?? 0)) };
  const seconds = asked.timeSeconds ?? (last ? secondsRun(last) : null);
  return cause === 'time' && seconds !== null ? { ...noRequest, timeSeconds: Math.ceil(2 * seconds) } : noRequest;
}

export const lessonKey = (resource: (typeof limits)[number], typed: Resources) => `${resource} ${typed[resource]}`;

const enoughToLearn = 10;

/** Moves one chunk to the rung that it is now known to need. `from` is null for a chunk that was not counted. */
export function taught({ needs, floor }: Lesson, from: number | null, to: number): Lesson {
  const next = { ...needs, [to]: (needs[to] ?? 0) + 1 };
  if (from !== null && next[from]) next[from]--;
  const total = sum(Object.values(next));
  const rungs = Object.keys(next)
    .map(Number)
    .sort((a, b) => b - a);
  const most = rungs.find((rung) => 2 * sum(rungs.filter((one) => one >= rung).map((one) => next[one] ?? 0)) > total);
  return { needs: next, floor: total >= enoughToLearn && most ? Math.max(most, floor ?? 0) : floor };
}
