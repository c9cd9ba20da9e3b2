import { type Attempt, isLive, secondsRun } from '../attempt/attempt';
import type { Tally } from '../run/run';
import type { Summary } from '../api/profile-views';

/** Adds an attempt to the sums, or with -1 takes it out. The `unfetched` outputs stay on the cluster. */
export function tallied(tally: Tally, attempt: Attempt, sign: 1 | -1, unfetched: readonly string[] = []): Tally {
  const next = { ...tally, peakBytes: Math.max(tally.peakBytes ?? 0, attempt.peakBytes ?? 0) || null };
  if (attempt.kind === 'adopted') {
    const at = attempt.submittedAt ?? attempt.startedAt;
    if (at !== null) next.firstAt = Math.min(at, tally.firstAt ?? at);
    if (attempt.info.memoryBytes) next.askedBytes = Math.max(attempt.info.memoryBytes, tally.askedBytes ?? 0);
  }
  if (attempt.state !== 'done' || attempt.redone) return next;
  const seconds = secondsRun(attempt);
  if (seconds !== null) {
    next.timed += sign;
    next.longestSeconds = Math.max(next.longestSeconds, seconds);
    next.seconds += sign * seconds;
  }
  if (attempt.fetched) {
    next.fetched += sign;
    next.fetchedBytes +=
      sign * attempt.outputs.reduce((sum, { name, bytes }) => sum + (unfetched.includes(name) ? 0 : bytes), 0);
  } else if (!isLive(attempt) && attempt.outputs.length > 0) next.unfetched += sign;
  return next;
}

export const round = (value: number) => Number(value.toFixed(3));

/** Metrics may be of any size. */
const fine = (value: number) => Number(Math.abs(value) < 1 ? value.toPrecision(4) : value.toFixed(3));

export function summarise(values: ArrayLike<number>): Summary {
  const sorted = Float64Array.from(values).sort();
  const quantile = (share: number) => {
    const position = share * (sorted.length - 1);
    const below = sorted[Math.floor(position)] ?? 0;
    return fine(below + (position % 1) * ((sorted[Math.ceil(position)] ?? 0) - below));
  };
  return {
    count: sorted.length,
    min: quantile(0),
    mean: fine(sorted.reduce((sum, value) => sum + value, 0) / sorted.length),
    median: quantile(0.5),
    p95: quantile(0.95),
    max: quantile(1),
  };
}
