import { Search } from 'lucide-react';
import type { ComponentProps } from 'react';

export function SearchField({ label, ...rest }: { label: string } & ComponentProps<'input'>) {
  return (
    <div className="relative min-w-0 flex-1">
      <Search aria-hidden size={14} className="absolute top-2.25 left-2.5 text-muted" />
      <input type="search" aria-label={label} placeholder={label} className="field w-full pl-8" {...rest} />
    </div>
  );
}
