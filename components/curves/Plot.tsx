/** One chart. Its lines are on a canvas, since there may be a thousand; what stands out among them is drawn over it. */
import { type KeyboardEvent, type MouseEvent, useEffect, useMemo, useRef, useState } from 'react';
import type { Line } from '@/server/model/api/series-views';
import { causeOfCell, stateOfCell } from '@/server/model/attempt/states';
import { chunkName } from '@/server/model/run/coordinates';
import { plural } from '@/server/model/units';
import { Tip } from '../charts/axes';
import { openChunk } from '../run/address';
import type { RunScope } from '../run/scope';
import { oddColour } from '../states/looks';
import { StateLabel } from '../states/StateLabel';
import { formatCount } from '../ui/format';
import type { Colouring } from './colours';
import { Frame } from './Frame';
import { lanePaths, moved, nearest, pathOf, placeOf, type Spot, trace } from './lines';
import { type Range, type Scale, scaleOf } from './scale';

/** The chunk that is pointed at in any chart stands out in all. */
export interface Pointing {
  chunk: number | null;
  onPoint: (chunk: number | null) => void;
}

interface Props {
  scope: RunScope;
  name: string;
  lines: readonly Line[];
  range: Range;
  colouring: Colouring;
  pointing: Pointing;
  width: number;
  height: number;
}

const maxMarked = 50;

function paint(canvas: HTMLCanvasElement, { lines, colouring, width, height }: Painting, scale: Scale): void {
  Object.assign(canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
  const pen = canvas.getContext('2d');
  if (!pen) return;
  pen.scale(devicePixelRatio, devicePixelRatio);
  const isCrowd = lines.length > 60;
  pen.globalAlpha = isCrowd ? 0.55 : 0.9;
  pen.lineCap = 'round';
  for (const line of lines) {
    // A browser draws a line of one pixel many times faster than a wider one.
    pen.lineWidth = line.steps.length === 1 ? 4 : isCrowd ? 1 / devicePixelRatio : 1.25;
    pen.strokeStyle = colouring.colourOf(line.chunk);
    pen.beginPath();
    trace(line, scale, pen);
    pen.stroke();
  }
}

type Painting = Pick<Props, 'lines' | 'colouring' | 'width' | 'height'>;

function Readout({
  scope: { grid },
  spot,
  scale,
  width,
}: Pick<Props, 'scope' | 'width'> & { spot: Spot; scale: Scale }) {
  const { chunk, steps, values } = spot.line;
  const { x, y } = placeOf(spot, scale);
  const value = values[spot.at];
  const cell = grid.cells[chunk - 1] ?? 0;
  // Sliding by its own share of the width keeps it inside the chart at both edges.
  const style = { left: x, top: y - 10, translate: `${(-100 * x) / width}% -100%` };
  return (
    <div role="tooltip" className="pointer-events-none absolute z-10 w-max" style={style}>
      <Tip title={chunkName(grid.axes, chunk, 90)}>
        <span className="flex justify-between gap-4 tabular-nums">
          <span>
            <b className="font-semibold">{typeof value === 'number' ? Number(value.toPrecision(6)) : value}</b> at step{' '}
            {formatCount(steps[spot.at] ?? 0)}
          </span>
          <StateLabel state={stateOfCell(cell)} cause={causeOfCell(cell)} />
        </span>
      </Tip>
    </div>
  );
}

export function Plot({ scope, name, lines, range, colouring, pointing, width, height }: Props) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const scale = useMemo(() => scaleOf(range, width, height), [range, width, height]);
  const lane = useMemo(() => lanePaths(lines, scale), [lines, scale]);
  useEffect(() => {
    if (canvas.current) paint(canvas.current, { lines, colouring, width, height }, scale);
  }, [lines, colouring, width, height, scale]);

  // By its step, since the line is thinned anew as it grows.
  const [step, setStep] = useState<number | null>(null);
  const pointed = step === null ? undefined : lines.find(({ chunk }) => chunk === pointing.chunk);
  const spot = pointed
    ? {
        line: pointed,
        at: Math.max(
          0,
          pointed.steps.findLastIndex((one) => one <= (step ?? 0)),
        ),
      }
    : null;
  function point(at: Spot | null) {
    setStep(at?.line.steps[at.at] ?? null);
    pointing.onPoint(at?.line.chunk ?? null);
  }
  function under({ currentTarget, clientX, clientY }: MouseEvent) {
    const { left, top } = currentTarget.getBoundingClientRect();
    return nearest(lines, scale, clientX - left, clientY - top);
  }
  function onKeyDown(event: KeyboardEvent) {
    if (event.key.startsWith('Arrow')) point(moved(spot, event.key, lines, scale));
    else if (event.key === 'Enter' && spot) openChunk(spot.line.chunk);
    else return;
    event.preventDefault();
  }

  const { opened, selection } = scope;
  const marked = [
    ...lines.filter(({ chunk }) => selection.has(chunk)).slice(0, maxMarked),
    ...lines.filter(({ chunk }) => !selection.has(chunk) && (chunk === opened || chunk === pointing.chunk)),
  ];
  const dot = spot && placeOf(spot, scale);
  return (
    <div className="relative" style={{ height }}>
      <Frame scale={scale} lines={lines} />
      <canvas
        ref={canvas}
        role="application"
        aria-label={`${name}: ${plural(lines.length, 'line')}. Arrow keys go from line to line and along one, and Enter opens its chunk.`}
        tabIndex={0}
        className={`absolute rounded ${spot ? 'cursor-pointer' : ''}`}
        style={{ width, height }}
        onPointerMove={(event) => point(under(event))}
        onPointerLeave={() => point(null)}
        onBlur={() => point(null)}
        onClick={(event) => openChunk(under(event)?.line.chunk ?? opened)}
        onKeyDown={onKeyDown}
      />
      <svg
        aria-hidden
        className="pointer-events-none absolute size-full fill-none"
        strokeLinecap="round"
        strokeLinejoin="round"
      >
        <path d={lane.ways} stroke={oddColour} strokeOpacity={0.5} strokeDasharray="1 3" />
        <path d={lane.crosses} stroke={oddColour} strokeWidth={1.75} />
        {marked.map((line) => (
          <g key={line.chunk}>
            <path d={pathOf(line, scale)} className="stroke-card" strokeWidth={5} />
            <path d={pathOf(line, scale)} className="stroke-ink" strokeWidth={1.75} />
          </g>
        ))}
        {dot && <circle cx={dot.x} cy={dot.y} r={4} className="fill-card stroke-ink" strokeWidth={2} />}
      </svg>
      <div aria-live="polite">{spot && <Readout scope={scope} spot={spot} scale={scale} width={width} />}</div>
    </div>
  );
}
