import type { RunView } from '@/server/model/api/views';
import { formatDuration } from '@/server/model/units';
import { Actions } from '../actions/Actions';
import { ReportButton } from '../report/ReportButton';
import { ResultButtons } from '../run/ResultButtons';
import { describeShape, hasEnded } from '../runs/describe';
import { formatCount } from '../ui/format';
import { mergedStep, titleOf } from './members';

/** Names the step that the tabs show, with the actions that reach only it. */
export function StepHeader({ whole, run }: { whole: RunView; run: RunView }) {
  const { meanSeconds, maxRunning, counts } = run;
  const merged = mergedStep(whole, run);
  const facts = merged
    ? [`merges the outputs of ${titleOf(merged)} on ${run.cluster}`]
    : [
        describeShape(run),
        meanSeconds !== null && `${formatDuration(meanSeconds)} a chunk`,
        maxRunning !== null && `${formatCount(maxRunning)} at once`,
      ];
  return (
    <div className="-mb-2 flex min-h-8 flex-wrap items-center justify-between gap-x-4 gap-y-1">
      <div className="flex min-w-0 flex-1 basis-48 flex-wrap items-baseline gap-x-2">
        <h2 className="truncate text-base font-semibold">{titleOf(run)}</h2>
        <p className="caption">{facts.filter(Boolean).join(' · ')}</p>
      </div>
      <div className="flex items-center gap-2">
        <span className="caption hidden whitespace-nowrap @md:inline">This {merged ? 'merge' : 'step'}</span>
        <Actions label="Step actions" target={{ run, counts }} small hasMenu steady={run.state === 'running'}>
          {hasEnded(run) && !merged && <ReportButton run={run.id} small />}
          {run.state === 'done' && !merged && <ResultButtons whole={whole} run={run} small />}
        </Actions>
      </div>
    </div>
  );
}
