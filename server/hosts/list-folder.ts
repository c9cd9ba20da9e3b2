/** What a folder holds, for picking a file in it. */
import type { FolderView } from '../model/api/folder-views';
import { badInput } from '../model/errors';
import { quote } from '../model/text';
import type { Host } from './host';
import { inFolder } from './user-files';

const maxEntries = 2000;

const naturally = new Intl.Collator('en', { numeric: true }).compare;

/** Prints the folder, what `name` is, and the entries. `find` does not sort, so a huge folder is not read to its end. */
const listingScript = (name: string) => `name=${quote(name)} pattern=${quote(`${name.replace(/[\\*?[\]]/g, '\\$&')}*`)}
if [ -d "./$name" ]; then cd -- "./$name" || exit; kind=folder pattern='*'
elif [ -e "./$name" ]; then kind=file
else kind=start; fi
[ $kind = file ] || [ -r . ] || { echo 'Permission denied' >&2; exit 1; }
printf '%s\\0' "$PWD" $kind
[ $kind = file ] || LC_ALL=C find . -mindepth 1 -maxdepth 1 -name "$pattern" -print0 | {
  LC_ALL=C count=0
  while [ $((count++)) -le ${maxEntries} ] && IFS= read -r -d '' path; do
    if [ -d "$path" ]; then printf '%s/\\0' "\${path#./}"; else printf '%s\\0' "\${path#./}"; fi
  done
}`;

/** `path` is a folder, a file, or the start of some names. A relative one begins at the home folder. */
export async function listFolder(host: Host, path: string, place: string): Promise<FolderView> {
  const cut = path === '~' ? 1 : path.lastIndexOf('/') + 1;
  const name = path.slice(cut);
  const { bytes } = await inFolder(host, path.slice(0, cut) || '~', listingScript(name), `${path} on ${place}`);
  const [folder = '/', kind, ...names] = bytes.toString().split('\0').slice(0, -1);
  if (kind === 'start' && names.length === 0) throw badInput(`There is no file or folder ${path} on ${place}.`);
  const entries = names
    .slice(0, maxEntries)
    .map((entry) => ({ name: entry.replace(/\/$/, ''), isFolder: entry.endsWith('/') }))
    .sort((a, b) => Number(b.isFolder) - Number(a.isFolder) || naturally(a.name, b.name));
  return {
    folder,
    file: kind === 'file' ? name : null,
    startsWith: kind === 'folder' ? '' : name,
    entries: kind === 'file' ? [{ name, isFolder: false }] : entries,
    isCut: names.length > maxEntries,
  };
}
