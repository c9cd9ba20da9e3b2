/** The parts of a Parquet file: one column's piece of a row group, and the footer. */
import { type Field, type Schema, Table, tableToIPC } from '@uwdata/flechette';
import { type ColumnMetaData, type KeyValue, parquetMetadata, type RowGroup, type SchemaElement } from 'hyparquet';
import { ByteWriter, parquetWriteBuffer } from 'hyparquet-writer';
import { writeMetadata } from 'hyparquet-writer/src/metadata.js';
import { serializeTCompactProtocol } from 'hyparquet-writer/src/thrift.js';
import { bytesOf } from '../bytes';
import { type Column, startOf } from './read';

export const magic = Buffer.from('PAR1');

/** Its offsets count as if its first byte lay at `startOf(meta)`. */
export interface Piece {
  meta: ColumnMetaData;
  bytes: Iterable<Uint8Array>;
}

const pageTypes = { data: 0, dictionary: 2 };
const encodings = { plain: 0, runs: 3, dictionary: 8 };

function written(write: (writer: ByteWriter) => void): Buffer {
  const writer = new ByteWriter();
  write(writer);
  return Buffer.from(writer.getBuffer());
}

const withLength = (bytes: Buffer) => Buffer.concat([bytesOf(Int32Array.of(bytes.length)), bytes]);

/** So many zeros, as one run of the RLE encoding. */
const zeros = (count: number) => Buffer.concat([written((writer) => writer.appendVarInt(2 * count)), Buffer.of(0)]);

/** Thrift knows the fields of a page's header by their numbers, which parquet.thrift gives. */
function page(type: number, body: Buffer, own: object): Buffer {
  const header = { field_1: type, field_2: body.length, field_3: body.length, ...own };
  return Buffer.concat([written((writer) => serializeTCompactProtocol(writer, header)), body]);
}

const dataPage = (count: number, encoding: number, body: Buffer) =>
  page(pageTypes.data, body, {
    field_5: { field_1: count, field_2: encoding, field_3: encodings.runs, field_4: encodings.runs },
  });

function pieceOf(
  { path, type }: Column['leaves'][number],
  count: number,
  dictionary: Buffer | null,
  data: Buffer,
): Piece {
  const size = BigInt((dictionary?.length ?? 0) + data.length);
  const start = BigInt(magic.length);
  const meta: ColumnMetaData = {
    type,
    path_in_schema: path,
    encodings: dictionary ? ['PLAIN', 'RLE', 'RLE_DICTIONARY'] : ['PLAIN', 'RLE'],
    codec: 'UNCOMPRESSED',
    num_values: BigInt(count),
    total_compressed_size: size,
    total_uncompressed_size: size,
    dictionary_page_offset: dictionary ? start : undefined,
    data_page_offset: start + BigInt(dictionary?.length ?? 0),
  };
  return { meta, bytes: dictionary ? [dictionary, data] : [data] };
}

/** One value in every row of a required column. It takes a few bytes, however many rows there are. */
export function constantPieces({ leaves }: Column, label: string, count: number): Piece[] {
  return leaves.map((leaf) => {
    const value =
      leaf.type === 'BYTE_ARRAY'
        ? withLength(Buffer.from(label))
        : bytesOf(leaf.type === 'INT64' ? BigInt64Array.of(BigInt(label)) : Float64Array.of(Number(label)));
    const dictionary = page(pageTypes.dictionary, value, { field_7: { field_1: 1, field_2: encodings.plain } });
    const bitsPerIndex = Buffer.of(1);
    return pieceOf(
      leaf,
      count,
      dictionary,
      dataPage(count, encodings.dictionary, Buffer.concat([bitsPerIndex, zeros(count)])),
    );
  });
}

/** Null in every row of an optional column: all levels are 0, and no value follows. */
export function nullPieces({ leaves }: Column, count: number): Piece[] {
  const levels = withLength(zeros(count));
  return leaves.map((leaf) =>
    pieceOf(
      leaf,
      count,
      null,
      dataPage(count, encodings.plain, Buffer.concat(leaf.isRepeated ? [levels, levels] : [levels])),
    ),
  );
}

export function encodedPieces({ name, elements }: Column, data: unknown[]): Piece[] {
  const schema = [{ name: 'schema', num_children: 1 }, ...elements];
  const file = parquetWriteBuffer({
    columnData: [{ name, data }],
    schema,
    rowGroupSize: data.length,
    statistics: false,
  });
  return (parquetMetadata(file).row_groups[0]?.columns ?? []).flatMap(({ meta_data: meta }) =>
    meta ? { meta, bytes: [new Uint8Array(file, startOf(meta), Number(meta.total_compressed_size))] } : [],
  );
}

/** A piece as it is listed in the footer, once it lies at this offset. */
export function movedTo(offset: number, meta: ColumnMetaData): RowGroup['columns'][number] {
  const shift = BigInt(offset - startOf(meta));
  const { dictionary_page_offset: dictionary, data_page_offset: data } = meta;
  return {
    file_offset: 0n,
    meta_data: {
      ...meta,
      data_page_offset: data + shift,
      dictionary_page_offset: dictionary ? dictionary + shift : undefined,
      index_page_offset: undefined,
      bloom_filter_offset: undefined,
      bloom_filter_length: undefined,
    },
  };
}

/** Only Arrow's schema tells a duration from a number, and it alone names time zones and categories. */
export function arrowSchema(fields: Field[], others: readonly KeyValue[]): KeyValue {
  const schema: Schema = { fields, metadata: new Map(others.map(({ key, value }) => [key, value ?? ''])) };
  const message = tableToIPC(new Table(schema, []), { format: 'stream' }) ?? [];
  return { key: 'ARROW:schema', value: Buffer.from(message).toString('base64') };
}

export function footer(columns: readonly Column[], groups: RowGroup[], pairs: KeyValue[]): Buffer {
  // The library gives an integer's width the wrong Thrift type. The older annotation says the same.
  const elements = columns
    .flatMap((column) => column.elements)
    .map((element): SchemaElement => (element.logical_type?.type === 'INTEGER' ? asConverted(element) : element));
  const metadata = {
    version: 2,
    created_by: 'chunkwatch',
    schema: [{ name: 'schema', num_children: columns.length }, ...elements],
    num_rows: groups.reduce((rows, group) => rows + group.num_rows, 0n),
    row_groups: groups,
    key_value_metadata: pairs.length > 0 ? pairs : undefined,
    metadata_length: 0,
  };
  return Buffer.concat([written((writer) => writeMetadata(writer, metadata)), magic]);
}

function asConverted({ logical_type: logical, ...element }: SchemaElement): SchemaElement {
  if (logical?.type !== 'INTEGER') return element;
  return {
    ...element,
    converted_type: `${logical.isSigned ? '' : 'U'}INT_${logical.bitWidth}` as SchemaElement['converted_type'],
  };
}
