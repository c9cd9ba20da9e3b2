/** Looks at the files of jobs that were submitted by hand. They may lie on any disk, so each call has a short limit. */
import { posix } from 'node:path';
import { batches } from '../model/lists';
import { quote } from '../model/text';
import type { Host } from './host';

export interface FoundFile {
  /** It is cut after `maxBytes`. */
  text: string;
  /** When its content, its name or a link to it last changed. Infinity if that cannot be told. */
  changedAt: number;
}

export interface JobFiles {
  /** Those that are no readable file are left out. */
  read(paths: readonly string[], maxBytes: number): Promise<Map<string, FoundFile>>;
  foldersAmong(paths: readonly string[]): Promise<Set<string>>;
  /** The paths of files with these names: in the folders, or near the top of the home folder. */
  find(names: readonly string[], folders: readonly string[]): Promise<string[]>;
}

const words = (paths: readonly string[]) => paths.map(quote).join(' ');

export function jobFiles(host: Host): JobFiles {
  const fields = async (script: string) =>
    (await host.run(script, { timeoutMs: 20_000 })).stdout.toString().split('\0');
  return {
    async read(paths, maxBytes) {
      const files = new Map<string, FoundFile>();
      for (const batch of batches(paths, 100)) {
        // The times are taken last, so that they also tell of a change during the reading. A NUL becomes invalid text.
        const answer = await fields(`for file in ${words(batch)}; do
          if [ -f "$file" ] && [ -r "$file" ]; then
            head -c ${maxBytes} "$file" | LC_ALL=C tr '\\0' '\\377'; printf '\\0'
            stat -L -c %Z "$file" && { [ ! -L "$file" ] || stat -c %Z "$file"; } || echo Infinity
          else printf '\\0'; fi; printf '\\0'
        done`);
        for (const [i, path] of batch.entries()) {
          const [text = '', times] = answer.slice(2 * i, 2 * i + 2);
          if (times) files.set(path, { text, changedAt: 1000 * Math.max(...times.trim().split('\n').map(Number)) });
        }
      }
      return files;
    },
    async foldersAmong(paths) {
      if (paths.length === 0) return new Set();
      return new Set(await fields(`for path in ${words(paths)}; do [ ! -d "$path" ] || printf '%s\\0' "$path"; done`));
    },
    async find(names, folders) {
      if (names.length === 0) return [];
      const tests = names.map((name) => `-name ${quote(name.replace(/[*?[\\]/g, '\\$&'))}`).join(' -o ');
      const found = await fields(`for folder in ${words(folders)} "$HOME"; do for name in ${words(names)}; do
        [ ! -f "$folder/$name" ] || printf '%s\\0' "$folder/$name"; done; done`);
      const here = new Set(found.map((path) => posix.basename(path)));
      if (names.every((name) => here.has(name))) return found.filter(Boolean);
      const search = `timeout 5 find "$HOME/" -mindepth 1 -maxdepth 3 -name '.*' -prune -o \\( ${tests} \\) -type f -print0`;
      return [...found, ...(await fields(search))].filter(Boolean);
    },
  };
}
