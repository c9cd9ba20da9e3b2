import type { ChunkState } from '@/server/model/attempt/states';
import { colourOf, glyphBox, glyphStroke, glyphs, isHollow } from './looks';

/** Without a `label` it is decoration, and the state's word must stand beside it. */
export function StateIcon({ state, label }: { state: ChunkState; label?: string }) {
  const isPale = state === 'waiting' || state === 'queued' || isHollow(state);
  return (
    <svg
      viewBox={`0 0 ${glyphBox} ${glyphBox}`}
      role="img"
      aria-hidden={!label}
      aria-label={label}
      className="size-3.5 shrink-0"
    >
      {isHollow(state) ? (
        <rect
          x={0.5}
          y={0.5}
          width={glyphBox - 1}
          height={glyphBox - 1}
          rx={2.5}
          fill="none"
          stroke={colourOf(state)}
        />
      ) : (
        <rect width={glyphBox} height={glyphBox} rx={3} fill={colourOf(state)} />
      )}
      <path
        d={glyphs[state]}
        fill="none"
        stroke={isPale ? 'var(--color-muted)' : 'white'}
        strokeWidth={glyphStroke}
        strokeLinecap="round"
        strokeLinejoin="round"
      />
    </svg>
  );
}
