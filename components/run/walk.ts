import { positionAlong, type VaryingAxis } from '@/server/model/run/coordinates';
import type { Spread } from '@/server/model/run/sparse';

/** The nearest wanted chunks on each side of one, when the first of these axes varies fastest. After 0 comes the first. */
export function neighboursAlong(
  axes: VaryingAxis[],
  spread: Spread,
  chunk: number,
  isWanted: (chunk: number) => boolean,
) {
  const total = axes.reduce((product, { length }) => product * length, 1);
  const turnOf = (place: number) =>
    axes.reduceRight((turn, along) => turn * along.length + positionAlong(along, place), 0);
  const start = chunk === 0 ? -1 : turnOf(spread.placeOf(chunk));

  function chunkAt(turn: number): number {
    let place = 1;
    let rest = turn;
    for (const { length, stride } of axes) {
      place += (rest % length) * stride;
      rest = Math.floor(rest / length);
    }
    return spread.chunkAt(place);
  }

  function nearest(step: -1 | 1): number | null {
    for (let turn = start + step; turn >= 0 && turn < total; turn += step)
      if (isWanted(chunkAt(turn))) return chunkAt(turn);
    return null;
  }
  return { previous: nearest(-1), next: nearest(1) };
}
