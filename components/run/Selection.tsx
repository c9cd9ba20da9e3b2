import { useMemo } from 'react';
import { plural } from '@/server/model/units';
import { Actions } from '../actions/Actions';
import { SelectionBar } from '../ui/SelectionBar';
import { type RunScope, targetOf } from './scope';

export function Selection({ scope: { run, grid, selection, select } }: { scope: RunScope }) {
  const target = useMemo(() => targetOf({ run, grid }, [...selection]), [run, grid, selection]);
  return (
    <SelectionBar what={plural(selection.size, 'chunk')} onClear={() => select([])}>
      <Actions label="Selection actions" target={target} steady />
    </SelectionBar>
  );
}
