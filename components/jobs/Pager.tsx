import { ChevronLeft, ChevronRight, ChevronsLeft, ChevronsRight } from 'lucide-react';
import { IconButton } from '../ui/Button';
import { formatCount } from '../ui/format';

interface Props {
  /** In the plural. */
  what: string;
  page: { offset: number; total: number };
  size: number;
  onTurn: (offset: number) => void;
}

export function Pager({ what, page: { offset, total }, size, onTurn }: Props) {
  const end = Math.min(total, offset + size);
  const last = size * Math.floor((total - 1) / size);
  const isFirst = offset === 0;
  const isLast = end === total;
  return (
    <div role="group" aria-label={`Pages of ${what}`} className="flex items-center">
      <span className="caption mr-2 tabular-nums">
        {formatCount(offset + 1)}–{formatCount(end)} of {formatCount(total)} {what}
      </span>
      <IconButton icon={ChevronsLeft} label="First page" disabled={isFirst} onClick={() => onTurn(0)} />
      <IconButton
        icon={ChevronLeft}
        label="Previous page"
        disabled={isFirst}
        onClick={() => onTurn(Math.max(0, offset - size))}
      />
      <IconButton icon={ChevronRight} label="Next page" disabled={isLast} onClick={() => onTurn(end)} />
      <IconButton icon={ChevronsRight} label="Last page" disabled={isLast} onClick={() => onTurn(last)} />
    </div>
  );
}
