import { Fragment, useEffect, useLayoutEffect, useRef } from 'react';
import { findAll, type Span, type Tint } from './logText';

interface Props {
  text: string;
  tints: Tint[];
  /** The byte at which the text starts. */
  from: number;
  /** The text reaches the log's end. */
  isAtEnd: boolean;
  /** Shown while there is no text. */
  note: string;
  errorLine: string | null;
  matches: Span[];
  current: Span | undefined;
}

const nearEndPixels = 24;
const maxMarks = 500;

/** One letter may match 100,000 times, so only the matches around the current one are marked. */
function around(matches: Span[], current: Span | undefined): Span[] {
  const first = Math.max(0, (current ? matches.indexOf(current) : matches.length) - maxMarks / 2);
  return matches.slice(first, first + maxMarks);
}

function tinted(text: string, tints: readonly Tint[], from: number, to: number) {
  const within = tints.filter((tint) => tint.to > from && tint.from < to);
  const parts = within.flatMap((tint, i) => [
    text.slice(within[i - 1]?.to ?? from, Math.max(from, tint.from)),
    <span key={tint.from} style={{ color: tint.colour }}>
      {text.slice(Math.max(from, tint.from), Math.min(to, tint.to))}
    </span>,
  ]);
  return [...parts, text.slice(within.at(-1)?.to ?? from, to)];
}

/** Stays at the end of the text as it grows, unless the reader has scrolled away. */
export function LogScreen({ text, tints, from, isAtEnd, note, errorLine, matches, current }: Props) {
  const screen = useRef<HTMLPreElement>(null);
  const currentMark = useRef<HTMLElement>(null);
  const before = useRef({ from, toEnd: 0 });

  function remember({ scrollHeight, scrollTop, clientHeight }: HTMLElement) {
    before.current.toEnd = scrollHeight - scrollTop - clientHeight;
  }

  useLayoutEffect(() => {
    const element = screen.current;
    if (!element) return;
    const { toEnd } = before.current;
    // Text added above must not move what is being read either.
    if ((isAtEnd && toEnd < nearEndPixels) || from < before.current.from) {
      element.scrollTop = element.scrollHeight - element.clientHeight - toEnd;
    }
    before.current.from = from;
    remember(element);
  }, [text, from, isAtEnd]);

  useEffect(() => {
    currentMark.current?.scrollIntoView({ block: 'nearest' });
  }, [current?.from, from, isAtEnd]);

  const isSearching = matches.length > 0;
  const marks = isSearching ? around(matches, current) : findAll(text, errorLine ?? '').slice(-1);
  const matchLook = (span: Span) =>
    `scroll-my-16 rounded-xs text-black ${span === current ? 'bg-orange-400' : 'bg-yellow-200'}`;

  return (
    <pre
      ref={screen}
      role="log"
      aria-label="Log"
      aria-live="off"
      tabIndex={0}
      onScroll={(event) => remember(event.currentTarget)}
      className="min-h-24 flex-1 basis-0 overflow-y-auto rounded-lg bg-terminal p-3 font-mono text-xs/5 whitespace-pre-wrap text-neutral-200 scheme-dark wrap-anywhere [font-variant-ligatures:none] [overflow-anchor:none]"
    >
      {!text && <span className="font-sans text-neutral-400">{note}</span>}
      {marks.map((span, i) => (
        <Fragment key={span.from}>
          {tinted(text, tints, marks[i - 1]?.to ?? 0, span.from)}
          <mark
            ref={span === current ? currentMark : null}
            className={isSearching ? matchLook(span) : 'bg-transparent text-[#ff8a7a]'}
          >
            {text.slice(span.from, span.to)}
          </mark>
        </Fragment>
      ))}
      {tinted(text, tints, marks.at(-1)?.to ?? 0, text.length)}
    </pre>
  );
}
