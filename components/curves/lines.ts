/** A chart's lines on the screen: their paths, and which point is meant. */
import type { Line } from '@/server/model/api/series-views';
import { laneY, type Scale } from './scale';

/** One of the points of a chunk's line. */
export interface Spot {
  line: Line;
  at: number;
}

export const placeOf = ({ line, at }: Spot, { x, y }: Scale) => ({
  x: x(line.steps[at] ?? 1),
  y: y(Number(line.values[at])),
});

const isFiniteAt = ({ values }: Line, at: number) => typeof values[at] === 'number';

const hasNonFinite = ({ values }: Line) => values.some((value) => typeof value !== 'number');

/** Of a line's finite stretches. A point that stands alone is a stroke of no length, which round ends make a dot. */
export function trace(line: Line, scale: Scale, pen: Pick<CanvasPath, 'moveTo' | 'lineTo'>): void {
  let lastY = 0;
  for (let at = 0; at < line.steps.length; at++) {
    if (!isFiniteAt(line, at)) continue;
    const { x, y } = placeOf({ line, at }, scale);
    // A stroke along the edge would pass for a plateau.
    const staysOut = y === lastY && (y === scale.box.top || y === scale.box.bottom);
    lastY = y;
    if (isFiniteAt(line, at - 1) && !staysOut) pen.lineTo(x, y);
    else pen.moveTo(x, y);
    if (!isFiniteAt(line, at - 1) && !isFiniteAt(line, at + 1)) pen.lineTo(x + 0.5, y);
  }
}

export function pathOf(line: Line, scale: Scale): string {
  let path = '';
  trace(line, scale, { moveTo: (x, y) => (path += `M${x} ${y}`), lineTo: (x, y) => (path += `L${x} ${y}`) });
  return path;
}

/** The way of each line up into the lane and along it, and a cross where it gets there. */
export function lanePaths(lines: readonly Line[], scale: Scale): { ways: string; crosses: string } {
  const paths = { ways: '', crosses: '' };
  for (const line of lines.filter(hasNonFinite)) {
    for (let at = 0; at < line.steps.length; at++) {
      if (isFiniteAt(line, at)) continue;
      const { x } = placeOf({ line, at }, scale);
      const from = placeOf({ line, at: Math.max(0, at - 1) }, scale);
      paths.ways += `M${from.x} ${from.y}L${x} ${laneY}`;
      if (at === 0 || isFiniteAt(line, at - 1)) paths.crosses += `M${x - 3} ${laneY - 3}l6 6m0-6l-6 6`;
    }
  }
  return paths;
}

const reachPixels = 24;

/** The nearer end of the piece of line that passes closest to a place, if any is in reach. */
export function nearest(lines: readonly Line[], scale: Scale, x: number, y: number): Spot | null {
  let best: Spot | null = null;
  let least = reachPixels;
  for (const line of lines) {
    let from = placeOf({ line, at: 0 }, scale);
    for (let at = 0; at < line.steps.length && from.x <= x + reachPixels; at++) {
      const to = placeOf({ line, at }, scale);
      const dx = to.x - from.x;
      const dy = to.y - from.y;
      const along = Math.min(1, Math.max(0, ((x - from.x) * dx + (y - from.y) * dy) / (dx * dx + dy * dy) || 0));
      const distance = Math.hypot(from.x + along * dx - x, from.y + along * dy - y);
      if (distance < least) [least, best] = [distance, { line, at: along < 0.5 ? Math.max(0, at - 1) : at }];
      from = to;
    }
  }
  return best;
}

const lastOf = (line: Line): Spot => ({ line, at: line.steps.length - 1 });

/** Up and down go from line to line, as their ends lie on the chart. Left and right go along one. */
export function moved(spot: Spot | null, key: string, lines: readonly Line[], scale: Scale): Spot | null {
  const ends = lines.map(lastOf).sort((a, b) => placeOf(a, scale).y - placeOf(b, scale).y);
  if (!spot) return ends[0] ?? null;
  if (key === 'ArrowLeft') return { ...spot, at: Math.max(0, spot.at - 1) };
  if (key === 'ArrowRight') return { ...spot, at: Math.min(spot.line.steps.length - 1, spot.at + 1) };
  return ends[ends.findIndex(({ line }) => line === spot.line) + (key === 'ArrowUp' ? -1 : 1)] ?? spot;
}
