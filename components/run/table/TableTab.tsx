import { useQuery } from '@tanstack/react-query';
import { useEffect, useEffectEvent, useMemo, useState } from 'react';
import type { ChunkView } from '@/server/model/api/views';
import { plural } from '@/server/model/units';
import { call } from '../../data/api';
import { setParameters } from '../../ui/address';
import { formatCount } from '../../ui/format';
import { SaveCsv } from '../../ui/SaveCsv';
import { neighboursQuery, useChunkRows } from '../../data/details';
import { Unloaded } from '../../ui/Placeholder';
import { rowHeight, useVisibleRows } from '../../ui/useVisibleRows';
import { useWidth } from '../../ui/useWidth';
import { openChunk } from '../address';
import { chunksShown } from '../filter';
import { NoneMatch } from '../NoneMatch';
import { type RunScope, toggled } from '../scope';
import { ColumnChooser } from './ColumnChooser';
import { type FittedColumn, fitColumns } from './fit';
import { pinning, SortHeader, type Sorting } from './SortHeader';
import { hideColumns, useTable } from './useTable';

const numberColumn = { key: 'index', title: 'Chunk', width: 76, left: undefined, isEdge: false };

function Cells({ scope, chunk, columns }: { scope: RunScope; chunk: ChunkView; columns: FittedColumn[] }) {
  const { index } = chunk;
  return (
    <>
      <td onClick={(event) => event.stopPropagation()}>
        <label className="flex h-7 items-center justify-center">
          <input
            type="checkbox"
            aria-label={`Select chunk ${index}`}
            checked={scope.selection.has(index)}
            onChange={() => scope.select(toggled(scope.selection, index))}
          />
        </label>
      </td>
      <th scope="row">
        {/* The keyboard's way to the row's own click. */}
        <button type="button" aria-label={`Open chunk ${index}`} className="h-7 w-full px-2 text-left">
          {index}
        </button>
      </th>
      {columns.map(({ key, isFigure, left, isEdge, render }) => (
        <td
          key={key}
          className={`truncate px-2 ${isFigure ? 'text-right' : ''} ${pinning({ left, isEdge })}`}
          style={{ left }}
        >
          {render(chunk)}
        </td>
      ))}
    </>
  );
}

export function TableTab({ scope }: { scope: RunScope }) {
  const { run, shown, opened, selection, select } = scope;
  const { columns: all, hidden, query } = useTable(scope);
  const setSorting = ({ sort, order }: Sorting) => setParameters({ sort, order });
  const passing = useMemo(() => chunksShown(shown), [shown]);
  const isAllSelected = useMemo(() => passing.every((chunk) => selection.has(chunk)), [passing, selection]);
  const { rows, above, below, scroller, reveal } = useVisibleRows(passing.length);
  const { rowAt, loaded, failed } = useChunkRows(run.id, query, rows[0] ?? 0, rows.at(-1) ?? 0);
  const [measured, width] = useWidth();
  // While other rows load, the columns keep their widths.
  const [atHand, setAtHand] = useState(loaded);
  if (loaded.length > 0 && loaded !== atHand) setAtHand(loaded);
  const { columns, pinned } = useMemo(
    () =>
      fitColumns(
        all.filter(({ key }) => !hidden.includes(key)),
        atHand,
        width,
      ),
    [all, hidden, atHand, width],
  );

  // Only when a chunk is opened: the rows may be sorted anew at any time, and must then stay where they are.
  const place = useQuery({ ...neighboursQuery(run.id, opened ?? 0, query), enabled: opened !== null }).data;
  const revealOpened = useEffectEvent(() => place?.row != null && reveal(place.row));
  const placed = place && opened;
  useEffect(() => void revealOpened(), [placed]);

  if (passing.length === 0) return <NoneMatch />;
  if (failed) return <Unloaded what="the table" query={failed} />;

  return (
    <div ref={measured} className="card overflow-hidden">
      <div className="flex items-center gap-1 border-b py-1 pr-1 pl-3">
        <span className="caption mr-auto">
          {passing.length < run.total && `${formatCount(passing.length)} of `}
          {plural(run.total, 'chunk')}
        </span>
        <ColumnChooser columns={all} hidden={hidden} onHide={hideColumns} />
        <SaveCsv
          name={run.name}
          table={async () =>
            (await call('GET /runs/{id}/csv', { params: { id: run.id }, query: { ...query, hide: hidden } })).text
          }
        />
      </div>
      <div {...scroller} style={{ ...scroller.style, scrollPaddingTop: rowHeight, scrollPaddingLeft: pinned }}>
        <table aria-label="Chunks" aria-rowcount={passing.length + 1} className="w-full table-fixed tabular-nums">
          <thead className="sticky top-0 z-10 bg-card shadow-[0_1px_var(--color-line)]">
            <tr aria-rowindex={1} className="bg-card">
              <td className="w-9 text-center leading-none">
                <input
                  type="checkbox"
                  aria-label="Select every chunk in the table"
                  checked={isAllSelected}
                  onChange={() => select(isAllSelected ? [] : passing)}
                />
              </td>
              {[numberColumn, ...columns].map((column) => (
                <SortHeader key={column.key} column={column} sorting={query} onSort={setSorting} />
              ))}
            </tr>
          </thead>
          <tbody>
            <tr aria-hidden style={{ height: above }} />
            {rows.map((row) => {
              const chunk = rowAt(row);
              return (
                <tr
                  key={row}
                  aria-rowindex={row + 2}
                  onClick={chunk && (() => openChunk(chunk.index))}
                  className={`cursor-pointer ${chunk?.index === opened ? 'bg-wash' : 'bg-card hover:bg-page'}`}
                  style={{ height: rowHeight }}
                >
                  {chunk ? (
                    <Cells scope={scope} chunk={chunk} columns={columns} />
                  ) : (
                    <td colSpan={columns.length + 2} className="pl-11 text-muted">
                      …
                    </td>
                  )}
                </tr>
              );
            })}
            <tr aria-hidden style={{ height: below }} />
          </tbody>
        </table>
      </div>
    </div>
  );
}
