import { type KeyboardEvent, type MouseEvent, type PointerEvent, useState } from 'react';
import { openChunk } from '../address';
import { isShown } from '../filter';
import { type RunScope, toggled } from '../scope';
import { chunksWithin, type Layout, type Point, stepFrom } from './layout';

export const directions: Record<string, Point> = {
  ArrowLeft: { x: -1, y: 0 },
  ArrowRight: { x: 1, y: 0 },
  ArrowUp: { x: 0, y: -1 },
  ArrowDown: { x: 0, y: 1 },
};
const minDragPixels = 4;

const adds = (event: MouseEvent) => event.shiftKey || event.ctrlKey || event.metaKey;

/** A click opens a chunk, a drag selects, and the arrow keys move the open chunk. */
export function useGridInput(scope: RunScope, layout: Layout, scrollTop: number) {
  const { shown, opened, selection, select } = scope;
  const [pressedAt, setPressedAt] = useState<Point | null>(null);
  const [pointer, setPointer] = useState<Point | null>(null);

  function pointOf(event: MouseEvent): Point {
    const { left, top } = event.currentTarget.getBoundingClientRect();
    return { x: event.clientX - left, y: event.clientY - top + scrollTop };
  }
  const isDrag = (from: Point, to: Point) => Math.hypot(to.x - from.x, to.y - from.y) >= minDragPixels;

  function onPointerDown(event: PointerEvent) {
    if (event.button !== 0) return;
    event.currentTarget.setPointerCapture(event.pointerId);
    setPressedAt(pointOf(event));
  }

  function onPointerUp(event: PointerEvent) {
    if (!pressedAt) return;
    setPressedAt(null);
    const point = pointOf(event);
    if (isDrag(pressedAt, point)) {
      const inside = chunksWithin(layout, pressedAt, point).filter((chunk) => isShown(shown, chunk));
      return select(adds(event) ? [...selection, ...inside] : inside);
    }
    const [chunk] = chunksWithin(layout, point);
    if (!chunk) select([]);
    else if (adds(event)) select(toggled(selection, chunk));
    else openChunk(chunk);
  }

  function onKeyDown(event: KeyboardEvent) {
    const direction = directions[event.key];
    if (direction) openChunk(opened ? stepFrom(layout, opened, direction) : 1);
    else if (event.key === ' ' && opened) select(toggled(selection, opened));
    else if (event.key === 'Escape' && selection.size > 0) select([]);
    else return;
    event.preventDefault();
  }

  function forget() {
    setPressedAt(null);
    setPointer(null);
  }

  const drag = pressedAt && pointer && isDrag(pressedAt, pointer) ? { from: pressedAt, to: pointer } : null;
  return {
    drag,
    hovered: pointer && !drag ? chunksWithin(layout, pointer)[0] : undefined,
    handlers: {
      onPointerDown,
      onPointerUp,
      onKeyDown,
      onPointerMove: (event: PointerEvent) => setPointer(pointOf(event)),
      onPointerLeave: forget,
      onPointerCancel: forget,
    },
  };
}
