/** A table of samples as spreadsheets save it. Cells stay exactly as typed. */
import Papa from 'papaparse';
import { badInput } from '../model/errors';
import { firstFew } from '../model/text';

interface Row {
  line: number;
  cells: string[];
}

const delimiters = ['\t', ';', ','];
const isBlank = (cell: string) => cell.trim() === '';
const filled = ({ cells }: Row) => cells.filter((cell) => !isBlank(cell)).length;
const beginsWith = ({ cells }: Row, sign: string) => cells[0]?.trimStart().startsWith(sign) ?? false;
const isNumber = (cell: string | undefined) => /^\s*[-+]?[\d.,]*\d\s*$/.test(cell ?? '');

/** Leaves out blank rows, comments, and any title: rows of one cell above the first that has more. */
function splitAt(text: string, delimiter: string, comment: string | undefined) {
  const { data, errors } = Papa.parse<string[]>(text, { delimiter, newline: '\n' });
  let line = 1;
  const all = data.map((cells): Row => {
    const row = { line, cells };
    line += cells.join('').split('\n').length;
    return row;
  });
  const rows = all.filter((row) => filled(row) > 0 && !(comment && beginsWith(row, comment)));
  const start = rows.findIndex((row) => filled(row) > 1);
  const [header, ...body] = rows.slice(Math.max(0, start));
  const width = (header?.cells.findLastIndex((cell) => !isBlank(cell)) ?? -1) + 1;
  const misfit = body.find(({ cells }) => cells.length < width || !cells.slice(width).every(isBlank));
  return {
    delimiter,
    header,
    body,
    width,
    misfit,
    titles: rows.slice(0, Math.max(0, start)),
    badQuote: errors[0] && all[errors[0].row ?? 0],
  };
}

/** In a table that is typed as `a, b`, header and all, the space is part of the separator. */
function split(text: string, delimiter: string, comment: string | undefined) {
  const plain = splitAt(text, delimiter, comment);
  // Before a quote the space is often left out, since most programs would then miss the quote.
  const quotedCell = new RegExp(`(^|${delimiter.replace(/\W/, '\\$&')}) ?("[^"]*(?:""[^"]*)*")`, 'gm');
  const even = text.replace(quotedCell, (_, before: string, cell: string) => (before ? `${before} ${cell}` : cell));
  const spaced = splitAt(text.includes(`${delimiter} `) ? even : text, `${delimiter} `, comment);
  return spaced.width > 1 &&
    spaced.width === plain.width &&
    spaced.header?.line === plain.header?.line &&
    !spaced.misfit &&
    !spaced.badQuote
    ? { ...spaced, delimiter }
    : plain;
}

const passOver = 'add comment: "#" to the run file';

/** A row that begins with # may be switched off, or may hold a colour or an id. */
function commentWarning(file: string, header: Row, body: readonly Row[]): string | null {
  const lines = body.filter((row) => beginsWith(row, '#')).map(({ line }) => String(line));
  if (lines.length > 0) {
    const which =
      lines.length > 1
        ? `${lines.length} rows begin with # (lines ${firstFew(lines, 5).join(', ')}), and are`
        : 'this row begins with #, and is';
    return `${file}:${lines[0]}: ${which} run like any other. To pass over such rows, ${passOver}.`;
  }
  return beginsWith(header, '#')
    ? `${file}:${header.line}: this row begins with #, and is taken for the header. If it is a comment, ${passOver}.`
    : null;
}

/** Spreadsheets often have units under the header, and totals at the foot. Either could be meant as a chunk. */
function strayRowWarnings(file: string, body: readonly Row[]): string[] {
  const [top, ...rest] = body;
  const foot = rest.at(-1);
  if (!top || !foot) return [];
  const isUnit = (cell: string, i: number) => !isBlank(cell) && rest.every(({ cells }) => isNumber(cells[i]));
  const isUnnamed = ({ cells }: Row) => isBlank(cells[0] ?? '');
  const hasUnits = isUnnamed(top) && !rest.some(isUnnamed) && !top.cells.some(isNumber) && top.cells.some(isUnit);
  const hasTotals = /^\s*(?:grand )?totals?:?\s*$/i.test(foot.cells[0] ?? '') && foot.cells.some(isNumber);
  const warning = ({ line }: Row, what: string) =>
    `${file}:${line}: this row looks like ${what}, and is run like any other. Remove it if it is no chunk.`;
  return [...(hasUnits ? [warning(top, 'units')] : []), ...(hasTotals ? [warning(foot, 'totals')] : [])];
}

export function parseTable(typed: string, file: string, comment?: string) {
  const fail = (row: Row | undefined, problem: string) => badInput(`${file}:${row?.line ?? 1}: ${problem}`);
  if (typed.includes('\0')) throw fail(undefined, 'this is not a text table. Save it as "CSV UTF-8".');
  const [hint = '', named] = /^"?sep=(.)"?[\r\n]/.exec(typed) ?? [];
  const text = typed
    .slice(Math.max(0, hint.length - 1))
    .replace(/\r+\n?/g, (ends) => (ends.endsWith('\n') ? '\n' : '\n'.repeat(ends.length)));

  const readings = (named ? [named] : delimiters).map((delimiter) => split(text, delimiter, comment));
  const fitting = readings.filter(
    ({ width, misfit, badQuote, body }) => width > 1 && body.length > 0 && !misfit && !badQuote,
  );
  const [first, second] = fitting.sort((a, b) => a.titles.length - b.titles.length);
  if (first && second && first.delimiter !== '\t' && first.header?.line === second.header?.line) {
    throw fail(first.header, 'both ; and , could separate the columns. Add "sep=;" or "sep=," as the first line.');
  }
  // When none fits, the one that splits the most rows shows the fault best.
  const splitRows = ({ body }: (typeof readings)[number]) => body.filter((row) => row.cells.length > 1).length;
  const reading = first ?? readings.sort((a, b) => splitRows(b) - splitRows(a) || b.width - a.width)[0];
  if (!reading?.header) throw fail(undefined, 'the table is empty. Example:\n  sample,reads\n  A,a.fq');

  const { header, body, width, misfit, badQuote, titles } = reading;
  const isRemark = /^\s*#(?:[\s#]|$)/.test(header.cells[0] ?? '');
  const remark = isRemark ? header : misfit && [misfit, header].find((row) => beginsWith(row, '#'));
  if (remark) throw fail(remark, `this row looks like a comment. To pass over such rows, ${passOver}.`);
  if (badQuote) throw fail(badQuote, 'a quote is not closed, or has text after it. Write a quote inside a cell as "".');
  if (misfit) {
    throw fail(
      misfit,
      `this row has ${misfit.cells.length} cells, and the header on line ${header.line} has ${width}. Quote a cell that holds "${reading.delimiter}", and remove any title or note that is not one cell above the header.`,
    );
  }
  if (titles.length > 5 || (titles.length > 0 && body.length === 0)) {
    throw fail(
      header,
      `this row has ${width} cells, and those above it have one. Quote a cell that holds "${reading.delimiter}".`,
    );
  }
  if (body.length === 0) throw fail(header, 'the table has a header and no rows.');
  const names = header.cells.slice(0, width).map((name) => name.trim());
  if (names.includes(''))
    throw fail(header, `column ${names.indexOf('') + 1} has no name. Name it, or save the table without row numbers.`);
  if (names.some(isNumber))
    throw fail(header, 'this row holds a number, so it looks like data. The first row must name the columns.');
  const [top, next, ...rest] = body;
  const standsApart = top && next && top.line > header.line + 1 && next.line === top.line + 1;
  const headsNumbers = (i: number) =>
    !isNumber(top?.cells[i]) && [next, ...rest].every((row) => isNumber(row?.cells[i]));
  const isTitled =
    width === 1 ? standsApart || /\s/.test(names[0] ?? '') : standsApart && names.some((_, i) => headsNumbers(i));
  if (isTitled)
    throw fail(
      header,
      'this row could be a title or the header. Remove a title; give a header one word per column, with no blank row below.',
    );
  const columns = names.map((name, i) => ({ name, values: body.map(({ cells }) => cells[i] ?? '') }));
  return { columns, warnings: [commentWarning(file, header, body) ?? [], strayRowWarnings(file, body)].flat() };
}
