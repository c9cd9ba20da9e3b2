/** What a change to a run means for its merged results and their gaps. */
import { formatRanges, numbersIn, parseChunkList, type Range, toRanges, without } from '../ranges';
import type { Collection } from './collection';

/** What a merge found in a chunk's file is kept only while it may still be true. The chunk stays a gap. */
function standingGaps({ gaps }: Collection, replaced: readonly Range[], total: number): Collection['gaps'] {
  return gaps.flatMap((gap) => {
    if (gap.output === null) return gap;
    const all = toRanges(parseChunkList(gap.chunks, total));
    // Whether a chunk fits depends on the others, and on the run file.
    const standing = gap.remedy === 'change' ? [] : without(all, replaced);
    return [
      { ...gap, chunks: formatRanges(numbersIn(standing)) },
      { ...gap, output: null, chunks: formatRanges(numbersIn(without(all, standing))) },
    ].filter(({ chunks }) => chunks !== '');
  });
}

/** After the run file's outputs were corrected, or these chunks lost the outputs that they had. */
export function outdated(collection: Collection, replaced: readonly Range[], total: number): Collection {
  return {
    ...collection,
    results: collection.results.map((result) => ({ ...result, isOutdated: true })),
    gaps: standingGaps(collection, replaced, total),
    message: collection.gaps.length > 0 ? collection.message : null,
  };
}

/** The done chunks whose own files were deleted after a merge. */
export const deletedRanges = ({ removed, deletedChunks = [] }: Collection, total: number): Range[] =>
  removed ? [[1, total]] : deletedChunks;

/** A merged result no longer stands for a run that has other chunks than went into it. */
export function withOtherChunks(collection: Collection, replaced: readonly Range[], total: number): Collection {
  const deleted = without(deletedRanges(collection, total), replaced);
  return {
    ...outdated(collection, replaced, total),
    mergedAt: null,
    removed: false,
    deletedChunks: deleted.length > 0 ? deleted : undefined,
  };
}
