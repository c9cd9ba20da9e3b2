import { useMemo } from 'react';
import type { ChunkView } from '@/server/model/api/views';
import { call } from '../../data/api';
import { setParameters } from '../../ui/address';
import { SaveCsv } from '../../ui/SaveCsv';
import { useChunkRows } from '../../data/details';
import { Unloaded } from '../../ui/Placeholder';
import { rowHeight, useVisibleRows } from '../../ui/useVisibleRows';
import { openChunk } from '../address';
import { chunksShown } from '../filter';
import { NoneMatch } from '../NoneMatch';
import { type RunScope, toggled } from '../scope';
import type { Column } from './columns';
import { SortHeader, type Sorting } from './SortHeader';
import { useTable } from './useTable';

const numberColumn = { key: 'index', title: 'Chunk', width: 80 };

function Cells({ scope, chunk, columns }: { scope: RunScope; chunk: ChunkView; columns: Column[] }) {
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
      {columns.map(({ key, isFigure, render }) => (
        <td key={key} className={`truncate px-2 ${isFigure ? 'text-right' : ''}`}>
          {render(chunk)}
        </td>
      ))}
    </>
  );
}

export function TableTab({ scope }: { scope: RunScope }) {
  const { run, shown, opened, selection, select } = scope;
  const { columns, query } = useTable(scope);
  const setSorting = ({ sort, order }: Sorting) => setParameters({ sort, order });
  const passing = useMemo(() => chunksShown(shown), [shown]);
  const isAllSelected = useMemo(() => passing.every((chunk) => selection.has(chunk)), [passing, selection]);
  const { rows, above, below, scroller } = useVisibleRows(passing.length);
  const { rowAt, failed } = useChunkRows(run.id, query, rows[0] ?? 0, rows.at(-1) ?? 0);
  if (passing.length === 0) return <NoneMatch />;
  if (failed) return <Unloaded what="the table" query={failed} />;

  return (
    <div className="card overflow-hidden">
      <div className="scroll-pt-8" {...scroller}>
        <table aria-label="Chunks" aria-rowcount={passing.length + 1} className="w-full table-fixed tabular-nums">
          <thead className="sticky top-0 z-10 bg-card shadow-[0_1px_var(--color-line)]">
            <tr aria-rowindex={1}>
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
                  className={`cursor-pointer ${chunk?.index === opened ? 'bg-wash' : 'hover:bg-page'}`}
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
      <div className="flex justify-end border-t p-1">
        <SaveCsv
          name={run.name}
          table={async () => (await call('GET /runs/{id}/csv', { params: { id: run.id }, query })).text}
        />
      </div>
    </div>
  );
}
