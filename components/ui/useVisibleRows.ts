import { type UIEvent, useRef, useState } from 'react';
import { useViewHeight } from './useViewHeight';

export const rowHeight = 32;

const spareRows = 10;
// Firefox lays out nothing taller than 17 million pixels, so longer lists scroll faster than their rows.
export const maxScrollHeight = 15_000_000;

/** The rows of a long list that are worth rendering, and the empty space above and below them. */
export function useVisibleRows(count: number) {
  const listHeight = useViewHeight();
  const ref = useRef<HTMLDivElement>(null);
  const [scrollTop, setScrollTop] = useState(0);
  const height = Math.min(count * rowHeight, maxScrollHeight);
  const scrollable = Math.max(1, height - listHeight);
  const top = Math.min(scrollTop, scrollable);
  const topRow = (top / scrollable) * Math.max(0, count - listHeight / rowHeight);
  const first = Math.max(0, Math.floor(topRow) - spareRows);
  const last = Math.min(count - 1, Math.ceil(topRow + listHeight / rowHeight) + spareRows);
  const above = Math.max(0, Math.round(top - (topRow - first) * rowHeight));
  const rows = Array.from({ length: last - first + 1 }, (_, i) => first + i);
  return {
    rows,
    above,
    below: Math.max(0, height - above - rows.length * rowHeight),
    /** Scrolls a row that is out of view to the middle. A table's head takes the place of one. */
    reveal: (row: number) => {
      const inView = listHeight / rowHeight;
      if (row >= topRow && row + 2 <= topRow + inView) return;
      ref.current?.scrollTo({ top: ((row - inView / 2) / Math.max(1, count - inView)) * scrollable });
    },
    scroller: {
      ref,
      style: { maxHeight: listHeight, overflow: 'auto', overflowAnchor: 'none' } as const,
      onScroll: (event: UIEvent) => setScrollTop(event.currentTarget.scrollTop),
    },
  };
}
