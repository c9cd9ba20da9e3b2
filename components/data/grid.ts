import type { Axis } from '@/server/model/run/axes';
import type { GridChange } from '@/server/model/api/messages';
import type { GridView } from '@/server/model/api/views';
import { axesOfSnapshot } from '@/server/model/run/naming';

export interface Grid {
  sequence: number;
  axes: Axis[];
  /** Chunk n is at n - 1. */
  cells: Uint8Array;
}

export function decodeGrid({ sequence, cells, ...snapshot }: GridView): Grid {
  const bytes = atob(cells);
  const decoded = new Uint8Array(bytes.length);
  for (let i = 0; i < bytes.length; i++) decoded[i] = bytes.charCodeAt(i);
  return { sequence, axes: axesOfSnapshot(snapshot), cells: decoded };
}

/** Skips the changes that the grid already includes. Null means that one was missed. */
export function applyChanges(grid: Grid, changes: GridChange[]): Grid | null {
  const fresh = changes.filter(({ sequence }) => sequence > grid.sequence);
  if (fresh.length === 0) return grid;
  const cells = grid.cells.slice();
  let sequence = grid.sequence;
  for (const change of fresh) {
    if (change.sequence !== ++sequence) return null;
    change.chunks.forEach((chunk, i) => {
      cells[chunk - 1] = change.cells[i] ?? 0;
    });
  }
  return { ...grid, sequence, cells };
}
