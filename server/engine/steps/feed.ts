/** One link between two steps, with how many inputs each group of later chunks still waits for. */
import { type Link, linkOf } from '../../model/steps/link';
import { isSettledInput, isSkipped } from '../../model/steps/readiness';
import type { TrackedRun } from '../runs/tracked-run';

export class Feed {
  readonly link: Link;
  /** By key. Most links are one to one, where a byte is enough. */
  private readonly pending: Uint8Array | Uint32Array;

  constructor(
    readonly earlier: TrackedRun,
    readonly later: TrackedRun,
  ) {
    this.link = linkOf(earlier.run.spec, later.run.spec);
    const pending = new Uint32Array(this.link.keys);
    const sizes = new Uint32Array(this.link.keys);
    for (const [i, cell] of earlier.cells.entries()) {
      const key = this.link.earlier.keyOf(i + 1);
      if (key < 0) continue;
      sizes[key] = (sizes[key] ?? 0) + 1;
      if (!isSettledInput(cell, earlier.live.has(i + 1))) pending[key] = (pending[key] ?? 0) + 1;
    }
    this.pending = sizes.every((size) => size < 256) ? Uint8Array.from(pending) : pending;
  }

  /** Gives whether that opened or closed the group. */
  count(key: number, change: 1 | -1): boolean {
    const before = this.pending[key] ?? 0;
    this.pending[key] = before + change;
    return before === 0 || before + change === 0;
  }

  isOpenFor(chunk: number): boolean {
    return this.pending[this.link.later.keyOf(chunk)] === 0;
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
      if (this.pending[key] !== 0) return false;
      if (!known.has(key)) known.set(key, isEmpty(key));
      return known.get(key) === true;
    };
  }
}
