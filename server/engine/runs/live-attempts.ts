import { isDeepStrictEqual } from 'node:util';
import {
  type Attempt,
  blankAttempt,
  blankWatch,
  isLive,
  type LaunchedAttempt,
  type LiveAttempt,
  unmeasured,
} from '../../model/attempt/attempt';
import { type Range, toRanges } from '../../model/ranges';
import type { ArrayChunks } from '../../sources/native/run-folder';

/** A run's unsettled attempts, by chunk. Most of them wait in the queue, and share all that they have alike. */
export class LiveAttempts extends Map<number, LiveAttempt> {
  private readonly intending = new Map<number, LiveAttempt>();
  private readonly reported = new Map<number, LiveAttempt>();
  /** By array. Its ranges are kept until one of them reports, so that a look costs nothing for each. */
  private readonly silent = new Map<number, { chunks: Set<number>; ranges: Range[] | null }>();
  private lastWaiting: LiveAttempt | undefined;

  note(attempt: Attempt): void {
    if (attempt.kind !== 'launched') return;
    const { chunk, watch } = attempt;
    this.noteSilence(this.get(chunk), attempt);
    const kept = isLive(attempt) ? this.lean(attempt) : null;
    const keepIn = (attempts: Map<number, LiveAttempt>, belongs: boolean) =>
      kept && belongs ? attempts.set(chunk, kept) : attempts.delete(chunk);
    keepIn(this, true);
    keepIn(this.intending, Boolean(watch?.stop || watch?.release || watch?.next));
    keepIn(this.reported, Boolean(watch?.report));
  }

  /** Those of which something is wanted: a stop, a release or a further try. */
  withIntents(): LiveAttempt[] {
    return [...this.intending.values()];
  }

  withReports(): LiveAttempt[] {
    return [...this.reported.values()];
  }

  withoutReports(): ArrayChunks[] {
    return [...this.silent].map(([array, own]) => ({ array, chunks: (own.ranges ??= toRanges([...own.chunks])) }));
  }

  some(holds: (attempt: LiveAttempt) => boolean): boolean {
    for (const attempt of this.values()) if (holds(attempt)) return true;
    return false;
  }

  filter(holds: (attempt: LiveAttempt) => boolean): LiveAttempt[] {
    const found: LiveAttempt[] = [];
    for (const attempt of this.values()) if (holds(attempt)) found.push(attempt);
    return found;
  }

  private noteSilence(before: LaunchedAttempt | undefined, after: LaunchedAttempt): void {
    const [was, is] = [before, after].map((one) => (one?.watch?.report === null ? one.array : undefined));
    if (was === is) return;
    for (const array of [was, is].filter((one) => one !== undefined)) {
      const chunks = this.silent.get(array)?.chunks ?? new Set();
      chunks[array === is ? 'add' : 'delete'](after.chunk);
      if (chunks.size > 0) this.silent.set(array, { chunks, ranges: null });
      else this.silent.delete(array);
    }
  }

  /** Copied into literals: V8 gives an object that was made by spreading a layout of its own, at thrice the size. */
  private lean(attempt: LiveAttempt): LiveAttempt {
    const copy = Object.assign(blankAttempt(), attempt, { watch: Object.assign(blankWatch(), attempt.watch) });
    if (attempt.startedAt !== null || attempt.watch.report) return copy;
    const last = this.lastWaiting;
    if (last && isDeepStrictEqual(last.watch, copy.watch)) copy.watch = last.watch;
    return (this.lastWaiting = Object.assign(copy, unmeasured));
  }
}
