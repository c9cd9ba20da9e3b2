/** A log on a host, whatever it is made of. */
import { noMatches } from '../model/api/log-matches';
import type { LogMatches, LogSearch } from '../model/api/log-search';
import type { LogView } from '../model/api/views';
import type { Host } from './host';
import { printWhole, readPart } from './read-part';
import { searchLog } from './search-log';

export interface Log {
  /** From the byte `from` onwards, or else the last 64 kB before `to` or the end. */
  read(range?: { from?: number; to?: number }): Promise<LogView>;
  search(search: LogSearch): Promise<LogMatches>;
}

export const fileLog = (host: Host, path: string, marks?: [start: string, end: string]): Log => ({
  read: (range) => readPart(host, path, range, marks),
  search: (search) => searchLog(host, printWhole(path, marks), search),
});

/** `missing` says why there is none. */
export const noLog = (missing?: string): Log => ({
  read: () => Promise.resolve({ text: '', from: 0, to: 0, size: null, ...(missing && { missing }) }),
  search: () => Promise.resolve(noMatches),
});
