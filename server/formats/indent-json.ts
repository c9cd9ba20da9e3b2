/** Lays JSON out without parsing it, so that numbers keep their digits, and NaN or a text that is cut does no harm. */

const tokens = /"(?:[^"\\]|\\.)*"?|[{}[\],:]|[^\s"{}[\],:]+/gs;
// Deeper levels are indented no further, or the text could grow a thousandfold.
const maxIndent = 12;

const opens = (token: string | undefined) => token === '{' || token === '[';
const closes = (token: string | undefined) => token === '}' || token === ']';

/** A list of plain values stays on one line. What begins as no object or list is left as it is. */
export function indentJson(text: string): string {
  const all: string[] = text.match(tokens) ?? [];
  if (!opens(all[0])) return text;
  const levels: ('line' | 'lines')[] = [];
  const newLine = () => `\n${'  '.repeat(Math.min(levels.length, maxIndent))}`;
  function fitsOneLine(at: number): boolean {
    let next = at + 1;
    while (all[at] === '[' && next < all.length && !opens(all[next]) && !closes(all[next])) next++;
    return next === all.length || closes(all[next]);
  }
  const laidOut = all.map((token, i) => {
    if (opens(token)) {
      const gap = i > 0 && levels.length === 0 ? '\n' : '';
      levels.push(fitsOneLine(i) ? 'line' : 'lines');
      return gap + token + (levels.at(-1) === 'lines' ? newLine() : '');
    }
    if (closes(token)) return (levels.pop() === 'lines' ? newLine() : '') + token;
    if (token === ',') return levels.at(-1) === 'lines' ? `,${newLine()}` : ', ';
    if (token === ':') return ': ';
    // Only in what is not JSON does one value follow another.
    return /^[{[,:]$/.test(all[i - 1] ?? '') ? token : ` ${token}`;
  });
  return laidOut.join('');
}
