import type { HeatView } from '@/server/model/run/collection';
import type { SliceChoice } from '@/server/model/run/slices';
import { Choice } from '../ui/Choice';
import { labelAlong } from './plane';

interface Props {
  /** What is shown, which lags behind `choice` while the next slice is made. */
  view: HeatView;
  choice: SliceChoice;
  onChange: (choice: SliceChoice) => void;
}

export function SliceChoices({ view, choice, onChange }: Props) {
  const { variables, dimensions, firstIndex } = view;
  const across = choice.across ?? view.across;
  const down = choice.down ?? view.down;
  const at = choice.at?.split(',').map(Number) ?? dimensions.map(() => 0);
  const long = dimensions.flatMap((dimension, i) => (dimension.length > 1 ? { ...dimension, firstIndex, i } : []));
  const options = long.map(({ name, i }) => [String(i), name] as const);
  if (variables.length < 2 && long.length < 2) return null;
  return (
    <div className="flex flex-wrap items-center gap-x-4 gap-y-2">
      {variables.length > 1 && (
        <Choice
          label="Variable"
          options={variables.map((name) => [name, name] as const)}
          value={choice.variable ?? view.variable}
          onChange={(variable) => onChange({ variable })}
        />
      )}
      {across !== null && down !== null && (
        <>
          {/* Taking the other side's dimension swaps the two. */}
          <Choice
            label="Across"
            options={options}
            value={String(across)}
            onChange={(key) => onChange({ ...choice, across: Number(key), down: Number(key) === down ? across : down })}
          />
          <Choice
            label="Down"
            options={options}
            value={String(down)}
            onChange={(key) =>
              onChange({ ...choice, down: Number(key), across: Number(key) === across ? down : across })
            }
          />
        </>
      )}
      {long
        .filter(({ i }) => i !== view.across && i !== view.down)
        .map((side) => {
          const index = Math.min(at[side.i] ?? 0, side.length - 1);
          const label = labelAlong(side, 0);
          return (
            <label key={side.i} className="flex min-w-0 items-center gap-2">
              <span className="truncate text-muted">{side.name}</span>
              <input
                type="range"
                aria-label={side.name}
                aria-valuetext={label}
                max={side.length - 1}
                value={index}
                className="h-7 w-32 shrink-0"
                onChange={({ target }) => onChange({ ...choice, at: at.with(side.i, Number(target.value)).join() })}
              />
              <span
                className={`min-w-8 truncate font-medium tabular-nums ${side.indices[0] === index ? '' : 'text-muted'}`}
              >
                {label} {side.unit}
              </span>
            </label>
          );
        })}
    </div>
  );
}
