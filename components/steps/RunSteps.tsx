import type { RunView } from '@/server/model/api/views';
import { mostUrgent } from '@/server/model/attempt/states';
import { showStep } from '../run/address';
import { describeDone, describeTimeLeft } from '../runs/describe';
import { StateBar } from '../states/StateBar';
import { StateIcon } from '../states/StateIcon';
import { formatCount } from '../ui/format';
import { membersOf, mergedStep, stepName, titleOf } from './members';
import { type Card, StepGraph } from './StepGraph';

interface CardProps {
  run: RunView;
  isStacked: boolean;
}

function StepCard({ run, isStacked }: CardProps) {
  const { counts, timeLeft } = run;
  const state = mostUrgent(counts);
  const name = (
    <>
      <StateIcon state={state} />
      <b className="min-w-0 flex-1 truncate font-semibold">{titleOf(run)}</b>
      {counts.failed > 0 && (
        <b className="text-xs font-semibold whitespace-nowrap text-danger">{formatCount(counts.failed)} failed</b>
      )}
    </>
  );
  const isTimed = timeLeft !== null && run.state === 'running' && state !== 'done';
  const outlook = isTimed ? describeTimeLeft(timeLeft, '≥') : state !== 'done' && state !== 'failed' && state;
  const figures = (
    <span className="caption flex justify-between gap-2 whitespace-nowrap tabular-nums">
      <span>{describeDone(run)}</span>
      {outlook && <span className="truncate">{outlook}</span>}
    </span>
  );
  return (
    <>
      <span className="flex items-center gap-1.5">
        {name}
        {isStacked && figures}
      </span>
      <StateBar counts={counts} thin />
      {!isStacked && figures}
    </>
  );
}

function MergeCard({ run, isStacked }: CardProps) {
  const state = mostUrgent(run.counts);
  return (
    <span className={`flex text-xs ${isStacked ? 'justify-between' : 'flex-col gap-0.5'}`}>
      <span className="flex items-center gap-1.5 font-medium">
        <StateIcon state={state} />
        merge
      </span>
      <span className={state === 'failed' ? 'font-semibold text-danger' : 'text-muted'}>{state}</span>
    </span>
  );
}

/** A card for each step and each merge. A click shows it in the tabs. */
export function RunSteps({ whole, shown, room }: { whole: RunView; shown: RunView; room: number }) {
  const cards = membersOf(whole).map((run): Card => {
    const isMerge = mergedStep(whole, run) !== undefined;
    const Content = isMerge ? MergeCard : StepCard;
    return {
      name: stepName(run) ?? '',
      title: titleOf(run),
      after: run.step?.after ?? [],
      isMerge,
      content: (isStacked) => <Content run={run} isStacked={isStacked} />,
    };
  });
  const current = stepName(shown) ?? '';
  return (
    <StepGraph
      cards={cards}
      room={room}
      current={current}
      onChoose={(name) => name !== current && showStep(name || null)}
    />
  );
}
