import { Popover } from 'radix-ui';
import type { ReactNode } from 'react';

/** What a popover opens: under the end of its trigger, and inside the window. */
export function PopoverCard({ label, className, children }: { label: string; className: string; children: ReactNode }) {
  return (
    <Popover.Portal>
      <Popover.Content
        aria-label={label}
        align="end"
        sideOffset={6}
        collisionPadding={12}
        className={`floating w-64 ${className}`}
      >
        {children}
      </Popover.Content>
    </Popover.Portal>
  );
}
