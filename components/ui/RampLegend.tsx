import { rampGradient } from './ramp';

export function RampLegend({ low, high }: { low: string; high: string }) {
  return (
    <span className="caption inline-flex items-center gap-2 tabular-nums">
      {low}
      <span aria-hidden className="h-2 w-28 rounded-full" style={{ background: rampGradient }} />
      {high}
    </span>
  );
}
