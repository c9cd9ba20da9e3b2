/** What a Parquet file's footer says, with what Arrow and pandas add to it. */
import { type Field, tableFromIPC } from '@uwdata/flechette';
import {
  asyncBufferFromFile,
  type ColumnMetaData,
  type FileMetaData,
  parquetMetadataAsync,
  parquetReadObjects,
  parquetSchema,
  type SchemaElement,
  type SchemaTree,
} from 'hyparquet';
import { compressors } from 'hyparquet-compressors';
import { z } from 'zod';
import { Damaged, Unsupported, WrongFormat } from '../bytes';

const pandasSchema = z.looseObject({
  index_columns: z.array(z.union([z.string(), z.object({ name: z.unknown(), start: z.int(), step: z.int() })])),
  columns: z.array(z.looseObject({ field_name: z.string().nullish() })),
});

export interface Column {
  name: string;
  /** Its part of the file's schema. A list or a struct has several elements. */
  elements: [SchemaElement, ...SchemaElement[]];
  /** Each has a piece of its own in every row group. */
  leaves: { path: string[]; type: ColumnMetaData['type']; isRepeated: boolean }[];
  arrow?: Field;
  pandas?: object;
  /** pandas stores an index that counts up as no more than this. */
  range?: { start: number; step: number };
}

export interface ParquetFile {
  path: string;
  metadata: FileMetaData;
  columns: Map<string, Column>;
  /** The columns that are pandas' index; undefined if pandas did not write it. */
  index?: string[];
}

/** Where a piece's pages lie in its file. Some writers give 0 for a dictionary that is not there. */
export const startOf = (piece: ColumnMetaData) => Number(piece.dictionary_page_offset || piece.data_page_offset);

export const keyIn = ({ key_value_metadata: pairs }: FileMetaData, wanted: string) =>
  pairs?.find(({ key }) => key === wanted)?.value;

const elementsIn = ({ element, children }: SchemaTree): Column['elements'] => [
  element,
  ...children.flatMap(elementsIn),
];

function leavesIn({ element, children, path }: SchemaTree, isInList = false): Column['leaves'] {
  const isRepeated = isInList || element.repetition_type === 'REPEATED';
  return element.type && children.length === 0
    ? [{ path, type: element.type, isRepeated }]
    : children.flatMap((child) => leavesIn(child, isRepeated));
}

export function plainColumn(element: SchemaElement & Required<Pick<SchemaElement, 'type'>>): Column {
  const { name, type } = element;
  return { name, elements: [element], leaves: [{ path: [name], type, isRepeated: false }] };
}

function describe(path: string, metadata: FileMetaData): ParquetFile {
  const arrow = keyIn(metadata, 'ARROW:schema');
  const fields = arrow ? tableFromIPC(Buffer.from(arrow, 'base64')).schema.fields : [];
  // Python writes NaN as it is, which only the user's own attributes can hold.
  const pandas = pandasSchema.safeParse(
    JSON.parse(keyIn(metadata, 'pandas')?.replace(/\bNaN\b(?=[,\]}])/g, 'null') ?? 'null'),
  ).data;
  const { children } = parquetSchema(metadata);
  const columns = new Map<string, Column>();
  for (const tree of children) {
    const { name } = tree.element;
    columns.set(name, {
      name,
      elements: elementsIn(tree),
      leaves: leavesIn(tree),
      arrow: fields.find((field) => field.name === name),
      pandas: pandas?.columns.find((one) => one.field_name === name),
    });
  }
  if (columns.size < children.length) throw new Unsupported('has two columns of one name. Rename one');
  const index = pandas?.index_columns.flatMap((level) => {
    if (typeof level === 'string') return level;
    const { name, ...range } = level;
    if (typeof name !== 'string' || columns.has(name)) return [];
    const entry = { name, field_name: name, pandas_type: 'int64', numpy_type: 'int64', metadata: null };
    columns.set(name, { ...plainColumn({ name, type: 'INT64', repetition_type: 'OPTIONAL' }), range, pandas: entry });
    return name;
  });
  return { path, metadata, columns, index };
}

export async function readParquet(path: string): Promise<ParquetFile> {
  const file = await asyncBufferFromFile(path);
  if (Buffer.from(await file.slice(0, Math.min(4, file.byteLength))).toString() !== 'PAR1'.slice(0, file.byteLength))
    throw new WrongFormat('is no plain Parquet file');
  const metadata = await parquetMetadataAsync(file, { initialFetchSize: 2 ** 14, geoparquet: false }).catch(() => {
    throw new Damaged('is cut short, or has a damaged footer');
  });
  for (const { meta_data: piece } of metadata.row_groups.flatMap(({ columns }) => columns)) {
    if (!piece || startOf(piece) + Number(piece.total_compressed_size) > file.byteLength)
      throw new Damaged('has a footer that does not fit its rows');
    // They are not written again, and all footers stay in memory.
    piece.statistics = piece.size_statistics = piece.encoding_stats = undefined;
  }
  try {
    return describe(path, metadata);
  } catch (error) {
    throw error instanceof Damaged ? error : new Unsupported('has a schema that chunkwatch cannot read');
  }
}

/** The values of some columns in some rows. */
export async function readValues(file: ParquetFile, names: readonly string[], rowStart: number, rowEnd: number) {
  const columns = names.filter((name) => file.columns.has(name) && !file.columns.get(name)?.range);
  const { path, metadata } = file;
  const source = await asyncBufferFromFile(path);
  const rows: Record<string, unknown>[] =
    columns.length > 0
      ? await parquetReadObjects({ file: source, metadata, columns, rowStart, rowEnd, compressors })
      : [];
  return names.map((name) => {
    const range = file.columns.get(name)?.range;
    return Array.from({ length: rowEnd - rowStart }, (_, i): unknown =>
      range ? BigInt(range.start + (rowStart + i) * range.step) : (rows[i]?.[name] ?? null),
    );
  });
}
