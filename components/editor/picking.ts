/** Which rows the file picker shows for what is typed in its path field. */
import type { FolderView } from '@/server/model/api/folder-views';

export interface Row {
  name: string;
  isFolder: boolean;
  path: string;
}

export const within = (folder: string, name: string) => `${folder.replace(/\/$/, '')}/${name}`;

/** What follows the folder in the field. Null if the field has left what was listed. */
export function filterIn({ folder, startsWith }: FolderView, typed: string): string | null {
  const rest = typed.slice(within(folder, '').length);
  return typed.startsWith(within(folder, startsWith)) && !rest.includes('/') ? rest : null;
}

/** The very name comes first, then those that begin with it, then those that hold it. A dot shows hidden ones. */
export function rowsOf({ folder, entries }: FolderView, filter: string): Row[] {
  const wanted = filter.toLowerCase();
  const rank = (name: string) => (name === filter ? 0 : name.toLowerCase().startsWith(wanted) ? 1 : 2);
  const rows = entries
    .filter(({ name }) => name.toLowerCase().includes(wanted) && (!name.startsWith('.') || filter.startsWith('.')))
    .sort((a, b) => rank(a.name) - rank(b.name));
  const above = folder !== '/' && (filter === '' || filter === '..') ? [{ name: '..', isFolder: true }] : [];
  return [...above, ...rows].map((entry) => ({ ...entry, path: within(folder, entry.name) }));
}
