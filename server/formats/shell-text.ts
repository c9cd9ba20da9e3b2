/** Tells a bash script's code from its comments and quoted text. It is no parser, and serves only for warnings. */

export interface Piece {
  /** A here-document counts as `double`, or as `single` if its word is quoted. */
  kind: 'code' | 'comment' | 'double' | 'single';
  text: string;
  /** Where it begins in the script, with any quote. */
  index: number;
  /** How the command that it belongs to begins. */
  command: string;
}

const token = new RegExp(
  [
    /(?<comment>(?<![^\s;&|(])#.*)/,
    /'(?<single>[^']*)'?/,
    /"(?<double>[^"\\]*(?:\\[^][^"\\]*)*)"?/,
    /(?<!<)<<-?[ \t]*(?<quote>['"\\]?)(?<word>[A-Za-z_]\w*)['"]?/,
    /(?<end>[\n;&|])/,
    /\\[^]?/,
    /(?<code>[^][^\n;&|#'"\\<]*)/,
  ]
    .map(({ source }) => source)
    .join('|'),
  'y',
);

export function piecesOf(script: string): Piece[] {
  const pieces: Piece[] = [];
  const documents: { word: string; kind: Piece['kind']; command: string }[] = [];
  let command = '';
  token.lastIndex = 0;
  for (let match; (match = token.exec(script)) !== null; ) {
    const { word, quote, end, ...texts } = match.groups ?? {};
    if (texts.code && command.length < 200) command += texts.code.slice(0, 200);
    for (const kind of ['code', 'comment', 'double', 'single'] as const)
      if (texts[kind]) pieces.push({ kind, text: texts[kind], index: match.index, command });
    if (word) documents.push({ word, kind: quote ? 'single' : 'double', command });
    if (end) command = '';
    if (end !== '\n') continue;
    for (const { word, ...document } of documents.splice(0)) {
      const rest = script.slice(token.lastIndex);
      const last = new RegExp(`^\\t*${word}$`, 'm').exec(rest);
      pieces.push({ ...document, text: rest.slice(0, last?.index), index: token.lastIndex });
      if (!last) return pieces;
      token.lastIndex += last.index + last[0].length;
    }
  }
  return pieces;
}

/** The variables that it reads and never sets. A bare name, as after `for` or `read`, counts as being set. */
export function variablesNeverSet(script: string): string[] {
  const pieces = piecesOf(script);
  const found = (kinds: Piece['kind'][], pattern: RegExp) =>
    pieces.flatMap(({ kind, text }) => (kinds.includes(kind) ? (text.match(pattern) ?? []) : []));
  // `SEED=${SEED:-1}` still takes it from outside.
  const set = new Set(found(['code'], /(?<![^\s(])([A-Za-z_]\w*)(?=$|[\s[]|\+?=(?!\$\{\1\b))/g));
  const read = new Set(found(['code', 'double'], /(?<=(?<!\\)\$\{?)[A-Za-z_]\w*/g));
  return [...read].filter((name) => !set.has(name));
}
