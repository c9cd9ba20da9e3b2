/** Files that jobs append to, many at a time, of which only what is new is wanted. */
import { randomBytes } from 'node:crypto';
import { dirname } from 'node:path/posix';
import { quote } from '../model/text';
import { mustInFolder } from './absence';
import type { Host } from './host';

export interface Piece {
  path: string;
  from: number;
  /** Without it, all that there is. */
  bytes?: number;
}

/** Paths are relative to one folder, and have no white space. */
export interface GrowingFiles {
  /** Leaves out those that are empty or missing. */
  sizes(paths: readonly string[]): Promise<Map<string, number>>;
  read(pieces: readonly Piece[]): Promise<Buffer[]>;
}

// One process for all. Opening a folder makes NFS forget that a file in it was missing.
const measuring = (paths: readonly string[]) => `
for folder in ${[...new Set(paths.map(dirname))].map(quote).join(' ')}; do true 2>/dev/null <"$folder"; done
files=()
for file in ${paths.map(quote).join(' ')}; do [ ! -s "$file" ] || files+=("$file"); done
[ \${#files[@]} = 0 ] || wc -c "\${files[@]}" || true`;

/** `enter` is the shell's way into the folder. */
export const growingFiles = (host: Host, enter: string): GrowingFiles => ({
  async sizes(paths) {
    const { stdout } = await mustInFolder(host, enter + measuring(paths));
    const rows = stdout.toString().matchAll(/^ *(\d+) (\S+\/\S+)$/gm);
    return new Map(Array.from(rows, ([, size, path = '']) => [path, Number(size)]));
  },

  async read(pieces) {
    const mark = randomBytes(12).toString('hex');
    const calls = pieces.map(({ path, from, bytes }) => {
      const limit = bytes === undefined ? '|| exit' : `| head -c ${bytes}`;
      return `tail -c +${from + 1} ${quote(path)} ${limit}; printf ${mark}`;
    });
    const { stdout } = await mustInFolder(host, [enter, ...calls].join('\n'));
    let start = 0;
    return pieces.map(() => {
      const piece = stdout.subarray(start, stdout.indexOf(mark, start));
      start += piece.length + mark.length;
      return piece;
    });
  },
});
