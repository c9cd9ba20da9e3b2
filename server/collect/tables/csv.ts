/** CSV and TSV chunks, stacked under one header, after a column for each axis. Every cell keeps its text. */
import { isAscii, isUtf8 } from 'node:buffer';
import { Damaged, Unsupported } from '../../formats/bytes';
import { asBytes, asText, readRows, writeRows } from '../../formats/csv';
import { commonest } from '../../model/lists';
import { extensionOf } from '../../model/run/outputs';
import { asPlainCell } from '../../model/text';
import { plural } from '../../model/units';
import { keepAlike } from '../findings';
import { attempt, type Format, readEach, type MergeContext, writeParts } from '../format';
import { axisColumns, inOrder, labelsOf } from './axis-columns';
import { checkHeader, delimiterNames, type Head, headsOf, isBlank, isValue, quoted, secondHeader } from './csv-head';

const copyBytes = 2 ** 20;

interface Table extends Head {
  path: string;
  names: string[];
}

/** The rows below the header, each with a cell for every name. */
function* bodyOf(table: Table, hasHeader: boolean): Generator<string[][], void> {
  const width = table.names.length;
  let isBeforeHeader = hasHeader;
  let number = 0;
  for (const { rows, isOpen } of readRows(table.path, table)) {
    const body: string[][] = [];
    for (const row of rows) {
      number++;
      // In a table of one column, a blank line is a missing value.
      if (isBlank(row) && (width > 1 || isBeforeHeader)) continue;
      if (isBeforeHeader) isBeforeHeader = false;
      else if (row.length === width) body.push(row);
      else if (isOpen && row === rows.at(-1) && row.length < width) throw new Damaged(`is cut short in row ${number}`);
      else
        throw new Unsupported(
          `has ${plural(row.length, 'cell')} in row ${number}, and ${width} in its first. Quote the cells that hold a separator and leave out titles, or give the output a "delimiter" or a "comment"`,
        );
    }
    yield body;
  }
}

/** Where a file can be read in two ways, the other chunks decide. */
function chooseHeads(candidates: Map<number, { path: string; heads: Head[] }>, { findings, output }: MergeContext) {
  const sure = [...candidates.values()].flatMap(({ heads }) => (heads.length === 1 ? heads : []));
  const usual = commonest(sure.map(({ delimiter }) => delimiter));
  const tables = new Map<number, Table>();
  for (const [chunk, { path, heads }] of candidates) {
    const head = heads.length === 1 ? heads[0] : heads.find(({ delimiter }) => delimiter === usual);
    const both = heads.map(({ delimiter }) => delimiterNames[delimiter]).join(' or ');
    if (!head)
      findings.misfit(
        chunk,
        `may have ${both} between its cells. Say which, as in delimiter: "${heads[1]?.delimiter}"`,
      );
    else {
      const given = [...(head.hasRowNames ? [''] : []), ...head.first];
      tables.set(chunk, { ...head, path, names: output.header === false ? given.map((_, i) => `V${i + 1}`) : given });
    }
  }
  return tables;
}

/** Takes out the chunks that cannot go under the header of most, and gives one of the rest. */
async function alikeTables(tables: Map<number, Table>, { findings, output }: MergeContext): Promise<Table | undefined> {
  for (const [chunk, table] of output.header === undefined ? tables : [])
    await attempt(findings, chunk, () => checkHeader(table));
  findings.prune(tables);
  const separators = ({ delimiter, names }: Table) =>
    names.length > 1 ? `${delimiterNames[delimiter] ?? delimiter} between its cells` : 'one column';
  keepAlike(tables, findings, (table) => [separators(table)], 'Write every chunk in the same way');
  const usual = keepAlike(
    tables,
    findings,
    ({ names }) => names.map((name) => `the column "${asText(name)}"`),
    `Give every chunk the same columns${output.header === undefined ? ', or the output "header: false" if the first row is data' : ''}`,
  );
  if (usual && output.header === undefined && usual.names.some(isValue) && usual.names[0] !== '')
    findings.warnings.add(
      `The first row of each chunk, ${quoted(usual.names, usual.delimiter)}, is taken for its header. If it is data, give the output "header: false"; "header: true" ends this warning.`,
    );
  const seconds = new Set([...tables.values()].map((table) => secondHeader(table)?.join(table.delimiter)));
  const second = usual && seconds.size === 1 && output.header !== false && secondHeader(usual);
  if (second)
    findings.warnings.add(
      `The second row of each chunk, ${quoted(second, usual.delimiter)}, is stacked as data. If it belongs to the header, write the names in one row.`,
    );
  return usual;
}

/** For each of `names`, which of a chunk's cells has it. Names that come twice keep their order. */
function orderOf(own: readonly string[], names: readonly string[]): number[] | null {
  if (own.every((name, i) => name === names[i])) return null;
  const left: (string | null)[] = [...own];
  return names.map((name) => {
    const at = left.indexOf(name);
    left[at] = null;
    return at;
  });
}

export const csv: Format = async (context) => {
  const { output, storage, findings, progress, isPreview } = context;
  const byExtension = extensionOf(output.file).toLowerCase() === '.tsv' ? '\t' : ',';
  const candidates = await readEach({ ...context, progress() {} }, (path) => ({
    path,
    heads: headsOf(path, output, byExtension),
  }));
  const empty = [...candidates].flatMap(([chunk, { heads }]) => (heads.length === 0 ? chunk : []));
  for (const chunk of empty) candidates.delete(chunk);
  const tables = chooseHeads(candidates, context);
  const usual = await alikeTables(tables, context);
  if (!usual && empty.length === 0) return null;

  const names = usual?.names ?? [];
  const delimiter = !usual || usual.delimiter === ' ' ? byExtension : usual.delimiter;
  const cellsFor = (texts: string[]) => texts.map((text) => asBytes(asPlainCell(text)));
  const header = [...cellsFor(axisColumns(context, names.map(asText)).map(({ name }) => name)), ...names];
  function* rowsOf(chunk: number, table: Table | undefined): Generator<string[][], void> {
    const labels = cellsFor(labelsOf(context, chunk));
    if (!table) return void (yield [labels.concat(names.map(() => ''))]);
    const order = orderOf(table.names, names);
    for (const rows of bodyOf(table, output.header !== false))
      yield rows.map((row) => labels.concat(order ? order.map((at) => row[at] ?? '') : row));
  }

  // A fault may show only in a chunk's last row, so each is set down in the scratch file, and copied if it is sound.
  const stacked = new Map<number, { offset: number; bytes: number }>();
  const inUtf8 = new Set<number>();
  const inOther = new Set<number>();
  for (const [chunk, table] of isPreview ? [] : tables) {
    const offset = storage.size;
    if (!isAscii(Buffer.from(labelsOf(context, chunk).join()))) inUtf8.add(chunk);
    await attempt(findings, chunk, () => {
      for (const rows of rowsOf(chunk, table)) {
        const bytes = Buffer.from(writeRows(rows, delimiter), 'latin1');
        if (!isAscii(bytes)) (isUtf8(bytes) ? inUtf8 : inOther).add(chunk);
        storage.append(bytes);
      }
      if (storage.size === offset) empty.push(chunk);
    });
    stacked.set(chunk, { offset, bytes: storage.size - offset });
    progress(stacked.size / tables.size);
  }
  findings.noteEmpty(empty);
  if (inUtf8.size > 0 && inOther.size > 0)
    findings.warnings.add(
      `It mixes UTF-8 with another encoding, that of ${findings.named([...inOther][0] ?? 1)}. Write every chunk in UTF-8.`,
    );

  function* parts() {
    yield Buffer.from(writeRows([header], delimiter), 'latin1');
    for (const { chunk, content } of inOrder(context, stacked)) {
      if (!content) yield Buffer.from(writeRows([...rowsOf(chunk, undefined)].flat(), delimiter), 'latin1');
      for (let from = 0; content && from < content.bytes; from += copyBytes)
        yield storage.bytes({ path: null, offset: content.offset }, from, Math.min(copyBytes, content.bytes - from));
    }
  }
  function firstRows(count: number): string[][] {
    const first = [header];
    for (const { chunk, content } of inOrder(context, tables)) {
      for (const rows of rowsOf(chunk, content)) if (first.push(...rows.slice(0, count)) > count) break;
      if (first.length > count) break;
    }
    return first.slice(0, count + 1).map((row) => row.map(asText));
  }
  return { shape: null, firstRows, write: (path, report) => writeParts(path, parts(), storage.size, report) };
};
