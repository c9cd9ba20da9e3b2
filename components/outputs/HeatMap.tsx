import { useEffect, useMemo, useRef } from 'react';
import type { PreviewView } from '@/server/model/collection';
import { RampLegend } from '../ui/RampLegend';
import { rampColour } from '../ui/ramp';

const figure = (value: number) => String(Number(value.toPrecision(4)));
const palette = Array.from({ length: 256 }, (_, i) => [...rampColour(i / 255), 255]);

export function HeatMap({ width, height, values, caption }: Extract<PreviewView, { kind: 'heat' }>) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const { numbers, low, high } = useMemo(() => {
    const all = new Float32Array(Uint8Array.from(atob(values), (sign) => sign.charCodeAt(0)).buffer);
    const finite = all.filter(Number.isFinite);
    return {
      numbers: all,
      low: finite.reduce((a, b) => Math.min(a, b), Infinity),
      high: finite.reduce((a, b) => Math.max(a, b), -Infinity),
    };
  }, [values]);

  useEffect(() => {
    const image = new ImageData(width, height);
    numbers.forEach((value, i) =>
      image.data.set(palette[Math.round((255 * (value - low)) / (high - low || 1))] ?? [], 4 * i),
    );
    canvas.current?.getContext('2d')?.putImageData(image, 0, 0);
  }, [numbers, low, high, width, height]);

  // A long thin array is stretched, so that it can be seen.
  const aspectRatio = Math.min(8, Math.max(0.5, width / height));
  return (
    <figure className="flex flex-col gap-2">
      <canvas
        ref={canvas}
        role="img"
        aria-label={caption}
        width={width}
        height={height}
        className="w-full rounded-md bg-wash [image-rendering:pixelated]"
        style={{ aspectRatio, maxWidth: `${30 * aspectRatio}rem` }}
      />
      <figcaption className="caption flex flex-wrap items-center gap-x-6 gap-y-1">
        {caption}
        {low <= high && <RampLegend low={figure(low)} high={figure(high)} />}
      </figcaption>
    </figure>
  );
}
