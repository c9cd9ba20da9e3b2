import type { ReactNode } from 'react';
import type { CostView } from '@/server/model/api/cost-views';
import { busyBasis, figureOf, formatHours, formatShare } from '@/server/model/usage/text';
import { Facts } from '../ui/Facts';
import { Section } from '../ui/Section';
import { Bar } from './Bar';
import { Table } from './Table';

type Step = CostView['steps'][number];

function Busy({ step }: { step: Step }) {
  const basis = busyBasis(step);
  return (
    <>
      {formatShare(step.busy?.share ?? 0)} {basis && <span className="caption inline-block">{basis}</span>}
    </>
  );
}

export function StepCosts({ steps }: { steps: Step[] }) {
  const most = Math.max(...steps.map(({ usage }) => usage.coreSeconds ?? 0));
  const columns: [string, (step: Step) => ReactNode, boolean?][] = [
    ['Core-hours', ({ usage }) => figureOf(usage, 'coreSeconds')],
    [
      'At the end',
      ({ expectedCoreSeconds: seconds }) => (seconds === null ? null : formatHours(seconds)),
      steps.every(({ isOver }) => isOver),
    ],
    ['CPUs busy', (step) => step.busy && <Busy step={step} />],
    ['Lost', ({ usage }) => figureOf(usage, 'lostCoreSeconds')],
    ['GPU-hours', ({ usage }) => figureOf(usage, 'gpuSeconds'), steps.every(({ usage }) => usage.gpuSeconds === 0)],
  ];
  const shown = columns.filter(([, , isIdle]) => !isIdle);
  const rows = steps.map((step) => ({
    key: step.step,
    name: step.step,
    cells: shown.map(([, cell]) => cell(step)),
    bar: most > 0 && <Bar share={(step.usage.coreSeconds ?? 0) / most} colour="var(--color-muted)" />,
  }));
  return (
    <Section title="By step">
      <div className="hidden @3xl:block">
        <Table label="Cost by step" columns={['Step', ...shown.map(([name]) => name)]} rows={rows} />
      </div>
      {steps.map((step) => (
        <div key={step.step} className="flex flex-col gap-1 border-t pt-2 @3xl:hidden">
          <h3 className="font-medium wrap-anywhere">{step.step}</h3>
          <Facts
            className="grid-cols-3 @xl:grid-cols-5"
            facts={Object.fromEntries(shown.map(([name, cell]) => [name, cell(step)]))}
          />
        </div>
      ))}
    </Section>
  );
}
