import { useMemo, useState } from 'react';
import { rowHeight, useVisibleRows } from '../../ui/useVisibleRows';
import { useWidth } from '../../ui/useWidth';
import { chunkName, nameAlong, varyingAxes } from '@/server/model/run/coordinates';
import { cellsOnGrid, spreadOf } from '@/server/model/run/sparse';
import { NoneMatch } from '../NoneMatch';
import { type RunScope, toggled } from '../scope';
import { listRows, nodeOf } from './rows';
import { Branch, Leaf } from './TreeRow';

const indent = 20;
const characterWidth = 7;
/** What a row's state and buttons take. */
const besideName = 260;

export function TreeTab({ scope }: { scope: RunScope }) {
  const { grid, filter } = scope;
  const [open, setOpen] = useState<ReadonlySet<number>>(new Set());
  const spread = useMemo(() => spreadOf(grid.axes), [grid.axes]);
  const levels = useMemo(() => varyingAxes(spread.axes).toReversed(), [spread]);
  const cells = useMemo(() => cellsOnGrid(grid), [grid]);
  const ids = useMemo(() => listRows(levels, cells, filter, open), [levels, cells, filter, open]);
  const { rows, above, below, scroller } = useVisibleRows(ids.length);
  const [measured, width] = useWidth();
  const nameLength = Math.max(24, Math.floor((width - besideName) / characterWidth));
  if (ids.length === 0) return <NoneMatch />;

  return (
    <div ref={measured} className="card p-2">
      <div {...scroller}>
        <ul aria-label="Chunks by axis" style={{ paddingTop: above, paddingBottom: below }}>
          {rows.map((row) => {
            const id = ids[row] ?? 0;
            const node = nodeOf(levels, id);
            const level = levels[node.depth];
            const name = level ? nameAlong(level, node.first, nameLength) : chunkName(grid.axes, 1, nameLength);
            return (
              <li
                key={id}
                aria-level={node.depth + 1}
                className="flex items-center gap-3 rounded-md pr-1 hover:bg-page has-aria-[current=true]:bg-wash"
                style={{ height: rowHeight, paddingLeft: node.depth * indent }}
              >
                {node.size === 1 ? (
                  <Leaf scope={scope} chunk={spread.chunkAt(node.first)} name={name} />
                ) : (
                  <Branch
                    scope={scope}
                    node={node}
                    cells={cells}
                    name={name}
                    isOpen={open.has(id)}
                    onToggle={() => setOpen(toggled(open, id))}
                  />
                )}
              </li>
            );
          })}
        </ul>
      </div>
    </div>
  );
}
