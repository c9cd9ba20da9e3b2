import { type KeyboardEvent, type PointerEvent, useEffect, useMemo, useRef, useState } from 'react';
import { exactly } from '@/server/model/analysis/digits';
import { formatMetric } from '@/server/model/analysis/metrics';
import type { HeatView } from '@/server/model/run/collection';
import type { Point } from '../run/grid/layout';
import { directions } from '../run/grid/useGridInput';
import { RampLegend } from '../ui/RampLegend';
import { rampColour, rangeOf } from '../ui/ramp';
import { placeAlong, planeOf } from './plane';
import { TicksAcross, TicksDown } from './Ticks';

const palette = Array.from({ length: 256 }, (_, i) => [...rampColour(i / 255), 255]);

const within = (index: number, count: number) => Math.max(0, Math.min(count - 1, Math.floor(index)));

export function HeatMap({ view }: { view: HeatView }) {
  const { width, height, caption, unit } = view;
  const canvas = useRef<HTMLCanvasElement>(null);
  const { numbers, across, down } = useMemo(() => planeOf(view), [view]);
  const { low, high } = useMemo(() => rangeOf(numbers), [numbers]);
  const [pointed, setPointed] = useState<Point | null>(null);
  const at = pointed && { x: within(pointed.x, width), y: within(pointed.y, height) };

  useEffect(() => {
    const image = new ImageData(width, height);
    numbers.forEach((value, i) => {
      const share = Number.isFinite(value) ? (value - low) / (high - low || 1) : Math.max(0, Math.sign(value));
      image.data.set(palette[Math.round(255 * share)] ?? [], 4 * i);
    });
    canvas.current?.getContext('2d')?.putImageData(image, 0, 0);
  }, [numbers, low, high, width, height]);

  function onPointer({ currentTarget, clientX, clientY }: PointerEvent) {
    const box = currentTarget.getBoundingClientRect();
    setPointed({ x: ((clientX - box.left) * width) / box.width, y: ((clientY - box.top) * height) / box.height });
  }
  function onKeyDown(event: KeyboardEvent) {
    const direction = directions[event.key];
    if (!direction) return;
    event.preventDefault();
    const step = event.shiftKey ? 10 : 1;
    setPointed(at ? { x: at.x + step * direction.x, y: at.y + step * direction.y } : { x: 0, y: 0 });
  }

  const value = at && (numbers[at.y * width + at.x] ?? Number.NaN);
  const thinned = [across, down].filter((side) => side && side.indices.length < side.length);
  // A long thin array is stretched, so that it can be seen.
  const aspectRatio = Math.min(8, Math.max(0.5, width / height));
  return (
    <figure className="flex flex-col gap-2">
      <p aria-live="polite" className="min-h-10 tabular-nums wrap-anywhere @2xl:min-h-0">
        {at && value !== null ? (
          <>
            <b className="font-semibold">
              {Number.isNaN(value) ? 'No value' : [exactly(value, !view.doubles), unit].filter(Boolean).join(' ')}
            </b>
            <span className="text-muted">
              {(across || down) && ' at '}
              {[across && placeAlong(across, at.x), down && placeAlong(down, at.y)].filter(Boolean).join(' · ')}
            </span>
          </>
        ) : (
          <span className="text-muted">Point at the map, or use the arrow keys on it, for a value.</span>
        )}
      </p>
      <div className="grid grid-cols-[auto_minmax(0,1fr)] gap-1">
        {down ? <TicksDown side={down} /> : <span />}
        <div className="contents *:max-w-(--widest)" style={{ ['--widest' as string]: `${30 * aspectRatio}rem` }}>
          <div
            role="application"
            aria-label={`Values of ${view.variable}. Arrow keys move through them, by ten with Shift.`}
            tabIndex={0}
            className="relative cursor-crosshair"
            onPointerDown={onPointer}
            onPointerMove={onPointer}
            onPointerLeave={({ pointerType }) => pointerType === 'mouse' && setPointed(null)}
            onKeyDown={onKeyDown}
            onBlur={() => setPointed(null)}
          >
            <canvas
              ref={canvas}
              role="img"
              aria-label={caption}
              width={width}
              height={height}
              className="min-h-32 w-full bg-wash [image-rendering:pixelated]"
              style={{ aspectRatio }}
            />
            {at && (
              <span
                className="pointer-events-none absolute min-h-1.5 min-w-1.5 -translate-1/2 ring-1 ring-white outline-1 outline-offset-1 outline-black"
                style={{
                  left: `${(100 * (at.x + 0.5)) / width}%`,
                  top: `${(100 * (at.y + 0.5)) / height}%`,
                  width: `${100 / width}%`,
                  height: `${100 / height}%`,
                }}
              />
            )}
          </div>
          {across && <TicksAcross side={across} />}
        </div>
      </div>
      <figcaption className="caption flex flex-wrap items-center gap-x-6 gap-y-1">
        <span>
          {caption}
          {thinned.length > 0 && `; thinned to ${width} × ${height} of its elements`}
        </span>
        {low <= high && <RampLegend low={formatMetric(low)} high={`${formatMetric(high)} ${unit ?? ''}`} />}
        {view.mayBeShifted && view.dimensions.some(({ labels }) => !labels) && (
          <span>Missing chunks are given the usual length, so the indices after them may be off.</span>
        )}
      </figcaption>
    </figure>
  );
}
