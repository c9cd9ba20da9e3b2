import type { ReactNode } from 'react';
import { byProgress, type ChunkState, type Counts } from '@/server/model/attempt/states';
import { formatCount } from '../ui/format';
import { StateIcon } from './StateIcon';

interface Props {
  counts: Counts;
  current: ChunkState | null;
  onChange: (state: ChunkState | null) => void;
  children?: ReactNode;
}

/** The counts, each of which is a filter. */
export function StateFilter({ counts, current, onChange, children }: Props) {
  return (
    <div role="group" aria-label="Filter by state" className="-mx-2 flex flex-wrap items-center gap-x-1">
      {byProgress
        .filter((state) => counts[state] > 0 || state === current)
        .map((state) => (
          <button
            key={state}
            type="button"
            aria-pressed={state === current}
            onClick={() => onChange(state === current ? null : state)}
            className="flex h-7 items-center gap-1.5 rounded-md px-2 hover:bg-wash aria-pressed:bg-wash aria-pressed:ring"
          >
            <StateIcon state={state} />
            <b className="font-semibold tabular-nums">{formatCount(counts[state])}</b> {state}
          </button>
        ))}
      {children}
    </div>
  );
}
