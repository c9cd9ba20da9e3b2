const escape = '\u001b';
const bell = '\u0007';
const terminalCodes = new RegExp(
  `${escape}(?:\\[[0-?]*[ -/]*[@-~]|\\][^${bell}${escape}\\n]*(?:${bell}|${escape}\\\\)|[ -/]*[0-~])`,
  'g',
);

const maxMatches = 500;

/** Drops terminal codes, and keeps only the last state of a line that redraws itself, as a progress bar does. */
export function plainText(raw: string): string {
  return raw
    .replace(terminalCodes, '')
    .split('\n')
    .map((line) => line.split('\r').findLast(Boolean) ?? '')
    .join('\n');
}

export interface Span {
  from: number;
  to: number;
}

/** In any case, and only the last ones: trouble is at a log's end. */
export function findAll(text: string, wanted: string): Span[] {
  if (!wanted) return [];
  const pattern = new RegExp(wanted.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'), 'gi');
  return Array.from(text.matchAll(pattern), ({ index }) => ({ from: index, to: index + wanted.length })).slice(
    -maxMatches,
  );
}
