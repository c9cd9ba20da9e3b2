import { useMemo, useState } from 'react';
import { rowHeight, useVisibleRows } from '../../ui/useVisibleRows';
import { nameAlong, varyingAxes } from '@/server/model/run/coordinates';
import { NoneMatch } from '../NoneMatch';
import { type RunScope, toggled } from '../scope';
import { listRows, nodeOf } from './rows';
import { Branch, Leaf } from './TreeRow';

const indent = 20;

export function TreeTab({ scope }: { scope: RunScope }) {
  const { grid, filter } = scope;
  const [open, setOpen] = useState<ReadonlySet<number>>(new Set());
  const levels = useMemo(() => varyingAxes(grid.axes).toReversed(), [grid.axes]);
  const ids = useMemo(() => listRows(levels, grid.cells, filter, open), [levels, grid.cells, filter, open]);
  const { rows, above, below, scroller } = useVisibleRows(ids.length);
  if (ids.length === 0) return <NoneMatch />;

  return (
    <div className="card p-2">
      <div {...scroller}>
        <ul aria-label="Chunks by axis" style={{ paddingTop: above, paddingBottom: below }}>
          {rows.map((row) => {
            const id = ids[row] ?? 0;
            const node = nodeOf(levels, id);
            const level = levels[node.depth];
            const name = level ? nameAlong(level, node.first) : 'Chunk 1';
            return (
              <li
                key={id}
                aria-level={node.depth + 1}
                className="flex items-center gap-3 rounded-md pr-1 hover:bg-page has-aria-[current=true]:bg-wash"
                style={{ height: rowHeight, paddingLeft: node.depth * indent }}
              >
                {node.size === 1 ? (
                  <Leaf scope={scope} chunk={node.first} name={name} />
                ) : (
                  <Branch
                    scope={scope}
                    node={node}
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
