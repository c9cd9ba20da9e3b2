import { type KeyboardEvent, useEffectEvent, useLayoutEffect, useState } from 'react';
import { flushSync } from 'react-dom';
import { stateOfCell } from '@/server/model/attempt/states';
import { chunkName } from '@/server/model/run/coordinates';
import { isShown } from '../run/filter';
import { chunksWithin, cornerOf, type Layout, type Point } from '../run/grid/layout';
import { directions } from '../run/grid/useGridInput';
import type { RunScope } from '../run/scope';
import { ChunkPicture } from './ChunkPicture';
import { Labels } from './Labels';
import { LargePicture } from './LargePicture';
import { captionHeight, gap, neighbourOn, type Shape } from './layout';
import { Tile } from './Tile';
import { useTallScroll } from './useTallScroll';

export interface SheetProps {
  scope: Pick<RunScope, 'run' | 'grid' | 'shown' | 'opened'>;
  /** Without it, a click enlarges the picture. */
  onOpen?: (chunk: number) => void;
}

interface Props extends SheetProps {
  output: string;
  layout: Layout;
  onShape: (shape: Shape) => void;
}

/** Only the tiles in view exist, with a row to spare on each side, and each loads its own picture. */
export function Sheet({ scope: { run, grid, shown, opened }, output, layout, onOpen, onShape }: Props) {
  const { ref, onScroll, scrollHeight, top, bottom, shift, reveal } = useTallScroll(layout.height);
  const [chosen, setChosen] = useState(opened);
  const [lastOpened, setLastOpened] = useState(opened);
  const [isLarge, setLarge] = useState(false);
  if (opened !== lastOpened) {
    setLastOpened(opened);
    setChosen(opened ?? chosen);
  }

  const between = (from: number, to: number) => chunksWithin(layout, { x: 0, y: from }, { x: Infinity, y: to });
  const drawn = { top: Math.max(0, top - layout.pitch), bottom: bottom + layout.pitch };
  const cursor = chosen ?? between(top + layout.top, bottom)[0] ?? 1;
  // The cursor's tile stays, or scrolling would take the focus away with it.
  const chunks = [...new Set([...between(drawn.top, drawn.bottom), cursor])].sort((a, b) => a - b);

  function show(chunk: number) {
    const { y } = cornerOf(layout, chunk);
    reveal(y - layout.top, y + layout.pitch);
  }
  const showChosen = useEffectEvent(() => chosen && show(chosen));
  useLayoutEffect(() => void showChosen(), [chosen, layout]);

  const focusCursor = () => ref.current?.querySelector<HTMLElement>('button[tabindex="0"]')?.focus();
  function step(direction: Point) {
    const next = neighbourOn(layout, cursor, direction);
    flushSync(() => setChosen(next));
    if (opened) onOpen?.(next);
  }
  function enlarge(chunk: number) {
    setChosen(chunk);
    setLarge(true);
  }
  function onKeyDown(event: KeyboardEvent) {
    const direction = directions[event.key];
    if (event.altKey || event.metaKey || (!direction && event.key !== ' ')) return;
    event.preventDefault();
    if (!direction) return enlarge(cursor);
    step(direction);
    focusCursor();
  }

  return (
    <>
      <div
        ref={ref}
        role="application"
        aria-label={`Pictures of ${output}. Arrow keys walk them, and space enlarges one.`}
        className="isolate -mr-3 max-h-[max(20rem,100dvh-8rem)] overflow-x-hidden overflow-y-auto [overflow-anchor:none]"
        onScroll={onScroll}
        onKeyDown={onKeyDown}
      >
        <div className="relative overflow-y-clip" style={{ height: scrollHeight }}>
          <Labels layout={layout} {...drawn} shift={shift} />
          {chunks.map((chunk) => {
            const { x, y } = cornerOf(layout, chunk);
            const cell = grid.cells[chunk - 1] ?? 0;
            const passes = isShown(shown, chunk);
            return (
              <Tile
                key={chunk}
                name={chunkName(grid.axes, chunk)}
                captionHeight={captionHeight(layout)}
                box={{ left: x, top: y + shift, width: layout.columnPitch - gap, height: layout.pitch - gap }}
                isCursor={chunk === cursor}
                isOpen={chunk === opened}
                onChoose={() => (onOpen ? (setChosen(chunk), onOpen(chunk)) : enlarge(chunk))}
                onKeyFocus={() => setChosen(chunk)}
                onEnlarge={passes && stateOfCell(cell) === 'done' ? () => enlarge(chunk) : null}
              >
                {passes && <ChunkPicture run={run} output={output} chunk={chunk} cell={cell} onShape={onShape} />}
              </Tile>
            );
          })}
        </div>
      </div>
      {isLarge && (
        <LargePicture
          run={run}
          grid={grid}
          output={output}
          chunk={cursor}
          onStep={step}
          onClose={() => setLarge(false)}
          afterClosing={focusCursor}
        />
      )}
    </>
  );
}
