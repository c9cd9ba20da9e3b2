import { useSearchParams } from 'next/navigation';
import { useCallback, useMemo, useState } from 'react';
import { AxisChoices, useArrangement } from '../run/grid/Arranging';
import { setParameters } from '../ui/address';
import { Choice } from '../ui/Choice';
import { useWidth } from '../ui/useWidth';
import { layOutSheet, type Shape, sizes, usualShape } from './layout';
import { Sheet, type SheetProps } from './Sheet';

const asOptions = (names: readonly string[]) => names.map((name) => [name, name] as const);

/** A contact sheet of one of the run's `pictures`. It changes nothing in the run. */
export function PicturesTab({ scope, onOpen }: SheetProps) {
  const { run, grid } = scope;
  const parameters = useSearchParams();
  const output = run.pictures.find((name) => name === parameters.get('picture')) ?? run.pictures[0] ?? '';
  const size = sizes.find((name) => name === parameters.get('size')) ?? 'fit';
  const arrangement = useArrangement(grid.axes);
  const [measured, width] = useWidth();
  // The first picture of each output gives all tiles their shape.
  const [shapes, setShapes] = useState<ReadonlyMap<string, Shape>>(new Map());
  const onShape = useCallback(
    (shape: Shape) => setShapes((known) => (known.has(output) ? known : new Map(known).set(output, shape))),
    [output],
  );
  const shape = shapes.get(output) ?? usualShape;
  const layout = useMemo(() => layOutSheet(arrangement, width, size, shape), [arrangement, width, size, shape]);

  return (
    <div className="card flex flex-col gap-2 px-4 py-3">
      <div className="flex flex-wrap items-center gap-x-4 gap-y-2">
        {run.pictures.length > 1 ? (
          <Choice
            label="Output"
            options={asOptions(run.pictures)}
            value={output}
            onChange={(picture) => setParameters({ picture })}
          />
        ) : (
          <h2 className="truncate font-semibold">{output}</h2>
        )}
        <AxisChoices arrangement={arrangement} />
        <Choice label="Size" options={asOptions(sizes)} value={size} onChange={(size) => setParameters({ size })} />
        <span className="caption ml-auto hidden @4xl:inline">
          {onOpen && 'click to open · '}arrow keys to walk · space to enlarge
        </span>
      </div>
      <div ref={measured}>
        {width > 0 && <Sheet scope={scope} output={output} layout={layout} onOpen={onOpen} onShape={onShape} />}
      </div>
    </div>
  );
}
