import { ChevronRight } from 'lucide-react';
import { useMemo } from 'react';
import { formatRanges } from '@/server/model/ranges';
import { causeOfCell, countCells, mostUrgent, stateOfCell, describeCounts } from '@/server/model/attempt/states';
import { spreadOf } from '@/server/model/run/sparse';
import { Actions } from '../../actions/Actions';
import { StateBar } from '../../states/StateBar';
import { StateIcon } from '../../states/StateIcon';
import { describeState } from '../../states/StateLabel';
import { openChunk } from '../address';
import { chunksPassing, passes } from '../filter';
import { type RunScope, targetOf } from '../scope';
import type { TreeNode } from './rows';

const rowButton = 'flex h-full min-w-0 flex-1 items-center gap-2 rounded-md pl-1 text-left -outline-offset-2';

interface BranchProps {
  scope: RunScope;
  node: TreeNode;
  /** One for each place of the grid. */
  cells: Uint8Array;
  name: string;
  isOpen: boolean;
  onToggle: () => void;
}

/** Under a filter, a branch counts and acts on only the chunks that it shows. */
export function Branch({
  scope: { run, grid, filter },
  node: { first, size },
  cells: all,
  name,
  isOpen,
  onToggle,
}: BranchProps) {
  const { counts, only } = useMemo(() => {
    const cells = all.subarray(first - 1, first - 1 + size);
    const spread = spreadOf(grid.axes);
    return {
      counts: countCells(cells.filter((cell) => passes(filter, cell))),
      only: () => formatRanges(chunksPassing(filter, cells).map((place) => spread.chunkAt(place + first - 1))),
    };
  }, [all, grid.axes, filter, first, size]);
  const state = mostUrgent(counts);
  return (
    <>
      <button type="button" aria-expanded={isOpen} onClick={onToggle} className={rowButton}>
        <ChevronRight aria-hidden size={14} className={`shrink-0 text-muted ${isOpen ? 'rotate-90' : ''}`} />
        <StateIcon state={state} label={state} />
        <span className="truncate font-medium @xl:min-w-24">{name}</span>
        <span className="caption hidden flex-1 truncate @md:inline">{describeCounts(counts)}</span>
      </button>
      <div className="hidden w-24 shrink-0 @2xl:block @4xl:w-56">
        <StateBar counts={counts} thin />
      </div>
      <div className="flex shrink-0 justify-end @2xl:w-40">
        <Actions label={`Actions on ${name}`} target={{ run, counts, only }} small />
      </div>
    </>
  );
}

export function Leaf({ scope, chunk, name }: { scope: RunScope; chunk: number; name: string }) {
  const cell = scope.grid.cells[chunk - 1] ?? 0;
  const state = stateOfCell(cell);
  return (
    <>
      <button
        type="button"
        aria-current={scope.opened === chunk}
        onClick={() => openChunk(chunk)}
        className={rowButton}
      >
        <span className="w-3.5 shrink-0" />
        <StateIcon state={state} />
        <span className="truncate @xl:min-w-24">{name}</span>
        <span className={`truncate text-xs ${state === 'failed' ? 'text-danger' : 'text-muted'}`}>
          {describeState(state, causeOfCell(cell))}
        </span>
      </button>
      <Actions label={`Actions on ${name}`} target={targetOf(scope, [chunk])} small />
    </>
  );
}
