import { Maximize2 } from 'lucide-react';
import type { CSSProperties, ReactNode } from 'react';

interface Props {
  name: string;
  /** Of the name, which is for screen readers alone where this is 0. */
  captionHeight: number;
  box: CSSProperties;
  /** It is the sheet's one stop for the Tab key. */
  isCursor: boolean;
  isOpen: boolean;
  onChoose: () => void;
  onKeyFocus: () => void;
  onEnlarge: (() => void) | null;
  children: ReactNode;
}

export function Tile({ name, captionHeight, box, isCursor, isOpen, onChoose, onKeyFocus, onEnlarge, children }: Props) {
  return (
    <div className="group absolute" style={box}>
      <button
        type="button"
        title={name}
        tabIndex={isCursor ? 0 : -1}
        className="group/tile flex size-full flex-col outline-none"
        onClick={onChoose}
        onFocus={({ target }) => target.matches(':focus-visible') && onKeyFocus()}
      >
        <span
          className={captionHeight > 0 ? 'caption w-full shrink-0 truncate text-left' : 'sr-only'}
          style={{ lineHeight: `${captionHeight}px` }}
        >
          {name}
        </span>
        <span
          className={`min-h-0 w-full flex-1 overflow-hidden rounded-md border outline-offset-1 group-hover:border-muted group-focus-visible/tile:outline-2 group-focus-visible/tile:outline-focus ${isOpen ? 'outline-2 outline-ink' : ''}`}
        >
          {children}
        </span>
      </button>
      {onEnlarge && (
        <button
          type="button"
          aria-label={`Enlarge ${name}`}
          title="Enlarge"
          tabIndex={-1}
          className="absolute right-1 bottom-1 hidden size-6 items-center justify-center rounded border bg-card text-muted group-hover:flex hover:text-ink"
          onClick={onEnlarge}
        >
          <Maximize2 aria-hidden size={13} />
        </button>
      )}
    </div>
  );
}
