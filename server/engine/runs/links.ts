/** What a run knows of the other steps of its whole. `steps/gate.ts` implements it. */
import type { Attempt, LiveAttempt } from '../../model/attempt/attempt';
import type { RunState } from '../../model/attempt/states';

/** A commit that has just been applied. */
export interface Applied {
  chunks: readonly number[];
  /** In the order of `chunks`. */
  cellsBefore: Uint8Array;
  /** Of the chunks whose attempts changed. */
  liveBefore: ReadonlyMap<number, LiveAttempt | undefined>;
  attempts: readonly { before: Attempt | undefined; after: Attempt }[];
}

export interface Links {
  /** The waiting chunks that could be submitted now. */
  readonly readyCount: number;
  readyChunks(): Iterable<number>;
  /** Of all that the other waiting chunks wait for. */
  readonly awaitedState: RunState;
  /** Commits what follows for the later steps, within the same transaction. */
  follow(applied: Applied): void;
}
