import { ArrowDown, ArrowUp, X } from 'lucide-react';
import { useEffect, useRef, useState } from 'react';
import { openChunk } from '../run/address';
import { chunkName } from '../run/coordinates';
import { neighbour } from '../run/filter';
import type { RunScope } from '../run/scope';
import { IconButton } from '../ui/Button';
import { ChunkBody, type ChunkTab } from './ChunkBody';

const close = () => openChunk(null);

/** Escape closes the panel. It takes the focus and gives it back, unless the grid's arrow keys are in use. */
function usePanelKeyboard() {
  const panel = useRef<HTMLElement>(null);
  useEffect(() => {
    const opener = document.activeElement;
    if (!(opener instanceof HTMLCanvasElement)) panel.current?.focus({ preventScroll: true });
    const onKeyDown = (event: KeyboardEvent) => event.key === 'Escape' && !event.defaultPrevented && close();
    addEventListener('keydown', onKeyDown);
    return () => {
      removeEventListener('keydown', onKeyDown);
      if (opener instanceof HTMLElement && document.activeElement === document.body)
        opener.focus({ preventScroll: true });
    };
  }, []);
  return panel;
}

export function ChunkPanel({ scope: { run, grid, filter }, chunk }: { scope: RunScope; chunk: number }) {
  const panel = usePanelKeyboard();
  const [tab, setTab] = useState<ChunkTab>('log');
  const name = chunkName(grid.axes, chunk);
  const previous = neighbour(filter, grid.cells, chunk, -1);
  const next = neighbour(filter, grid.cells, chunk, 1);
  return (
    <aside
      ref={panel}
      aria-label="Chunk"
      tabIndex={-1}
      className="fixed top-0 right-0 z-30 flex h-dvh w-full shrink-0 flex-col gap-3 overflow-y-auto bg-card p-4 outline-none sm:w-96 sm:border-l sm:shadow-xl lg:sticky lg:shadow-none 2xl:w-lg"
    >
      <div className="-mr-1.5 flex items-center">
        <h2 title={name} className="line-clamp-2 flex-1 text-base font-semibold wrap-anywhere">
          {name}
        </h2>
        <IconButton icon={ArrowUp} label="Previous chunk" disabled={!previous} onClick={() => openChunk(previous)} />
        <IconButton icon={ArrowDown} label="Next chunk" disabled={!next} onClick={() => openChunk(next)} />
        <IconButton icon={X} label="Close" onClick={close} />
      </div>
      <ChunkBody key={chunk} run={run} index={chunk} tab={tab} onTab={setTab} />
    </aside>
  );
}
