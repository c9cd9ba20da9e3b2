import type { CostView } from '@/server/model/api/cost-views';
import { type ChunkState, causeNames } from '@/server/model/attempt/states';
import type { Fate } from '@/server/model/usage/entry';
import { formatFigure } from '@/server/model/usage/text';
import { colourOf } from '../states/looks';
import { StateIcon } from '../states/StateIcon';
import { capitalise, formatCount } from '../ui/format';
import { Section } from '../ui/Section';
import { Bar } from './Bar';
import { Table } from './Table';

const names: Record<Fate, string> = {
  ...causeNames,
  done: 'succeeded',
  going: 'under way',
  killed: 'killed',
  requeued: 'requeued',
  continued: 'continued after a time-out',
};

const states: Partial<Record<Fate, ChunkState>> = {
  done: 'done',
  going: 'running',
  killed: 'killed',
  requeued: 'queued',
  continued: 'finishing',
};

export function Fates({ cost: { byFate, usage } }: { cost: CostView }) {
  const whole = usage.lacking?.coreSeconds ? null : usage.coreSeconds;
  const rows = byFate.map(({ fate, tries, coreSeconds, lacking }) => {
    const state = states[fate] ?? 'failed';
    return {
      key: fate,
      name: (
        <span className="flex items-center gap-2">
          <StateIcon state={state} />
          {capitalise(names[fate])}
        </span>
      ),
      cells: [formatCount(tries), formatFigure(coreSeconds, lacking)],
      bar: whole ? <Bar share={(coreSeconds ?? 0) / whole} colour={colourOf(state)} /> : undefined,
    };
  });
  return (
    <Section title="Where the core-hours went">
      <Table label="Core-hours by outcome" columns={['Outcome', 'Tries', 'Core-hours']} rows={rows} />
      {byFate.some(({ fate }) => fate === 'continued') && (
        <p className="caption">A try that was continued did not succeed, but its checkpoint kept its work.</p>
      )}
    </Section>
  );
}
