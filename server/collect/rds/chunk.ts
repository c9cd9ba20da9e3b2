/** Unpacks one RDS chunk. Its shape is stored after its elements, so all of it must be read before it can be placed. */
import { closeSync, createReadStream, fstatSync, openSync, readFileSync } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import { createGunzip } from 'node:zlib';
import { bytesOf, Damaged, readSome, swapped } from '../../formats/bytes';
import {
  compressionOf,
  decompress,
  maxInMemory,
  sizeHintOf,
  tooLarge,
  unpackingFailure,
} from '../../formats/rds/compression';
import { findPayload, type Payload, parseRds } from '../../formats/rds/read';
import {
  type FixedType,
  isFixed,
  itemSizes,
  namesOf,
  numbersOf,
  type RValue,
  rNull,
  stringsOf,
} from '../../formats/rds/value';
import { product } from '../../model/lists';
import { Mutex } from '../../system/timing';
import { GunzipPool } from './gunzip-pool';
import type { Extent, Storage } from '../storage';

/** An array, or a data frame's column. */
export interface RdsArray {
  kind: 'array';
  type: FixedType | 'character';
  length: number;
  /** Big-endian elements; for text, numbers in the unpacker's `strings`. */
  extent: Extent;
  shape: number[];
  names: (string | null)[];
  labels: ((string | null)[] | null)[];
  attributes: Map<string, RValue>;
}

export interface RdsFrame {
  kind: 'frame';
  rows: number;
  /** Null for a column that is a list or a matrix. */
  columns: [name: string, column: RdsArray | null][];
  /** Null where the rows are only numbered. */
  rowNames: (string | null)[] | null;
  classes: string[];
}

/** NULL is `nothing`, and `other` is a model, a list or the like. */
type RdsChunk = RdsArray | RdsFrame | { kind: 'nothing' } | { kind: 'other' };

export const classesOf = ({ attributes }: Pick<RValue, 'attributes'>) =>
  stringsOf(attributes?.get('class'))?.map(String) ?? [];

const smallBytes = 1024 ** 2;

function withShape(found: Omit<RdsArray, 'kind' | 'shape' | 'names' | 'labels'>): RdsArray {
  const dim = found.attributes.get('dim');
  const dimnames = found.attributes.get('dimnames');
  const shape = numbersOf(dim)?.map((length) => length ?? -1) ?? [found.length];
  if (product(shape) !== found.length || shape.length > 64 || shape.some((length) => length < 0))
    throw new Damaged('has a "dim" that does not fit its length');
  const labels = dim ? (dimnames?.type === 'list' ? dimnames.values : []) : [found.attributes.get('names')];
  return {
    ...found,
    kind: 'array',
    shape,
    names: shape.map((_, i) => namesOf(dim)?.[i] || namesOf(dimnames)?.[i] || null),
    labels: shape.map((length, i) => (stringsOf(labels[i])?.length === length ? stringsOf(labels[i]) : null)),
  };
}

export class RdsUnpacker {
  /** Each distinct string once; the first is NA. */
  readonly strings = new Map<string | null, number>([[null, 0]]);
  /** A large chunk fills an unbroken stretch of the scratch file, so nothing else may be added meanwhile. */
  private readonly mutex = new Mutex();
  private readonly pool = new GunzipPool();

  constructor(private readonly storage: Storage) {}

  async unpack(path: string): Promise<RdsChunk> {
    const file = openSync(path, 'r');
    let size: number;
    let compression: ReturnType<typeof compressionOf>;
    let packed: Buffer | null;
    try {
      size = fstatSync(file).size;
      const head = readSome(file, 0, size <= smallBytes ? size : 8);
      compression = compressionOf(head);
      const isSmall = size <= smallBytes && !(compression === 'gzip' && sizeHintOf(head) > 4 * smallBytes);
      packed = isSmall ? head : null;
    } finally {
      closeSync(file);
    }
    if (compression === null) return this.inPlace({ path, offset: 0 }, size);
    if (packed) return this.inMemory(await (compression === 'gzip' ? this.pool.unpack(packed) : decompress(packed)));
    return this.mutex.run(async () =>
      compression === 'gzip' ? this.streamed(path) : this.inMemory(await decompress(readFileSync(path)), true),
    );
  }

  private located({ offset, ...payload }: Payload, extent: Extent): RdsArray {
    return withShape({ ...payload, extent: { ...extent, offset: extent.offset + offset } });
  }

  private async streamed(path: string): Promise<RdsChunk> {
    const offset = this.storage.size;
    await pipeline(
      createReadStream(path, { highWaterMark: 2 ** 20 }),
      createGunzip({ chunkSize: 2 ** 18 }),
      async (parts: AsyncIterable<Buffer>) => {
        for await (const part of parts) this.storage.append(part);
      },
    ).catch((error: NodeJS.ErrnoException) => {
      throw error.syscall ? error : unpackingFailure(error);
    });
    return this.inPlace({ path: null, offset }, this.storage.size - offset, true);
  }

  private inPlace(extent: Extent, size: number, hasTurn = false) {
    const read = (position: number, count: number) => {
      if (count > maxInMemory) throw tooLarge();
      return this.storage.bytes(extent, position, count);
    };
    const payload = findPayload(read, size);
    return payload ? this.located(payload, extent) : this.inMemory(read(0, size), hasTurn);
  }

  private inMemory(bytes: Buffer, hasTurn = false): Promise<RdsChunk> {
    const store = () => {
      const payload = findPayload((position, count) => bytes.subarray(position, position + count), bytes.length);
      return Promise.resolve(payload ? this.located(payload, this.storage.hold(bytes)) : this.parsed(parseRds(bytes)));
    };
    return hasTurn ? store() : this.mutex.run(store);
  }

  private parsed(value: RValue): RdsChunk {
    if (value === rNull) return { kind: 'nothing' };
    if (value.type !== 'list' || !classesOf(value).includes('data.frame'))
      return this.expanded(value) ?? { kind: 'other' };
    const rowNames = value.attributes?.get('row.names');
    const numbers = numbersOf(rowNames);
    // Plain row numbers are stored as NA and their count.
    const rows = numbers?.[0] === null ? Math.abs(numbers[1] ?? 0) : (numbers ?? stringsOf(rowNames) ?? []).length;
    const columns = value.values.map((column, i): RdsFrame['columns'][number] => {
      const array = this.expanded(column);
      return [namesOf(value)?.[i] ?? '', array?.length === rows && array.shape.length === 1 ? array : null];
    });
    return { kind: 'frame', rows, columns, rowNames: stringsOf(rowNames), classes: classesOf(value) };
  }

  /** Stores a vector's elements. Null for any other object. */
  expanded(value: RValue): RdsArray | null {
    if (!isFixed(value) && value.type !== 'character') return null;
    const numberOf = (text: string | null) =>
      this.strings.get(text) ?? this.strings.set(text, this.strings.size).size - 1;
    const elements = value.type === 'character' ? Int32Array.from(value.values, numberOf) : value.values;
    const extent = this.storage.append(swapped(bytesOf(elements), elements.BYTES_PER_ELEMENT));
    const length = elements.byteLength / (value.type === 'character' ? 4 : itemSizes[value.type]);
    return withShape({ type: value.type, length, extent, attributes: value.attributes ?? new Map<string, RValue>() });
  }
}
