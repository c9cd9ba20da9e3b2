/** MATLAB's .mat, versions 5 to 7. Version 7.3 is HDF5, and is only recognised. */
import { inflateSync } from 'node:zlib';
import { product } from '../model/lists';
import { cutShort, Damaged, numberAt, Unsupported } from './bytes';

export interface Matrix {
  kind: 'cell' | 'struct' | 'char' | 'numbers' | 'object' | 'other';
  name: string;
  shape: number[];
  /** A cell's elements; or a struct's fields, element by element. */
  items: Matrix[];
  fields: string[];
  /** Of numbers and text. */
  numbers(): number[];
  text(): string;
  /** The whole element, as it can be put into a cell of another file of the same byte order. */
  raw: Buffer;
}

const matrixType = 14;
const compressedType = 15;
const opaqueClass = 17;
const maxDepth = 200;
const maxVariableBytes = 2 ** 31;
const storedAs: Record<number, string | undefined> = {
  1: 'i1',
  2: 'u1',
  3: 'i2',
  4: 'u2',
  5: 'i4',
  6: 'u4',
  7: 'f4',
  9: 'f8',
  12: 'i8',
  13: 'u8',
  16: 'u1',
  17: 'u2',
  18: 'u4',
};

interface Element {
  type: number;
  data: Buffer;
  raw: Buffer;
}

function* elementsIn(bytes: Buffer, isLittle: boolean): Generator<Element> {
  for (let at = 0; at < bytes.length; ) {
    if (at + 8 > bytes.length) throw cutShort();
    const word = numberAt(bytes, at, 'u', 4, isLittle);
    // Up to four bytes share their tag's eight.
    const [type, length, start] =
      word >>> 16 ? [word & 0xffff, word >>> 16, at + 4] : [word, numberAt(bytes, at + 4, 'u', 4, isLittle), at + 8];
    if (start + length > bytes.length) throw cutShort();
    const end = type === compressedType ? start + length : at + 8 * Math.ceil((start - at + length) / 8);
    yield { type, data: bytes.subarray(start, start + length), raw: bytes.subarray(at, end) };
    at = end;
  }
}

function numbersIn(element: Element | undefined, isLittle: boolean): number[] {
  const [kind = '', size] = storedAs[element?.type ?? 0] ?? '';
  if (!element || !size) return [];
  return Array.from({ length: element.data.length / Number(size) }, (_, i) =>
    numberAt(element.data, i * Number(size), kind, Number(size), isLittle),
  );
}

function matrixOf({ type, data, raw }: Element, isLittle: boolean, depth: number): Matrix {
  if (type !== matrixType) throw new Damaged('is damaged');
  if (depth > maxDepth) throw new Unsupported(`is nested more than ${maxDepth} deep`);
  const [flags, ...parts] = elementsIn(data, isLittle);
  const code = (numbersIn(flags, isLittle)[0] ?? 6) & 255;
  // An object has no dimensions, and its properties lie elsewhere in the file.
  const shape = code === opaqueClass ? [1, 1] : flags ? numbersIn(parts.shift(), isLittle) : [0, 0];
  const name = parts.shift()?.data.toString() ?? '';
  const kind =
    code === 1
      ? 'cell'
      : code === 2
        ? 'struct'
        : code === 4
          ? 'char'
          : code >= 16
            ? 'object'
            : code >= 6
              ? 'numbers'
              : 'other';
  const fields: string[] = [];
  if (kind === 'struct') {
    const [width = 0] = numbersIn(parts.shift(), isLittle);
    const names = parts.shift()?.data ?? Buffer.alloc(0);
    for (let at = 0; width > 0 && at < names.length; at += width)
      fields.push(names.toString('latin1', at, at + width).replace(/\0.*/s, ''));
  }
  const items = kind === 'cell' || kind === 'struct' ? parts.map((part) => matrixOf(part, isLittle, depth + 1)) : [];
  if (kind === 'cell' && items.length !== product(shape))
    throw new Damaged('has a cell array that does not fit its size');
  const numbers = () => (kind === 'numbers' || kind === 'char' ? numbersIn(parts[0], isLittle) : []);
  const text = () =>
    parts[0]?.type === 16
      ? parts[0].data.toString()
      : numbers()
          .map((unit) => String.fromCharCode(unit))
          .join('');
  return { kind, name, shape, items, fields, numbers, text, raw };
}

export function readMat(bytes: Buffer): { variables: Map<string, Matrix>; isLittle: boolean } {
  if (bytes.length < 128) throw cutShort();
  const order = bytes.toString('latin1', 126, 128);
  if (order !== 'IM' && order !== 'MI') throw new Damaged('is no .mat file');
  const isLittle = order === 'IM';
  if (numberAt(bytes, 124, 'u', 2, isLittle) !== 0x100)
    throw new Unsupported('is of version 7.3, which cannot be read');
  const inflated = ({ data }: Element) => {
    try {
      return inflateSync(data, { maxOutputLength: maxVariableBytes });
    } catch {
      throw new Damaged('cannot be decompressed');
    }
  };
  const elements = [...elementsIn(bytes.subarray(128), isLittle)].flatMap((element) =>
    element.type === compressedType ? [...elementsIn(inflated(element), isLittle)] : element,
  );
  return {
    isLittle,
    variables: new Map(
      elements.map((element) => matrixOf(element, isLittle, 0)).map((matrix) => [matrix.name, matrix]),
    ),
  };
}

/** Of a struct's first element. */
export const fieldOf = (struct: Matrix | undefined, name: string) => struct?.items[struct.fields.indexOf(name)];

export const matStart = Buffer.concat([
  Buffer.from('MATLAB 5.0 MAT-file, written by chunkwatch'.padEnd(124)),
  Buffer.from('\0\x01IM'),
]);

function tag(type: number, length: number): Buffer {
  return Buffer.from(Uint32Array.of(type, length).buffer);
}

/** `[]` */
export const emptyMatrix = tag(matrixType, 0);

/** All of a cell array but its elements, which take `itemBytes`. */
export function cellStart(name: string, shape: readonly number[], itemBytes: number): Buffer {
  const element = (type: number, data: Buffer) => [tag(type, data.length), data, Buffer.alloc(-data.length & 7)];
  const head = Buffer.concat([
    ...element(6, tag(1, 0)),
    ...element(5, Buffer.from(Int32Array.from(shape).buffer)),
    ...element(1, Buffer.from(name)),
  ]);
  return Buffer.concat([tag(matrixType, head.length + itemBytes), head]);
}
