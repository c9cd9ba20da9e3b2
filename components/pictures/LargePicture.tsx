import { ArrowLeft, ArrowRight, X } from 'lucide-react';
import { Dialog } from 'radix-ui';
import type { RunView } from '@/server/model/api/views';
import { chunkName } from '@/server/model/run/coordinates';
import type { Grid } from '../data/grid';
import type { Point } from '../run/grid/layout';
import { directions } from '../run/grid/useGridInput';
import { IconButton } from '../ui/Button';
import { ChunkPicture } from './ChunkPicture';

interface Props {
  run: RunView;
  grid: Grid;
  output: string;
  chunk: number;
  /** With it, the arrow keys lead to the neighbours. */
  onStep?: (direction: Point) => void;
  onClose: () => void;
  /** Puts the focus where the user goes on. */
  afterClosing: () => void;
}

export function LargePicture({ run, grid, output, chunk, onStep, onClose, afterClosing }: Props) {
  return (
    <Dialog.Root open onOpenChange={onClose}>
      <Dialog.Portal>
        <Dialog.Overlay className="fixed inset-0 z-50 bg-black/40" />
        <Dialog.Content
          aria-describedby={undefined}
          className="floating fixed inset-2 flex flex-col gap-2 p-3 outline-none sm:inset-8"
          onOpenAutoFocus={(event) => {
            // On the first button, a second space would press it.
            event.preventDefault();
            (event.currentTarget as HTMLElement).focus();
          }}
          onCloseAutoFocus={afterClosing}
          onKeyDown={(event) => {
            const direction = directions[event.key];
            if (direction) onStep?.(direction);
            else if (event.key === ' ' && event.target === event.currentTarget) onClose();
            else return;
            event.preventDefault();
          }}
        >
          <div className="flex items-center">
            <Dialog.Title aria-live="polite" className="line-clamp-2 flex-1 pl-1 text-base font-semibold wrap-anywhere">
              {chunkName(grid.axes, chunk)} <span className="ml-1 text-sm font-normal text-muted">{output}</span>
            </Dialog.Title>
            {onStep && (
              <>
                <IconButton icon={ArrowLeft} label="Previous picture" onClick={() => onStep({ x: -1, y: 0 })} />
                <IconButton icon={ArrowRight} label="Next picture" onClick={() => onStep({ x: 1, y: 0 })} />
              </>
            )}
            <IconButton icon={X} label="Close" onClick={onClose} />
          </div>
          <div className="flex min-h-0 flex-1 items-center justify-center [container-type:size]">
            <ChunkPicture run={run} output={output} chunk={chunk} cell={grid.cells[chunk - 1] ?? 0} isLarge />
          </div>
        </Dialog.Content>
      </Dialog.Portal>
    </Dialog.Root>
  );
}
