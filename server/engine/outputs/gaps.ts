/** Why chunks are missing from a result, as it is now, and what can help. */
import { causeNames, causeOfCell, reachedBy, stateOfCell, toCell } from '../../model/attempt/states';
import { groupBy } from '../../model/lists';
import { formatRanges, numbersIn, parseChunkList, toRanges } from '../../model/ranges';
import type { Gap } from '../../model/run/collection';
import { isSkipped } from '../../model/steps/readiness';
import type { TrackedRun } from '../runs/tracked-run';

export const skippedChunks = ({ cells, counts }: TrackedRun) =>
  toRanges(counts.skipped > 0 ? Array.from(cells).flatMap((cell, i) => (isSkipped(cell) ? i + 1 : [])) : []);

/** By the chunks' states. */
export function explain(tracked: TrackedRun, chunks: Iterable<number>): Gap[] {
  return [...groupBy(chunks, (chunk) => tracked.cellOf(chunk))].map(([cell, group]) => {
    const state = stateOfCell(cell);
    const cause = causeOfCell(cell);
    const gap = { chunks: formatRanges(group), output: null };
    if (state === 'done') return { ...gap, why: 'is done, and has yet to be merged', remedy: 'collect' };
    const why = cause ? `has failed: ${causeNames[cause]}` : `is ${state}`;
    if (state === 'skipped') return { ...gap, why, remedy: null };
    if (reachedBy.resume.includes(state))
      return { ...gap, why, remedy: tracked.driver.traits.can.includes('resume') ? 'rerun' : null };
    return { ...gap, why, remedy: tracked.state === 'running' ? 'wait' : null };
  });
}

/** The chunks that the last merge or a result lacks. One that has been done since is a gap only in a result. */
export function presentGaps(tracked: TrackedRun): Gap[] {
  const { gaps, message, results, request, mergedAt } = tracked.run.collection;
  const chunksOf = (lists: string[]) => (lists.length > 0 ? parseChunkList(lists.join(), tracked.cells.length) : []);
  const faulty = new Set(chunksOf(gaps.flatMap(({ chunks, output }) => (output === null ? [] : chunks))));
  const unfinished = chunksOf(gaps.flatMap(({ chunks, output }) => (output === null ? chunks : []))).filter(
    (chunk) => message === null || tracked.cellOf(chunk) !== toCell('done'),
  );
  const lacking = request ? [] : chunksOf(results.flatMap(({ lacks }) => lacks ?? []));
  const skipped = !request && (mergedAt !== null || message !== null) ? numbersIn(skippedChunks(tracked)) : [];
  const byState = explain(
    tracked,
    new Set([...unfinished, ...skipped, ...lacking.filter((chunk) => !faulty.has(chunk))]),
  );
  const canRedo = tracked.driver.traits.can.includes('redo');
  const found = gaps.flatMap(({ remedy = 'rerun', ...gap }) =>
    gap.output === null ? [] : { ...gap, remedy: remedy === 'rerun' && !canRedo ? null : remedy },
  );
  return [...byState, ...found];
}
