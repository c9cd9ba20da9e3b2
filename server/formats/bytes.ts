/** What the readers of binary files share. */
import { readSync } from 'node:fs';

/** A file that cannot be read. Its message completes "It …". */
export class Damaged extends Error {}

/** It is not in the format that its name says. */
export class WrongFormat extends Damaged {}

/** A sound file that holds what cannot be merged. The message also says what to change. */
export class Unsupported extends Damaged {}

/** The end of such a message, where the user may not want one file at all. */
export const keepApart = 'or keep a file for each chunk by naming them with "as"';

export const cutShort = () => new Damaged('is cut short');

/** Reads forwards, and never past the end. */
export class Cursor {
  constructor(
    readonly bytes: Buffer,
    public at = 0,
  ) {}

  get left(): number {
    return this.bytes.length - this.at;
  }

  take(count: number): Buffer {
    if (!(count >= 0 && count <= this.left)) throw cutShort();
    return this.bytes.subarray(this.at, (this.at += count));
  }

  /** Big-endian. */
  int32(): number {
    if (this.left < 4) throw cutShort();
    this.at += 4;
    return this.bytes.readInt32BE(this.at - 4);
  }
}

export function readFully(file: number, into: Uint8Array, position: number): void {
  for (let done = 0; done < into.length; ) {
    const count = readSync(file, into, done, into.length - done, position + done);
    if (count === 0) throw cutShort();
    done += count;
  }
}

/** Up to `count` bytes; fewer at the end of the file. */
export function readSome(file: number, position: number, count: number): Buffer {
  const bytes = Buffer.allocUnsafe(count);
  return bytes.subarray(0, readSync(file, bytes, 0, count, position));
}

/** Reverses the byte order in place. */
export function swapped(bytes: Buffer, size: number): Buffer {
  if (size === 2) return bytes.swap16();
  if (size === 4) return bytes.swap32();
  if (size === 8) return bytes.swap64();
  for (let at = 0; size > 1 && at < bytes.length; at += size) bytes.subarray(at, at + size).reverse();
  return bytes;
}

export const bytesOf = (view: ArrayBufferView) => Buffer.from(view.buffer, view.byteOffset, view.byteLength);

/** A copy that any typed array can view, which a slice of a Buffer may not allow. */
export const aligned = (bytes: Uint8Array) => new Uint8Array(bytes).buffer;

/** A number of kind i, u, f or b, as NumPy names them. */
export function numberAt(bytes: Buffer, at: number, kind: string, size: number, isLittle = true): number {
  const view = new DataView(bytes.buffer, bytes.byteOffset + at, size);
  if (kind === 'f')
    return size === 8 ? view.getFloat64(0, isLittle) : size === 4 ? view.getFloat32(0, isLittle) : Number.NaN;
  if (size === 8) return Number(kind === 'i' ? view.getBigInt64(0, isLittle) : view.getBigUint64(0, isLittle));
  return bytes[`read${kind === 'i' ? 'Int' : 'UInt'}${isLittle ? 'LE' : 'BE'}`](at, size);
}
