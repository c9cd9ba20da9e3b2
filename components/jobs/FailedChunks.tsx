import type { ListRow } from '@/server/model/api/job-page';
import { plural } from '@/server/model/units';
import { useRuns } from '../data/runs';
import { findRun } from '../steps/members';

/** For a run's row, whose states are the scheduler's and so can hide a failure. */
export function FailedChunks({ row: { job, counts } }: { row: ListRow }) {
  const failed = findRun(useRuns().data ?? [], job.run ?? '')?.named.counts.failed ?? 0;
  if (failed <= counts.failed) return null;
  return (
    <p className="text-xs">
      <b className="font-semibold text-danger">{plural(failed, 'chunk')} of the run failed.</b>{' '}
      <span className="text-muted">A job can end well even so, as when an output is missing.</span>
    </p>
  );
}
