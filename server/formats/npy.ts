/** NumPy's .npy: a line of Python, and then the raw elements. */
import { product } from '../model/lists';
import { cutShort, Damaged, Unsupported, WrongFormat } from './bytes';

export interface NpyHeader {
  /** As in `<f8`. */
  descr: string;
  kind: string;
  itemSize: number;
  /** The bytes that a change of byte order reverses at a time. */
  wordSize: number;
  fortran: boolean;
  shape: number[];
  offset: number;
}

const magic = Buffer.from('\x93NUMPY', 'latin1');
export const maxHeaderBytes = 10_012;

/** `head` is the start of a file of `size` bytes. */
export function parseNpyHeader(head: Buffer, size: number): NpyHeader {
  if (head.length < 12) throw cutShort();
  if (!head.subarray(0, 6).equals(magic)) throw new WrongFormat('is no .npy file');
  const [start, length] = head[6] === 1 ? [10, head.readUInt16LE(8)] : [12, head.readUInt32LE(8)];
  if (start + length > head.length)
    throw start + length > size ? cutShort() : new Unsupported('has a header of more than 10 kB');
  const text = head.toString('latin1', start, start + length);
  const [, descr, kind = '', count] =
    /['"]descr['"]: *['"]([<>|]([biufcmMSU])(\d{1,6})(?:\[\w+\])?)['"]/.exec(text) ?? [];
  const order = /['"]fortran_order['"]: *(True|False)/.exec(text)?.[1];
  const lengths = /['"]shape['"]: *\(([\d, L]*)\)/.exec(text)?.[1];
  if (!order || lengths === undefined) throw new Damaged('has a damaged header');
  const itemSize = Number(count) * (kind === 'U' ? 4 : 1);
  if (!descr || itemSize === 0)
    throw new Unsupported(
      'holds objects or records, which cannot be merged. Save a plain array, or keep each file with "as"',
    );
  const shape = (lengths.match(/\d+/g) ?? []).map(Number);
  if (shape.length > 64 || shape.some((one) => one > 2 ** 48)) throw new Damaged('has an impossible shape');
  const expected = start + length + product(shape) * itemSize;
  if (expected !== size)
    throw new Damaged(
      `${expected > size ? 'is cut short: it ' : ''}has ${size} bytes, where its header calls for ${expected}`,
    );
  const wordSize = { c: itemSize / 2, U: 4, S: 1 }[kind] ?? itemSize;
  if (!Number.isInteger(wordSize)) throw new Damaged('has a damaged header');
  return { descr, kind, itemSize, wordSize, fortran: order === 'True', shape, offset: start + length };
}

export function npyHeader(descr: string, fortran: boolean, shape: readonly number[]): Buffer {
  const text = `{'descr': '${descr}', 'fortran_order': ${fortran ? 'True' : 'False'}, 'shape': (${shape.join(', ')}${shape.length === 1 ? ',' : ''}), }`;
  const length = 64 * Math.ceil((text.length + 11) / 64) - 10;
  return Buffer.concat([
    magic,
    Buffer.of(1, 0, length & 255, length >> 8),
    Buffer.from(`${text.padEnd(length - 1)}\n`),
  ]);
}
