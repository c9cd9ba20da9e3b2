/** The choice of which axes go across and down. The address holds it, so the grid and the pictures agree. */
import { useSearchParams } from 'next/navigation';
import { useMemo } from 'react';
import type { Axis } from '@/server/model/run/axes';
import { varyingAxes } from '@/server/model/run/coordinates';
import { isSparse, spreadOf } from '@/server/model/run/sparse';
import { setParameters } from '../../ui/address';
import { Choice } from '../../ui/Choice';
import { type Arrangement, arrange, numbersAcross } from './layout';

export function useArrangement(runAxes: Axis[]): Required<Arrangement> {
  const parameters = useSearchParams();
  const [acrossName, downName] = ['across', 'down'].map((name) => parameters.get(name) ?? undefined);
  return useMemo(() => {
    const spread = spreadOf(runAxes);
    const axes = varyingAxes(spread.axes);
    const usual = runAxes.some(isSparse) ? numbersAcross(axes) : undefined;
    return { ...arrange(axes, acrossName ?? usual, downName), spread };
  }, [runAxes, acrossName, downName]);
}

export function AxisChoices({ arrangement: { across, down, spread } }: { arrangement: Required<Arrangement> }) {
  const names = varyingAxes(spread.axes).map(({ axis }) => [axis.name, axis.name] as const);
  if (!down)
    return <span className="truncate text-muted">{names.length > 0 ? `Along ${across.axis.name}` : 'One chunk'}</span>;
  const before = { across: across.axis.name, down: down.axis.name };
  function choose(side: 'across' | 'down', name: string) {
    const other = side === 'across' ? 'down' : 'across';
    // Taking the other side's axis swaps the two.
    setParameters({ [side]: name, [other]: before[other] === name ? before[side] : before[other] });
  }
  return (
    <>
      <Choice label="Across" options={names} value={before.across} onChange={(name) => choose('across', name)} />
      <Choice label="Down" options={names} value={before.down} onChange={(name) => choose('down', name)} />
    </>
  );
}
