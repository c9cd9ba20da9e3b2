/** What chunkwatch does by itself when attempts end: it retries, learns from the retries, and guards the allocation. */
import { applyAction, withdrawal } from '../../model/attempt/intents';
import { type Attempt, isLive, watching } from '../../model/attempt/attempt';
import { groupBy } from '../../model/lists';
import { formatRanges } from '../../model/ranges';
import type { Request } from '../../model/run/resources';
import { type Ceilings, lessonKey, retryFor, taught } from '../../model/run/retry';
import type { RunEvent } from '../../model/run/run';
import { causeNames, toCell } from '../../model/attempt/states';
import { shortened } from '../../model/text';
import { signatureOf } from '../../model/analysis/triage';
import { formatDuration, formatSize, plural } from '../../model/units';
import type { Change, TrackedRun } from '../runs/tracked-run';

const resources = ['memoryBytes', 'timeSeconds'] as const;
const formats = { memoryBytes: formatSize, timeSeconds: formatDuration };

const did = (text: string): RunEvent => ({ actor: 'chunkwatch', text });

/** `3 chunks (4,7-8)` */
export function nameChunks(chunks: readonly number[]): string {
  const list = formatRanges(chunks);
  return `${plural(chunks.length, 'chunk')} (${shortened(list, 80)})`;
}

function retryOf(tracked: TrackedRun, attempt: Attempt, ceilings: Ceilings): Request | null {
  if (attempt.state !== 'failed' || attempt.found) return null;
  const history = [...tracked.store.attempts.ofChunk(attempt.chunk).slice(0, attempt.number - 1), attempt];
  const [asked, typed] = [tracked.arrayOf(attempt).resources, tracked.typedResourcesOf(attempt.chunk)];
  return retryFor(tracked.run.spec.retry, ceilings, { history, asked, typed });
}

/** The retries that these attempts call for. It is stored with them, so that a crash cannot come in between. */
function retries(tracked: TrackedRun, attempts: readonly Attempt[], ceilings: Ceilings): Change {
  const lessons = { ...tracked.run.lessons };
  const retried: { chunk: number; request: Request; why: string }[] = [];
  for (const attempt of attempts) {
    // What the user has asked for meanwhile comes first.
    if (isLive(attempt) || attempt.found || tracked.live.get(attempt.chunk)?.watch.next) continue;
    const { chunk, cause, number } = attempt;
    const request = retryOf(tracked, attempt, ceilings);
    const isFirstSuccess = attempt.state === 'done' && number === 1 && tracked.live.has(chunk);
    for (const resource of tracked.run.spec.retry.learn ? resources : []) {
      const rung = request?.[resource] ?? (isFirstSuccess ? 0 : null);
      if (rung === null) continue;
      const key = lessonKey(resource, tracked.typedResourcesOf(chunk));
      lessons[key] = taught(
        lessons[key] ?? { needs: {}, floor: null },
        tracked.requests.get(chunk)?.[resource] ?? null,
        rung,
      );
    }
    const raise = resources.flatMap((resource) =>
      request?.[resource] ? ` with ${formats[resource](request[resource])}` : [],
    );
    if (request && cause) retried.push({ chunk, request, why: `${raise.join('')}: ${causeNames[cause]}` });
  }
  return {
    cells: new Map(retried.map(({ chunk }) => [chunk, toCell('waiting')])),
    requests: new Map(retried.map(({ chunk, request }) => [chunk, tracked.requestWith(chunk, request)])),
    events: [...groupBy(retried, ({ why }) => why)].map(([why, group]) =>
      did(`Retrying ${nameChunks(group.map(({ chunk }) => chunk))}${why}.`),
    ),
    run: { lessons },
  };
}

/** Takes back the queued attempts that would now ask for something else. That uses no retry. */
export function withdrawOutdated(tracked: TrackedRun, isOutdated: (attempt: Attempt) => boolean): Attempt[] {
  return [...tracked.live.values()].flatMap((attempt) => {
    const { report, stop } = attempt.watch;
    if (report || stop || !isOutdated(attempt)) return [];
    return watching(attempt, { stop: withdrawal(attempt.state === 'held' ? 'held' : 'waiting') });
  });
}

function applyLessons(tracked: TrackedRun, before: TrackedRun['run']['lessons']): void {
  const events = Object.entries(tracked.run.lessons).flatMap(([key, lesson]) => {
    const resource = resources.find((one) => key.startsWith(one));
    if (!resource || !lesson?.floor || lesson.floor === before[key]?.floor) return [];
    return did(
      `Most chunks have needed ${formats[resource](lesson.floor)}, so those that have not started now ask for it.`,
    );
  });
  if (events.length === 0) return;
  const asksLess = (attempt: Attempt) => {
    const [asked, wanted] = [tracked.arrayOf(attempt).resources, tracked.resourcesOf(attempt.chunk)];
    return resources.some((resource) => asked[resource] !== wanted[resource]);
  };
  tracked.clicks++;
  tracked.commit({ events, attempts: withdrawOutdated(tracked, asksLess) });
}

/** It does not wait for the scheduler to confirm the failures: every minute costs more of them. */
function guard(tracked: TrackedRun, ceilings: Ceilings): void {
  const { run, counts } = tracked;
  const { holdAfter } = run.spec.retry;
  if (
    !run.guard.isArmed ||
    holdAfter === 0 ||
    counts.failed < holdAfter ||
    counts.done > 0 ||
    counts.waiting + counts.queued === 0
  )
    return;
  const failures = tracked.store.attempts
    .failures()
    .filter((attempt) => tracked.arrayOf(attempt).version === run.version && !retryOf(tracked, attempt, ceilings));
  const [first] = failures;
  if (!first?.cause || first.cause === 'submit' || failures.length < holdAfter) return;
  if (new Set(failures.map((attempt) => signatureOf(attempt, run.spec.axes))).size > 1) {
    return tracked.commit({ run: { guard: { isArmed: false, message: null } } });
  }
  const clue = first.cause === 'exit' ? (first.errorLine ?? first.evidence) : causeNames[first.cause];
  const message = `The first ${failures.length} chunks all failed in the same way (${clue}), so the rest are held. Correct the run and resume it.`;
  const cells = new Map<number, number>();
  const attempts: Attempt[] = [];
  tracked.cells.forEach((cell, i) => {
    const live = tracked.live.get(i + 1);
    if (cell !== toCell('waiting') && cell !== toCell('queued')) return;
    if (live) attempts.push(applyAction(live, 'hold'));
    else cells.set(i + 1, toCell('held'));
  });
  tracked.clicks++;
  tracked.commit({ attempts, cells, events: [did(message)], run: { guard: { isArmed: false, message } } });
}

/** Stores attempts that have changed, with all that follows from them. */
export function commitAndMend(
  tracked: TrackedRun,
  change: Change & { attempts: readonly Attempt[] },
  ceilings: Ceilings,
): void {
  if (change.attempts.length === 0) return tracked.commit(change);
  const { lessons } = tracked.run;
  const mending = retries(tracked, change.attempts, ceilings);
  tracked.commit({ ...change, ...mending, run: { ...change.run, ...mending.run } });
  applyLessons(tracked, lessons);
  if (change.attempts.some(({ state }) => state === 'failed')) guard(tracked, ceilings);
}
