/** Adds to a file what arrives in many small pieces. */
import { once } from 'node:events';
import { createWriteStream, type WriteStream } from 'node:fs';
import { finished } from 'node:stream/promises';
import { mebibyte } from '../model/units';
import { dropYoungGarbage } from '../system/garbage';

/** The pieces are gathered in a few blocks that are used over and over, so none of them outlives its arrival. */
export class Appender {
  private readonly file: WriteStream;
  private readonly closed: Promise<void>;
  private readonly spare: Buffer[] = [];
  private block: Buffer = Buffer.allocUnsafe(mebibyte);
  private filled = 0;

  constructor(path: string) {
    this.file = createWriteStream(path, { flags: 'a' });
    this.closed = finished(this.file);
    this.closed.catch(() => {});
  }

  /** `close` then throws the reason. */
  get hasFailed(): boolean {
    return this.file.errored !== null;
  }

  add(data: Buffer): void {
    for (let from = 0; from < data.length; ) {
      const count = data.copy(this.block, this.filled, from);
      from += count;
      this.filled += count;
      if (this.filled < this.block.length) continue;
      const { block } = this;
      this.file.write(block, () => this.spare.push(block));
      this.block = this.spare.pop() ?? Buffer.allocUnsafe(mebibyte);
      this.filled = 0;
      dropYoungGarbage();
    }
  }

  /** A disk that is slower than the link must not fill the memory. */
  async catchUp(mostBytes: number): Promise<void> {
    if (this.file.writableLength > mostBytes) await Promise.race([once(this.file, 'drain'), this.closed]);
  }

  close(): Promise<void> {
    this.file.end(this.block.subarray(0, this.filled));
    return this.closed;
  }
}
