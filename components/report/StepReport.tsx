import type { RunView } from '@/server/model/api/views';
import { RunSummary } from '../run/RunSummary';
import type { RunScope } from '../run/scope';
import { describeShape } from '../runs/describe';
import { mergedStep, stepName, titleOf } from '../steps/members';
import { ChunkCard, Selected } from './ChunkCard';
import { contents, cutsOf } from './contents';
import { anchorOf } from './offline/address';
import { Part } from './Part';
import { partsOf } from './stepParts';
import { useStepScope } from './useStepScope';

const { run: whole } = contents;

function Parts({ scope }: { scope: RunScope }) {
  const { run } = scope;
  return partsOf(run).map(({ name, title, Content }) => (
    <Part key={name} title={title} step={whole.steps && stepName(run)} cuts={cutsOf(run.id, name)}>
      <Content scope={scope} />
    </Part>
  ));
}

/** One step or merge, or all of a run without steps. */
export function StepReport({ run }: { run: RunView }) {
  const { scope, filter } = useStepScope(run);
  const merged = mergedStep(whole, run);
  return (
    <div id={anchorOf(stepName(run) ?? '')} className="flex flex-col gap-3">
      {run !== whole && (
        <>
          <div className="mt-6 flex flex-wrap items-baseline gap-x-3 border-t px-1 pt-6 wrap-anywhere">
            <h2 className="text-xl font-semibold tracking-tight">{titleOf(run)}</h2>
            <p className="text-muted">{merged ? `merges the outputs of ${titleOf(merged)}` : describeShape(run)}</p>
          </div>
          <RunSummary run={run} filter={filter} scope={scope} label={`Progress of ${titleOf(run)}`} />
        </>
      )}
      {scope && !merged && <Parts scope={scope} />}
      {scope && scope.selection.size > 0 && <Selected scope={scope} />}
      {scope?.opened && <ChunkCard scope={scope} chunk={scope.opened} />}
    </div>
  );
}
