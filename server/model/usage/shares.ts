/** Divides what a job used among the tries that ran in it, so that a shared job counts once. */
import { type Stay, type Stays, staysOf } from '../cluster/stay';
import { groupBy, sum } from '../lists';
import { joined } from '../objects';
import type { Entry, Share, Try } from './entry';

const atOnceOf = ({ asked }: Try) => asked.atOnce ?? 1;

/**
 * The time that each adds to that of those which ended before it. Some tools give all of a job's chunks its times.
 * One of 32 that run side by side adds a 32nd of its own.
 */
function ownSeconds(tries: readonly Try[]): Map<Try, number | null> {
  const byEnd = tries.toSorted((a, b) => (a.endedAt ?? Number.MAX_VALUE) - (b.endedAt ?? Number.MAX_VALUE));
  const seconds = new Map<Try, number | null>();
  let reached = 0;
  for (const one of byEnd) {
    const { startedAt, endedAt } = one;
    const isTimed = startedAt !== null && endedAt !== null;
    seconds.set(one, isTimed ? Math.max(0, endedAt - Math.max(startedAt, reached)) / 1000 / atOnceOf(one) : null);
    if (isTimed && atOnceOf(one) === 1) reached = endedAt;
  }
  return seconds;
}

/** In proportion to the parts that are known. The others take what those leave, in equal parts. */
function divide(whole: number, parts: readonly (number | null)[]): number[] {
  const known = sum(parts.map((part) => part ?? 0));
  const unknown = parts.filter((part) => part === null).length;
  if (known === 0 && unknown === 0) return parts.map(() => whole / parts.length);
  if (unknown === 0 || known > whole) return parts.map((part) => (whole * (part ?? 0)) / known);
  return parts.map((part) => part ?? (whole - known) / unknown);
}

function heldBy({ asked }: Try, stay: Stay | undefined, parts: number) {
  // A site that does not count GPUs shows none.
  const gpus = stay?.gpus || (asked.gpus ?? stay?.gpus ?? null);
  const cores = stay?.cores ?? asked.cores;
  return { cores: cores && cores / parts, gpus: gpus && gpus / parts, nodes: stay?.nodes ?? asked.nodes };
}

/** Of the tries of one stay, in their order. */
function sharesIn(stay: Stay | undefined, tries: readonly Try[]): Share[] {
  const own = ownSeconds(tries);
  const clocked = tries.map((one) => own.get(one) ?? null);
  const counted = stay && stay.seconds !== null ? divide(stay.seconds, clocked) : null;
  const reported = tries.map(({ cpuSeconds }) => cpuSeconds);
  const weights = reported.some((seconds) => seconds !== null) ? reported : counted;
  const cpu = stay?.cpuSeconds && weights ? divide(stay.cpuSeconds, weights) : reported;
  const lastEnd = tries.reduce((last, { endedAt }) => Math.max(last, endedAt ?? 0), 0);
  const running = counted ? [] : tries.filter(({ fate, endedAt }) => fate === 'going' && endedAt === null);
  const isRunning = new Set(running);
  return tries.map((one, i) => {
    const startedAt = one.startedAt ?? stay?.startedAt;
    // The job's clock runs once, however many of its chunks are under way. With `atOnce`, each has its part of the job.
    const hasPart = isRunning.has(one) && atOnceOf(one) > 1;
    const hasClock = hasPart || one === running[0];
    return Object.assign(heldBy(one, stay, hasPart ? atOnceOf(one) : 1), {
      fate: one.fate,
      seconds: counted?.[i] ?? (isRunning.has(one) && !hasClock ? 0 : (clocked[i] ?? null)),
      since: hasClock && startedAt ? Math.round(Math.max(startedAt, hasPart ? 0 : lastEnd) / 1000) : null,
      cpuSeconds: cpu[i] ?? null,
      isCounted: counted !== null && stay?.cores !== null,
    });
  });
}

/** Schedulers count whole seconds. */
const roundingMs = 1000;

function stayOf({ fate, startedAt }: Try, job: Stays): Stay | undefined {
  if (startedAt === null || fate === 'going') return job.stay;
  const stays = staysOf(job);
  return stays.findLast((stay) => stay.startedAt <= startedAt + roundingMs) ?? stays[0];
}

/**
 * The try that a requeue cut short in this stay: the first that began again later, or is yet to. There is none if the
 * stay was not ended by a requeue, or if that chunk has a try among the stay's `own`.
 */
function cutShortIn(stay: Stay, own: readonly Try[], tries: readonly Try[], job: Stays): Try | undefined {
  // The last stay was requeued too if it is over and has no try to show for it.
  const wasRequeued = stay !== job.stay || (own.length === 0 && stay.seconds !== null);
  if (!wasRequeued) return undefined;
  const isLater = (one: Try) => one.fate === 'requeued' || (stayOf(one, job)?.startedAt ?? Infinity) > stay.startedAt;
  const next = tries.find(isLater) ?? tries.at(-1);
  return own.some(({ chunk }) => chunk === next?.chunk) ? undefined : next;
}

/** With no figures of its own, it takes what the stay's other tries leave. */
const asRequeued = (one: Try): Try => ({ ...one, fate: 'requeued', startedAt: null, endedAt: null, cpuSeconds: null });

/** `tries` are all that ran in this job. */
export function shareOut(tries: readonly Try[], job: Stays): Entry[] {
  const byStay = groupBy(
    tries.filter(({ fate }) => fate !== 'requeued'),
    (one) => stayOf(one, job),
  );
  const shares = new Map<Try, Share[]>(tries.map((one) => [one, []]));
  for (const stay of new Set([...staysOf(job), ...byStay.keys()])) {
    const own = byStay.get(stay) ?? [];
    const cutShort = stay && cutShortIn(stay, own, tries, job);
    const parts = sharesIn(stay, cutShort ? [...own, asRequeued(cutShort)] : own);
    for (const [i, share] of parts.entries()) shares.get((own[i] ?? cutShort) as Try)?.push(share);
  }
  return tries.map((one) => joined(one, { shares: shares.get(one) ?? [] }));
}
