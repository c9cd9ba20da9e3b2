import { useMutation } from '@tanstack/react-query';
import { CornerLeftUp, File, Folder } from 'lucide-react';
import { type KeyboardEvent, useEffect, useEffectEvent, useId, useState } from 'react';
import type { FolderView } from '@/server/model/api/folder-views';
import { ClusterTrouble } from '../clusters/ClusterTrouble';
import { call } from '../data/api';
import { useClusters } from '../data/runs';
import { Button } from '../ui/Button';
import { Dialog } from '../ui/Dialog';
import { Footer } from '../ui/Form';
import { formatCount } from '../ui/format';
import { placeOf } from './draft';
import { filterIn, type Row, rowsOf, within } from './picking';

interface Props {
  title: string;
  /** CLUSTER:PATH, or a path on this machine, as `onPick` gives it. The picker opens in its folder. */
  typed: string;
  onPick: (file: string) => void;
  onClose: () => void;
}

function Rows({ id, rows, active, onOpen }: { id: string; rows: Row[]; active: number; onOpen: (row: Row) => void }) {
  useEffect(() => {
    document.getElementById(`${id}-${Math.max(0, active)}`)?.scrollIntoView({ block: 'nearest' });
  }, [id, active]);
  return rows.map((row, i) => {
    const Icon = row.name === '..' ? CornerLeftUp : row.isFolder ? Folder : File;
    return (
      <li
        key={i}
        id={`${id}-${i}`}
        role="option"
        aria-selected={i === active}
        // The focus stays in the path field.
        onMouseDown={(event) => event.preventDefault()}
        // The second click of a double one would land on the next folder's row.
        onClick={({ detail }) => detail < 2 && onOpen(row)}
        className="flex h-8 cursor-pointer items-center gap-2 rounded-md px-2 hover:bg-page aria-selected:bg-wash"
      >
        <Icon aria-hidden size={15} className="shrink-0 text-muted" />
        <span title={row.name} className={`truncate ${row.isFolder ? 'font-medium' : ''}`}>
          {row.isFolder ? `${row.name}/` : row.name}
        </span>
      </li>
    );
  });
}

function hintFor(listing: FolderView, filter: string | null, rows: readonly Row[]): string {
  if (filter === null) return 'Press Enter to open this path.';
  if (listing.isCut)
    return `Only ${formatCount(listing.entries.length)} names are listed. Type how the name begins, and press Enter.`;
  if (rows.every(({ name }) => name === '..')) return filter ? 'No name here has that.' : 'This folder is empty.';
  return 'Type to narrow the list. ↑ and ↓ choose, and Enter opens.';
}

export function FilePicker({ title, typed, onPick, onClose }: Props) {
  const id = useId();
  const clusters = (useClusters().data ?? []).filter(({ name, ssh }) => ssh !== null || name !== 'local');
  const before = placeOf(typed);
  // Empty for this machine.
  const [cluster, setCluster] = useState(before.cluster ?? (typed ? '' : (clusters[0]?.name ?? '')));
  const [path, setPath] = useState(before.path.replace(/[^/]*$/, '') || '~');
  const [listing, setListing] = useState<FolderView | null>(null);
  const [chosen, setChosen] = useState<number | null>(null);
  const pick = (file: string) => onPick(cluster ? `${cluster}:${file}` : file);

  // Not a query, which would also be sent unasked: each call may try a login that was refused.
  const list = useMutation({
    mutationFn: (body: { cluster?: string; path: string }) => call('POST /folder', { body }),
  });
  function go(to: string, on = cluster) {
    list.mutate(
      { cluster: on || undefined, path: to },
      {
        onSuccess(found) {
          if (found.file !== null) return pick(within(found.folder, found.file));
          setListing(found);
          setPath(within(found.folder, found.startsWith));
          setChosen(null);
        },
      },
    );
  }
  const begin = useEffectEvent(() => go(path));
  useEffect(() => begin(), []);

  const filter = listing && filterIn(listing, path);
  const rows = listing && filter !== null ? rowsOf(listing, filter) : [];
  // In a list that is cut, Enter asks the host for what was typed.
  const active = chosen ?? (filter && !listing?.isCut ? 0 : -1);
  const open = (row: Row | undefined) => (row && !row.isFolder ? pick(row.path) : go(row?.path ?? path));

  function onKeyDown(event: KeyboardEvent) {
    if (event.key === 'Enter') open(rows[active]);
    else if (event.key === 'ArrowDown') setChosen(Math.min(rows.length - 1, active + 1));
    else if (event.key === 'ArrowUp') setChosen(Math.max(-1, active - 1));
    else return;
    event.preventDefault();
  }

  return (
    <Dialog wide title={title} onClose={onClose}>
      <div className="flex flex-col-reverse gap-2 sm:flex-row-reverse">
        <input
          role="combobox"
          aria-label="Path"
          aria-controls={id}
          aria-expanded={rows.length > 0}
          aria-activedescendant={rows[active] && `${id}-${active}`}
          autoComplete="off"
          autoCapitalize="none"
          spellCheck={false}
          // The dialog would otherwise select the text, and the first key replace it.
          autoFocus
          className="field font-mono text-xs sm:flex-1"
          value={path}
          readOnly={list.isPending}
          onKeyDown={onKeyDown}
          onChange={({ target }) => {
            setPath(target.value);
            setChosen(null);
          }}
        />
        <select
          aria-label="Where the file is"
          className="field"
          value={cluster}
          onChange={({ target }) => {
            setCluster(target.value);
            setListing(null);
            setPath('~');
            go('~', target.value);
          }}
        >
          {clusters.map(({ name }) => (
            <option key={name}>{name}</option>
          ))}
          <option value="">This machine</option>
        </select>
      </div>
      {list.error && <ClusterTrouble name={cluster}>{list.error.message}</ClusterTrouble>}
      <ul
        id={id}
        role="listbox"
        aria-label="Files"
        aria-busy={list.isPending}
        className="h-80 min-h-24 overflow-y-auto rounded-lg border p-1"
      >
        <Rows key={listing?.folder} id={id} rows={rows} active={active} onOpen={open} />
      </ul>
      <Footer>
        <p role="status" className="caption flex-1 self-center">
          {listing ? hintFor(listing, filter, rows) : list.error && 'Press Enter to try again.'}
        </p>
        <Button onClick={onClose}>Cancel</Button>
        <Button look="primary" busy={list.isPending} onClick={() => open(rows[active])}>
          Open
        </Button>
      </Footer>
    </Dialog>
  );
}
