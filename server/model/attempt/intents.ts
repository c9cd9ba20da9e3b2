/** What kill, hold and resume store for a chunk. The loop then carries it out on the cluster. */
import { hasEnded, type LiveAttempt, outcome, type Stop, watching } from './attempt';
import { isBlocked, judge } from './judge';
import type { Action, ChunkState, Rest } from './states';

export type UserAction = Action | 'skip';

/** The state that each gives a chunk that has no job. */
export const restingState = {
  kill: 'killed',
  hold: 'held',
  resume: 'waiting',
  skip: 'skipped',
} as const satisfies Record<UserAction, ChunkState>;

export const killing: Stop = {
  outcome: judge({ result: { kind: 'stopped', detail: 'It was killed from chunkwatch.' } }),
  ifUnstarted: false,
  cancel: 'due',
};

export const discarding: Stop = {
  ...killing,
  outcome: judge({
    result: { kind: 'stopped', detail: 'It was ended, since its chunk was skipped, or its inputs or values changed.' },
  }),
};

export const withdrawal = (state: 'held' | 'waiting'): Stop => ({
  outcome: outcome(state),
  ifUnstarted: true,
  cancel: 'due',
});

/** `resubmit`: a resume changes the request, so a job that the scheduler holds must be replaced, not released. */
export function applyAction(attempt: LiveAttempt, action: Action, resubmit = false): LiveAttempt {
  const { stop } = attempt.watch;
  const isOver = hasEnded(attempt.state) || attempt.redone || attempt.watch.report?.revoked === true;
  if (isOver) return watching(attempt, { next: restingState[action] });
  if (action === 'kill') return watching(attempt, { stop: killing, next: null, release: false });
  if (stop && !stop.ifUnstarted) return watching(attempt, { next: restingState[action] });
  if (action === 'hold') return watching(attempt, { stop: withdrawal('held'), next: null });
  if (stop || (resubmit && attempt.state === 'held') || isBlocked(attempt))
    return watching(attempt, { stop: withdrawal('waiting') });
  return watching(attempt, { release: true });
}

/** For `resume --unfinished`: ends a live attempt's job, and then submits its chunk again. */
export function restart(attempt: LiveAttempt): LiveAttempt {
  const hasBegun = attempt.watch.report?.revoked === false || attempt.state === 'finishing';
  if (!hasBegun) return watching(attempt, { stop: attempt.watch.stop ?? withdrawal('waiting'), next: 'waiting' });
  return watching(applyAction(attempt, 'kill'), { next: 'waiting' });
}

/** Ends a live attempt whose result would not count. Its chunk is `next` at once, whatever becomes of the job. */
export function discard(attempt: LiveAttempt, next: Rest): LiveAttempt {
  const { stop } = (hasEnded(attempt.state) || attempt.redone ? attempt : restart(attempt)).watch;
  return watching(
    { ...attempt, redone: true },
    { stop: stop === killing && !attempt.watch.stop ? discarding : stop, next, release: false },
  );
}

/** What a live attempt's chunk is to be if that attempt is discarded, going by what the user has asked of it. */
export function wantedAfter({ state, watch }: LiveAttempt): Rest {
  const heading = watch.release ? null : (watch.stop?.outcome.state ?? state);
  return watch.next ?? (heading === 'killed' || heading === 'held' ? heading : 'waiting');
}

/** The action that the cluster has yet to confirm. */
export function pendingAction({ state, watch }: LiveAttempt): Action | null {
  if (watch.release) return 'resume';
  if (!watch.stop || watch.stop.outcome.state === state) return null;
  if (watch.stop.outcome.state === 'killed') return 'kill';
  return watch.stop.outcome.state === 'held' ? 'hold' : null;
}
