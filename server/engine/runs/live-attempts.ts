import {
  type Attempt,
  blankAttempt,
  blankWatch,
  isLive,
  type LiveAttempt,
  unmeasured,
} from '../../model/attempt/attempt';
import { isSame } from '../../model/objects';
import { type Range, toRanges } from '../../model/ranges';
import type { ArrayChunks } from '../../sources/native/run-folder';

/** Of one array, the attempts that have not reported. */
interface Silent {
  /** By chunk. */
  tasks: Map<number, number>;
  /** Kept until one of them reports, so that a look costs nothing for each. */
  ranges: Range[] | null;
}

const hasIntent = ({ watch }: LiveAttempt) => Boolean(watch.stop || watch.release || watch.next);

/**
 * A run's unsettled attempts, by chunk. Most of them wait in the queue, and differ only in their chunk and task. One
 * object then stands for all of those, and each is made from it when it is asked for.
 */
export class LiveAttempts {
  failedCount = 0;
  private readonly kept = new Map<number, LiveAttempt>();
  private readonly intending = new Map<number, LiveAttempt>();
  private readonly reported = new Map<number, LiveAttempt>();
  /** By array. */
  private readonly silent = new Map<number, Silent>();
  private lastWaiting: LiveAttempt | undefined;

  get size(): number {
    return this.kept.size;
  }

  has(chunk: number): boolean {
    return this.kept.has(chunk);
  }

  get(chunk: number): LiveAttempt | undefined {
    const kept = this.kept.get(chunk);
    return kept && this.attemptAt(chunk, kept);
  }

  note(attempt: Attempt): void {
    if (attempt.kind !== 'launched') return;
    const { chunk } = attempt;
    const before = this.kept.get(chunk);
    const kept = isLive(attempt) ? this.toKeep(attempt) : undefined;
    this.noteSilence(attempt, before, kept);
    this.failedCount += Number(kept?.state === 'failed') - Number(before?.state === 'failed');
    const keepIn = (attempts: Map<number, LiveAttempt>, belongs: unknown) =>
      kept && belongs ? attempts.set(chunk, kept) : attempts.delete(chunk);
    keepIn(this.kept, true);
    keepIn(this.intending, kept && hasIntent(kept));
    keepIn(this.reported, kept?.watch.report);
  }

  *values(): Generator<LiveAttempt, void> {
    for (const [chunk, kept] of this.kept) yield this.attemptAt(chunk, kept);
  }

  ofArray(array: number): LiveAttempt[] {
    const found = Array.from(this.silent.get(array)?.tasks.keys() ?? [], (chunk) => this.get(chunk) as LiveAttempt);
    for (const attempt of this.reported.values()) if (attempt.array === array) found.push(attempt);
    return found;
  }

  /** Those of which something is wanted: a stop, a release or a further try. */
  withIntents(): LiveAttempt[] {
    return [...this.intending.values()];
  }

  withReports(): LiveAttempt[] {
    return [...this.reported.values()];
  }

  withoutReports(): ArrayChunks[] {
    return [...this.silent].map(([array, own]) => ({ array, chunks: (own.ranges ??= toRanges(own.tasks.keys())) }));
  }

  some(holds: (attempt: LiveAttempt) => boolean): boolean {
    for (const attempt of this.values()) if (holds(attempt)) return true;
    return false;
  }

  filter(holds: (attempt: LiveAttempt) => boolean): LiveAttempt[] {
    const found: LiveAttempt[] = [];
    this.kept.forEach((kept, chunk) => {
      const attempt = this.attemptAt(chunk, kept);
      if (holds(attempt)) found.push(attempt);
    });
    return found;
  }

  private attemptAt(chunk: number, kept: LiveAttempt): LiveAttempt {
    if (kept.chunk === chunk) return kept;
    return { ...kept, chunk, task: this.silent.get(kept.array)?.tasks.get(chunk) as number };
  }

  private noteSilence({ chunk, task }: Pick<LiveAttempt, 'chunk' | 'task'>, before?: LiveAttempt, after?: LiveAttempt) {
    const arrayOf = (one: LiveAttempt | undefined) => (one?.watch.report === null ? one.array : undefined);
    const [was, is] = [arrayOf(before), arrayOf(after)];
    const left = was !== undefined && was !== is && this.silent.get(was);
    if (left) {
      left.tasks.delete(chunk);
      left.ranges = null;
      if (left.tasks.size === 0) this.silent.delete(was);
    }
    if (is === undefined) return;
    const own = this.silent.get(is) ?? { tasks: new Map(), ranges: null };
    own.tasks.set(chunk, task);
    if (was !== is) own.ranges = null;
    this.silent.set(is, own);
  }

  /** What it gives may be another chunk's attempt, which then stands for this one. */
  private toKeep(attempt: LiveAttempt): LiveAttempt {
    // Copied into literals: V8 may give an object that was made by spreading a layout of its own, at thrice the size.
    const own = Object.assign(blankAttempt(), attempt, { watch: Object.assign(blankWatch(), attempt.watch) });
    if (attempt.startedAt !== null || attempt.watch.report || hasIntent(attempt)) return own;
    const last = this.lastWaiting;
    if (last && isSame(last.watch, own.watch)) own.watch = last.watch;
    // One with this chunk's number would be taken for its own, though it may have another task.
    if (last && last.chunk !== own.chunk && isSame({ ...last, chunk: own.chunk, task: own.task }, own)) return last;
    return (this.lastWaiting = Object.assign(own, unmeasured));
  }
}
