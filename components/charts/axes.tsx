/** What the charts have in common. */
import type { ReactNode } from 'react';
import { type Axis, numberingOf } from '@/server/model/run/axes';
import { positionAlong, tickLabel, varyingAxes } from '@/server/model/run/coordinates';
import { namingMembers } from '@/server/model/run/naming';

export const tick = { fill: 'var(--color-muted)', fontSize: 11 };

export const xAxisProps = (label: string) =>
  ({
    tick,
    tickLine: false,
    minTickGap: 28,
    stroke: 'var(--color-line)',
    height: 36,
    label: { value: label, position: 'insideBottom', ...tick },
  }) as const;

export const yAxisProps = { tick, tickLine: false, axisLine: false, width: 60 } as const;

/** A timeline on a phone has room for this many. */
const maxTickLength = 20;

/** Ticks for an axis of chunks: their values where the run has one axis, and else their numbers. */
export function chunkTicks(axes: readonly Axis[]): { name: string; format: (chunk: number) => string } {
  const [along, another] = varyingAxes(axes);
  if (!along || another) return { name: 'chunk', format: (chunk) => `#${chunk}` };
  const name = namingMembers(along.axis)
    .map((member) => member.name)
    .join(', ');
  return { name, format: (chunk) => tickLabel(along.axis, positionAlong(along, chunk), maxTickLength) };
}

/** Where the ticks are values, those that a run gained later go between the others. */
export function inTickOrder<Mark>(axes: readonly Axis[], marks: readonly Mark[], chunkOf: (mark: Mark) => number) {
  if (varyingAxes(axes).length > 1) return marks;
  const numbering = numberingOf(axes);
  return marks.toSorted((a, b) => numbering.placeOf(chunkOf(a)) - numbering.placeOf(chunkOf(b)));
}

export const noAnimation = { isAnimationActive: false } as const;

/** The unit that suits the longest time, so that ticks are round. */
export function timeUnit(longest: number) {
  if (longest >= 3 * 3600) return { name: 'h', seconds: 3600 };
  return longest >= 180 ? { name: 'min', seconds: 60 } : { name: 's', seconds: 1 };
}

export function Tip({ title, children }: { title: string; children: ReactNode }) {
  return (
    <div className="floating flex max-w-72 flex-col gap-1 px-2.5 py-2 text-xs">
      <b className="line-clamp-3 font-semibold wrap-anywhere">{title}</b>
      {children}
    </div>
  );
}

/** At most six round times from 0. */
export function ticksUpTo(length: number): { seconds: number; label: string }[] {
  const unit = timeUnit(length);
  const end = length / unit.seconds;
  const power = 10 ** Math.max(0, Math.floor(Math.log10(end / 5)));
  const gap = power * ([1, 2, 5].find((factor) => end / (power * factor) < 6) ?? 10);
  return Array.from({ length: Math.floor(end / gap) + 1 }, (_, i) => ({
    seconds: i * gap * unit.seconds,
    label: `${i * gap} ${unit.name}`,
  }));
}
