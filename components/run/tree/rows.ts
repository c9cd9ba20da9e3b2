import type { VaryingAxis } from '@/server/model/run/coordinates';
import { isShown } from '../filter';

/** The slowest axis is outermost, so every branch is one unbroken range of chunks. */
export interface TreeNode {
  depth: number;
  first: number;
  size: number;
}

// A node's id is one number, so that a million rows are a plain array. No run has this many varying axes.
const maxDepth = 32;

const idOf = (depth: number, first: number) => first * maxDepth + depth;

export function nodeOf(levels: VaryingAxis[], id: number): TreeNode {
  const depth = id % maxDepth;
  return { depth, first: Math.floor(id / maxDepth), size: levels[depth]?.stride ?? 1 };
}

/** The id of the branch along this axis that holds a place. */
export function idAround(levels: VaryingAxis[], axis: string | undefined, place: number): number {
  const depth = levels.findIndex((level) => level.axis.name === axis);
  return idOf(depth, place - ((place - 1) % (levels[depth]?.stride ?? 1)));
}

/** The ids of the rows on show, from the top: nodes whose parents are open, and that hold a chunk which is shown. */
export function listRows(levels: VaryingAxis[], shown: Uint8Array, open: Pick<ReadonlySet<number>, 'has'>): number[] {
  const rows: number[] = [];
  const holdsMatch = (first: number, size: number) => {
    for (let chunk = first; chunk < first + size; chunk++) if (isShown(shown, chunk)) return true;
    return false;
  };
  const list = (depth: number, start: number) => {
    const { length, stride } = levels[depth] ?? { length: 1, stride: 1 };
    for (let first = start; first < start + length * stride; first += stride) {
      if (!holdsMatch(first, stride)) continue;
      rows.push(idOf(depth, first));
      if (stride > 1 && open.has(idOf(depth, first))) list(depth + 1, first);
    }
  };
  list(0, 1);
  return rows;
}
