import { Tabs as Radix } from 'radix-ui';
import { type ReactNode, useEffect, useRef } from 'react';
import { capitalise } from './format';

interface Props<Name extends string> {
  label: string;
  panels: Record<Name, ReactNode>;
  /** Those that are shown, in order. By default, all. */
  names?: readonly Name[];
  /** In place of the names, which must have no spaces. */
  titles?: Record<Name, string>;
  current: Name;
  onChange: (name: Name) => void;
  className?: string;
}

export function Tabs<Name extends string>(props: Props<Name>) {
  const { label, panels, names = Object.keys(panels) as Name[], titles, current, onChange, className = '' } = props;
  const row = useRef<HTMLDivElement>(null);
  // On a phone the row scrolls. With the current tab in the middle, its neighbours show too.
  useEffect(() => {
    const tab = row.current?.querySelector<HTMLElement>('[aria-selected=true]');
    if (tab) row.current?.scrollTo({ left: tab.offsetLeft - (row.current.clientWidth - tab.offsetWidth) / 2 });
  }, [current]);
  return (
    <Radix.Root
      value={current}
      onValueChange={(name) => onChange(name as Name)}
      className={`flex flex-col gap-3 ${className}`}
    >
      <Radix.List
        ref={row}
        aria-label={label}
        className="relative flex shrink-0 overflow-x-auto shadow-[inset_0_-1px_var(--color-line)] [scrollbar-width:none] sm:gap-1"
      >
        {names.map((name) => (
          <Radix.Trigger
            key={name}
            value={name}
            className="border-b-2 whitespace-nowrap border-transparent px-1.5 py-1.5 sm:px-2 -outline-offset-2 font-medium text-muted hover:text-ink aria-selected:border-ink aria-selected:text-ink"
          >
            {capitalise(titles?.[name] ?? name)}
          </Radix.Trigger>
        ))}
      </Radix.List>
      {names.map((name) => (
        <Radix.Content
          key={name}
          value={name}
          tabIndex={-1}
          className="flex min-h-0 flex-1 flex-col gap-3 outline-none"
        >
          {panels[name]}
        </Radix.Content>
      ))}
    </Radix.Root>
  );
}
