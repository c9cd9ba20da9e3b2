import { type Counts, describeCounts, statesIn } from '@/server/model/attempt/states';
import { barFillOf } from './looks';

export function StateBar({ counts, thin }: { counts: Counts; thin?: boolean }) {
  return (
    <div
      role="img"
      aria-label={describeCounts(counts)}
      className={`flex gap-px overflow-hidden rounded-full ${thin ? 'h-1' : 'h-2'}`}
    >
      {statesIn(counts).map((state) => (
        // The least width keeps one failure among a million in sight.
        <div key={state} className="min-w-0.75" style={{ flex: counts[state], background: barFillOf(state) }} />
      ))}
    </div>
  );
}
