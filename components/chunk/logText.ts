import { terminalCode } from '../../server/model/terminal-codes';

// Without groups, which `split` would give back.
const terminalCodes = new RegExp(terminalCode.replaceAll('(', '(?:'), 'g');

// Light enough for the log's dark ground, black included.
const basicColours = ['#9a9a96', '#ff8a7a', '#7fd99a', '#f2d16b', '#8ab8ff', '#e39cf0', '#7adbe0', '#f2f2f0'];

function colourAfter(before: string | null, parameters: string): string | null {
  let colour = before;
  for (const codes = parameters.split(/[;:]/).map(Number); codes.length > 0; ) {
    const code = codes.shift() ?? 0;
    if (code === 0 || code === 39) colour = null;
    else if (code === 38 || code === 48) {
      const [index = 0, ...rest] = codes.splice(0, codes.shift() === 2 ? 3 : 1);
      const cube = [36, 6, 1].map((step) => 105 + 30 * (Math.floor((index - 16) / step) % 6));
      const extended =
        rest.length > 0
          ? `rgb(${[index, ...rest].join()})`
          : index < 16
            ? basicColours[index % 8]
            : index < 232
              ? `rgb(${cube.join()})`
              : basicColours[0];
      if (code === 38) colour = extended ?? null;
    } else if (code % 60 >= 30 && code % 60 <= 37) colour = basicColours[code % 10] ?? null;
  }
  return colour;
}

export type Tint = Span & { colour: string };

/** Keeps the colours of terminal codes, and only the last state of a line that redraws itself, as a progress bar does. */
export function styledText(raw: string): { text: string; tints: Tint[] } {
  const tints: Tint[] = [];
  let text = '';
  let colour: string | null = null;
  for (const line of raw.split('\n')) {
    const states = line.split('\r');
    const shown = states.findLastIndex((state) => state.replace(terminalCodes, '') !== '');
    for (const [i, state] of states.entries()) {
      const codes = state.match(terminalCodes) ?? [];
      for (const [j, piece] of state.split(terminalCodes).entries()) {
        if (i === shown && piece && colour) tints.push({ from: text.length, to: text.length + piece.length, colour });
        if (i === shown) text += piece;
        const parameters = /^.\[([\d;:]*)m$/.exec(codes[j] ?? '')?.[1];
        if (parameters !== undefined) colour = colourAfter(colour, parameters);
      }
    }
    text += '\n';
  }
  return { text: text.slice(0, -1), tints };
}

export interface Span {
  from: number;
  to: number;
}

/** In any case. */
export function findAll(text: string, wanted: string): Span[] {
  if (!wanted) return [];
  const pattern = new RegExp(wanted.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'), 'gi');
  return Array.from(text.matchAll(pattern), ({ index }) => ({ from: index, to: index + wanted.length }));
}
