/** Where a merge finds raw elements: in the chunks' own files, or in a scratch file for those that had to be unpacked. */
import { closeSync, openSync, unlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { threadId } from 'node:worker_threads';
import { readFully } from '../formats/bytes';

export interface Extent {
  /** Null is the scratch file. */
  path: string | null;
  offset: number;
  /** Where the bytes are kept in memory instead. */
  held?: Buffer;
}

const maxOpenFiles = 2000;
const maxHeldBytes = 128 * 1024 ** 2;

export class Storage {
  /** The bytes in the scratch file. */
  size = 0;
  private heldBytes = 0;
  private readonly scratch: number;
  private readonly open = new Map<string, number>();

  /** The scratch file has no name, so nothing is left of it however this process ends. */
  constructor(folder: string) {
    const path = join(folder, `.scratch-${process.pid}-${threadId}`);
    this.scratch = openSync(path, 'w+');
    unlinkSync(path);
  }

  append(bytes: Uint8Array): Extent {
    writeFileSync(this.scratch, bytes);
    this.size += bytes.length;
    return { path: null, offset: this.size - bytes.length };
  }

  /** As `append`, but a modest result never goes through the disk. */
  hold(held: Buffer): Extent {
    this.heldBytes += held.length;
    return this.heldBytes <= maxHeldBytes ? { path: null, offset: 0, held } : this.append(held);
  }

  read({ path, offset, held }: Extent, from: number, into: Uint8Array): void {
    if (held) return void held.copy(into, 0, offset + from, offset + from + into.length);
    if (path === null) return readFully(this.scratch, into, offset + from);
    const file = this.open.get(path) ?? openSync(path, 'r');
    // The files are read in turn, again and again, so the first ones stay and the rest are not kept.
    if (this.open.size < maxOpenFiles) this.open.set(path, file);
    try {
      readFully(file, into, offset + from);
    } finally {
      if (!this.open.has(path)) closeSync(file);
    }
  }

  bytes(extent: Extent, from: number, count: number): Buffer {
    const into = Buffer.allocUnsafeSlow(count);
    this.read(extent, from, into);
    return into;
  }

  close(): void {
    for (const file of [this.scratch, ...this.open.values()]) closeSync(file);
  }
}
