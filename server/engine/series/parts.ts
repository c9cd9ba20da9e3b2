/** Which of a chunk's tries make one series. */
import { stateOfCell } from '../../model/attempt/states';
import { groupBy } from '../../model/lists';
import { changedInVersion } from '../../model/run/run';
import type { BegunTry, StoredPart } from '../../store/series';
import type { TrackedRun } from '../runs/tracked-run';

/** What one try gave under one name. */
export interface Part extends StoredPart {
  attempt: number;
  /** The steps of the earlier tries that it goes on from. */
  stepsBefore: number;
  /** No later try has begun anew, and its work still counts. */
  isCurrent: boolean;
}

/** With `retry.continue`, programs keep a checkpoint in `$CHUNK_WORK`. Other inputs or values get another folder. */
function goesOn({ run, arrays }: TrackedRun, earlier: BegunTry, later: BegunTry): boolean {
  if (!run.spec.retry.continue || earlier.state === 'done' || earlier.redone) return false;
  const hasNewValues = ({ array, chunk }: BegunTry) =>
    (arrays.get(array)?.version ?? 0) >= changedInVersion(run.spec, chunk);
  return earlier.inputs === later.inputs && hasNewValues(earlier) === hasNewValues(later);
}

function ofOneChunk(tracked: TrackedRun, tries: readonly BegunTry[], stored: readonly StoredPart[]): Part[] {
  const parts: Part[] = [];
  const steps = new Map<string, number>();
  let firstCurrent = 0;
  for (const [i, one] of tries.entries()) {
    const earlier = tries[i - 1];
    if (earlier && !goesOn(tracked, earlier, one)) {
      steps.clear();
      firstCurrent = parts.length;
    }
    for (const part of stored.filter(({ array }) => array === one.array)) {
      const stepsBefore = steps.get(part.name) ?? 0;
      parts.push({ ...part, attempt: one.number, stepsBefore, isCurrent: false });
      steps.set(part.name, stepsBefore + part.count);
    }
  }
  const last = tries.at(-1);
  const counts = last && (!last.redone || stateOfCell(tracked.cellOf(last.chunk)) === 'skipped');
  return parts.map((part, i) => (counts && i >= firstCurrent ? { ...part, isCurrent: true } : part));
}

/** By chunk, and oldest first. Without a name, of all. */
export function partsOf(tracked: TrackedRun, chunks: readonly number[], name?: string): Part[] {
  const { series } = tracked.store;
  const stored = groupBy(series.partsOf(chunks, name), ({ chunk }) => chunk);
  const tries = groupBy(series.triesOf([...stored.keys()]), ({ chunk }) => chunk);
  return [...stored].flatMap(([chunk, own]) => ofOneChunk(tracked, tries.get(chunk) ?? [], own));
}
