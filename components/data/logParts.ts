import type { LogView } from '@/server/model/api/views';

const keptBytes = 1024 ** 2;

/** Adds what the socket sent. A part that does not continue the log replaces it, and a long log loses its start. */
export function appendPart(parts: LogView[], part: LogView): LogView[] {
  if (parts.at(-1)?.to !== part.from) return [part];
  return [...parts.filter(({ to }) => to > part.to - keptBytes), part];
}

export function prependPart(parts: LogView[], part: LogView): LogView[] {
  return parts[0]?.from === part.to ? [part, ...parts] : parts;
}

/** What a page has of a log. */
interface Loaded {
  /** The end, which is followed. */
  tail: LogView[];
  /** An earlier part that is shown in place of the end. Only it has a `to`. */
  excerpt: LogView[] | null;
  /** While it is searched, the part on show keeps its start, since what lies before that has been counted. */
  isSearched: boolean;
  /** The excerpt is what the end was when it would have lost its start. */
  isPaused: boolean;
  /** How often the reader has gone to another part. */
  moves: number;
}

export const nothingLoaded: Loaded = { tail: [], excerpt: null, isSearched: false, isPaused: false, moves: 0 };

export function afterGrowth(known: Loaded, part: LogView): Loaded {
  const tail = appendPart(known.tail, part);
  const losesStart = known.tail.some(({ to }) => to > 0) && tail[0]?.from !== known.tail[0]?.from;
  if (!losesStart || !known.isSearched || known.excerpt) return { ...known, tail };
  return { ...known, tail: [part], excerpt: known.tail, isPaused: true };
}

export const afterTyping = (known: Loaded, isSearched: boolean): Loaded =>
  known.isPaused && !isSearched ? { ...known, isSearched, excerpt: null, isPaused: false } : { ...known, isSearched };

/** What reaches the followed end becomes part of it. */
export function afterMove(known: Loaded, parts: LogView[]): Loaded {
  const moved = { ...known, isPaused: false, moves: known.moves + 1 };
  const isApart = (parts.at(-1)?.to ?? Infinity) < (known.tail[0]?.from ?? 0);
  return isApart
    ? { ...moved, excerpt: parts }
    : { ...moved, excerpt: null, tail: parts.reduceRight(prependPart, known.tail) };
}
