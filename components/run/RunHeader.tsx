import { plural } from '@/server/model/units';
import type { RunView } from '@/server/model/api/views';
import { Actions } from '../actions/Actions';
import { ReportButton } from '../report/ReportButton';
import { describeRun, hasEnded } from '../runs/describe';
import { Spinner } from '../ui/Button';
import { useNow } from '../ui/useNow';
import { ResultButtons } from './ResultButtons';

export function RunHeader({ run }: { run: RunView }) {
  const now = useNow(60_000);
  return (
    <div className="flex flex-wrap items-center justify-between gap-x-4 gap-y-2">
      <div className="min-w-0 flex-1 basis-64">
        <h1 title={run.name} className="line-clamp-2 wrap-anywhere text-xl font-semibold tracking-tight">
          {run.name}
        </h1>
        <p className="text-muted wrap-anywhere">{describeRun(run, now)}</p>
      </div>
      {run.pending > 0 && (
        <p className="caption flex items-center gap-1.5">
          <Spinner />
          Waiting for the cluster to confirm {plural(run.pending, 'chunk')}
        </p>
      )}
      <Actions label="Run actions" target={{ run, counts: run.counts }} steady={!hasEnded(run)}>
        <ReportButton run={run.id} />
        {run.state === 'done' && <ResultButtons whole={run} run={run} />}
      </Actions>
    </div>
  );
}
