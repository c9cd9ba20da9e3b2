/** JSON chunks as one CSV table: a row for each, with the axes and every scalar. */
import { writeRows } from '../../formats/csv';
import { type FlatRecord, readRecords } from '../../formats/json';
import { asPlainCell } from '../../model/text';
import { type Format, readEach, writeParts } from '../format';
import { axisColumns, inOrder, labelsOf } from './axis-columns';

const maxColumns = 10_000;

export const json: Format = async (context) => {
  const { findings } = context;
  const columns = new Set<string>();
  // Only the names are kept, and each file is read again when its rows are written.
  const chunks = await readEach(context, (path) => {
    const records = readRecords(path);
    for (const record of records) for (const name of record.keys()) if (columns.size <= maxColumns) columns.add(name);
    return { path, isEmpty: records.length === 0, isTooWide: columns.size > maxColumns };
  });
  const [tooWide] = [...chunks].find(([, { isTooWide }]) => isTooWide) ?? [];
  if (tooWide)
    findings.misfit(
      tooWide,
      `brings the table to more than ${maxColumns.toLocaleString('en')} columns. Write long lists to a file of their own`,
    );
  if (chunks.size === 0 || tooWide) return null;
  findings.noteEmpty([...chunks].flatMap(([chunk, { isEmpty }]) => (isEmpty ? chunk : [])));

  const names = [...columns];
  const cellOf = (record: FlatRecord | undefined, name: string) => {
    const { text = '', isString = false } = record?.get(name) ?? {};
    return isString ? asPlainCell(text) : text;
  };
  function* rows() {
    yield [[...axisColumns(context, names).map(({ name }) => name), ...names].map(asPlainCell)];
    for (const { chunk, content } of inOrder(context, chunks)) {
      const labels = labelsOf(context, chunk).map(asPlainCell);
      const records = content ? readRecords(content.path) : [undefined];
      yield records.map((record) => [...labels, ...names.map((name) => cellOf(record, name))]);
    }
  }
  function* parts() {
    for (const some of rows()) yield Buffer.from(writeRows(some, ','));
  }
  function firstRows(count: number): string[][] {
    const first: string[][] = [];
    for (const some of rows()) if (first.push(...some.slice(0, count + 1)) > count) break;
    return first.slice(0, count + 1);
  }
  return {
    shape: null,
    extension: '.csv',
    firstRows,
    write: (path, progress) => writeParts(path, parts(), Infinity, progress),
  };
};
