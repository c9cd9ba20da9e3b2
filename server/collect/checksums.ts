import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { batches } from '../model/lists';

/** The system's `cksum` is several times faster than ours, and runs beside the server. */
export async function checksumsOf(paths: readonly string[]): Promise<number[]> {
  const checksums: number[] = [];
  for (const batch of batches(paths, 200)) {
    const { stdout } = await promisify(execFile)('cksum', batch);
    for (const [checksum] of stdout.matchAll(/^\d+(?= \d+ \/)/gm)) checksums.push(Number(checksum));
  }
  return checksums;
}
