import { formatDuration } from '@/server/model/units';
import type { ProfileView, Summary } from '@/server/model/api/profile-views';
import { capitalise, formatCount } from '../ui/format';
import { Section } from '../ui/Section';
import { PhaseName, phaseColour, queuePhase } from './phases';

const figures = ['min', 'mean', 'median', 'p95', 'max'] as const;

function Spread({ summary, scale, colour }: { summary: Summary; scale: number; colour: string }) {
  const percent = (seconds: number) => `${(100 * seconds) / (scale || 1)}%`;
  return (
    <div aria-hidden className="relative h-2.5 *:absolute *:rounded-full *:bg-current" style={{ color: colour }}>
      <div
        className="top-0.75 h-1 opacity-50"
        style={{ left: percent(summary.min), width: percent(summary.max - summary.min) }}
      />
      <div className="size-2.5 -translate-x-1/2" style={{ left: percent(summary.mean) }} />
    </div>
  );
}

export function PhaseTable({ profile: { phases: summaries, phaseOrder } }: { profile: ProfileView }) {
  // The queue is left out of the picture, where a long wait would flatten the rest.
  const scale = Math.max(...Object.entries(summaries).map(([phase, { max }]) => (phase === queuePhase ? 0 : max)));
  const wideOnly = 'hidden @xl:table-cell';
  const lookOf = (figure: string) => `text-right ${figure === 'median' || figure === 'p95' ? wideOnly : ''}`;
  return (
    <Section
      title="Time per phase"
      aside="over the chunks that are done"
      table={() => [
        ['phase', 'chunks', ...figures.map((figure) => `${figure} (s)`)],
        ...Object.entries(summaries).map(([phase, summary]) => [
          phase,
          summary.count,
          ...figures.map((figure) => summary[figure]),
        ]),
      ]}
    >
      <table aria-label="Time per phase" className="w-full table-fixed tabular-nums">
        <thead>
          <tr className="caption *:pb-1.5">
            <th scope="col">Phase</th>
            {figures.map((figure) => (
              <th key={figure} scope="col" className={lookOf(figure)}>
                {capitalise(figure)}
              </th>
            ))}
            <th scope="col" className={`${wideOnly} text-right`}>
              Chunks
            </th>
            <th scope="col" className={`${wideOnly} w-1/4 pl-8`}>
              Range and mean
            </th>
          </tr>
        </thead>
        <tbody>
          {Object.entries(summaries).map(([phase, summary]) => (
            <tr key={phase} className="h-8 border-t">
              <th scope="row">
                <PhaseName phases={phaseOrder} phase={phase} />
              </th>
              {figures.map((figure) => (
                <td key={figure} className={lookOf(figure)}>
                  {formatDuration(summary[figure])}
                </td>
              ))}
              <td className={`${wideOnly} text-right text-muted`}>{formatCount(summary.count)}</td>
              <td className={`${wideOnly} pr-2 pl-8`}>
                {phase !== queuePhase && (
                  <Spread summary={summary} scale={scale} colour={phaseColour(phaseOrder, phase)} />
                )}
              </td>
            </tr>
          ))}
        </tbody>
      </table>
    </Section>
  );
}
