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
  const begun = tries.filter(({ fate }) => fate !== 'requeued');
  const byStay = groupBy(begun, stayOf);
  const shares = new Map<Try, Share[]>(tries.map((one) => [one, []]));
  // A stay that no try accounts for was cut short by a requeue. It goes to the try that began again after it.
  for (const stay of stays.filter((one) => !byStay.has(one) && (one !== job.stay || one.seconds !== null))) {
    const next = tries.find(({ startedAt }) => (startedAt ?? Infinity) > stay.startedAt) ?? tries.at(-1);
    if (next)
      shares.get(next)?.push(...sharesIn(stay, [{ ...next, fate: 'requeued', startedAt: null, cpuSeconds: null }]));
  }
  for (const [stay, own] of byStay) {
    for (const [i, share] of sharesIn(stay, own).entries()) shares.get(own[i] as Try)?.push(share);
  }
  return tries.map((one) => ({ ...one, shares: shares.get(one) ?? [] }));
}
