import { ArrowDown, ArrowUp } from 'lucide-react';
import { useState } from 'react';
import { openChunk } from '../run/address';
import { stateOfCell } from '@/server/model/attempt/states';
import { chunkName } from '@/server/model/run/coordinates';
import { useNeighbours } from '../run/order';
import type { RunScope } from '../run/scope';
import { IconButton } from '../ui/Button';
import { SidePanel } from '../ui/SidePanel';
import { toastError } from '../ui/Toasts';
import { ChunkBody, type ChunkTab } from './ChunkBody';
import { LongValues } from './LongValues';

const maxTitleValue = 56;

const close = () => openChunk(null);

export function ChunkPanel({
  scope,
  chunk,
  isFromPictures,
}: {
  scope: RunScope;
  chunk: number;
  isFromPictures: boolean;
}) {
  const { run, grid } = scope;
  const [chosen, setTab] = useState<ChunkTab | null>(null);
  const tab = chosen ?? (isFromPictures && stateOfCell(grid.cells[chunk - 1] ?? 0) === 'done' ? 'files' : 'log');
  const isLone = run.step !== undefined && grid.axes.length === 0;
  const name = [run.step?.name, !isLone && chunkName(grid.axes, chunk, maxTitleValue)].filter(Boolean).join(' · ');
  const { previous, next } = useNeighbours(scope, chunk);
  const go = (way: typeof next) => void way?.().then((other) => other && openChunk(other), toastError);
  return (
    <SidePanel
      label="Chunk"
      title={name}
      onClose={close}
      tools={
        <>
          <IconButton icon={ArrowUp} label="Previous chunk" disabled={!previous} onClick={() => go(previous)} />
          <IconButton icon={ArrowDown} label="Next chunk" disabled={!next} onClick={() => go(next)} />
        </>
      }
    >
      <LongValues axes={grid.axes} chunk={chunk} longerThan={maxTitleValue} />
      <ChunkBody key={`${run.id} ${chunk}`} scope={scope} index={chunk} tab={tab} onTab={setTab} />
    </SidePanel>
  );
}
