/**
 * Where each chunk is drawn. The grid is a flow of equal blocks, one for each combination of the further axes.
 * An axis too long for the width goes on in the next block, or in the next row if it is the only axis.
 * All of it is arithmetic, so the cost does not grow with the run.
 */
import { positionAlong, type VaryingAxis } from '@/server/model/run/coordinates';
import type { Spread } from '@/server/model/run/sparse';
import { labelSize, labelsOf } from './labels';

export interface Arrangement {
  across: VaryingAxis;
  down: VaryingAxis | null;
  further: VaryingAxis[];
  /** For a grid with holes. The arithmetic here is then of places, and this turns them into chunks and back. */
  spread?: Spread;
}

export interface Layout extends Arrangement {
  /** A cell's height and width, each with its gap. */
  pitch: number;
  columnPitch: number;
  columns: number;
  rows: number;
  /** The blocks that one length of `across` takes. */
  wraps: number;
  blocks: number;
  blocksPerLine: number;
  /** The room for labels to the left of a block's cells, and above them. */
  left: number;
  top: number;
  /** The columns' labels read upwards. */
  isUpright: boolean;
  blockWidth: number;
  blockHeight: number;
  height: number;
}

export interface Point {
  x: number;
  y: number;
}

export const maxZoomedPitch = 64;
export const labelHeight = 18;
export const characterWidth = 6.6;

const blockGap = 12;
const lonePlace: VaryingAxis = { axis: { kind: 'count', name: 'chunk', count: 1 }, length: 1, stride: 1 };

/** Without a choice, the longest axis goes across and the next longest down. */
export function arrange(axes: VaryingAxis[], acrossName?: string, downName?: string): Arrangement {
  const pick = (among: VaryingAxis[], name?: string) =>
    among.find(({ axis }) => axis.name === name) ?? among.toSorted((a, b) => b.length - a.length)[0];
  const across = pick(axes, acrossName) ?? lonePlace;
  const others = axes.filter((axis) => axis !== across);
  const down = pick(others, downName) ?? null;
  return { across, down, further: others.filter((axis) => axis !== down) };
}

const maxNamedRows = 25;

/** Of the parts of jobs' names, numbers go across if the rest fit down, where each word has room for its label. */
export function numbersAcross(axes: VaryingAxis[]): string | undefined {
  const isNumbers = ({ axis }: VaryingAxis) => axis.kind === 'values' && !axis.values.map(Number).some(Number.isNaN);
  const [longest] = axes.filter(isNumbers).toSorted((a, b) => b.length - a.length);
  return axes.every((axis) => axis === longest || axis.length <= maxNamedRows) ? longest?.axis.name : undefined;
}

export const roomForLabels = (along: VaryingAxis) => labelsOf(along).width + 8;

/** A lone block may widen its cells to use the card. Labels that are each needed widen them too, or else stand up. */
function columnsFor({ across, down }: Arrangement, pitch: number, room: number, isLone: boolean, hasLabels: boolean) {
  const doubled = Math.min(2 * pitch, room);
  const usual = down && isLone ? doubled : pitch;
  const needed = hasLabels && !labelsOf(across).isEven ? roomForLabels(across) : 0;
  if (needed <= (isLone ? room : doubled)) return { columnPitch: Math.max(usual, needed), isUpright: false };
  return { columnPitch: usual, isUpright: usual > labelSize };
}

/** Without `fixed`, the cells are square, or wider where there is room. */
export function layoutAt(
  pitch: number,
  arrangement: Arrangement,
  width: number,
  fixed?: Pick<Layout, 'columnPitch' | 'left'>,
): Layout {
  const { across, down, further } = arrangement;
  // A lone axis that fits in one row has no labels beside it.
  const isOneRow = !down && across.length * pitch <= width - blockGap;
  const left = fixed?.left ?? (isOneRow ? 2 : roomForLabels(down ?? across));
  const room = Math.max(1, Math.floor((width - left) / (fixed?.columnPitch ?? pitch)));
  const roundRoom = room > 10 && !fixed ? room - (room % 10) : room;
  const columns = across.length <= room ? across.length : roundRoom;
  const lengths = Math.ceil(across.length / columns);
  const [rows, wraps] = down ? [down.length, lengths] : [lengths, 1];
  const blocks = further.reduce((count, { length }) => count * length, wraps);
  const titleWidth = further.reduce(
    (sum, along) => sum + labelsOf(along).width + (along.axis.name.length + 3) * characterWidth,
    0,
  );
  const { columnPitch, isUpright } = fixed
    ? { ...fixed, isUpright: false }
    : columnsFor(arrangement, pitch, Math.floor((width - left) / columns), blocks === 1, down !== null || rows === 1);
  const top = (isUpright ? roomForLabels(across) : labelHeight) + (further.length > 0 ? labelHeight : 0);
  const blockWidth = left + Math.max(columns * columnPitch, Math.ceil(titleWidth)) + blockGap;
  const blockHeight = top + rows * pitch + blockGap;
  const mostPerLine = wraps > 1 ? 1 : Math.max(1, Math.floor((width + blockGap) / blockWidth));
  // So that the blocks of one value of the next axis lie under each other.
  const period = further.length > 1 ? (further[0]?.length ?? 1) : 1;
  const blocksPerLine = mostPerLine > period ? mostPerLine - (mostPerLine % period) : mostPerLine;
  const height = Math.ceil(blocks / blocksPerLine) * blockHeight - blockGap + 2;
  return {
    ...arrangement,
    pitch,
    columnPitch,
    columns,
    rows,
    wraps,
    blocks,
    blocksPerLine,
    left,
    top,
    isUpright,
    blockWidth,
    blockHeight,
    height,
  };
}

/** Takes the largest cells that show the run at once, unbroken if possible. Rather than get tiny, they scroll. */
export function layOut(
  arrangement: Arrangement,
  total: number,
  view: { width: number; height: number },
  zoom = 0,
): Layout {
  const { width } = view;
  if (zoom !== 0) {
    const pitch = Math.round(layOut(arrangement, total, view).pitch * 1.5 ** zoom);
    return layoutAt(Math.max(2, Math.min(maxZoomedPitch, pitch)), arrangement, width);
  }
  const maxPitch = Math.max(34, Math.min(48, Math.floor(view.height / 15)));
  const fairPitch = Math.max(2, Math.min(28, Math.floor(0.5 * Math.sqrt((width * view.height) / total))));
  // Below this, not every row has room for its label.
  const minPitch = Math.min(16, fairPitch);
  const candidates = Array.from({ length: maxPitch - minPitch + 1 }, (_, i) =>
    layoutAt(maxPitch - i, arrangement, width),
  );
  const fitting = candidates.filter(({ height }) => height <= view.height);
  const comfortable = fitting.filter(({ height, pitch }) => height <= 0.75 * view.height && pitch >= 16);
  const unbroken = ({ wraps }: Layout) => wraps === 1;
  return comfortable.find(unbroken) ?? fitting.find(unbroken) ?? fitting[0] ?? layoutAt(fairPitch, arrangement, width);
}

/** The top left corner of a block's cells. */
export function originOf(layout: Layout, block: number): Point {
  return {
    x: (block % layout.blocksPerLine) * layout.blockWidth + layout.left,
    y: Math.floor(block / layout.blocksPerLine) * layout.blockHeight + layout.top,
  };
}

/** The first chunk of a block's row, and how many the row has. */
export function rowOf(layout: Layout, block: number, row: number): { first: number; count: number } {
  const { across, down, further, columns, wraps } = layout;
  const start = (down ? block % wraps : row) * columns;
  let first = 1 + start * across.stride + row * (down?.stride ?? 0);
  let rest = Math.floor(block / wraps);
  for (const { length, stride } of further) {
    first += (rest % length) * stride;
    rest = Math.floor(rest / length);
  }
  return { first, count: Math.min(columns, across.length - start) };
}

export function cornerOf(layout: Layout, chunk: number): Point {
  const { across, down, further, columns, wraps, pitch, columnPitch } = layout;
  const place = layout.spread?.placeOf(chunk) ?? chunk;
  const position = positionAlong(across, place);
  const wrap = Math.floor(position / columns);
  const panel = further.reduceRight((offset, axis) => offset * axis.length + positionAlong(axis, place), 0);
  const { x, y } = originOf(layout, down ? panel * wraps + wrap : 0);
  return { x: x + (position % columns) * columnPitch, y: y + (down ? positionAlong(down, place) : wrap) * pitch };
}

export function* blocksBetween(layout: Layout, top: number, bottom: number): Generator<number> {
  const lineAt = (y: number) => Math.floor(Math.max(0, y) / layout.blockHeight);
  const end = Math.min(layout.blocks, (lineAt(bottom) + 1) * layout.blocksPerLine);
  for (let block = lineAt(top) * layout.blocksPerLine; block < end; block++) yield block;
}

/** The first and last of `count` cells, starting at `origin`, that the span touches. */
export function cellsBetween(pitch: number, origin: number, count: number, from: number, to: number) {
  const cellAt = (pixel: number) => Math.floor((pixel - origin) / pitch);
  return [Math.max(0, cellAt(from)), Math.min(count - 1, cellAt(to))] as const;
}

/** The chunks that the rectangle between two corners touches. */
export function chunksWithin(layout: Layout, a: Point, b: Point = a): number[] {
  const top = Math.min(a.y, b.y);
  const bottom = Math.max(a.y, b.y);
  const chunks: number[] = [];
  for (const block of blocksBetween(layout, top, bottom)) {
    const origin = originOf(layout, block);
    const [firstRow, lastRow] = cellsBetween(layout.pitch, origin.y, layout.rows, top, bottom);
    for (let row = firstRow; row <= lastRow; row++) {
      const { first, count } = rowOf(layout, block, row);
      const [from, to] = cellsBetween(layout.columnPitch, origin.x, count, Math.min(a.x, b.x), Math.max(a.x, b.x));
      for (let column = from; column <= to; column++) chunks.push(first + column * layout.across.stride);
    }
  }
  const { spread } = layout;
  return spread ? chunks.flatMap((place) => spread.chunkAt(place) || []) : chunks;
}

/** The next chunk on screen in a direction, across the gaps between blocks; the same one at the edge. */
export function stepFrom(layout: Layout, chunk: number, direction: Point): number {
  const { x, y } = cornerOf(layout, chunk);
  const [step, farthest] =
    direction.x === 0 ? [layout.pitch, layout.blockHeight] : [layout.columnPitch, layout.blockWidth];
  for (let distance = step; distance <= farthest; distance += step) {
    const [next] = chunksWithin(layout, { x: x + direction.x * distance, y: y + direction.y * distance });
    if (next) return next;
  }
  return chunk;
}
