/** Writes version 2 of R's serialisation, uncompressed. It is for data: functions and environments become NULL. */
import { bytesOf, swapped } from '../bytes';
import { isFixed, itemSizes, type RValue, vectorTypes } from './value';

function words(...numbers: number[]): Buffer {
  return bytesOf(Int32Array.from(numbers)).swap32();
}

export const fileStart = Buffer.concat([Buffer.from('X\n'), words(2, 0x040200, 0x020300)]);

type Attributes = ReadonlyMap<string, RValue> | undefined;

export function vectorStart(type: keyof typeof vectorTypes, length: number, attributes: Attributes): Buffer {
  const flags = vectorTypes[type] | (attributes?.has('class') ? 1 << 8 : 0) | (attributes?.size ? 1 << 9 : 0);
  return length < 2 ** 31 ? words(flags, length) : words(flags, -1, Math.floor(length / 2 ** 32), length % 2 ** 32);
}

export function encodeString(text: string | null): Buffer {
  if (text === null) return words(9, -1);
  const bytes = Buffer.from(text);
  const encoding = bytes.length === text.length ? 64 : 8;
  return Buffer.concat([words(9 | (encoding << 12), bytes.length), bytes]);
}

export function vectorEnd(attributes: Attributes): Buffer {
  const cells = [...(attributes ?? [])].flatMap(([name, value]) => [
    words(2 | (1 << 10), 1),
    encodeString(name),
    encode(value),
  ]);
  return Buffer.concat(cells.length > 0 ? [...cells, words(254)] : []);
}

export function encode(value: RValue): Buffer {
  if (isFixed(value)) {
    const bytes = swapped(Buffer.from(bytesOf(value.values)), value.values.BYTES_PER_ELEMENT);
    return Buffer.concat([
      vectorStart(value.type, bytes.length / itemSizes[value.type], value.attributes),
      bytes,
      vectorEnd(value.attributes),
    ]);
  }
  if (value.type !== 'character' && value.type !== 'list') return words(254);
  const items = value.type === 'list' ? value.values.map(encode) : value.values.map(encodeString);
  return Buffer.concat([
    vectorStart(value.type, items.length, value.attributes),
    ...items,
    vectorEnd(value.attributes),
  ]);
}
