/** One link between two steps, with how many inputs each group of later chunks still waits for. */
import { type Link, linkOf } from '../../model/steps/link';
import { isSettledInput, isSkipped } from '../../model/steps/readiness';
import type { TrackedRun } from '../runs/tracked-run';
import { ChunkSet } from './chunk-set';

interface Counters {
  get(key: number): number;
  set(key: number, count: number): void;
}

/** Most links are one to one, and a bit for each group is then enough. */
function countersFor(keys: number, largestGroup: number): Counters {
  if (largestGroup > 1) {
    const counts = new Uint32Array(keys);
    return { get: (key) => counts[key] ?? 0, set: (key, count) => void (counts[key] = count) };
  }
  const bits = new ChunkSet(keys);
  return { get: (key) => Number(bits.has(key)), set: (key, count) => bits.set(key, count > 0) };
}

export class Feed {
  readonly link: Link;
  private readonly pending: Counters;

  constructor(
    readonly earlier: TrackedRun,
    readonly later: TrackedRun,
  ) {
    this.link = linkOf(earlier.run.spec, later.run.spec);
    const keys = Int32Array.from(earlier.cells, (_, i) => this.link.earlier.keyOf(i + 1));
    const sizes = new Uint32Array(this.link.keys);
    for (const key of keys) if (key >= 0) sizes[key] = (sizes[key] ?? 0) + 1;
    this.pending = countersFor(
      this.link.keys,
      sizes.reduce((a, b) => Math.max(a, b)),
    );
    for (const [i, key] of keys.entries())
      if (key >= 0 && !isSettledInput(earlier.cellOf(i + 1), earlier.live.has(i + 1))) this.count(key, 1);
  }

  /** Gives whether that opened or closed the group. */
  count(key: number, change: 1 | -1): boolean {
    const before = this.pending.get(key);
    this.pending.set(key, before + change);
    return before === 0 || before + change === 0;
  }

  isOpenFor(chunk: number): boolean {
    return this.pending.get(this.link.later.keyOf(chunk)) === 0;
  }

  /** In their order, with the skipped ones. */
  inputsOf(chunk: number): Iterable<number> {
    return this.link.earlier.chunksAt(this.link.later.keyOf(chunk));
  }

  usersOf(earlierChunk: number): Iterable<number> {
    const key = this.link.earlier.keyOf(earlierChunk);
    return key < 0 ? [] : this.link.later.chunksAt(key);
  }

  /** Gives a test of whether all of a chunk's inputs are skipped. It holds until the earlier step changes. */
  emptiness(): (chunk: number) => boolean {
    const { earlier, link } = this;
    if (earlier.counts.skipped === 0 && !link.unmatched) return () => false;
    const known = new Map<number, boolean>();
    const isEmpty = (key: number) => {
      for (const input of link.earlier.chunksAt(key)) if (!isSkipped(earlier.cellOf(input))) return false;
      return true;
    };
    return (chunk) => {
      const key = link.later.keyOf(chunk);
      if (this.pending.get(key) !== 0) return false;
      if (!known.has(key)) known.set(key, isEmpty(key));
      return known.get(key) === true;
    };
  }
}
