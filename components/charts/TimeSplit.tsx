import { formatDuration } from '@/server/model/units';
import { useProfile } from '../data/details';
import { Section } from '../ui/Section';
import { PhaseName, phaseColour, queuePhase } from './phases';

export function TimeSplit({ run }: { run: string }) {
  const { phases: summaries = {}, unstacked = [], phaseOrder = [] } = useProfile(run).data ?? {};
  const phases = Object.keys(summaries).filter((phase) => !unstacked.includes(phase));
  if (phases.length === 0) return null;
  const median = (phase: string) => summaries[phase]?.median ?? 0;
  const work = phases.filter((phase) => phase !== queuePhase);
  // A long wait would squeeze the work out of the bar.
  const isQueueApart = median(queuePhase) > work.reduce((sum, phase) => sum + median(phase), 0);
  const shown = isQueueApart ? work : phases;
  const wait = isQueueApart ? `, after ${formatDuration(median(queuePhase))} in the queue` : '';

  return (
    <Section title="Where the time goes" aside={`median per chunk${wait}`}>
      <div aria-hidden className="flex h-3 gap-px overflow-hidden rounded">
        {shown.map((phase) => (
          <div
            key={phase}
            className="min-w-0.5"
            style={{ flex: `${median(phase) * 1e6} 0 0`, background: phaseColour(phaseOrder, phase) }}
          />
        ))}
      </div>
      <ul className="flex flex-wrap gap-x-5 gap-y-1 text-xs">
        {shown.map((phase) => (
          <li key={phase} className="flex max-w-full gap-1.5">
            <PhaseName phases={phaseOrder} phase={phase} />
            <span className="shrink-0 text-muted">{formatDuration(median(phase))}</span>
          </li>
        ))}
      </ul>
    </Section>
  );
}
