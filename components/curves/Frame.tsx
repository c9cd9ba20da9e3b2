import type { Line } from '@/server/model/api/series-views';
import { tick } from '../charts/axes';
import { oddColour } from '../states/looks';
import { laneY, type Scale } from './scale';

function laneLabel(lines: readonly Line[]): string {
  const has = (...kinds: unknown[]) => lines.some(({ values }) => values.some((value) => kinds.includes(value)));
  return [has('NaN') && 'NaN', has('Infinity', '-Infinity') && '∞'].filter(Boolean).join(', ');
}

/** A chart's grid lines and their labels. */
export function Frame({ scale, lines }: { scale: Scale; lines: readonly Line[] }) {
  const { left, right, bottom } = scale.box;
  const label = { x: left - 8, textAnchor: 'end', dominantBaseline: 'central', ...tick } as const;
  return (
    <svg aria-hidden className="absolute size-full overflow-visible tabular-nums">
      <path d={`M${left} ${bottom}H${right}`} className="stroke-line" />
      {scale.yTicks.map(({ at, label: text }) => (
        <g key={text}>
          <path d={`M${left} ${at}H${right}`} className="stroke-line" strokeOpacity={0.6} />
          <text y={at} {...label}>
            {text}
          </text>
        </g>
      ))}
      {scale.hasLane && (
        <>
          <rect
            x={left - 4}
            y={laneY - 8}
            width={right - left + 8}
            height={16}
            rx={4}
            fill={oddColour}
            fillOpacity={0.12}
          />
          <text y={laneY} {...label} fill="var(--color-ink)">
            {laneLabel(lines)}
          </text>
        </>
      )}
      <text y={bottom + 14} {...label} x={left - 20}>
        step
      </text>
      {scale.xTicks.map(({ at, label: text }) => (
        <text key={text} y={bottom + 14} {...label} x={at} textAnchor="middle">
          {text}
        </text>
      ))}
    </svg>
  );
}
