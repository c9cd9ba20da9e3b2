import { X } from 'lucide-react';
import type { ReactNode } from 'react';
import { IconButton } from './Button';

export function SelectionBar({ what, onClear, children }: { what: string; onClear: () => void; children: ReactNode }) {
  return (
    <div className="floating sticky bottom-4 z-20! mx-auto flex flex-wrap items-center justify-center gap-x-4 gap-y-1 p-2">
      <p className="flex items-center gap-1 font-medium">
        <IconButton icon={X} label="Clear the selection" onClick={onClear} />
        {what} selected
      </p>
      {children}
    </div>
  );
}
