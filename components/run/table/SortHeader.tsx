import { ArrowDown, ArrowUp } from 'lucide-react';
import type { ChunkQuery } from '../../data/details';
import type { FittedColumn } from './fit';

export type Sorting = Pick<ChunkQuery, 'sort' | 'order'>;

interface Props {
  column: Pick<FittedColumn, 'key' | 'title' | 'width' | 'isFigure' | 'left' | 'isEdge'>;
  sorting: Sorting;
  onSort: (sorting: Sorting) => void;
}

const orders = {
  asc: { name: 'ascending', Arrow: ArrowUp, opposite: 'desc' },
  desc: { name: 'descending', Arrow: ArrowDown, opposite: 'asc' },
} as const;

/** The classes of a cell that stays at `left`. Its row gives it a ground, which hides what scrolls beneath. */
export const pinning = ({ left, isEdge }: Pick<FittedColumn, 'left' | 'isEdge'>) =>
  left === undefined ? '' : `sticky z-1 bg-inherit ${isEdge ? 'shadow-[inset_-1px_0_var(--color-line)]' : ''}`;

export function SortHeader({ column: { key, title, width, isFigure, left, isEdge }, sorting, onSort }: Props) {
  const order = sorting.sort === key ? orders[sorting.order] : null;
  return (
    <th scope="col" aria-sort={order?.name} className={pinning({ left, isEdge })} style={{ width, left }}>
      <button
        type="button"
        title={`Sort by ${title}`}
        // Of a figure, the largest is the one worth seeing first.
        onClick={() => onSort({ sort: key, order: order?.opposite ?? (isFigure ? 'desc' : 'asc') })}
        className={`flex h-8 w-full items-center gap-1 px-2 text-xs -outline-offset-2 hover:text-ink ${isFigure ? 'flex-row-reverse' : ''} ${order ? '' : 'text-muted'}`}
      >
        <span className="truncate">{title}</span>
        {order && <order.Arrow aria-hidden size={12} className="shrink-0" />}
      </button>
    </th>
  );
}
