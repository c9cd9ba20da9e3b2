/** Files that a user names on a cluster. A relative path begins at the home folder. */
import { basename, dirname } from 'node:path/posix';
import { badInput } from '../model/errors';
import { oneLine, quote, quotePath } from '../model/text';
import type { Host } from './host';

/** Gives the folder's absolute path, and what `script` prints there. `what` names it in an error. */
export async function inFolder(host: Host, folder: string, script: string, what: string) {
  const { code, stdout, stderr } = await host.run(
    `cd && CDPATH= cd -- ${quotePath(folder)} && printf '%s\\0' "$PWD" && { ${script}\n}`,
  );
  if (code !== 0) throw badInput(`${what} cannot be read: ${oneLine(stderr.toString()).replace(/.*: /, '')}.`);
  const end = stdout.indexOf(0);
  return { folder: stdout.toString('utf8', 0, end), bytes: stdout.subarray(end + 1) };
}

export const absoluteFolder = async (host: Host, folder: string, what: string) =>
  (await inFolder(host, folder, 'true', what)).folder;

/** One byte more than `maxBytes` shows that there are more. */
export function readUserFile(host: Host, path: string, maxBytes: number, what: string) {
  const file = quote(`./${basename(path)}`);
  const isFile = `[ -f ${file} ] || [ ! -e ${file} ] || { echo 'it is not a file' >&2; exit 1; }`;
  return inFolder(host, dirname(path), `${isFile}; head -c ${maxBytes + 1} ${file}`, what);
}

/** Only `*` is special. Gives the absolute pattern, cut at its stars, and no more than `most` + 1 paths. */
export async function matchFiles(host: Host, pattern: string, most: number, what: string) {
  const cut = pattern.lastIndexOf('/', pattern.indexOf('*')) + 1;
  const [first = '', ...others] = pattern
    .slice(cut)
    .replace(/\/+(?:\.\/+)*/g, '/')
    .split('*');
  const glob = [first, ...others].map(quote).join('*');
  const script = `shopt -s nullglob; files=(${glob}); [ \${#files[@]} = 0 ] || printf '%s\\0' "\${files[@]:0:${most + 1}}"`;
  const { folder, bytes } = await inFolder(host, pattern.slice(0, cut) || '.', script, what);
  const within = (name: string) => `${folder.replace(/\/$/, '')}/${name}`;
  return { pieces: [within(first), ...others], paths: bytes.toString().split('\0').slice(0, -1).map(within) };
}
