import type { ChunkView } from '@/server/model/api/views';
import { textWidth } from '../../ui/textWidth';
import type { Column } from './columns';

const padding = 16;
const arrowWidth = 16;
const maxTitleWidth = 200;
const maxAsideWidth = 170;

/** The rest of the table's width is for what scrolls. */
const roomToPin = (room: number) => Math.min(0.7 * room, room - 200);

/** Columns as wide as their cells. Those that name a chunk stay at `left` while the table scrolls, as far as they have room. */
export function fitColumns(all: Column[], rows: readonly ChunkView[], room: number) {
  const most = Math.max(12, Math.min(50, Math.floor(room / 20)));
  let pinned = 0;
  const columns = all.map((column) => {
    const cells = column.fit(rows, most);
    const titleWidth = Math.min(maxTitleWidth, textWidth([column.title], 12)) + arrowWidth;
    const width = padding + Math.max(cells.width, titleWidth);
    const left = column.isName && pinned + width <= roomToPin(room) ? pinned : undefined;
    if (left !== undefined) pinned += width;
    return { ...column, ...cells, width, left };
  });
  // The paths in a sample sheet would push the figures off the screen.
  const goesLast = ({ isName, width }: (typeof columns)[number]) => Number(isName === false && width > maxAsideWidth);
  const edge = columns.findLast(({ left }) => left !== undefined);
  const ordered = columns.toSorted((a, b) => goesLast(a) - goesLast(b));
  return { columns: ordered.map((column) => ({ ...column, isEdge: column === edge })), pinned };
}

export type FittedColumn = ReturnType<typeof fitColumns>['columns'][number];
