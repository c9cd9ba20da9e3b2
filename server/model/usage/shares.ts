/** Divides what a job used among the tries that ran in it, so that a shared job counts once. */
import { type Stay, type Stays, staysOf } from '../cluster/stay';
import { groupBy, sum } from '../lists';
import type { Entry, Share, Try } from './entry';

/** The time that each adds to that of those which ended before it. Some tools give all of a job's chunks its times. */
function ownSeconds(tries: readonly Try[]): Map<Try, number | null> {
  const byEnd = tries.toSorted((a, b) => (a.endedAt ?? Number.MAX_VALUE) - (b.endedAt ?? Number.MAX_VALUE));
  const seconds = new Map<Try, number | null>();
  let reached = 0;
  for (const one of byEnd) {
    const { startedAt, endedAt } = one;
    const isTimed = startedAt !== null && endedAt !== null;
    seconds.set(one, isTimed ? Math.max(0, endedAt - Math.max(startedAt, reached)) / 1000 : null);
    if (isTimed) reached = endedAt;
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

function heldBy({ asked }: Try, stay: Stay | undefined) {
  // A site that does not count GPUs shows none.
  const gpus = stay?.gpus || (asked.gpus ?? stay?.gpus ?? null);
  return { cores: stay?.cores ?? asked.cores, gpus, nodes: stay?.nodes ?? asked.nodes };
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
    // The job's clock runs once, however many of its chunks are under way.
    const hasClock = one === running[0];
    return {
      ...heldBy(one, stay),
      fate: one.fate,
      seconds: counted?.[i] ?? (isRunning.has(one) && !hasClock ? 0 : (clocked[i] ?? null)),
      since: hasClock && startedAt ? Math.round(Math.max(startedAt, lastEnd) / 1000) : null,
      cpuSeconds: cpu[i] ?? null,
      isCounted: counted !== null && stay?.cores !== null,
    };
  });
}

/** Schedulers count whole seconds. */
const roundingMs = 1000;

/** `tries` are all that ran in this job. */
export function shareOut(tries: readonly Try[], job: Stays): Entry[] {
  const stays = staysOf(job);
  const stayOf = ({ fate, startedAt }: Try) => {
    if (startedAt === null || fate === 'going') return job.stay;
    return stays.findLast((stay) => stay.startedAt <= startedAt + roundingMs) ?? stays[0];
  };
  const byStay = groupBy(
    tries.filter(({ fate }) => fate !== 'requeued'),
    stayOf,
  );
  const shares = new Map<Try, Share[]>(tries.map((one) => [one, []]));
  for (const stay of new Set([...stays, ...byStay.keys()])) {
    const own = byStay.get(stay) ?? [];
    // A requeue cuts a try short, which then begins again. What the stay's other tries leave of it is put down to that one.
    const wasCutShort = stay !== undefined && (stay !== job.stay || (own.length === 0 && stay.seconds !== null));
    const isLater = (one: Try) =>
      (one.fate === 'requeued' ? Infinity : (stayOf(one)?.startedAt ?? Infinity)) > (stay?.startedAt ?? 0);
    const next = wasCutShort ? (tries.find(isLater) ?? tries.at(-1)) : undefined;
    const again = next && !own.some(({ chunk }) => chunk === next.chunk) ? [next] : [];
    const cutShort = again.map(
      (one): Try => ({ ...one, fate: 'requeued', startedAt: null, endedAt: null, cpuSeconds: null }),
    );
    const owners = [...own, ...again];
    for (const [i, share] of sharesIn(stay, [...own, ...cutShort]).entries()) shares.get(owners[i] as Try)?.push(share);
  }
  return tries.map((one) => ({ ...one, shares: shares.get(one) ?? [] }));
}
