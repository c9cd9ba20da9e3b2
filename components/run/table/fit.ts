import type { ChunkView } from '@/server/model/api/views';
import { textWidth } from '../../ui/textWidth';
import type { Column } from './columns';

const padding = 16;
const arrowWidth = 16;
const maxTitleWidth = 200;
/** Of the table's width. The rest is for what scrolls. */
const pinnedShare = 0.65;

/** Columns as wide as their cells. Those that name a chunk stay at `left` while the table scrolls, as far as they have room. */
export function fitColumns(columns: Column[], rows: readonly ChunkView[], room: number) {
  const most = Math.max(12, Math.min(50, Math.floor(room / 20)));
  let pinned = 0;
  return columns.map((column) => {
    const cells = column.fit(rows, most);
    const titleWidth = Math.min(maxTitleWidth, textWidth([column.title], 12)) + arrowWidth;
    const width = padding + Math.max(cells.width, titleWidth);
    const left = column.isName && pinned + width <= pinnedShare * room ? pinned : undefined;
    if (left !== undefined) pinned += width;
    return { ...column, ...cells, width, left };
  });
}

export type FittedColumn = ReturnType<typeof fitColumns>[number];
