import { useEffect, useEffectEvent, useLayoutEffect, useRef, useState } from 'react';
import { causeOfCell, stateOfCell, describeCounts } from '@/server/model/attempt/states';
import { StateLabel } from '../../states/StateLabel';
import { chunkName } from '@/server/model/run/coordinates';
import type { RunScope } from '../scope';
import { cornerOf, type Layout, type Point } from './layout';
import { gapAt, paint } from './paint';
import type { Shading } from './shading';
import { useGridInput } from './useGridInput';

function boxBetween(a: Point, b: Point) {
  return { left: Math.min(a.x, b.x), top: Math.min(a.y, b.y), width: Math.abs(a.x - b.x), height: Math.abs(a.y - b.y) };
}

function boxOf(layout: Layout, chunk: number) {
  const { x, y } = cornerOf(layout, chunk);
  const gap = gapAt(layout.pitch);
  return { left: x, top: y, width: layout.columnPitch - gap, height: layout.pitch - gap };
}

/** The canvas is only as tall as the view, and is redrawn as the layout scrolls beneath it. */
export function GridCanvas({
  scope,
  layout,
  width,
  maxHeight,
  shading,
}: {
  scope: RunScope;
  layout: Layout;
  width: number;
  maxHeight: number;
  shading?: Shading;
}) {
  const { run, grid, shown, selection, opened } = scope;
  const scroller = useRef<HTMLDivElement>(null);
  const canvas = useRef<HTMLCanvasElement>(null);
  const isDrawn = useRef(false);
  const [top, setTop] = useState(0);
  const { drag, hovered, handlers } = useGridInput(scope, layout, top);
  const height = Math.min(layout.height, maxHeight);

  useLayoutEffect(() => {
    const scene = { layout, cells: grid.cells, shown, selection, shading, view: { top, width, height } };
    const draw = () => canvas.current && paint(canvas.current, scene);
    // The first picture comes with the page's own frame. Later ones wait, so that several changes are drawn once.
    if (!isDrawn.current) draw();
    const frame = isDrawn.current ? requestAnimationFrame(draw) : 0;
    isDrawn.current = true;
    const theme = matchMedia('(prefers-color-scheme: dark)');
    theme.addEventListener('change', draw);
    document.fonts.addEventListener('loadingdone', draw);
    return () => {
      cancelAnimationFrame(frame);
      theme.removeEventListener('change', draw);
      document.fonts.removeEventListener('loadingdone', draw);
    };
  }, [layout, grid.cells, shown, selection, shading, top, width, height]);

  const reveal = useEffectEvent((chunk: number) => {
    const { y } = cornerOf(layout, chunk);
    if (y < top || y + layout.pitch > top + height) scroller.current?.scrollTo({ top: y - height / 2 });
  });
  useEffect(() => {
    if (opened) reveal(opened);
  }, [opened]);

  return (
    <div className="relative">
      <div
        ref={scroller}
        className="-mr-3 overflow-x-hidden overflow-y-auto"
        style={{ height }}
        onScroll={(event) => setTop(event.currentTarget.scrollTop)}
      >
        <div className="relative" style={{ height: layout.height }}>
          <canvas
            ref={canvas}
            data-testid="grid"
            role="application"
            aria-label={`Chunks: ${describeCounts(run.counts)}. Arrow keys open a chunk, and space selects it.`}
            tabIndex={0}
            className={`sticky top-0 rounded -outline-offset-1 select-none ${hovered ? 'cursor-pointer' : ''}`}
            style={{ width, height }}
            {...handlers}
          />
          <div className="pointer-events-none *:absolute *:rounded-[3px]">
            {hovered && <div className="ring-2 ring-ink/40" style={boxOf(layout, hovered)} />}
            {opened && <div className="ring-2 ring-ink" style={boxOf(layout, opened)} />}
            {drag && <div className="border border-ink bg-ink/10" style={boxBetween(drag.from, drag.to)} />}
          </div>
        </div>
      </div>
      {layout.height > height && (
        <p className="caption hidden pt-2 print:block">This is only the part of the grid that was in view.</p>
      )}
      {hovered && (
        <HoverDetail
          scope={scope}
          chunk={hovered}
          at={cornerOf(layout, hovered)}
          top={top}
          width={width}
          shading={shading}
        />
      )}
    </div>
  );
}

interface HoverProps {
  shading?: Shading;
  scope: RunScope;
  chunk: number;
  at: Point;
  top: number;
  width: number;
}

function HoverDetail({ scope: { grid }, chunk, at, top, width, shading }: HoverProps) {
  const value = shading?.values[chunk - 1] ?? Number.NaN;
  const cell = grid.cells[chunk - 1] ?? 0;
  return (
    <div
      role="tooltip"
      className="floating pointer-events-none absolute flex w-max max-w-72 flex-col gap-1 px-2.5 py-1.5 text-xs"
      // Sliding by its own share of the width keeps it inside the grid at both edges.
      style={{ left: at.x, top: at.y - top - 6, translate: `${(-100 * at.x) / width}% -100%` }}
    >
      <b className="line-clamp-3 font-semibold wrap-anywhere">{chunkName(grid.axes, chunk, 90)}</b>
      <span className="flex justify-between gap-3">
        <StateLabel state={stateOfCell(cell)} cause={causeOfCell(cell)} />
        {(!Number.isNaN(value) || shading?.odd.has(chunk)) && shading?.format(value)}
        <span className="text-muted">#{chunk}</span>
      </span>
    </div>
  );
}
