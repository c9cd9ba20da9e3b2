/** What chunkwatch does by itself when attempts end: it retries, learns from the retries, and guards the allocation. */
import { signatureOf } from '../../model/analysis/triage';
import {
  type Attempt,
  isLaunched,
  isLive,
  type LaunchedAttempt,
  type LiveAttempt,
  watching,
} from '../../model/attempt/attempt';
import { applyAction, withdrawal } from '../../model/attempt/intents';
import { type Cause, causeNames, toCell } from '../../model/attempt/states';
import { groupBy } from '../../model/lists';
import { numbersIn, toRanges } from '../../model/ranges';
import { chunksOf, type RunEvent } from '../../model/run/events';
import { limits, noRequest, type Request } from '../../model/run/resources';
import { lessonKey, retryFor, taught } from '../../model/run/retry';
import type { Ceilings, Lessons } from '../../model/run/retry-policy';
import { isUpToDate } from '../../model/run/job-array';
import { type AttemptChange, type Change, changing, type Effects } from '../runs/change';
import type { TrackedRun } from '../runs/tracked-run';

function retryOf(tracked: TrackedRun, attempt: LaunchedAttempt, ceilings: Ceilings): Request | null {
  // Nothing could be submitted, and a failure that stays says more than a chunk that waits.
  if (attempt.state !== 'failed' || tracked.run.stall) return null;
  const history = [...tracked.store.attempts.ofChunk(attempt.chunk).slice(0, attempt.number - 1), attempt];
  const asked = tracked.arrayOf(attempt).resources;
  return retryFor(tracked.run.spec.retry, ceilings, { history, asked, typed: tracked.typedResourcesOf(attempt.chunk) });
}

/** The chunk has failed, and may be tried again as soon as the scheduler confirms that. */
export function awaitsRetry(tracked: TrackedRun, chunk: number): boolean {
  const live = tracked.live.get(chunk);
  return !!live && !live.watch.next && !!retryOf(tracked, live, { maxMemoryBytes: null, maxTimeSeconds: null });
}

interface Retried {
  chunk: number;
  request: Request;
  cause: Cause;
}

export function retryEvents(retried: readonly Retried[]): RunEvent[] {
  const alike = groupBy(retried, ({ request, cause }) => JSON.stringify([request, cause]));
  return [...alike.values()].flatMap(([first, ...others]): RunEvent[] => {
    if (!first) return [];
    const chunks = chunksOf([first, ...others].map(({ chunk }) => chunk));
    return [{ type: 'retry', chunks, cause: first.cause, request: first.request }];
  });
}

/** Notes in `lessons` that a chunk has moved from its own request to these rungs. */
export function teach(tracked: TrackedRun, lessons: Lessons, chunk: number, from: Request, to: Request): void {
  for (const resource of tracked.run.spec.retry.learn ? limits : []) {
    const rung = to[resource];
    if (rung === null) continue;
    const key = lessonKey(resource, tracked.typedResourcesOf(chunk));
    lessons[key] = taught(lessons[key] ?? { needs: {}, floor: null }, from[resource], rung);
  }
}

/** The retries that these attempts call for, and what they teach. */
function retries(tracked: TrackedRun, attempts: readonly Attempt[], ceilings: Ceilings): Effects {
  const lessons = { ...tracked.run.lessons };
  const retried: Retried[] = [];
  for (const attempt of attempts.filter(isLaunched)) {
    const { chunk, cause, number } = attempt;
    // What the user has asked for meanwhile comes first.
    if (isLive(attempt) || tracked.live.get(chunk)?.watch.next) continue;
    const request = retryOf(tracked, attempt, ceilings);
    const isFirstSuccess = attempt.state === 'done' && number === 1 && tracked.live.has(chunk);
    const rungs = isFirstSuccess ? { memoryBytes: 0, timeSeconds: 0 } : (request ?? noRequest);
    teach(tracked, lessons, chunk, tracked.requests.get(chunk) ?? noRequest, rungs);
    if (request && cause) retried.push({ chunk, request, cause });
  }
  return {
    cells: new Map(retried.map(({ chunk }) => [chunk, toCell('waiting')])),
    requests: new Map(retried.map(({ chunk, request }) => [chunk, tracked.requestWith(chunk, request)])),
    events: retryEvents(retried),
    run: { lessons },
  };
}

/** Takes back the queued attempts that would now ask for something else. That uses no retry. */
export function withdrawOutdated(tracked: TrackedRun, isOutdated: (attempt: LiveAttempt) => boolean): AttemptChange[] {
  const withdrawn = (attempt: LiveAttempt) =>
    watching(attempt, { stop: withdrawal(attempt.state === 'held' && !attempt.watch.release ? 'held' : 'waiting') });
  return tracked.live
    .filter((attempt) => !attempt.watch.report && !attempt.watch.stop && isOutdated(attempt))
    .map((attempt) => changing(attempt, withdrawn));
}

function applyLessons(tracked: TrackedRun, before: Lessons): void {
  const events = Object.entries(tracked.run.lessons).flatMap(([key, lesson]): RunEvent[] => {
    const resource = limits.find((one) => key.startsWith(one));
    if (!resource || !lesson?.floor || lesson.floor === before[key]?.floor) return [];
    return [{ type: 'learnt', request: { ...noRequest, [resource]: lesson.floor } }];
  });
  if (events.length === 0) return;
  const asksLess = (attempt: LiveAttempt) => {
    const asked = tracked.arrayOf(attempt).resources;
    const wanted = tracked.resourcesOf(attempt.chunk);
    return limits.some((resource) => asked[resource] !== wanted[resource]);
  };
  tracked.commit({ events, attempts: withdrawOutdated(tracked, asksLess) });
}

/** It does not wait for the scheduler to confirm the failures: every minute costs more of them. */
function guard(tracked: TrackedRun, ceilings: Ceilings): void {
  const { run, counts } = tracked;
  const { holdAfter } = run.spec.retry;
  if (!run.guard.isArmed || run.stall || holdAfter === 0) return;
  if (counts.failed < holdAfter || counts.done > 0 || counts.waiting + counts.queued === 0) return;
  const failures = tracked.store.attempts
    .failures()
    .filter(isLaunched)
    .filter((attempt) => isUpToDate(tracked.arrayOf(attempt), run) && !retryOf(tracked, attempt, ceilings));
  const [first] = failures;
  if (!first?.cause || first.cause === 'submit' || failures.length < holdAfter) return;
  if (new Set(failures.map((attempt) => signatureOf(attempt, run.spec.axes))).size > 1) {
    tracked.commit({ run: { guard: { ...run.guard, isArmed: false, message: null } } });
    return;
  }
  const clue = first.cause === 'exit' ? (first.errorLine ?? first.evidence) : causeNames[first.cause];
  const message = `The first ${failures.length} chunks all failed in the same way (${clue}), so the rest are held. Correct the run and resume it.`;
  const cells = new Map<number, number>();
  const attempts: AttemptChange[] = [];
  const held = [...numbersIn(run.guard.held ?? [])];
  tracked.cells.forEach((cell, i) => {
    if (cell !== toCell('waiting') && cell !== toCell('queued')) return;
    held.push(i + 1);
    const live = tracked.live.get(i + 1);
    if (live) attempts.push(changing(live, (present) => applyAction(present, 'hold')));
    else cells.set(i + 1, toCell('held'));
  });
  tracked.commit({
    attempts,
    cells,
    events: [{ type: 'guard', message }],
    run: { guard: { isArmed: false, message, held: toRanges(held) } },
  });
}

/** Stores changes to attempts, with all that follows from them. Gives the attempts that changed. */
export function commitAndRetry(tracked: TrackedRun, change: Change, ceilings: Ceilings): Attempt[] {
  const { lessons } = tracked.run;
  const changed = tracked.commit({ ...change, followUp: (attempts) => retries(tracked, attempts, ceilings) }) ?? [];
  if (changed.length > 0) applyLessons(tracked, lessons);
  if (changed.some(({ state }) => state === 'failed')) guard(tracked, ceilings);
  return changed;
}
