/** What the report knows of the chunks that the reader picks. */
import { isInRanges, rangesIn } from '@/server/model/ranges';
import { X } from 'lucide-react';
import { figureChoices } from '@/server/model/analysis/figures';
import { causeOfCell, describeCounts, stateOfCell } from '@/server/model/attempt/states';
import { chunkName } from '@/server/model/run/coordinates';
import { plural } from '@/server/model/units';
import { useFigure, useProfile } from '../data/details';
import { openChunk } from '../run/address';
import { formatOf } from '../run/figures';
import { type RunScope, targetOf } from '../run/scope';
import { StateLabel } from '../states/StateLabel';
import { IconButton } from '../ui/Button';
import { SelectionBar } from '../ui/SelectionBar';
import { usePanelKeyboard } from '../ui/SidePanel';
import { contents } from './contents';

const close = () => openChunk(null);

function ChunkFigure({ run, chunk, figure, title }: { run: string; chunk: number; figure: string; title: string }) {
  const { values, nan = '' } = useFigure(run, figure).data ?? {};
  const value = values?.[chunk - 1] ?? Number.NaN;
  if (Number.isNaN(value) && !isInRanges(rangesIn(nan), chunk)) return null;
  return (
    <div className="min-w-0">
      <dt className="caption truncate">{title}</dt>
      <dd className="tabular-nums">{formatOf(figure)(value)}</dd>
    </div>
  );
}

function ChunkFigures({ run, chunk, kept }: { run: string; chunk: number; kept: string[] }) {
  const choices = figureChoices(useProfile(run).data).filter(([figure]) => kept.includes(figure));
  return (
    <dl className="grid grid-cols-3 gap-x-4 gap-y-2 empty:hidden">
      {choices.map(([figure, title]) => (
        <ChunkFigure key={figure} run={run} chunk={chunk} figure={figure} title={title} />
      ))}
    </dl>
  );
}

export function ChunkCard({ scope: { run, grid }, chunk }: { scope: RunScope; chunk: number }) {
  const panel = usePanelKeyboard(close);
  const cell = grid.cells[chunk - 1] ?? 0;
  const kept = contents.figures[run.id] ?? [];
  return (
    <aside
      ref={panel}
      aria-label="Chunk"
      tabIndex={-1}
      className="floating fixed right-4 bottom-4 flex max-h-[60dvh] w-88 max-w-[calc(100vw-2rem)] flex-col gap-2 overflow-y-auto px-4 py-3 outline-none"
    >
      <div className="-mr-1.5 flex items-start justify-between gap-2">
        <h2 className="pt-1 font-semibold wrap-anywhere">
          {[run.step?.name, chunkName(grid.axes, chunk, 200)].filter(Boolean).join(' · ')}
        </h2>
        <IconButton icon={X} label="Close" onClick={close} />
      </div>
      <StateLabel state={stateOfCell(cell)} cause={causeOfCell(cell)} />
      {kept.length > 0 && <ChunkFigures run={run.id} chunk={chunk} kept={kept} />}
    </aside>
  );
}

export function Selected({ scope }: { scope: RunScope }) {
  const { selection, select } = scope;
  return (
    <SelectionBar what={plural(selection.size, 'chunk')} onClear={() => select([])}>
      <p className="pr-2 text-muted">{describeCounts(targetOf(scope, [...selection]).counts)}</p>
    </SelectionBar>
  );
}
