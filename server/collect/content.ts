/** A result is known by its content, since its name and size may be another's too. */
import { open } from 'node:fs/promises';
import { crc32 } from 'node:zlib';

export interface Content {
  bytes: number;
  /** CRC-32. It guards against accidents, and takes a fraction of the time of a SHA. */
  checksum: number;
  /** While this and its size stay the same, a file need not be read to say that it is still there. */
  changedAt: number;
}

export async function contentOf(path: string): Promise<Content> {
  const file = await open(path, 'r');
  try {
    const { size, mtimeMs } = await file.stat();
    const block = Buffer.allocUnsafe(Math.min(size, 2 ** 21));
    let checksum = 0;
    let bytes = 0;
    while (bytes < size) {
      const { bytesRead } = await file.read(block, 0, block.length, bytes);
      if (bytesRead === 0) break;
      checksum = crc32(block.subarray(0, bytesRead), checksum);
      bytes += bytesRead;
    }
    return { bytes, checksum, changedAt: mtimeMs };
  } finally {
    await file.close();
  }
}
