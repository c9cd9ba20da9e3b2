import { TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';

export function Banner({ action, children }: { action?: ReactNode; children: ReactNode }) {
  return (
    <div role="alert" className="flex flex-wrap justify-end gap-2 rounded-lg bg-caution px-3 py-2">
      <TriangleAlert aria-hidden size={15} className="mt-0.5 shrink-0" />
      <p className="min-w-0 flex-1 basis-56 wrap-anywhere">{children}</p>
      {/* A button is taller than a line of text, and should not make the banner so. */}
      <div className="-my-0.5 empty:hidden">{action}</div>
    </div>
  );
}
