import { X } from 'lucide-react';
import { useMemo } from 'react';
import { plural } from '@/server/model/units';
import { Actions } from '../actions/Actions';
import { IconButton } from '../ui/Button';
import { type RunScope, targetOf } from './scope';

export function SelectionBar({ scope: { run, grid, selection, select } }: { scope: RunScope }) {
  const target = useMemo(() => targetOf({ run, grid }, [...selection]), [run, grid, selection]);
  return (
    <div className="floating sticky bottom-4 z-20! mx-auto flex flex-wrap items-center justify-center gap-x-4 gap-y-1 p-2">
      <p className="flex items-center gap-1 font-medium">
        <IconButton icon={X} label="Clear the selection" onClick={() => select([])} />
        {plural(selection.size, 'chunk')} selected
      </p>
      <Actions label="Selection actions" target={target} steady />
    </div>
  );
}
