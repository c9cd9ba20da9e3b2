/** Outputs that later steps need. */
import { toCell } from '../../model/attempt/states';
import { badInput } from '../../model/errors';
import { formatRanges, numbersIn } from '../../model/ranges';
import { describeChunks, flagsChoosing } from '../../model/run/names';
import { deletedRanges } from '../../model/run/outdating';
import { isFetched } from '../../model/run/run';
import type { Runs } from '../runs/registry';
import type { TrackedRun } from '../runs/tracked-run';
import { gateOf } from '../steps/gate';
import type { Whole } from '../steps/whole';

/** The runs that may still read its outputs on the cluster: its later steps, and those that were started after it. */
export function unfinishedAfter(runs: Pick<Runs, 'wholeOf' | 'followersOf'>, tracked: TrackedRun): TrackedRun[] {
  const later = [
    ...runs.wholeOf(tracked).laterOf(tracked),
    ...runs.followersOf(tracked).flatMap(({ members }) => members),
  ];
  return later.filter(({ isFinished }) => !isFinished);
}

/** Throws if a waiting chunk needs files that `collect --remove` has deleted. It would give up its result for nothing. */
export function checkInputsAreThere({ id, members }: Whole): void {
  for (const feed of members.flatMap((tracked) => gateOf(tracked)?.feeds ?? [])) {
    const { earlier, later } = feed;
    const { spec, collection } = earlier.run;
    const ranges = deletedRanges(collection, earlier.cells.length);
    if (ranges.length === 0 || !spec.outputs.some(isFetched) || later.counts.waiting === 0) continue;
    const isWaiting = (chunk: number) => later.cellOf(chunk) === toCell('waiting');
    const keys = new Set(Array.from(later.cells, (_, i) => (isWaiting(i + 1) ? feed.link.later.keyOf(i + 1) : -1)));
    const needed: number[] = [];
    for (const chunk of numbersIn(ranges)) {
      const key = feed.link.earlier.keyOf(chunk);
      if (key >= 0 && keys.has(key) && earlier.cellOf(chunk) === toCell('done')) needed.push(chunk);
    }
    if (needed.length === 0) continue;
    const chunks = formatRanges(needed);
    const choice = flagsChoosing(spec.axes, chunks);
    throw badInput(
      `${later.run.spec.name} would need the outputs of ${describeChunks(spec.axes, chunks)} of ${spec.name}, which were deleted after they were collected. Nothing was changed. To make them again: chunkwatch resume ${spec.step ? spec.name.replace(/.*(?=\/)/, id) : id} --redo${choice.length < 200 ? ` ${choice}` : ''}`,
    );
  }
}
