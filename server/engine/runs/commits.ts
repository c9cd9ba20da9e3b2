/** Makes several commits one transaction, also those of different runs. */
import type { Store } from '../../store/store';

interface Transaction {
  undo: (() => void)[];
  beforeEnd: Set<() => void>;
  onceUndone: Set<() => void>;
  afterwards: (() => void)[];
}

class Rehearsed<Result> extends Error {
  constructor(readonly result: Result) {
    super();
  }
}

/** Each commit changes its run in memory at once, for the next to build on. Nobody is told until all are stored. */
export class Commits {
  private open: Transaction | null = null;

  constructor(private readonly store: Pick<Store, 'transaction'>) {}

  together<Result>(work: (transaction: Transaction) => Result): Result {
    if (this.open) return work(this.open);
    const open: Transaction = { undo: [], beforeEnd: new Set(), onceUndone: new Set(), afterwards: [] };
    this.open = open;
    let result: Result;
    try {
      result = this.store.transaction(() => {
        const value = work(open);
        for (const finish of open.beforeEnd) {
          open.beforeEnd.delete(finish);
          finish();
        }
        return value;
      });
    } catch (error) {
      for (const undo of [...open.undo.reverse(), ...open.onceUndone]) undo();
      throw error;
    } finally {
      this.open = null;
    }
    for (const tell of open.afterwards) tell();
    return result;
  }

  /** Does the work, and takes all of it back. What a dry run says is thus what the real one would do. */
  rehearse<Result>(work: () => Result): Result {
    try {
      return this.together(() => {
        throw new Rehearsed(work());
      });
    } catch (error) {
      if (error instanceof Rehearsed) return error.result as Result;
      throw error;
    }
  }
}
