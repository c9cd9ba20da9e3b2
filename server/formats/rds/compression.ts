/** gzip, bzip2 and xz show only in a file's first bytes. */
import { Readable } from 'node:stream';
import { promisify } from 'node:util';
import { gunzip } from 'node:zlib';
import { messageOf } from '../../model/errors';
import { cutShort, Damaged, Unsupported } from '../bytes';
import { parseRds } from './read';

const gunzipInPool = promisify(gunzip);

export const maxInMemory = 1024 ** 3;

export const tooLarge = () =>
  new Unsupported('unpacks to more than 1 GB, which is possible only for numbers with gzip or no compression');

export function compressionOf(head: Buffer): 'gzip' | 'bzip2' | 'xz' | null {
  const magic = head.toString('latin1', 0, 5);
  return magic.startsWith('\x1f\x8b') ? 'gzip' : magic.startsWith('BZh') ? 'bzip2' : magic === '\xfd7zXZ' ? 'xz' : null;
}

export function unpackingFailure(error: unknown): Error {
  if (error instanceof Damaged) return error;
  if ((error as NodeJS.ErrnoException).code === 'ERR_BUFFER_TOO_LARGE') return tooLarge();
  return /unexpected (?:end|input eof)/i.test(messageOf(error))
    ? cutShort()
    : new Damaged(`cannot be decompressed (${messageOf(error)})`);
}

async function unXz(bytes: Buffer): Promise<Buffer> {
  const { XzReadableStream } = (await import('xz-decompress')).default;
  const parts: Uint8Array[] = [];
  let size = 0;
  for await (const part of new XzReadableStream(
    Readable.toWeb(Readable.from([bytes])) as ReadableStream<Uint8Array>,
  ) as unknown as AsyncIterable<Uint8Array>) {
    parts.push(part.slice());
    if ((size += part.length) > maxInMemory) throw tooLarge();
  }
  return Buffer.concat(parts);
}

async function unBzip2(bytes: Buffer): Promise<Buffer> {
  const { default: bzip2 } = await import('seek-bzip');
  let output = Buffer.allocUnsafe(65_536);
  let size = 0;
  let at = 0;
  const readByte = () => {
    if (at >= bytes.length) throw cutShort();
    return bytes.readUInt8(at++);
  };
  const writeByte = (byte: number) => {
    if (size >= maxInMemory) throw tooLarge();
    if (size === output.length) output = Buffer.concat([output], 2 * size);
    output[size++] = byte;
  };
  bzip2.decode(Object.assign(new bzip2.Stream(), { readByte }), { writeByte });
  return output.subarray(0, size);
}

/** gzip ends with the size, which saves a trip to the thread pool for every 16 kB. It is only a hint. */
export const sizeHintOf = (gzip: Buffer) => (gzip.length > 18 ? gzip.readUInt32LE(gzip.length - 4) : 0);

export async function decompress(bytes: Buffer, hint = sizeHintOf(bytes)): Promise<Buffer> {
  const compression = compressionOf(bytes);
  try {
    if (compression !== 'gzip')
      return await (compression === 'xz' ? unXz(bytes) : compression === 'bzip2' ? unBzip2(bytes) : bytes);
    return await gunzipInPool(bytes, { maxOutputLength: maxInMemory, chunkSize: Math.min(2 ** 23, hint + 1024) });
  } catch (error) {
    throw unpackingFailure(error);
  }
}

export const readRds = async (bytes: Buffer) => parseRds(await decompress(bytes));
