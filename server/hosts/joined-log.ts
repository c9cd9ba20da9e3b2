/**
 * Several growing files read as one log, as `tail -f` shows them: what each has gained is added under a heading. So the
 * log only ever grows at its end, and a byte keeps its place. Files that no longer grow come whole, one after the other.
 */
import type { LogMatches, LogSearch } from '../model/api/log-search';
import type { LogView } from '../model/api/views';
import { sum } from '../model/lists';
import { quote } from '../model/text';
import { Mutex } from '../system/timing';
import type { Host } from './host';
import { HostError } from './link';
import { asText, maxBytes, tailBytes } from './read-part';
import { searchLog } from './search-log';

interface LogFile {
  path: string;
  heading: string;
}

/** A stretch of the log: a heading, or bytes of a file from `offset`. */
type Piece = { start: number; length: number } & ({ heading: Buffer } | { path: string; offset: number });

/** The part of a piece that lies between two bytes of the log. */
function clipped(piece: Piece, from: number, to: number): Piece[] {
  const skipped = Math.max(0, from - piece.start);
  const length = Math.min(piece.length, to - piece.start) - skipped;
  if (length <= 0) return [];
  const start = piece.start + skipped;
  return 'heading' in piece
    ? [{ start, length, heading: piece.heading.subarray(skipped, skipped + length) }]
    : [{ start, length, path: piece.path, offset: piece.offset + skipped }];
}

const printPart = (path: string, offset: number, length: number) =>
  `tail -c +${offset + 1} ${quote(path)} | head -c ${length}`;

export class JoinedLog {
  private pieces: Piece[] = [];
  /** How many bytes of each file have their place. */
  private readonly placed = new Map<string, number>();
  /** Sizes that arrived out of order would look like a file that has shrunk. */
  private readonly mutex = new Mutex();

  constructor(private readonly files: readonly LogFile[]) {}

  /** As `readPart`. */
  read(host: Host, range: { from?: number; to?: number } = {}): Promise<LogView> {
    return this.mutex.run(async () => {
      const sizes = await this.sizes(host);
      if (sizes.every((size) => size === null)) return { text: '', from: 0, to: 0, size: null };
      this.place(sizes);
      const end = Math.min(range.to ?? Infinity, this.size);
      const from = Math.min(range.from ?? Math.max(0, end - tailBytes), end);
      const bytes = await this.bytes(host, from, Math.min(end, from + maxBytes));
      return asText(bytes, from, this.size, range.from === undefined);
    });
  }

  async search(host: Host, search: LogSearch): Promise<LogMatches> {
    await this.mutex.run(async () => this.place(await this.sizes(host)));
    const prints = this.pieces.map((piece) =>
      'heading' in piece
        ? `printf %s ${quote(piece.heading.toString())}`
        : printPart(piece.path, piece.offset, piece.length),
    );
    return searchLog(host, [':', ...prints].join('\n'), search);
  }

  private get size(): number {
    const last = this.pieces.at(-1);
    return last ? last.start + last.length : 0;
  }

  /** Null for a file that is not there. */
  private async sizes(host: Host): Promise<(number | null)[]> {
    const paths = this.files.map(({ path }) => quote(path)).join(' ');
    const { stdout } = await host.must(
      `for file in ${paths}; do if [ -f "$file" ]; then wc -c <"$file" || exit; else echo none; fi; done`,
    );
    const lines = stdout.toString().trim().split('\n');
    return lines.map((line) => (line === 'none' ? null : Number(line)));
  }

  private place(sizes: readonly (number | null)[]): void {
    // A job that is requeued may write its files anew.
    if (this.files.some(({ path }, i) => (sizes[i] ?? 0) < (this.placed.get(path) ?? 0))) {
      this.pieces = [];
      this.placed.clear();
    }
    for (const [i, { path, heading }] of this.files.entries()) {
      const offset = this.placed.get(path) ?? 0;
      const length = (sizes[i] ?? 0) - offset;
      if (length === 0) continue;
      this.placed.set(path, offset + length);
      const last = this.pieces.at(-1);
      if (last && 'path' in last && last.path === path) {
        last.length += length;
        continue;
      }
      const line = Buffer.from(`${last ? '\n' : ''}${heading}\n`);
      this.pieces.push({ start: this.size, length: line.length, heading: line });
      this.pieces.push({ start: this.size, length, path, offset });
    }
  }

  /** A file's pieces follow each other in that file, so each file is read once. */
  private async bytes(host: Host, from: number, to: number): Promise<Buffer> {
    const pieces = this.pieces.flatMap((piece) => clipped(piece, from, to));
    const bytes = Buffer.alloc(to - from);
    for (const piece of pieces) if ('heading' in piece) piece.heading.copy(bytes, piece.start - from);
    for (const { path } of this.files) {
      const own = pieces.flatMap((piece) => ('path' in piece && piece.path === path ? piece : []));
      const [first] = own;
      if (!first) continue;
      const length = sum(own.map((piece) => piece.length));
      const { stdout } = await host.must(printPart(path, first.offset, length));
      if (stdout.length < length) throw new HostError(`This log was cut short while it was read: ${path}`);
      for (const piece of own) {
        const at = piece.offset - first.offset;
        stdout.copy(bytes, piece.start - from, at, at + piece.length);
      }
    }
    return bytes;
  }
}
