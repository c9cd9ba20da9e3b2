import { type ReactNode, useState } from 'react';
import { Button } from '../../ui/Button';
import { rowHeight, useVisibleRows } from '../../ui/useVisibleRows';
import { useWidth } from '../../ui/useWidth';
import { chunkName, nameAlong } from '@/server/model/run/coordinates';
import { isLinked, membersOf, stepName } from '../../steps/members';
import { showStep } from '../address';
import { NoneMatch } from '../NoneMatch';
import type { RunScope } from '../scope';
import { nodeOf } from './rows';
import { Branch, Leaf, StepBranch } from './TreeRow';
import { useTree } from './useTree';

const indent = 20;
const characterWidth = 7;
/** What a row's state and buttons take. */
const besideName = 300;

function Row({ depth, children }: { depth: number; children: ReactNode }) {
  return (
    <li
      aria-level={depth + 1}
      className="flex items-center gap-3 rounded-md pr-1 hover:bg-page has-aria-[current=true]:bg-wash"
      style={{ height: rowHeight, paddingLeft: depth * indent }}
    >
      {children}
    </li>
  );
}

/** Steps are the top level. The one that is open is the one that all the tabs show. */
export function TreeTab({ scope }: { scope: RunScope }) {
  const { whole, run, grid, filter } = scope;
  const { spread, levels, cells, ids: all, open, toggle, isAllOpen, toggleAll } = useTree(scope);
  const [folded, setFolded] = useState<string | null>(null);
  const steps = isLinked(whole)
    ? membersOf(whole).filter((step) => step === run || !filter.state || step.counts[filter.state] > 0)
    : [];
  const ids = folded === run.id ? [] : all;
  const firstNodeRow = steps.indexOf(run) + 1;
  const { rows, above, below, scroller } = useVisibleRows(steps.length + ids.length);
  const [measured, width] = useWidth();
  const nameLength = Math.max(24, Math.floor((width - besideName) / characterWidth));
  if (all.length === 0 && steps.length <= 1) return <NoneMatch />;

  function nodeRow(id: number) {
    const node = nodeOf(levels, id);
    const level = levels[node.depth];
    const name = level ? nameAlong(level, node.first, nameLength) : chunkName(grid.axes, 1, nameLength);
    return (
      <Row key={`${run.id} ${id}`} depth={node.depth + Math.sign(steps.length)}>
        {node.size === 1 ? (
          <Leaf scope={scope} chunk={spread.chunkAt(node.first)} name={name} />
        ) : (
          <Branch
            scope={scope}
            node={node}
            cells={cells}
            name={name}
            isOpen={open.has(id)}
            onToggle={() => toggle(id)}
          />
        )}
      </Row>
    );
  }

  function rowAt(row: number) {
    const id = ids[row - firstNodeRow];
    if (id !== undefined) return nodeRow(id);
    const step = steps[row < firstNodeRow ? row : row - ids.length];
    if (!step) return null;
    const isOpen = step === run && folded !== run.id;
    const onToggle = () => {
      setFolded(isOpen ? step.id : null);
      if (step !== run) showStep(stepName(step));
    };
    return (
      <Row key={step.id} depth={0}>
        <StepBranch scope={scope} step={step} isOpen={isOpen} onToggle={onToggle} />
      </Row>
    );
  }

  return (
    <div ref={measured} className="card p-2">
      {levels.length > 1 && (
        <div className="-mt-1 mb-1 flex items-center justify-between gap-3 border-b px-1 pb-1">
          <span className="caption truncate">{levels.map(({ axis }) => axis.name).join(' › ')}</span>
          <Button small look="quiet" onClick={toggleAll}>
            {isAllOpen ? 'Fold all' : 'Unfold all'}
          </Button>
        </div>
      )}
      <div {...scroller}>
        <ul aria-label="Chunks by axis" style={{ paddingTop: above, paddingBottom: below }}>
          {rows.map(rowAt)}
        </ul>
      </div>
    </div>
  );
}
