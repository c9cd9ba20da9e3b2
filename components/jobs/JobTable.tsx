import type { ListRow } from '@/server/model/api/job-page';
import { useNow } from '../ui/useNow';
import { columns, figureCell, clusterCell } from './columns';
import { FoldedRow } from './FoldedRow';
import { JobRow, type TableScope } from './JobRow';

export function JobTable({ rows, ...shared }: { rows: ListRow[] } & Omit<TableScope, 'now'>) {
  const scope = { ...shared, now: useNow(60_000) };
  const { selection } = scope;
  return (
    <div role="table" aria-label="Jobs" className="divide-y">
      <div role="row" className={`${columns} caption sticky top-0 z-10 h-8 bg-card font-medium`}>
        <div role="cell" className="flex justify-end pr-2">
          <input
            type="checkbox"
            aria-label="Select every job that matches"
            checked={selection.isAll}
            onChange={() => selection.choose(selection.isAll ? [] : 'all')}
          />
        </div>
        <div role="columnheader" className="pl-5">
          Job
        </div>
        <div role="columnheader" className="hidden @xl:block">
          State
        </div>
        <div role="columnheader" className={clusterCell}>
          Cluster
        </div>
        <div role="columnheader" className={figureCell}>
          Submitted
        </div>
        <div role="columnheader" title="Of several jobs, the longest" className={figureCell}>
          Ran
        </div>
        <div role="columnheader" title="The peak, and what was asked. Of several jobs, the most" className={figureCell}>
          Memory
        </div>
        <div role="columnheader" className="sr-only">
          Actions
        </div>
      </div>
      {rows.map((row) => (
        <div key={row.key} role="rowgroup">
          {row.kind === 'job' ? <JobRow row={row} scope={scope} /> : <FoldedRow row={row} scope={scope} />}
        </div>
      ))}
    </div>
  );
}
