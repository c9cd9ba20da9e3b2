import { X } from 'lucide-react';
import { type ReactNode, useEffect, useRef } from 'react';
import { IconButton } from './Button';

/** Escape closes the panel. It takes the focus and gives it back, unless a grid's arrow keys are in use. */
export function usePanelKeyboard(close: () => void) {
  const panel = useRef<HTMLElement>(null);
  useEffect(() => {
    const opener = document.activeElement;
    if (!opener?.closest('[role=application]')) panel.current?.focus({ preventScroll: true });
    const onKeyDown = (event: KeyboardEvent) => event.key === 'Escape' && !event.defaultPrevented && close();
    addEventListener('keydown', onKeyDown);
    return () => {
      removeEventListener('keydown', onKeyDown);
      if (opener instanceof HTMLElement && document.activeElement === document.body)
        opener.focus({ preventScroll: true });
    };
  }, [close]);
  return panel;
}

interface Props {
  label: string;
  title: string;
  tools?: ReactNode;
  /** The same function at every render. */
  onClose: () => void;
  children: ReactNode;
}

export function SidePanel({ label, title, tools, onClose, children }: Props) {
  const panel = usePanelKeyboard(onClose);
  return (
    <aside
      ref={panel}
      aria-label={label}
      tabIndex={-1}
      className="fixed top-0 right-0 z-30 flex h-dvh w-full shrink-0 flex-col gap-3 overflow-y-auto bg-card p-4 outline-none sm:w-96 sm:border-l sm:shadow-xl lg:sticky lg:shadow-none 2xl:w-lg"
    >
      <div className="-mr-1.5 flex items-center">
        <h2 title={title} className="line-clamp-4 flex-1 text-base font-semibold wrap-anywhere">
          {title}
        </h2>
        {tools}
        <IconButton icon={X} label="Close" onClick={onClose} />
      </div>
      {children}
    </aside>
  );
}
