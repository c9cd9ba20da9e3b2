import { useMemo, useState } from 'react';
import { useWidth } from '../../ui/useWidth';
import { type VaryingAxis, varyingAxes } from '@/server/model/coordinates';
import type { RunScope } from '../scope';
import { GridCanvas } from './GridCanvas';
import { arrange, layOut } from './layout';

interface ChoiceProps {
  label: string;
  axes: VaryingAxis[];
  current: VaryingAxis;
  onChange: (name: string) => void;
}

function AxisChoice({ label, axes, current, onChange }: ChoiceProps) {
  return (
    <label className="flex items-center gap-2">
      <span className="text-muted">{label}</span>
      <select
        className="field h-7 max-w-36 font-medium"
        value={current.axis.name}
        onChange={(event) => onChange(event.target.value)}
      >
        {axes.map(({ axis }) => (
          <option key={axis.name} value={axis.name}>
            {axis.name}
          </option>
        ))}
      </select>
    </label>
  );
}

export function GridTab({ scope }: { scope: RunScope }) {
  const { run, grid } = scope;
  const [measured, width] = useWidth();
  const [choice, setChoice] = useState<{ across?: string; down?: string }>({});
  const axes = useMemo(() => varyingAxes(grid.axes), [grid.axes]);
  const layout = useMemo(
    () => layOut(arrange(axes, choice.across, choice.down), run.total, width),
    [axes, choice, run.total, width],
  );
  const { across, down } = layout;

  function choose(side: 'across' | 'down', name: string) {
    const before = { across: across.axis.name, down: down?.axis.name };
    const other = side === 'across' ? 'down' : 'across';
    // Taking the other side's axis swaps the two.
    setChoice({ [side]: name, [other]: before[other] === name ? before[side] : before[other] });
  }

  return (
    <div className="card flex flex-col gap-2 px-4 py-3">
      <div className="flex flex-wrap items-center gap-x-4 gap-y-2">
        {down ? (
          <>
            <AxisChoice label="Across" axes={axes} current={across} onChange={(name) => choose('across', name)} />
            <AxisChoice label="Down" axes={axes} current={down} onChange={(name) => choose('down', name)} />
          </>
        ) : (
          <span className="truncate text-muted">{axes.length > 0 ? `Along ${across.axis.name}` : 'One chunk'}</span>
        )}
        <span className="caption ml-auto hidden @xl:inline">click to open · drag to select</span>
      </div>
      <div ref={measured}>{width > 0 && <GridCanvas scope={scope} layout={layout} width={width} />}</div>
    </div>
  );
}
