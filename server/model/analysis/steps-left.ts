/** Time left in a run of steps. A step in which no chunk has finished yet counts as no time, and makes the sum partial. */
import type { RunView } from '../api/views';

type TimeLeft = NonNullable<RunView['timeLeft']>;

interface StepLeft extends Omit<TimeLeft, 'isPartial'> {
  /** Some of it has no figures, and counts as nothing. */
  isPartial: boolean;
}

interface Figures {
  /** The step's forecast by itself. */
  own: TimeLeft | null;
  /** The seconds that its chunks have taken. */
  mean: number | null;
  /** Its chunks that have yet to end. */
  left: number;
}

const keys = ['seconds', 'low', 'high'] as const;

const each = (of: (key: (typeof keys)[number]) => number) => ({
  seconds: of('seconds'),
  low: of('low'),
  high: of('high'),
});

/** A step that `overlaps` an earlier one ends a chunk's time after it. One that does not begins when that has ended. */
export function stepTimeLeft(
  { own, mean, left }: Figures,
  earlier: readonly (StepLeft & { overlaps: boolean })[],
): StepLeft {
  const oneChunk = { seconds: mean ?? 0, low: (mean ?? 0) / 2, high: (mean ?? 0) * 2 };
  const alone = own ?? oneChunk;
  const after = (key: (typeof keys)[number]) => earlier.map((one) => one[key] + (one.overlaps ? oneChunk : alone)[key]);
  const isKnown = own !== null || (mean !== null && left === 1);
  return {
    ...each((key) => Math.max(alone[key], ...after(key))),
    isPartial: !isKnown || earlier.some(({ isPartial }) => isPartial),
  };
}

/** Null where nothing is known. */
export function latestOf(steps: readonly StepLeft[]): RunView['timeLeft'] {
  const latest = each((key) => Math.round(Math.max(0, ...steps.map((step) => step[key]))));
  const isPartial = steps.some((step) => step.isPartial);
  if (steps.length === 0 || (isPartial && latest.high === 0)) return null;
  return { ...latest, ...(isPartial && { isPartial }) };
}
