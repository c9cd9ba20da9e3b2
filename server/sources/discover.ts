/** Finds runs by the one file that each kind always has. */
import { ownFolder } from '../formats/run-file';
import type { Host } from '../hosts/host';
import { quote, quotePath } from '../model/text';
import { definitionFile } from './startr/suite';

const markers = {
  startr: definitionFile,
  batchtools: 'registry.rds',
  apt: 'scripts/params.mat',
  native: `${ownFolder}/run.json`,
};

export const lookedFor = `startR's ${markers.startr}, batchtools' ${markers.batchtools}, APT's ${markers.apt} and chunkwatch's own ${markers.native}`;

export interface Discovery {
  source: keyof typeof markers;
  folder: string;
  isForeign: boolean;
  changedAt: number;
}

/** The folder as an absolute path, and the run that it is or else those up to three levels below. Null if there is no such folder. */
export async function discover(host: Host, path: string): Promise<{ folder: string; runs: Discovery[] } | null> {
  const names = Object.values(markers);
  const { stdout } = await host.must(`cd -- ${quotePath(path)} 2>/dev/null || exit 0
     printf '%s\\0' "$PWD" "$(id -u)"
     show() { find "$@" -printf '%U %T@ %p\\0' 2>/dev/null; exit 0; }
     for name in ${names.join(' ')}; do [ ! -f "$name" ] || show "./$name"; done
     show . -maxdepth 5 -type f \\( ${names.map((name) => `-path ${quote(`*/${name}`)}`).join(' -o ')} \\)`);
  const [folder, user, ...lines] = stdout.toString().split('\0');
  if (!folder) return null;
  const runs = lines.flatMap((line) => {
    const [, owner, seconds, file = ''] = /^(\d+) ([\d.]+) \.(.*)$/s.exec(line) ?? [];
    const [source, marker] = Object.entries(markers).find(([, name]) => file.endsWith(`/${name}`)) ?? [];
    return marker
      ? {
          source: source as Discovery['source'],
          folder: folder + file.slice(0, -marker.length - 1),
          isForeign: owner !== user,
          changedAt: 1000 * Number(seconds),
        }
      : [];
  });
  return { folder, runs: runs.sort((a, b) => b.changedAt - a.changedAt) };
}
