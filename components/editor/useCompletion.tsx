import { type ChangeEvent, type ComponentProps, type KeyboardEvent, useId, useRef, useState } from 'react';
import { type Completion, completionAt } from './completion';

interface Offer extends Completion {
  caret: number;
  active: number;
}

const keepInView = (option: HTMLElement | null) => option?.scrollIntoView({ block: 'nearest' });

/** Offers keys while one is typed, or on Ctrl+Space. Enter takes one, and Tab leaves the editor as ever. */
export function useCompletion(text: string) {
  const id = useId();
  const area = useRef<HTMLTextAreaElement>(null);
  const [offer, setOffer] = useState<Offer | null>(null);
  const close = () => setOffer(null);

  function open({ value, selectionEnd: caret }: HTMLTextAreaElement, isAsked: boolean) {
    const completion = completionAt(value, caret);
    setOffer(completion && (isAsked || completion.from < caret) ? { ...completion, caret, active: 0 } : null);
  }

  function take({ from, caret, choices }: Offer, choice: number) {
    area.current?.setSelectionRange(from, caret);
    // No other way of changing a text area's text can be undone.
    document.execCommand('insertText', false, `${choices[choice]?.[0]}: `);
    close();
  }

  function onKeyDown(event: KeyboardEvent<HTMLTextAreaElement>) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.ctrlKey && event.key === ' ') open(event.currentTarget, true);
    else if (!offer || event.nativeEvent.isComposing) return;
    else if (step) setOffer({ ...offer, active: (offer.active + step + offer.choices.length) % offer.choices.length });
    else if (event.key === 'Enter') take(offer, offer.active);
    else if (event.key === 'Escape') close();
    else return;
    event.preventDefault();
  }

  function afterChange({ target, nativeEvent }: ChangeEvent<HTMLTextAreaElement>) {
    const isTyped = nativeEvent instanceof InputEvent && nativeEvent.data?.length === 1;
    if (isTyped || offer) open(target, false);
  }

  const props: ComponentProps<'textarea'> = {
    ref: area,
    'aria-autocomplete': 'list',
    'aria-keyshortcuts': 'Control+Space',
    ...(offer && { 'aria-controls': id, 'aria-activedescendant': `${id}-${offer.active}` }),
    onKeyDown,
    onBlur: close,
    onSelect: ({ currentTarget }) => setOffer((now) => (now?.caret === currentTarget.selectionEnd ? now : null)),
  };
  if (!offer) return { props, afterChange };

  const above = text.slice(0, offer.from).split('\n');
  const list = (
    <ul
      id={id}
      role="listbox"
      aria-label="Keys"
      style={{ left: `clamp(-2rem, ${above.at(-1)?.length}ch - 0.75rem, 100% - 21rem)` }}
      className="floating absolute top-0.5 z-30 max-h-36 w-84 max-w-[calc(100%+2rem)] scroll-py-3 overflow-hidden p-1"
      // The caret stays in the text, so the list has no scroll bar to take the focus.
      onWheel={({ currentTarget, deltaY }) => currentTarget.scrollBy(0, deltaY)}
      onMouseDown={(event) => event.preventDefault()}
    >
      {offer.choices.map(([key, hint], i) => (
        <li
          key={key}
          id={`${id}-${i}`}
          ref={i === offer.active ? keepInView : undefined}
          role="option"
          aria-selected={i === offer.active}
          className="flex cursor-pointer justify-between gap-3 rounded px-2 py-0.5 hover:bg-wash aria-selected:bg-wash"
          onClick={() => take(offer, i)}
        >
          {key} <span className="truncate font-sans text-muted">{hint}</span>
        </li>
      ))}
    </ul>
  );
  return { props, afterChange, list, line: above.length };
}
