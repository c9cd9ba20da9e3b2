import { ChevronDown, ChevronRight } from 'lucide-react';
import Link from 'next/link';
import type { JobFilter, ListRow } from '@/server/model/api/job-page';
import { countStates, describeCounts } from '@/server/model/attempt/states';
import { formatDuration, formatSize, plural } from '@/server/model/units';
import { RunTime } from '../chunk/RunTime';
import { StateBar } from '../states/StateBar';
import { StateLabel } from '../states/StateLabel';
import { formatCount, formatMoment } from '../ui/format';
import { Breakable, Figure, Unknown } from '../ui/text';
import { openJob } from './address';
import { columns, errorText, figureCell, clusterCell } from './columns';
import { FailedChunks } from './FailedChunks';
import { JobActions } from './JobActions';
import { OpenAsGrid } from './OpenAsGrid';
import { isRelayJob } from './relay';
import type { Selection } from './selection';

/** What all rows of the table share. */
export interface TableScope {
  filter: JobFilter;
  selection: Selection;
  opened: string | null;
  now: number;
}

interface Props {
  row: ListRow;
  scope: TableScope;
  /** The row that this job has been unfolded from. */
  parent?: ListRow;
  fold?: { isOpen: boolean; toggle: () => void };
}

function sizeOf({ kind, counts, total }: ListRow): string {
  const all = plural(total, kind === 'array' ? 'task' : 'job');
  return countStates(counts) < total ? `${formatCount(countStates(counts))} of ${all}` : all;
}

/** A pattern's parts are set off from its text. */
const withParts = (pattern: string) =>
  pattern.split(/(\{\w+\})/).map((piece, i) => (
    <span key={i} className={i % 2 === 1 ? 'font-normal text-muted' : undefined}>
      <Breakable text={piece} />
    </span>
  ));

function Name({ row, parent, fold }: Omit<Props, 'scope'>) {
  const Chevron = fold?.isOpen ? ChevronDown : ChevronRight;
  return (
    <button
      type="button"
      aria-expanded={fold?.isOpen}
      onClick={fold?.toggle ?? (() => openJob(row.key))}
      className={`group flex min-h-8 w-full items-center gap-1.5 py-1 pr-3 text-left -outline-offset-2 ${fold ? '' : parent ? 'pl-9' : 'pl-5'}`}
    >
      {fold && <Chevron aria-hidden size={14} className="shrink-0 text-muted" />}
      <span className="flex min-w-0 flex-wrap items-baseline gap-x-2">
        <span
          title={row.title}
          className={`line-clamp-3 wrap-anywhere group-hover:underline ${parent ? '' : 'font-medium'}`}
        >
          {row.kind === 'family' ? withParts(row.title) : <Breakable text={row.title} />}
        </span>{' '}
        <span className="caption tabular-nums wrap-anywhere">
          {[fold && sizeOf(row), row.id && `#${row.id}`, parent && row.job.node].filter(Boolean).join(' · ')}
          {!parent && <span className="@7xl:hidden"> · {row.job.cluster}</span>}
        </span>
      </span>
    </button>
  );
}

function State({ row }: { row: ListRow }) {
  const { kind, job, counts } = row;
  if (kind === 'job') return <StateLabel state={job.state} cause={job.cause} />;
  return (
    <div className="flex flex-col gap-1 pt-1">
      <StateBar counts={counts} />
      <p className="text-xs">{describeCounts(counts)}</p>
      {kind === 'run' && <FailedChunks row={row} />}
    </div>
  );
}

function Memory({ row: { peakBytes, memoryBytes } }: { row: ListRow }) {
  if (memoryBytes === null) return <Figure value={peakBytes} format={formatSize} />;
  if (peakBytes === null) return <span className="caption">{formatSize(memoryBytes)} asked</span>;
  return (
    <>
      {formatSize(peakBytes)} <span className="caption">of {formatSize(memoryBytes)}</span>
    </>
  );
}

function Buttons({ row, filter }: { row: ListRow; filter: JobFilter }) {
  const { key, kind, title, job } = row;
  if (kind === 'run' || kind === 'relay') {
    return (
      <Link href={`/runs/${job.run}`} prefetch={false} className="text-xs/6 font-medium underline">
        Open the run
      </Link>
    );
  }
  const target = { ...row, names: [title], jobs: { ...filter, keys: [key] } };
  return (
    <>
      {kind !== 'job' && <OpenAsGrid row={row} />}
      <JobActions small label={`Actions on ${title}`} target={target} isRelay={isRelayJob(job)} />
    </>
  );
}

export function JobRow({ row, scope: { filter, selection, opened, now }, parent, fold }: Props) {
  const { key, kind, title, job, submittedAt } = row;
  const isWithParent = parent !== undefined && selection.has(parent.key);
  const errorLine = kind === 'job' ? job.errorLine : null;
  const why = errorLine ?? (kind === 'job' && job.state === 'failed' ? job.reason : row.waitsFor);
  const place = [job.cluster, row.queue, kind === 'job' && job.node].filter(Boolean).join(' · ');
  return (
    <div role="row" className={`${columns} ${key === opened ? 'bg-wash' : 'hover:bg-page'}`}>
      <div role="cell" className="flex justify-end pr-2">
        <input
          type="checkbox"
          aria-label={`Select ${parent ? `${title} ${row.id}` : title}`}
          checked={isWithParent || selection.has(key)}
          disabled={isWithParent}
          onChange={() => selection.toggle(key)}
        />
      </div>
      <div role="rowheader">
        <Name row={row} parent={parent} fold={fold} />
      </div>
      <div role="cell" className="py-1 @max-xl:col-start-2 @max-xl:pt-0 @max-xl:pl-5">
        <State row={row} />
      </div>
      <div role="cell" title={place} className={clusterCell}>
        {!parent && job.cluster}
      </div>
      <div role="cell" className={figureCell}>
        {submittedAt ? formatMoment(submittedAt, now) : <Unknown />}
      </div>
      <div role="cell" className={figureCell}>
        {kind === 'job' ? <RunTime attempt={job} /> : <Figure value={row.ranSeconds} format={formatDuration} />}
      </div>
      <div role="cell" className={figureCell}>
        <Memory row={row} />
      </div>
      <div
        role="cell"
        className="flex flex-wrap justify-end gap-1 py-1 @max-xl:order-last @max-xl:col-start-2 @max-xl:pt-0"
      >
        <Buttons row={row} filter={filter} />
      </div>
      {why && (
        <div
          role="cell"
          className={`caption col-start-2 -col-end-1 -mt-1 pb-1.5 wrap-anywhere @max-xl:pl-5 @xl:col-start-3 ${errorLine ? errorText : ''}`}
        >
          {why}
        </div>
      )}
    </div>
  );
}
