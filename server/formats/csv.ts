/** Text tables as programs write them, read a block at a time. */
import { closeSync, openSync } from 'node:fs';
import Papa from 'papaparse';
import { Damaged, readSome, Unsupported } from './bytes';

const maxRowBytes = 16 * 2 ** 20;

/** Latin-1 maps each byte to one character, so cells in UTF-8 or any 8-bit encoding pass through unchanged. */
export const asBytes = (text: string) => Buffer.from(text).toString('latin1');
export const asText = (bytes: string) => Buffer.from(bytes, 'latin1').toString();

export interface Dialect {
  delimiter: string;
  /** Lines that begin with this are passed over. */
  comment?: string;
}

interface Rows {
  rows: string[][];
  /** The file ends within the last of them, with no line end. */
  isOpen: boolean;
}

/** A blank line is a row of one empty cell. */
export function* readRows(path: string, { delimiter, comment }: Dialect, blockBytes = 2 ** 16): Generator<Rows, void> {
  const file = openSync(path, 'r');
  try {
    let text = '';
    let count = 0;
    let newline: '\n' | '\r' | undefined;
    for (let at = 0, isLast = false; !isLast; ) {
      // A long row is parsed anew with each block, so the blocks grow with it.
      const wanted = Math.max(blockBytes, text.length);
      const block = readSome(file, at, wanted).toString('latin1');
      if (at === 0 && (block.includes('\0') || /^(?:\xff\xfe|\xfe\xff)/.test(block)))
        throw new Unsupported('is UTF-16 or a workbook, and not plain text. Write it as CSV in UTF-8');
      text += at === 0 ? block.replace(/^\xef\xbb\xbf/, '') : block;
      at += block.length;
      isLast = block.length < wanted;
      if (!newline) {
        const unquoted = text.replace(/"[^"]*"/g, '');
        newline = unquoted.includes('\n')
          ? '\n'
          : /\r[^\r]|\r$/.test(isLast ? unquoted : unquoted.slice(0, -1))
            ? '\r'
            : undefined;
      }
      const isOpen = isLast && !text.endsWith(newline ?? '\n');
      const parser = new Papa.Parser({ delimiter, newline: newline ?? '\n', comments: comment && asBytes(comment) });
      const { data, errors, meta } = parser.parse(text, 0, !isOpen) as Papa.ParseResult<string[]>;
      const badQuote = errors.find(({ row = 0, code }) => code === 'InvalidQuotes' && (isLast || row < data.length));
      if (badQuote)
        throw new Unsupported(
          `has a stray quote in row ${count + (badQuote.row ?? 0) + 1}. Write a quote within a cell as "", as qmethod = "double" does in R`,
        );
      if (isLast && errors.length > 0) throw new Damaged('is cut short inside a quoted cell');
      // A file may mix both kinds of line end, and Python on Windows writes two returns.
      for (const row of data) if (row.at(-1)?.endsWith('\r')) row.push(row.pop()?.replace(/\r+$/, '') ?? '');
      text = text.slice(meta.cursor);
      if (text.length > maxRowBytes)
        throw new Unsupported('has a row of more than 16 MB, or a quote that is never closed');
      count += data.length;
      if (data.length > 0) yield { rows: data, isOpen };
    }
  } finally {
    closeSync(file);
  }
}

export const writeRows = (rows: string[][], delimiter: string) =>
  rows.length > 0 ? `${Papa.unparse(rows, { delimiter, newline: '\n' })}\n` : '';
