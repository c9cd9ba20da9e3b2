import { useSearchParams } from 'next/navigation';
import { useMemo, useState } from 'react';
import { chartsInView, pointsPerChart } from '@/server/model/analysis/curves';
import { useLiveCurves } from '../data/curves';
import type { RunScope } from '../run/scope';
import { setParameters } from '../ui/address';
import { Choice } from '../ui/Choice';
import { Live } from '../ui/Live';
import { CurveCard } from './CurveCard';
import { colourChoices, colouringBy, oneColour } from './colours';
import { Legend } from './Legend';

export function CurvesTab({ scope }: { scope: RunScope }) {
  const { run, grid, filter } = scope;
  const { curves, revision } = run.series;
  // Lines also come and go as chunks are skipped, are run again, or pass the filter.
  useLiveCurves(
    run.id,
    [revision, run.counts.skipped, run.counts.done, filter.state && run.counts[filter.state]].join(),
  );

  const parameters = useSearchParams();
  const isLog = parameters.get('scale') === 'log';
  const enlarged = curves.find((name) => name === parameters.get('curve'));
  const names = enlarged ? [enlarged] : curves;
  const choices = useMemo(() => colourChoices(grid.axes), [grid.axes]);
  const choice = choices.find(({ member }) => member.name === parameters.get('by')) ?? choices[0];
  const colouring = useMemo(() => (choice ? colouringBy(choice) : oneColour), [choice]);
  const [chunk, onPoint] = useState<number | null>(null);

  return (
    <>
      <div className="flex flex-wrap items-center gap-x-4 gap-y-2 px-1">
        {choice && (
          <Choice
            label="Colour by"
            options={choices.map(({ member }) => [member.name, member.name])}
            value={choice.member.name}
            onChange={(by) => setParameters({ by })}
          />
        )}
        <label className="flex items-center gap-1.5">
          <input type="checkbox" checked={isLog} onChange={() => setParameters({ scale: isLog ? null : 'log' })} />
          Log scale
        </label>
        <Legend colouring={colouring} />
        <Live>
          <span className="caption ml-auto hidden @5xl:inline">point at a line to name it · click to open</span>
        </Live>
      </div>
      <div
        className={`grid gap-3 ${names.length > 1 ? '@3xl:grid-cols-2' : ''} ${names.length === 3 || names.length > 4 ? '@7xl:grid-cols-3' : ''}`}
      >
        {names.map((name, i) => (
          <CurveCard
            key={name}
            scope={scope}
            name={name}
            points={pointsPerChart(names.length)}
            isFirst={i < chartsInView}
            isEnlarged={curves.length > 1 ? name === enlarged : null}
            colouring={colouring}
            isLog={isLog}
            pointing={{ chunk, onPoint }}
          />
        ))}
      </div>
    </>
  );
}
