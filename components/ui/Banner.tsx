import { TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';

export function Banner({ action, children }: { action?: ReactNode; children: ReactNode }) {
  return (
    <div role="alert" className="flex gap-2 rounded-lg bg-caution px-3 py-2">
      <TriangleAlert aria-hidden size={15} className="mt-0.5 shrink-0" />
      <p className="min-w-0 flex-1 wrap-anywhere">{children}</p>
      {action}
    </div>
  );
}
