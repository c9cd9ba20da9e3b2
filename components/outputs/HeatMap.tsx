import { useEffect, useMemo, useRef } from 'react';
import type { PreviewView } from '@/server/model/run/collection';
import { formatMetric } from '@/server/model/analysis/metrics';
import { decodeFloats } from '../data/details';
import { RampLegend } from '../ui/RampLegend';
import { rampColour, rangeOf } from '../ui/ramp';

const palette = Array.from({ length: 256 }, (_, i) => [...rampColour(i / 255), 255]);

export function HeatMap({ width, height, values, caption }: Extract<PreviewView, { kind: 'heat' }>) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const numbers = useMemo(() => decodeFloats(values), [values]);
  const { low, high } = useMemo(() => rangeOf(numbers), [numbers]);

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
        {low <= high && <RampLegend low={formatMetric(low)} high={formatMetric(high)} />}
      </figcaption>
    </figure>
  );
}
