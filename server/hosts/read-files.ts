/** Many files in one request. */
import tar from 'tar-stream';
import { batches } from '../model/lists';
import { quote } from '../model/text';
import type { Host } from './host';

const maxNameBytes = 60_000;

/** Groups that `readFiles` can take: their names fit on a command line, and only a lone file is over `maxBytes`. */
export function* intoRequests<File extends { bytes: number }>(
  files: readonly File[],
  pathOf: (file: File) => string,
  maxBytes: number,
): Generator<File[]> {
  let [request, bytes, nameBytes]: [File[], number, number] = [[], 0, 0];
  for (const file of files) {
    if (request.length > 0 && (bytes + file.bytes > maxBytes || nameBytes > maxNameBytes)) {
      yield request;
      [request, bytes, nameBytes] = [[], 0, 0];
    }
    request.push(file);
    bytes += file.bytes;
    nameBytes += pathOf(file).length;
  }
  if (request.length > 0) yield request;
}

/** By absolute path. A file that is gone, or that lies beyond `maxBytes`, is left out. */
export async function readFiles(host: Host, paths: readonly string[], maxBytes: number): Promise<Map<string, Buffer>> {
  // To bsdtar, a name that begins with @ is another archive.
  const names = paths.map((path) => quote(`.${path}`)).join(' ');
  const { stdout } = await host.run(`cd / && tar -chf - -- ${names} | head -c ${maxBytes}`);
  const files = new Map<string, Buffer>();
  const archive = tar.extract();
  archive.end(stdout);
  try {
    for await (const entry of archive) {
      const { type, name, linkname } = entry.header;
      const pieces: Buffer[] = [];
      for await (const piece of entry) pieces.push(piece as Buffer);
      const own = Buffer.concat(pieces);
      // A file that comes again under another name only refers to the first.
      const bytes = type === 'link' ? files.get(linkname?.slice(1) ?? '') : own;
      if (bytes) files.set(name.slice(1), bytes);
    }
  } catch {
    // The archive was cut at the limit.
  }
  return files;
}

/** A bash function that prints the end of a file's text, and then a NUL. A file that is empty or gone costs no process. */
export const endOf = (bytes = 4096) =>
  `end_of() { [ ! -s "$1" ] || tail -c ${bytes} "$1" 2>/dev/null | LC_ALL=C tr -d '\\0'; printf '\\0'; }`;

/** The end of each text file; nothing for one that is gone. */
export async function readEnds(host: Host, paths: readonly string[], bytes?: number): Promise<string[]> {
  const ends: string[] = [];
  for (const batch of batches(paths, 100)) {
    const script = `${endOf(bytes)}\nfor file in ${batch.map(quote).join(' ')}; do end_of "$file"; done`;
    ends.push(...(await host.must(script)).stdout.toString().split('\0').slice(0, batch.length));
  }
  return ends;
}
