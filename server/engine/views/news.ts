/** What happened to the runs during an absence. Much of that is stored only after it, when chunkwatch catches up. */
import type { Absence, RunNews } from '../../model/api/news-views';
import { groupBy, sum } from '../../model/lists';
import { numbersIn, rangesIn } from '../../model/ranges';
import { actorOf, describeEvent, type RunEvent } from '../../model/run/events';
import type { EventStore, StoredEvent } from '../../store/events';
import type { Runs } from '../runs/registry';
import type { Whole } from '../steps/whole';

type OfChunks = Extract<RunEvent, { type: 'retry' | 'relayed' }>;

/** A chunk that was tried three times is one chunk. */
const countChunks = (events: readonly OfChunks[]) =>
  new Set(events.flatMap(({ chunks }) => [...numbersIn(rangesIn(chunks.ranges))])).size;

function retriesIn(stored: readonly StoredEvent[]): RunNews['retried'] {
  const retries = stored.flatMap(({ run, event }) => (event.type === 'retry' ? { ...event, run } : []));
  return [...groupBy(retries, ({ cause }) => cause)]
    .map(([cause, own]) => ({ cause, count: sum([...groupBy(own, ({ run }) => run).values()].map(countChunks)) }))
    .sort((a, b) => b.count - a.count);
}

function relayedIn(whole: Whole, stored: readonly StoredEvent[]): RunNews['relayed'] {
  return whole.members.flatMap(({ run: { id, spec } }) => {
    const count = countChunks(
      stored.flatMap(({ run, event }) => (run === id && event.type === 'relayed' ? event : [])),
    );
    return count > 0 ? { step: spec.step?.name || null, isMerge: spec.step?.isMerge ?? false, count } : [];
  });
}

function newsOfWhole(whole: Whole, stored: readonly StoredEvent[], since: number, until: number): RunNews | null {
  if (whole.first.run.createdAt > until) return null;
  const meanwhile = stored.filter(({ at }) => at <= until);
  const ends = whole.members.map(({ store }) => store.attempts.endsBetween(since, until));
  const ofSteps = whole.steps.map((step) => ends[whole.members.indexOf(step)]);
  // An end is stored with the time when it is noticed, so its tries tell whether it came before the return.
  const hasRested =
    ends.every(({ later }) => later === 0) && !stored.some(({ at, event }) => at > until && actorOf(event) === 'you');
  const end = stored.findLast(({ event }) => event.type === 'ended');
  const hasEnded = end !== undefined && whole.state !== 'running' && (end.at <= until || hasRested);
  const trouble = meanwhile.findLast(({ event }) => event.type === 'guard' || event.type === 'refused');
  const news = {
    started: meanwhile.some(({ event }) => event.type === 'started'),
    ended: hasEnded && end.event.type === 'ended' ? { state: end.event.state, counts: end.event.counts } : null,
    done: sum(ofSteps.map((step) => step?.done ?? 0)),
    failed: sum(ofSteps.map((step) => step?.failed ?? 0)),
    retried: retriesIn(meanwhile),
    relayed: relayedIn(whole, meanwhile),
    trouble: trouble ? describeEvent(trouble.event, []) : null,
  };
  const hasNews = Object.values(news).some((part) => (Array.isArray(part) ? part.length > 0 : part));
  return hasNews ? { id: whole.id, name: whole.name, ...news } : null;
}

/** Newest run first. */
export function newsOf(runs: Runs, events: EventStore, absence: Absence): RunNews[] {
  const since = Date.parse(absence.since);
  const until = Date.parse(absence.until);
  const byWhole = groupBy(events.since(absence.after, since), ({ run }) => {
    const tracked = runs.get(run);
    return tracked && runs.wholeOf(tracked);
  });
  return runs.wholes().flatMap((whole) => newsOfWhole(whole, byWhole.get(whole) ?? [], since, until) ?? []);
}
