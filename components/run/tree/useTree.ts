import { useMemo, useState } from 'react';
import { varyingAxes } from '@/server/model/run/coordinates';
import { cellsOnGrid, spreadOf } from '@/server/model/run/sparse';
import type { RunScope } from '../scope';
import { idAround, listRows, nodeOf } from './rows';

/** A branch is remembered by one of its chunks, since its place moves when the run grows. */
interface Branch {
  run: string;
  axis: string | undefined;
  chunk: number;
}

/** The rows of one run or step, and which of its branches are open. */
export function useTree({ run: { id: run }, grid, shown }: RunScope) {
  const [isAllOpen, setAllOpen] = useState(false);
  // Those that are not as all the others are.
  const [branches, setBranches] = useState<Branch[]>([]);
  const spread = useMemo(() => spreadOf(grid.axes), [grid.axes]);
  const levels = useMemo(() => varyingAxes(spread.axes).toReversed(), [spread]);
  const cells = useMemo(() => cellsOnGrid({ axes: grid.axes, cells: shown }), [grid.axes, shown]);
  const toggled = useMemo(() => {
    const own = branches.filter((branch) => branch.run === run);
    return new Map(own.map((branch) => [idAround(levels, branch.axis, spread.placeOf(branch.chunk)), branch]));
  }, [branches, run, levels, spread]);
  const open = useMemo(() => ({ has: (id: number) => toggled.has(id) !== isAllOpen }), [toggled, isAllOpen]);
  const ids = useMemo(() => listRows(levels, cells, open), [levels, cells, open]);

  function toggle(id: number) {
    if (toggled.has(id)) return setBranches(branches.filter((branch) => branch !== toggled.get(id)));
    const { depth, first } = nodeOf(levels, id);
    // A grid with holes may begin a branch with one.
    let place = first;
    while (place < cells.length && spread.chunkAt(place) === 0) place++;
    setBranches([...branches, { run, axis: levels[depth]?.axis.name, chunk: spread.chunkAt(place) }]);
  }

  function toggleAll() {
    setAllOpen(!isAllOpen);
    setBranches([]);
  }
  return { spread, levels, cells, ids, open, toggle, isAllOpen, toggleAll };
}
