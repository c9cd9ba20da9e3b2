/** Finds runs by the one file that each kind always has. */
import type { Host } from '../hosts/host';
import { listedFiles, listFilesFunction } from '../hosts/list-files';
import { quote, quotePath } from '../model/text';
import { sourceKinds } from '.';
import { wholeFolderOf } from '../model/steps/folders';
import type { SourceKind } from './source';

const recognised = sourceKinds.flatMap((kind) => (kind.recognise ? { kind, ...kind.recognise } : []));

export const lookedFor = new Intl.ListFormat('en-GB').format(
  recognised.map(({ tool, marker }) => `${tool}${tool.endsWith('s') ? "'" : "'s"} ${marker}`),
);

export interface Discovery {
  kind: SourceKind;
  folder: string;
  isForeign: boolean;
  changedAt: number;
}

/** The folder as an absolute path, and the run that it is or else those up to three levels below. Null if there is no such folder. */
export async function discover(host: Host, path: string): Promise<{ folder: string; runs: Discovery[] } | null> {
  const names = recognised.map(({ marker }) => marker);
  const { stdout } = await host.must(
    `cd -- ${quotePath(path)} 2>/dev/null || exit 0
     printf '%s\\0' "$PWD" "$(id -u)"
     ${listFilesFunction}
     show() { list_files "$@" 2>/dev/null; exit 0; }
     for name in ${names.join(' ')}; do [ ! -f "$name" ] || show "./$name"; done
     show . -maxdepth 5 -type f \\( ${names.map((name) => `-path ${quote(`*/${name}`)}`).join(' -o ')} \\)`,
  );
  const [folder, user, listing = ''] = stdout.toString().split('\0');
  if (!folder) return null;
  const runs = [...listedFiles(listing)].flatMap(({ name, owner, changedAt }) => {
    const file = `/${name}`;
    const found = recognised.find(({ marker }) => file.endsWith(`/${marker}`));
    if (!found) return [];
    return {
      kind: found.kind,
      // A step is adopted with its whole.
      folder: wholeFolderOf(folder + file.slice(0, -found.marker.length - 1)),
      isForeign: owner !== user,
      changedAt,
    };
  });
  const distinct = [...new Map(runs.map((run) => [`${run.kind.name} ${run.folder}`, run])).values()];
  return { folder: wholeFolderOf(folder), runs: distinct.sort((a, b) => b.changedAt - a.changedAt) };
}
