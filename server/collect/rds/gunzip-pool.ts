/**
 * Unpacks many small gzip files. A trip to the thread pool costs as much as unpacking one, so they go in groups:
 * gzip files that are joined are one gzip file, and each ends with its own size.
 */
import { decompress, sizeHintOf } from '../../formats/rds/compression';
import { sum } from '../../model/lists';

interface Task {
  packed: Buffer;
  resolve(bytes: Buffer | Promise<Buffer>): void;
}

const groupBytes = 1024 ** 2;
const groupsAtOnce = 3;

export class GunzipPool {
  private readonly waiting: Task[] = [];
  private underWay = 0;

  unpack(packed: Buffer): Promise<Buffer> {
    return new Promise((resolve) => {
      if (this.waiting.push({ packed, resolve }) === 1) setImmediate(() => this.dispatch());
    });
  }

  private dispatch(): void {
    while (this.waiting.length > 0 && this.underWay < groupsAtOnce) {
      let bytes = 0;
      const beyond = this.waiting.findIndex(({ packed }) => (bytes += sizeHintOf(packed)) > groupBytes);
      this.underWay++;
      void this.unpackGroup(this.waiting.splice(0, beyond < 0 ? Infinity : Math.max(1, beyond))).then(() => {
        this.underWay--;
        this.dispatch();
      });
    }
  }

  private async unpackGroup(group: readonly Task[]): Promise<void> {
    const size = sum(group.map(({ packed }) => sizeHintOf(packed)));
    const all = await decompress(Buffer.concat(group.map(({ packed }) => packed)), size).catch(() => null);
    let at = 0;
    for (const wish of group) {
      // One of them is damaged, or is several files itself.
      if (all?.length !== size) wish.resolve(decompress(wish.packed));
      else wish.resolve(all.subarray(at, (at += sizeHintOf(wish.packed))));
    }
  }
}
