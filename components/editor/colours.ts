/** Cuts a run file or a script into the pieces that get a colour. It only guesses, since the server does the checking. */

export type Language = 'yaml' | 'shell';

const kinds = ['key', 'comment', 'string', 'variable', 'number'] as const;
export type Kind = (typeof kinds)[number];
type Piece = [text: string, kind: Kind | null];

const comment = /(?<comment>(?<!\S)#.*)/;
const string = /(?<string>"(?:\\.|[^"\\])*"|(?<!\w)'[^']*')/;
const variable = /(?<variable>\$\w+|\$?\{\w+\})/;
const key = /(?<key>(?<=^ *(?:- )?|[{,] ?)(?:[\p{L}\p{N}_.-]+|"[^"]*")(?=:(?!\S)))/u;
const number = /(?<number>(?<=[:,] |\[)-?\d[\w.:]*(?= *(?:[,\]}#]|$)))/;
const directive = /(?<key>^#(?:SBATCH|BSUB|PBS|\$)(?= ))/;

const anyOf = (...patterns: RegExp[]) => new RegExp(patterns.map(({ source }) => source).join('|'), 'gu');

const patterns = {
  yaml: anyOf(comment, key, string, variable, number),
  shell: anyOf(directive, comment, string, variable),
  quoted: anyOf(variable),
};

/** A longer one is data, and would only be slow. */
const longestLine = 2000;

function cut(text: string, pattern: RegExp, otherwise: Kind | null): Piece[] {
  const pieces: Piece[] = [];
  let end = 0;
  for (const { 0: found, index, groups = {} } of text.matchAll(pattern)) {
    const kind = kinds.find((one) => groups[one] !== undefined) ?? null;
    pieces.push([text.slice(end, index), otherwise]);
    pieces.push(
      ...(found.startsWith('"') && kind === 'string' ? cut(found, patterns.quoted, kind) : [[found, kind] as Piece]),
    );
    end = index + found.length;
  }
  pieces.push([text.slice(end), otherwise]);
  return pieces.filter(([piece]) => piece !== '');
}

export const piecesOf = (line: string, language: Language): Piece[] =>
  line.length > longestLine ? [[line, null]] : cut(line, patterns[language], null);

/** The lines of a block, as after `command: |`, are shell code. */
export function languagesOf(lines: readonly string[], language: Language): Language[] {
  let blockIndent = Infinity;
  return lines.map((line) => {
    const indent = line.search(/\S/);
    if (language === 'shell' || indent < 0 || indent > blockIndent) return 'shell';
    blockIndent = /: +[|>][-+\d]* *(?:#.*)?$/.test(line) ? indent : Infinity;
    return 'yaml';
  });
}
