import { DropdownMenu } from 'radix-ui';
import type { ReactNode } from 'react';

type MenuItem = [label: string, select: () => unknown];

export function Menu({ trigger, items }: { trigger: ReactNode; items: readonly MenuItem[] }) {
  return (
    <DropdownMenu.Root modal={false}>
      <DropdownMenu.Trigger asChild>{trigger}</DropdownMenu.Trigger>
      <DropdownMenu.Content align="end" sideOffset={6} collisionPadding={12} className="floating p-1">
        {items.map(([label, select]) => (
          <DropdownMenu.Item
            key={label}
            onSelect={() => void select()}
            className="cursor-pointer rounded px-2 py-1.5 outline-none data-highlighted:bg-wash"
          >
            {label}
          </DropdownMenu.Item>
        ))}
      </DropdownMenu.Content>
    </DropdownMenu.Root>
  );
}
