/**
 * The run's folder is the record, and the database follows it. This takes in what the folder has and the database
 * lacks: all of a run that is being adopted, or what came after a backup that has been restored.
 */
import {
  type Attempt,
  blankWatch,
  isLive,
  isWithdrawn,
  type LaunchedAttempt,
  type LiveAttempt,
  newAttempt,
  outcome,
  watching,
} from '../../model/attempt/attempt';
import { applyAction, discard, restingState, type UserAction } from '../../model/attempt/intents';
import { errorLineOf, judge } from '../../model/attempt/judge';
import { evidenceIn, measuredBy } from '../../model/attempt/reconcile';
import { toCell } from '../../model/attempt/states';
import { isInQueue, type KnownJob } from '../../model/cluster/known-job';
import { groupBy } from '../../model/lists';
import { totalChunks } from '../../model/run/axes';
import { type JobArray, taskOf } from '../../model/run/job-array';
import type { Run } from '../../model/run/run';
import { type AttemptFiles, readAttemptFiles, wasTakenBack } from '../../sources/native/history';
import type { StagedArray } from '../../sources/native/run-folder';
import { type AttemptChange, type Change, changing } from '../runs/change';
import type { TrackedRun } from '../runs/tracked-run';
import { effectsOfRelay, type Relayed } from './relayed';
import { type Site, traceReading } from './site';

interface Seen extends AttemptFiles {
  array: JobArray;
  job: KnownJob | undefined;
}

interface Missed extends Seen {
  attempt: LiveAttempt;
}

interface History {
  arrays: JobArray[];
  /** By chunk, oldest first. The last of each did run, or still may. */
  missed: Map<number, Missed[]>;
  /** What became of the live attempts that those replaced. */
  replaced: Map<number, Seen>;
}

const readingOf = ({ cluster }: Pick<Site, 'cluster'>, run: Run) =>
  traceReading(cluster.connection.openScheduler, run.spec.retry.memoryPatterns);

const jobOf = ({ cluster }: Pick<Site, 'cluster'>, array: JobArray, task: number) =>
  array.jobId === null ? undefined : cluster.board.find({ id: array.jobId, task: taskOf(array, task) }, array.name);

type Place = Pick<Site, 'cluster' | 'folder'>;

async function readArray(site: Place, run: Run, staged: StagedArray): Promise<{ array: JobArray; missed: Missed[] }> {
  const attempts = staged.attempts
    .filter(({ chunk }) => chunk >= 1 && chunk <= totalChunks(run.spec.axes))
    .map(({ chunk, number, task, inputs }) => ({
      ...newAttempt(chunk, number, staged.array, task),
      inputs,
      submittedAt: staged.stagedAt,
    }));
  const read = () => readAttemptFiles(site.folder, staged.array, attempts, readingOf(site, run));
  const jobs = site.cluster.board.matching(staged.array.name, 0);
  let files = await read();
  const unclaimed = attempts.filter(({ chunk }) => !files.get(chunk)?.report);
  // It may never have been submitted. Once its claims are revoked, that no longer matters.
  const isInDoubt = jobs.length === 0 && staged.array.jobId === null;
  if (unclaimed.length > 0 && isInDoubt) {
    await site.folder.revoke(unclaimed);
    files = await read();
  }
  const claimedBy = [...files.values()].find(({ report }) => report?.jobId)?.report?.jobId;
  const jobId = jobs.find(isInQueue)?.id ?? claimedBy ?? jobs[0]?.id ?? staged.array.jobId;
  const array: JobArray = { ...staged.array, jobId, state: jobId === null ? 'dropped' : 'accepted', doubt: null };
  const missed = attempts.map((attempt) => {
    const { report, traces } = files.get(attempt.chunk) ?? {};
    if (!report && isInDoubt) throw new Error(`The claim of chunk ${attempt.chunk} cannot be revoked.`);
    return { attempt, array, report, traces, job: jobOf(site, array, attempt.task) };
  });
  return { array, missed };
}

/** The cluster must have been polled. `known` is the run as the database has it, if it does. */
export async function readHistory(site: Place, run: Run, staged: readonly StagedArray[], known?: TrackedRun) {
  const history: History = { arrays: [], missed: new Map(), replaced: new Map() };
  for (const one of staged) {
    const { array, missed } = await readArray(site, run, one);
    history.arrays.push(array);
    for (const next of missed) {
      const { chunk, number } = next.attempt;
      // One that was taken back is part of the history only if the next has a higher number, as after a kill.
      const earlier = (history.missed.get(chunk) ?? []).filter(
        ({ attempt, report }) => attempt.number < number || !wasTakenBack(report),
      );
      history.missed.set(chunk, [...earlier, next]);
    }
  }
  for (const [chunk, tries] of history.missed) {
    while (wasTakenBack(tries.at(-1)?.report)) tries.pop();
    if (tries.length === 0) history.missed.delete(chunk);
  }
  if (!known) return history;
  const replaced = known.live.filter(({ chunk }) => history.missed.has(chunk));
  // One that was stored and never sent, because the relay took its turn first, has no file yet.
  await site.folder.revoke(replaced.filter(({ watch }) => !watch.report));
  for (const attempts of groupBy(replaced, ({ array }) => array).values()) {
    const array = known.arrayOf(attempts[0] as LiveAttempt);
    const files = await readAttemptFiles(site.folder, array, attempts, readingOf(site, run));
    for (const { chunk, task } of attempts) {
      const { report, traces } = files.get(chunk) ?? {};
      history.replaced.set(chunk, { array, report, traces, job: jobOf(site, array, task) });
    }
  }
  return history;
}

/** For an attempt that a later one has replaced, or that was marked done: its job is surely gone. */
function settled(attempt: LiveAttempt, { array, report, traces, job }: Seen, run: Run): LaunchedAttempt {
  const watch = { ...blankWatch(), report: report ?? null, traces: traces ?? null, ending: job?.ending ?? null };
  const evidence = evidenceIn(watch, array, run.spec.retry.memoryPercent);
  const verdict = judge({ ...evidence, report, silence: { neverRan: !report?.startedAt } });
  return { ...attempt, ...measuredBy(report), ...verdict, errorLine: errorLineOf(verdict, traces), watch: null };
}

/** It is left to the next look, which settles it as it does after a restart. */
function unsettled(attempt: LiveAttempt, wish: UserAction | undefined): LiveAttempt {
  const queued = { ...attempt, ...outcome('queued') };
  if (!wish) return queued;
  if (wish === 'skip') return discard(queued, 'skipped');
  return watching(wish === 'resume' ? queued : applyAction(queued, wish), { next: restingState[wish] });
}

/** The relay submits no chunk that it knows to be set aside, so the user did that while it could not be told. */
function standingWish(tracked: TrackedRun, chunk: number): UserAction | undefined {
  const watch = tracked.live.get(chunk)?.watch;
  const cell = watch && !watch.next ? watch.stop && toCell(watch.stop.outcome.state) : tracked.cellOf(chunk);
  return (['kill', 'hold', 'skip'] as const).find((action) => cell === toCell(restingState[action]));
}

/** `wishOf` gives what the user has asked of a chunk since its last attempt was submitted. */
export function takeIn(
  tracked: TrackedRun,
  history: History,
  wishOf: (chunk: number) => UserAction | undefined,
): Change {
  const attempts: AttemptChange[] = [];
  const addedAttempts: Attempt[] = [];
  const relayed: Relayed[] = [];
  const cells = new Map<number, number>();
  for (const [chunk, tries] of history.missed) {
    const wish = wishOf(chunk) ?? (tries.at(-1)?.array.isRelayed && standingWish(tracked, chunk));
    if (wish === 'skip') cells.set(chunk, toCell('skipped'));
    let failure: Relayed['failure'];
    let last = tracked.lastOf(chunk);
    const seen = history.replaced.get(chunk);
    if (last && isLive(last) && seen) {
      const wasWithdrawn = (tries[0]?.attempt.number ?? 0) <= last.number && wasTakenBack(seen.report);
      const ended = wasWithdrawn ? { ...last, ...outcome('waiting'), watch: null } : settled(last, seen, tracked.run);
      attempts.push(changing(last, () => ended));
      last = ended;
      failure = { attempt: ended, array: seen.array };
    }
    const first = last ? last.number + (isWithdrawn(last) ? 0 : 1) : 1;
    for (const [i, one] of tries.entries()) {
      const attempt = { ...one.attempt, number: first + i };
      const isOver = i < tries.length - 1 || one.report?.marked;
      const added = isOver ? settled(attempt, one, tracked.run) : unsettled(attempt, wish);
      addedAttempts.push(added);
      if (one.array.isRelayed) relayed.push({ attempt: added, array: one.array, failure });
      failure = { attempt: added, array: one.array };
    }
  }
  return { addedArrays: history.arrays, attempts, addedAttempts, cells, ...effectsOfRelay(tracked, relayed) };
}
