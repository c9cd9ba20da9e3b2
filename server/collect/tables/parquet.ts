/** Parquet chunks, stacked after a column for each axis. Their pages are copied as they are, without unpacking. */
import type { RowGroup } from 'hyparquet';
import { type Column, type ParquetFile, readParquet, readValues, startOf } from '../../formats/parquet/read';
import {
  constantPieces,
  encodedPieces,
  footer,
  magic,
  movedTo,
  nullPieces,
  type Piece,
} from '../../formats/parquet/write';
import { sum } from '../../model/lists';
import { type Format, readEach, writeParts } from '../format';
import { takeEmpty } from '../placement';
import type { Storage } from '../storage';
import { inOrder, labelsOf } from './axis-columns';
import { footerKeys, isOptional, isUntyped, leadingColumns, ownColumns, typeOf } from './parquet-columns';

const copyBytes = 2 ** 20;

/** A column's pieces in one row group, whose first row is `from`. */
async function piecesOf(
  column: Column,
  file: ParquetFile,
  group: RowGroup,
  from: number,
  storage: Storage,
): Promise<Piece[]> {
  const rows = Number(group.num_rows);
  const own = file.columns.get(column.name);
  if (!own || isUntyped(own)) return nullPieces(column, rows);
  if (own.range || typeOf(own) !== typeOf(column)) {
    const [values = []] = await readValues(file, [column.name], from, from + rows);
    const convert = column.elements[0].type === 'DOUBLE' ? Number : BigInt;
    return encodedPieces(
      column,
      values.map((value) => (value === null ? null : convert(value as number | bigint))),
    );
  }
  return group.columns.flatMap(({ meta_data: meta }) => {
    if (meta?.path_in_schema[0] !== column.name) return [];
    const extent = { path: file.path, offset: startOf(meta) };
    const size = Number(meta.total_compressed_size);
    function* bytes() {
      for (let at = 0; at < size; at += copyBytes) yield storage.bytes(extent, at, Math.min(copyBytes, size - at));
    }
    return { meta, bytes: bytes() };
  });
}

function cellText(value: unknown): string {
  if (value === null || value === undefined) return '';
  if (value instanceof Date) return String(value.toJSON()).replace(/T00:00:00\.000Z|\.000(?=Z)/, '');
  if (value instanceof Uint8Array) return Buffer.from(value).toString('hex');
  if (typeof value === 'string' || typeof value === 'number' || typeof value === 'bigint') return String(value);
  return JSON.stringify(value, (_, member: unknown) => (typeof member === 'bigint' ? Number(member) : member));
}

export const parquet: Format = async (context) => {
  const { storage, findings } = context;
  const files = await readEach(context, readParquet, 8);
  // With no rows, pandas cannot know the columns' types.
  findings.noteEmpty(takeEmpty(files, ({ metadata }) => metadata.num_rows === 0n));
  if (files.size === 0) return null;
  const own = ownColumns(files, context);
  const leading = leadingColumns(own, context);
  const columns = [...leading, ...own];
  const stretches = [...inOrder(context, files)].filter(({ content }) => content ?? own.every(isOptional));

  async function* parts() {
    yield magic;
    const groups: RowGroup[] = [];
    let offset = magic.length;
    function* add(chunk: number, rows: number, pieces: Piece[]) {
      const labels = labelsOf(context, chunk);
      const group: RowGroup = { columns: [], num_rows: BigInt(rows), total_byte_size: 0n };
      for (const { meta, bytes } of [
        ...leading.flatMap((one, i) => constantPieces(one, labels[i] ?? '', rows)),
        ...pieces,
      ]) {
        group.columns.push(movedTo(offset, meta));
        group.total_byte_size += meta.total_uncompressed_size;
        offset += Number(meta.total_compressed_size);
        yield* bytes;
      }
      groups.push(group);
    }
    for (const { chunk, content: file } of stretches) {
      if (!file)
        yield* add(
          chunk,
          1,
          own.flatMap((column) => nullPieces(column, 1)),
        );
      let from = 0;
      for (const group of file?.metadata.row_groups ?? []) {
        const rows = Number(group.num_rows);
        if (!file || rows === 0) continue;
        const pieces: Piece[] = [];
        for (const column of own) pieces.push(...(await piecesOf(column, file, group, from, storage)));
        yield* add(chunk, rows, pieces);
        from += rows;
      }
    }
    yield footer(columns, groups, footerKeys(columns, [...files.values()]));
  }

  async function firstRows(count: number): Promise<string[][]> {
    const names = own.map(({ name }) => name).slice(0, 30);
    const rows: string[][] = [];
    for (const { chunk, content: file } of stretches) {
      const wanted = Math.min(count - rows.length, Number(file?.metadata.num_rows ?? 1));
      if (wanted === 0) break;
      const values = file ? await readValues(file, names, 0, wanted) : names.map(() => []);
      for (let row = 0; row < wanted; row++)
        rows.push([...labelsOf(context, chunk), ...values.map((one) => cellText(one[row]))]);
    }
    return [[...leading.map(({ name }) => name), ...names], ...rows];
  }

  const groups = [...files.values()].flatMap(({ metadata }) => metadata.row_groups);
  const bytes = sum(
    groups.flatMap((group) => group.columns.map(({ meta_data: meta }) => Number(meta?.total_compressed_size))),
  );
  return {
    shape: [sum(stretches.map(({ content }) => Number(content?.metadata.num_rows ?? 1))), columns.length],
    firstRows,
    write: (path, progress) => writeParts(path, parts(), bytes, progress),
  };
};
