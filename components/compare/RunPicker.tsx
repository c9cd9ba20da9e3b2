import type { ReactNode } from 'react';
import type { RunView } from '@/server/model/api/views';
import { titleOf } from '../steps/members';

export const hasFigures = ({ counts }: RunView) => counts.done > 0;

interface Props {
  runs: RunView[];
  /** Ids, of runs or steps. */
  chosen: string[];
  onToggle: (id: string) => void;
}

/** A run of steps has a line of its own, where each step can be chosen too. */
export function RunPicker({ runs, chosen, onToggle }: Props) {
  const box = ({ id }: RunView, label: ReactNode) => (
    <label key={id} className="flex h-7 max-w-full cursor-pointer items-center gap-1.5">
      <input type="checkbox" checked={chosen.includes(id)} onChange={() => onToggle(id)} />
      {label}
    </label>
  );
  const wholeBox = (run: RunView) =>
    box(
      run,
      <>
        <span className="truncate">{run.name}</span>
        <span className="caption">{run.id}</span>
      </>,
    );
  return (
    <div
      role="group"
      aria-label="Runs to compare"
      className="card flex max-h-44 flex-wrap gap-x-5 overflow-y-auto px-4 py-2"
    >
      {runs.map((run) =>
        run.steps ? (
          <div
            key={run.id}
            role="group"
            aria-label={run.name}
            className="flex min-w-0 basis-full flex-wrap items-center gap-x-3"
          >
            {wholeBox(run)}
            <span className="caption">or its steps:</span>
            {run.steps
              .filter(hasFigures)
              .map((step) => box(step, <span className="truncate text-xs">{titleOf(step)}</span>))}
          </div>
        ) : (
          wholeBox(run)
        ),
      )}
    </div>
  );
}
