import type { PlanView } from '@/server/model/api/plan-views';
import { mergeNameOf } from '@/server/model/steps/names';
import { plural } from '@/server/model/units';
import { type Card, StepGraph } from '../steps/StepGraph';
import { describeAxes } from '../runs/describe';

type PlannedStep = NonNullable<PlanView['steps']>[number];

function cardsOf({ step, total, shape, after, mergeTo }: PlannedStep): Card[] {
  const card: Card = {
    name: step,
    title: step,
    after: after.map((link) => (link.awaitsMerge ? mergeNameOf(link.step) : link.step)),
    isMerge: false,
    content: (isStacked) => (
      <span className={`flex ${isStacked ? 'items-baseline gap-2' : 'flex-col'} *:truncate`}>
        <b className={`font-semibold ${isStacked ? 'flex-1' : ''}`}>{step}</b>
        <span className="text-xs">{plural(total, 'chunk')}</span>
        <span className="caption empty:hidden">{describeAxes(shape)}</span>
      </span>
    ),
  };
  const merge: Card = {
    name: mergeNameOf(step),
    title: mergeNameOf(step),
    after: [step],
    isMerge: true,
    content: () => (
      <span className="caption truncate">
        <b className="font-medium text-ink">merge</b> to {mergeTo.join(', ')}
      </span>
    ),
  };
  return mergeTo.length > 0 ? [card, merge] : [card];
}

function describeLink({ step, shared, inputs, awaitsMerge }: PlannedStep['after'][number]): string {
  const which = shared.length > 0 ? ` with the same ${shared.join(' and ')}` : '';
  return `${plural(inputs, 'chunk')} of ${step}${which}${awaitsMerge ? ', and their merge' : ''}`;
}

interface Props {
  steps: PlannedStep[];
  current: PlannedStep;
  onChoose: (step: string) => void;
}

export function PlannedSteps({ steps, current, onChoose }: Props) {
  const choose = (name: string) => onChoose(steps.find(({ step }) => mergeNameOf(step) === name)?.step ?? name);
  return (
    <>
      <StepGraph cards={steps.flatMap(cardsOf)} current={current.step} onChoose={choose} />
      <ul aria-label="Links" className="caption flex flex-col gap-1 empty:hidden">
        {steps
          .filter(({ after }) => after.length > 0)
          .map(({ step, total, after }) => (
            <li key={step}>
              {total > 1 && 'Each chunk of '}
              <b className="font-medium text-ink">{step}</b> waits for {after.map(describeLink).join('; and for ')}.
            </li>
          ))}
      </ul>
    </>
  );
}
