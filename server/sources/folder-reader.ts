/** Reads another tool's folder. A file, or a part of a listing, is fetched again only when it has changed. */
import { enterFolder, mustInFolder } from '../hosts/absence';
import type { Host } from '../hosts/host';
import { listedFiles, listFilesFunction } from '../hosts/list-files';
import { intoRequests, readEnds, readFiles } from '../hosts/read-files';
import type { OutputFile, Place } from '../model/attempt/attempt';
import { groupBy } from '../model/lists';
import { quote } from '../model/text';
import { Mirror } from './mirror';

export interface Entry extends Place {
  bytes: number;
  changedAt: number;
}

/** By their paths within the folder. */
export type Entries = ReadonlyMap<string, Entry>;

const batchBytes = 16 * 1024 ** 2;
const maxFileBytes = 256 * 1024 ** 2;

export const outputOf = (name: string, { path, isHere, bytes, changedAt }: Entry): OutputFile => ({
  name,
  bytes,
  checksum: null,
  changedAt,
  place: { path, isHere },
});

function entriesIn({ path, isHere }: Place, listing: string): Entries {
  const entries = new Map<string, Entry>();
  for (const { name, bytes, changedAt } of listedFiles(listing))
    entries.set(name, { path: `${path}/${name}`, isHere, bytes, changedAt });
  return entries;
}

export class FolderReader {
  private readonly listings = new Map<string, Mirror<Entries>>();
  private readonly known = new Map<string, { version: string; value: unknown }>();

  constructor(
    private readonly cluster: Host,
    private readonly here: Host,
  ) {}

  hostOf({ isHere }: Pick<Place, 'isHere'>): Host {
    return isHere ? this.here : this.cluster;
  }

  /** `choice` is arguments of `find`. Throws `FolderGone` where that is so. */
  async list(folder: Place, choice = ''): Promise<Entries> {
    const key = `${choice}\0${keyOf(folder)}`;
    const mirror = this.listings.get(key) ?? new Mirror((listing) => entriesIn(folder, listing));
    this.listings.set(key, mirror);
    const opening = `${enterFolder(folder.path)}\n${listFilesFunction}`;
    return mirror.read(
      `list_files . ${choice} -type f`,
      async (script) => (await mustInFolder(this.hostOf(folder), `${opening}\n${script}`)).stdout,
    );
  }

  /** As `list`, for a folder that need not be there, nor anything above it. */
  async listIfThere(folder: Place, choice = ''): Promise<Entries | null> {
    const { code } = await this.hostOf(folder).run(`[ -d ${quote(folder.path)} ]`);
    return code === 0 ? this.list(folder, choice) : null;
  }

  async parse<Value>(entries: readonly (Entry | undefined)[], parse: (bytes: Buffer) => Value | Promise<Value>) {
    for (const [isHere, stale] of this.stale(entries)) {
      const huge = stale.find(({ bytes }) => bytes > maxFileBytes);
      if (huge) throw new Error(`${huge.path} is larger than 256 MB, which is more than can be watched.`);
      for (const request of intoRequests(stale, ({ path }) => path, batchBytes)) {
        const files = await readFiles(
          this.hostOf({ isHere }),
          request.map(({ path }) => path),
          maxFileBytes + batchBytes,
        );
        for (const entry of request) {
          const bytes = files.get(entry.path);
          if (!bytes) throw new Error(`${entry.path} could not be read just now.`);
          this.keep(entry, await parse(bytes));
        }
      }
    }
    return entries.map((entry) => this.valueOf(entry) as Value | undefined);
  }

  async texts(entries: readonly (Entry | undefined)[]): Promise<string[]> {
    return (await this.parse(entries, (bytes) => bytes.toString())).map((text) => text ?? '');
  }

  /** The ends of logs. */
  async ends(entries: readonly (Entry | undefined)[]): Promise<string[]> {
    for (const [isHere, stale] of this.stale(entries)) {
      const ends = await readEnds(
        this.hostOf({ isHere }),
        stale.map(({ path }) => path),
      );
      stale.forEach((entry, i) => this.keep(entry, ends[i]));
    }
    return entries.map((entry) => (this.valueOf(entry) as string | undefined) ?? '');
  }

  private stale(entries: readonly (Entry | undefined)[]) {
    const isStale = (entry: Entry | undefined): entry is Entry =>
      entry !== undefined && this.known.get(keyOf(entry))?.version !== versionOf(entry);
    return groupBy(entries.filter(isStale), ({ isHere }) => isHere);
  }

  private keep(entry: Entry, value: unknown): void {
    this.known.set(keyOf(entry), { version: versionOf(entry), value });
  }

  private valueOf(entry: Entry | undefined): unknown {
    return entry && this.known.get(keyOf(entry))?.value;
  }
}

const keyOf = ({ isHere, path }: Place) => `${isHere} ${path}`;
const versionOf = ({ bytes, changedAt }: Entry) => `${bytes} ${changedAt}`;
