import { ZoomIn, ZoomOut } from 'lucide-react';
import { useSearchParams } from 'next/navigation';
import { useMemo } from 'react';
import { figureChoices } from '@/server/model/analysis/figures';
import { totalChunks } from '@/server/model/run/axes';
import { useFigure, useProfile } from '../../data/details';
import { OddMark } from '../../states/OddMark';
import { setParameters } from '../../ui/address';
import { IconButton } from '../../ui/Button';
import { Choice } from '../../ui/Choice';
import { formatCount } from '../../ui/format';
import { RampLegend } from '../../ui/RampLegend';
import { useViewHeight } from '../../ui/useViewHeight';
import { useWidth } from '../../ui/useWidth';
import type { RunScope } from '../scope';
import { AxisChoices, useArrangement } from './Arranging';
import { GridCanvas } from './GridCanvas';
import { layOut, maxZoomedPitch } from './layout';
import { type Shading, shadingOf } from './shading';

function useShading(run: string, figure: string | null) {
  const { data } = useFigure(run, figure);
  return useMemo(() => (data && figure ? shadingOf(figure, data) : undefined), [data, figure]);
}

function Legend({ shading: { low, high, isCutLow, isCutHigh, odd, format } }: { shading: Shading }) {
  return (
    <>
      {low <= high && (
        <RampLegend low={`${isCutLow ? '≤ ' : ''}${format(low)}`} high={`${isCutHigh ? '≥ ' : ''}${format(high)}`} />
      )}
      {odd.size > 0 && (
        <span className="flex items-center gap-1.5 text-xs">
          <OddMark />
          {formatCount(odd.size)} NaN or infinite
        </span>
      )}
      {low > high && odd.size === 0 && <span className="caption">No chunk has this figure yet</span>}
    </>
  );
}

/** `figures` are those at hand, where a report has only some. */
export function GridTab({ scope, figures }: { scope: RunScope; figures?: string[] }) {
  const { run, grid } = scope;
  const [measured, width] = useWidth();
  const height = useViewHeight();
  const parameters = useSearchParams();
  const colour = parameters.get('colour');
  const zoom = Number(parameters.get('zoom')) || 0;
  const arrangement = useArrangement(grid.axes);
  const layout = useMemo(
    () => layOut(arrangement, totalChunks(arrangement.spread.axes), { width, height }, zoom),
    [arrangement, width, height, zoom],
  );

  const choices = figureChoices(useProfile(run.id).data).filter(([key]) => figures?.includes(key) ?? true);
  const figure = choices.find(([key]) => key === colour)?.[0] ?? null;
  const shading = useShading(run.id, figure);

  return (
    <div className="card flex flex-col gap-2 px-4 py-3">
      <div className="flex flex-wrap items-center gap-x-4 gap-y-2">
        <AxisChoices arrangement={arrangement} />
        <Choice
          label="Colour"
          options={[['', 'state'], ...choices]}
          value={figure ?? ''}
          onChange={(key) => setParameters({ colour: key || null })}
        />
        {shading && <Legend shading={shading} />}
        <span className="ml-auto flex items-center">
          <span className={`caption mr-2 hidden ${figure ? '@7xl:inline' : '@4xl:inline'}`}>
            click to open · drag to select
          </span>
          <IconButton
            icon={ZoomOut}
            label="Zoom out"
            disabled={layout.pitch <= 2}
            onClick={() => setParameters({ zoom: zoom - 1 || null })}
          />
          <IconButton
            icon={ZoomIn}
            label="Zoom in"
            disabled={layout.pitch >= maxZoomedPitch}
            onClick={() => setParameters({ zoom: zoom + 1 || null })}
          />
        </span>
      </div>
      <div ref={measured}>
        {width > 0 && <GridCanvas scope={scope} layout={layout} width={width} maxHeight={height} shading={shading} />}
      </div>
    </div>
  );
}
