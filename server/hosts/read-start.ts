import { quotePath } from '../model/text';
import type { Host } from './host';

export interface FileStart {
  /** Of the whole file. */
  size: number;
  bytes: Buffer;
}

/** How much is wanted of a file. One that is larger than `ifWithin` is only measured. */
export interface Wanted {
  most: number;
  ifWithin?: number;
}

/** Null where there is no such file. */
export async function readStart(host: Host, path: string, { most, ifWithin }: Wanted): Promise<FileStart | null> {
  const { stdout } = await host.must(`file=${quotePath(path)}; [ -f "$file" ] || exit 0
     size=$(wc -c <"$file") || exit
     echo $size; ((size > ${ifWithin ?? 'size'})) || head -c ${most} <"$file"`);
  const headerEnd = stdout.indexOf('\n');
  if (headerEnd < 0) return null;
  return { size: Number(stdout.toString('latin1', 0, headerEnd)), bytes: stdout.subarray(headerEnd + 1) };
}
