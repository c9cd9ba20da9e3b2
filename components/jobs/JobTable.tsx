import type { JobRow } from '@/server/model/api/cluster-views';
import { countStates, describeCounts } from '@/server/model/attempt/states';
import { formatSize } from '@/server/model/units';
import { RunTime } from '../chunk/RunTime';
import { StateBar } from '../states/StateBar';
import { StateLabel } from '../states/StateLabel';
import { formatMoment } from '../ui/format';
import { Figure, Unknown } from '../ui/text';
import { useNow } from '../ui/useNow';
import { rowHeight, useVisibleRows } from '../ui/useVisibleRows';
import { rowKey } from './families';
import { JobActions } from './JobActions';
import { OpenAsRun } from './OpenAsRun';

interface Props {
  rows: JobRow[];
  selection: ReadonlySet<string>;
  select: (keys: string[]) => void;
  opened: string | null;
  onOpen: (key: string) => void;
}

const wide = 'hidden @4xl:table-cell';

function Cells({ row, onOpen }: { row: JobRow; onOpen: () => void }) {
  const now = useNow(60_000);
  const { id, task, name, state, cause, counts, reason, queue, node, submittedAt, peakBytes } = row;
  const isOne = countStates(counts) === 1;
  return (
    <>
      <th scope="row">
        <button
          type="button"
          title={name}
          onClick={onOpen}
          className="flex h-7 w-full items-center gap-2 text-left hover:underline"
        >
          <span className="truncate">{name}</span>
          <span className="caption max-w-24 shrink-0 truncate font-normal">{id}</span>
        </button>
      </th>
      <td title={isOne ? (reason ?? undefined) : describeCounts(counts)}>
        {isOne ? (
          <div className="flex gap-2">
            <StateLabel state={state} cause={cause} />
            {['queued', 'held'].includes(state) && <span className="caption self-center truncate">{reason}</span>}
          </div>
        ) : (
          <div className="flex items-center gap-2">
            <div className="w-14 shrink-0">
              <StateBar counts={counts} />
            </div>
            <span className="truncate text-xs">{describeCounts(counts)}</span>
          </div>
        )}
      </td>
      <td className={wide}>{[row.cluster, queue, isOne && node].filter(Boolean).join(' · ')}</td>
      <td className={wide}>{submittedAt ? formatMoment(submittedAt, now) : <Unknown />}</td>
      <td className={`${wide} text-right`}>{isOne && <RunTime attempt={row} />}</td>
      <td className={`${wide} text-right`}>{isOne && <Figure value={peakBytes} format={formatSize} />}</td>
      <td className="hidden @xl:table-cell">
        <div className="flex justify-end gap-1">
          {(task !== null || row.run) && (
            <OpenAsRun small rows={[row]} pattern={id}>
              Grid
            </OpenAsRun>
          )}
          <JobActions label={`Actions on ${name}`} rows={[row]} small />
        </div>
      </td>
    </>
  );
}

export function JobTable({ rows: all, selection, select, opened, onOpen }: Props) {
  const { rows, above, below, scroller } = useVisibleRows(all.length);
  const isAll = all.every((row) => selection.has(rowKey(row)));
  return (
    <div {...scroller}>
      <table aria-label="Jobs" aria-rowcount={all.length + 1} className="w-full table-fixed tabular-nums">
        <thead className="sticky top-0 z-10 bg-card shadow-[0_1px_var(--color-line)]">
          <tr aria-rowindex={1} className="caption h-8 *:px-2">
            <td className="w-9 text-center leading-none">
              <input
                type="checkbox"
                aria-label="Select every job shown"
                checked={isAll}
                onChange={() => select(isAll ? [] : all.map(rowKey))}
              />
            </td>
            <th scope="col">Job</th>
            <th scope="col">State</th>
            <th scope="col" className={`${wide} w-44`}>
              Where
            </th>
            <th scope="col" className={`${wide} w-28`}>
              Submitted
            </th>
            <th scope="col" className={`${wide} w-24 text-right`}>
              Ran
            </th>
            <th scope="col" className={`${wide} w-20 text-right`}>
              Memory
            </th>
            <th scope="col" className="hidden w-56 @xl:table-cell">
              <span className="sr-only">Actions</span>
            </th>
          </tr>
        </thead>
        <tbody>
          <tr aria-hidden style={{ height: above }} />
          {all.slice(rows[0], (rows.at(-1) ?? 0) + 1).map((row, i) => {
            const key = rowKey(row);
            const toggle = () =>
              select(selection.has(key) ? [...selection].filter((one) => one !== key) : [...selection, key]);
            return (
              <tr
                key={key}
                aria-rowindex={(rows[i] ?? 0) + 2}
                className={`*:truncate *:px-2 ${key === opened ? 'bg-wash' : 'hover:bg-page'}`}
                style={{ height: rowHeight }}
              >
                <td className="text-center leading-none">
                  <input
                    type="checkbox"
                    aria-label={`Select ${row.name}`}
                    checked={selection.has(key)}
                    onChange={toggle}
                  />
                </td>
                <Cells row={row} onOpen={() => onOpen(key)} />
              </tr>
            );
          })}
          <tr aria-hidden style={{ height: below }} />
        </tbody>
      </table>
    </div>
  );
}
