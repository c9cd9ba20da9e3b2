/** CSV and TSV chunks, stacked under one header. Rows are copied byte for byte, after a cell for each axis. */
import { closeSync, openSync } from 'node:fs';
import Papa from 'papaparse';
import { Damaged, readSome } from '../formats/bytes';
import { coordinatesOf, membersOf } from '../model/run/axes';
import { csvCell } from '../model/text';
import { type Prepared, readEach, type Workshop, writeParts } from './array-format';
import { keepAlike } from './placement';

const blockBytes = 2 ** 20;
const maxRowBytes = 16 * 2 ** 20;

/** Latin-1 maps each byte to one character, so text in any encoding passes through unchanged. */
const asBytes = (text: string) => Buffer.from(text).toString('latin1');
const asText = (bytes: string) => Buffer.from(bytes, 'latin1').toString();

/** A file's rows without their line ends, with the number of cells in each. Blank lines are left out. */
function* rowsOf(path: string, delimiter: string): Generator<[row: string, cells: number]> {
  const file = openSync(path, 'r');
  try {
    let row = '';
    let cells = 1;
    let isQuoted = false;
    let previous = '\n';
    for (let at = 0, block; (block = readSome(file, at, blockBytes).toString('latin1')); at += block.length) {
      let from = at === 0 && block.startsWith('\xef\xbb\xbf') ? 3 : 0;
      for (let i = from; i < block.length; i++) {
        const sign = block.charAt(i);
        // A quote counts at the start of a cell, and straight after a closing one, where it stands for itself.
        const counts: boolean =
          sign === '"' && (isQuoted || previous === delimiter || previous === '\n' || previous === 'closed');
        if (counts) isQuoted = !isQuoted;
        previous = counts && !isQuoted ? 'closed' : sign;
        if (isQuoted) continue;
        if (sign === delimiter) cells++;
        if (sign !== '\n') continue;
        row = (row + block.slice(from, i)).replace(/\r$/, '');
        if (row !== '') yield [row, cells];
        [row, cells, from] = ['', 1, i + 1];
      }
      row += block.slice(from);
      if (row.length > maxRowBytes) throw new Damaged('has a row of more than 16 MB');
    }
    if (isQuoted) throw new Damaged('is cut short inside a quoted cell');
    if (row !== '') yield [row.replace(/\r$/, ''), cells];
  } finally {
    closeSync(file);
  }
}

function check(path: string, isTsv: boolean) {
  const [[first, commas] = ['', 0]] = rowsOf(path, ',');
  const delimiter = isTsv ? '\t' : commas === 1 && first.includes(';') ? ';' : ',';
  let header = '';
  let width = 0;
  let count = 0;
  for (const [row, cells] of rowsOf(path, delimiter)) {
    if (count++ === 0) [header, width] = [row, cells];
    else if (cells !== width) throw new Damaged(`has ${cells} cells in row ${count}, and ${width} in its header`);
  }
  if (count === 0) throw new Damaged('is empty, without even a header');
  return { path, delimiter, header, names: cellsOf(header, delimiter) };
}

const cellsOf = (row: string, delimiter: string) => Papa.parse<string[]>(asText(row), { delimiter }).data[0] ?? [];

export async function table(workshop: Workshop, isTsv: boolean): Promise<Prepared | null> {
  const { axes, files, faults, guess } = workshop;
  const chunks = await readEach(workshop, (path) => check(path, isTsv));
  const usual = keepAlike(chunks, faults, ({ names, delimiter }) => `the columns ${names.join(delimiter)}`);
  if (!usual) return null;
  const { delimiter, header, names } = usual;
  const leading = (cells: string[]) => asBytes(cells.map((cell) => csvCell(cell, delimiter) + delimiter).join(''));
  const columns = axes.flatMap(membersOf).map(({ name }) => name);

  function* rows() {
    yield leading(columns.map((name) => (names.includes(name) ? `chunk_${name}` : name))) + header;
    for (let chunk = 1; chunk <= files.length; chunk++) {
      const at = coordinatesOf(axes, chunk);
      const path = chunks.get(chunk)?.path;
      const prefix = leading(columns.map((name) => at[name] ?? ''));
      if (!path && !guess) yield prefix + delimiter.repeat(names.length - 1);
      let isHeader = true;
      for (const [row] of path ? rowsOf(path, delimiter) : []) {
        if (!isHeader) yield prefix + row;
        isHeader = false;
      }
    }
  }
  function* blocks() {
    let block = '';
    for (const row of rows()) {
      block += `${row}\n`;
      if (block.length < blockBytes) continue;
      yield Buffer.from(block, 'latin1');
      block = '';
    }
    yield Buffer.from(block, 'latin1');
  }
  function firstRows(count: number): string[][] {
    const first: string[][] = [];
    for (const row of rows()) if (first.push(cellsOf(row, delimiter)) > count) break;
    return first;
  }
  return {
    shape: null,
    array: null,
    firstRows,
    write: (path, progress) => writeParts(path, blocks(), Infinity, progress),
  };
}
