import { ZoomIn, ZoomOut } from 'lucide-react';
import { useSearchParams } from 'next/navigation';
import { useMemo } from 'react';
import { varyingAxes } from '@/server/model/run/coordinates';
import { totalChunks } from '@/server/model/run/axes';
import { isSparse, spreadOf } from '@/server/model/run/sparse';
import { useFigure, useProfile } from '../../data/details';
import { setParameters } from '../../ui/address';
import { IconButton } from '../../ui/Button';
import { Choice } from '../../ui/Choice';
import { RampLegend } from '../../ui/RampLegend';
import { rangeOf } from '../../ui/ramp';
import { useWidth } from '../../ui/useWidth';
import { figureChoices, formatOf } from '../figures';
import type { RunScope } from '../scope';
import { GridCanvas } from './GridCanvas';
import { arrange, layOut, maxZoomedPitch, numbersAcross } from './layout';

function useShading(run: string, figure: string | null) {
  const values = useFigure(run, figure).data;
  return useMemo(
    () => (values && figure ? { values, format: formatOf(figure), ...rangeOf(values) } : undefined),
    [values, figure],
  );
}

export function GridTab({ scope }: { scope: RunScope }) {
  const { run, grid } = scope;
  const [measured, width] = useWidth();
  const parameters = useSearchParams();
  const [downName, colour] = ['down', 'colour'].map((name) => parameters.get(name) ?? undefined);
  const zoom = Number(parameters.get('zoom')) || 0;
  const spread = useMemo(() => spreadOf(grid.axes), [grid.axes]);
  const axes = useMemo(() => varyingAxes(spread.axes), [spread]);
  const acrossName = parameters.get('across') ?? (grid.axes.some(isSparse) ? numbersAcross(axes) : undefined);
  const layout = useMemo(
    () => layOut({ ...arrange(axes, acrossName, downName), spread }, totalChunks(spread.axes), width, zoom),
    [axes, acrossName, downName, spread, width, zoom],
  );
  const { across, down } = layout;

  const choices = figureChoices(useProfile(run.id).data);
  const figure = choices.find(([key]) => key === colour)?.[0] ?? null;
  const shading = useShading(run.id, figure);

  function choose(side: 'across' | 'down', name: string) {
    const before = { across: across.axis.name, down: down?.axis.name };
    const other = side === 'across' ? 'down' : 'across';
    // Taking the other side's axis swaps the two.
    setParameters({ [side]: name, [other]: before[other] === name ? before[side] : before[other] });
  }
  const names = axes.map(({ axis }) => [axis.name, axis.name] as const);

  return (
    <div className="card flex flex-col gap-2 px-4 py-3">
      <div className="flex flex-wrap items-center gap-x-4 gap-y-2">
        {down ? (
          <>
            <Choice
              label="Across"
              options={names}
              value={across.axis.name}
              onChange={(name) => choose('across', name)}
            />
            <Choice label="Down" options={names} value={down.axis.name} onChange={(name) => choose('down', name)} />
          </>
        ) : (
          <span className="truncate text-muted">{axes.length > 0 ? `Along ${across.axis.name}` : 'One chunk'}</span>
        )}
        <Choice
          label="Colour"
          options={[['', 'state'], ...choices]}
          value={figure ?? ''}
          onChange={(key) => setParameters({ colour: key || null })}
        />
        {shading && shading.low <= shading.high && (
          <RampLegend low={shading.format(shading.low)} high={shading.format(shading.high)} />
        )}
        <span className="ml-auto flex items-center">
          <span className="caption mr-2 hidden @4xl:inline">click to open · drag to select</span>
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
        {width > 0 && <GridCanvas scope={scope} layout={layout} width={width} shading={shading} />}
      </div>
    </div>
  );
}
