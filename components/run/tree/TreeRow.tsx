import { ChevronRight } from 'lucide-react';
import { useMemo } from 'react';
import type { RunView } from '@/server/model/api/views';
import {
  type Counts,
  causeOfCell,
  countStates,
  mostUrgent,
  noCounts,
  stateOfCell,
  describeCounts,
} from '@/server/model/attempt/states';
import { hole, spreadOf } from '@/server/model/run/sparse';
import { Actions } from '../../actions/Actions';
import type { Target } from '../../actions/useAction';
import { StateBar } from '../../states/StateBar';
import { StateIcon } from '../../states/StateIcon';
import { describeState } from '../../states/StateLabel';
import { titleOf } from '../../steps/members';
import { openChunk } from '../address';
import { chunksShown } from '../filter';
import { type RunScope, targetOf, chunksAmong } from '../scope';
import type { TreeNode } from './rows';

const rowButton = 'flex h-full min-w-0 flex-1 items-center gap-2 rounded-md pl-1 text-left -outline-offset-2';

interface Fold {
  isOpen: boolean;
  onToggle: () => void;
}

function Summary({ name, counts, target, isOpen, onToggle }: Fold & { name: string; counts: Counts; target?: Target }) {
  const state = mostUrgent(counts);
  return (
    <>
      <button type="button" aria-expanded={isOpen} onClick={onToggle} className={rowButton}>
        <ChevronRight aria-hidden size={14} className={`shrink-0 text-muted ${isOpen ? 'rotate-90' : ''}`} />
        {countStates(counts) > 0 && <StateIcon state={state} label={state} />}
        <span className="truncate font-medium @xl:min-w-24">{name}</span>
        <span className="caption hidden flex-1 truncate @md:inline">{describeCounts(counts)}</span>
      </button>
      <div className="hidden w-24 shrink-0 @2xl:block @4xl:w-56">
        <StateBar counts={counts} thin />
      </div>
      <div className="flex shrink-0 justify-end @2xl:w-52">
        {target && <Actions label={`Actions on ${name}`} target={target} small />}
      </div>
    </>
  );
}

interface BranchProps extends Fold {
  scope: RunScope;
  node: TreeNode;
  /** Those that are shown, one for each place of the grid. */
  cells: Uint8Array;
  name: string;
}

/** Under a filter, a branch counts and acts on only the chunks that it shows. */
export function Branch({ scope: { run, grid }, node: { first, size }, cells: all, ...row }: BranchProps) {
  const among = useMemo(() => {
    const cells = all.subarray(first - 1, first - 1 + size);
    const spread = spreadOf(grid.axes);
    const chunks = () => chunksShown(cells).map((place) => spread.chunkAt(place + first - 1));
    return chunksAmong(
      grid,
      cells.filter((cell) => cell !== hole),
      chunks,
    );
  }, [all, grid, first, size]);
  return <Summary {...row} counts={among.counts} target={{ run, ...among }} />;
}

/** Only the open step's cells are known, so under a filter the others have counts and no actions. */
export function StepBranch({
  scope: { run, grid, filter, shown },
  step,
  ...fold
}: Fold & { scope: RunScope; step: RunView }) {
  const isKnown = step === run && filter.state !== null;
  const among = useMemo(() => isKnown && targetOf({ run, grid }, chunksShown(shown)), [isKnown, run, grid, shown]);
  const { state } = filter;
  const target = state ? among || undefined : { run: step, counts: step.counts };
  const counts = target?.counts ?? { ...noCounts(), ...(state && { [state]: step.counts[state] }) };
  return <Summary {...fold} name={titleOf(step)} counts={counts} target={target} />;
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
