/** Why chunks are missing from a result, as it is now, and what can help. */
import { causeNames, causeOfCell, reachedBy, stateOfCell } from '../../model/attempt/states';
import { groupBy } from '../../model/lists';
import { formatRanges, parseChunkList } from '../../model/ranges';
import type { Gap } from '../../model/run/collection';
import type { TrackedRun } from '../runs/tracked-run';

/** By the chunks' states. */
export function explain(tracked: TrackedRun, chunks: Iterable<number>): Gap[] {
  return [...groupBy(chunks, (chunk) => tracked.cellOf(chunk))].map(([cell, group]) => {
    const state = stateOfCell(cell);
    const cause = causeOfCell(cell);
    const gap = { chunks: formatRanges(group), output: null };
    if (state === 'done') return { ...gap, why: 'is done, and has yet to be merged', remedy: 'collect' };
    const why = cause ? `has failed: ${causeNames[cause]}` : `is ${state}`;
    if (reachedBy.resume.includes(state))
      return { ...gap, why, remedy: tracked.driver.traits.can.includes('resume') ? 'rerun' : null };
    return { ...gap, why, remedy: tracked.state === 'running' ? 'wait' : null };
  });
}

/** The chunks that the last merge lacked. If that wrote nothing, those that have been done since are no gaps. */
export function presentGaps(tracked: TrackedRun): Gap[] {
  const { gaps, message } = tracked.run.collection;
  const unfinished = gaps.flatMap(({ chunks, output }) => (output === null ? chunks : [])).join();
  const byState = unfinished ? explain(tracked, parseChunkList(unfinished, tracked.cells.length)) : [];
  const canRedo = tracked.driver.traits.can.includes('redo');
  const found = gaps.flatMap(({ remedy = 'rerun', ...gap }) =>
    gap.output === null ? [] : { ...gap, remedy: remedy === 'rerun' && !canRedo ? null : remedy },
  );
  return [...byState.filter(({ remedy }) => remedy !== 'collect' || message === null), ...found];
}
