import type { Counts } from '@/server/model/states';
import { formatCount } from '../ui/format';
import { byProgress, colourOf } from './looks';

export const statesIn = (counts: Counts) => byProgress.filter((state) => counts[state] > 0);

export function describeCounts(counts: Counts): string {
  return statesIn(counts)
    .map((state) => `${formatCount(counts[state])} ${state}`)
    .join(', ');
}

export function StateBar({ counts, thin }: { counts: Counts; thin?: boolean }) {
  return (
    <div
      role="img"
      aria-label={describeCounts(counts)}
      className={`flex gap-px overflow-hidden rounded-full ${thin ? 'h-1' : 'h-2'}`}
    >
      {statesIn(counts).map((state) => (
        // The least width keeps one failure among a million in sight.
        <div key={state} className="min-w-0.75" style={{ flex: counts[state], background: colourOf(state) }} />
      ))}
    </div>
  );
}
