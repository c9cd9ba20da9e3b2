import { type ChunkState, chunkStates, stateOfCell } from '@/server/model/attempt/states';
import { colourVariable, glyphBox, glyphStroke, glyphs, isHollow, oddColour, oddGlyph } from '../../states/looks';
import { nameAlong, positionAlong, tickLabel, type VaryingAxis } from '@/server/model/run/coordinates';
import { isShown } from '../filter';
import { blocksBetween, cellsBetween, type Layout, labelHeight, originOf, rowOf } from './layout';
import { labelSize, labelsOf, maxLabelLength } from './labels';
import { type Shading, shadeOf } from './shading';

interface Scene {
  shading?: Shading;
  layout: Layout;
  cells: Uint8Array;
  shown: Uint8Array;
  selection: ReadonlySet<number>;
  /** The part of the layout that the canvas shows. */
  view: { top: number; width: number; height: number };
}

type Context = CanvasRenderingContext2D;

// Most cells are in these states; leaving them bare lets the others stand out.
const bare: readonly ChunkState[] = ['done', 'queued', 'waiting'];
const minPitchForGaps = 5;
const minPitchForGlyphs = 11;
const fadedAlpha = 0.22;
// Without glyphs, a failure stands out only if the cells around it are paler.
const tinyDoneAlpha = 0.55;

export const gapAt = (pitch: number) => (pitch < minPitchForGaps ? 0 : pitch < 12 ? 1 : pitch < 26 ? 2 : 3);

/** Labels every 1st, 2nd, 5th, 10th… cell, whichever first gives each the room it needs. */
function labelStep(needed: number, pitch: number): number {
  return [1, 2, 5, 10, 20, 50].find((step) => step * pitch >= needed) ?? 100;
}

export function labelOf(along: VaryingAxis, chunk: number): string {
  return tickLabel(along.axis, positionAlong(along, chunk), maxLabelLength);
}

function paintHeadings(context: Context, { layout, view }: Scene, block: number) {
  const { across, down, further, pitch, columnPitch, rows } = layout;
  const { x, y } = originOf(layout, block);
  const { first, count } = rowOf(layout, block, 0);
  context.textAlign = 'left';
  const title = further.map((along) => nameAlong(along, first, maxLabelLength)).join(' · ');
  // Rather than be cut, it begins above the rows' labels.
  const start = Math.max(0, Math.min(x, view.width - context.measureText(title).width));
  context.fillText(title, start, y - layout.top + labelHeight / 2, view.width);
  // The columns of a lone axis that wraps have no one value.
  if (!down && rows > 1) return;
  if (layout.isUpright) {
    context.save();
    context.translate(x + (columnPitch - gapAt(pitch)) / 2, y - 5);
    context.rotate(-Math.PI / 2);
    for (let column = 0; column < count; column++)
      context.fillText(labelOf(across, first + column * across.stride), 0, column * columnPitch);
    context.restore();
    return;
  }
  const { width } = labelsOf(across);
  const isCentred = width <= columnPitch;
  context.textAlign = isCentred ? 'center' : 'left';
  for (let column = 0; column < count; column += labelStep(width + 6, columnPitch)) {
    const inset = isCentred ? (columnPitch - gapAt(pitch)) / 2 : 0;
    context.fillText(
      labelOf(across, first + column * across.stride),
      x + column * columnPitch + inset,
      y - labelHeight / 2,
    );
  }
}

function paintGlyph(context: Context, glyph: string, x: number, y: number, width: number, height: number) {
  const glyphSize = Math.min(height, 18);
  context.save();
  context.translate(x + (width - glyphSize) / 2, y + (height - glyphSize) / 2);
  context.scale(glyphSize / glyphBox, glyphSize / glyphBox);
  context.stroke(new Path2D(glyph));
  context.restore();
}

/** In the fill colour. */
function paintTile(context: Context, state: ChunkState, x: number, y: number, width: number, height: number) {
  const radius = Math.min(4, height / 5);
  context.beginPath();
  if (isHollow(state)) {
    context.save();
    context.strokeStyle = context.fillStyle;
    context.roundRect(x + 0.7, y + 0.7, width - 1.4, height - 1.4, radius);
    context.stroke();
    paintGlyph(context, glyphs[state], x, y, width, height);
    context.restore();
    return;
  }
  context.roundRect(x, y, width, height, radius);
  context.fill();
  if (!bare.includes(state)) paintGlyph(context, glyphs[state], x, y, width, height);
}

function paintOdd(context: Context, x: number, y: number, width: number, height: number) {
  context.fillStyle = oddColour;
  context.strokeStyle = 'white';
  context.beginPath();
  context.roundRect(x, y, width, height, Math.min(4, height / 5));
  context.fill();
  if (height >= minPitchForGlyphs - 1) paintGlyph(context, oddGlyph, x, y, width, height);
}

function paintRow(context: Context, scene: Scene, colours: Map<ChunkState, string>, block: number, row: number) {
  const { layout, cells, shown, selection, shading } = scene;
  const { pitch, columnPitch, across } = layout;
  const origin = originOf(layout, block);
  const y = origin.y + row * pitch;
  const { first, count } = rowOf(layout, block, row);
  const gap = gapAt(pitch);
  const placeIn = (column: number) => first + column * across.stride;
  const chunkIn = (column: number) => layout.spread?.chunkAt(placeIn(column)) ?? placeIn(column);
  const isAllChosen = selection.size === 0 && shown === cells;
  const isChosen = (column: number) =>
    isAllChosen || (isShown(shown, chunkIn(column)) && (selection.size === 0 || selection.has(chunkIn(column))));

  for (let column = 0, end = 1; column < count; column = end++) {
    const cell = cells[chunkIn(column) - 1];
    if (cell === undefined) continue;
    const state = stateOfCell(cell);
    // Without gaps, equal neighbours are one rectangle, which keeps a huge run quick to draw.
    if (gap === 0 && !shading) {
      const chosen = isChosen(column);
      while (end < count && cells[chunkIn(end) - 1] === cell && (isAllChosen || isChosen(end) === chosen)) end++;
    }
    const x = origin.x + column * columnPitch;
    const width = (end - column) * columnPitch - gap;
    const height = pitch - gap;
    const strength = !shading && pitch < minPitchForGlyphs && state === 'done' ? tinyDoneAlpha : 1;
    context.globalAlpha = strength * (isChosen(column) ? 1 : fadedAlpha);
    const isShaded = shading && !isHollow(state);
    const shade = isShaded && shadeOf(shading, chunkIn(column));
    context.fillStyle = shade || colours.get(isShaded ? 'waiting' : state) || '';
    if (shading?.odd.has(chunkIn(column))) {
      paintOdd(context, x, y, width, height);
    } else if (pitch < minPitchForGlyphs) {
      context.fillRect(x, y, width, height);
    } else {
      // On the grey of a chunk without the figure, white would not show.
      if (shading) context.strokeStyle = shade ? 'white' : (colours.get(state) ?? '');
      paintTile(context, state, x, y, width, height);
    }
  }
  context.globalAlpha = 1;
}

export function paint(canvas: HTMLCanvasElement, scene: Scene) {
  const { layout, view } = scene;
  const context = canvas.getContext('2d');
  if (!context) return;
  const style = getComputedStyle(canvas);
  const colours = new Map(chunkStates.map((state) => [state, style.getPropertyValue(colourVariable(state))]));
  const labelColour = style.getPropertyValue('--color-muted');

  canvas.width = view.width * devicePixelRatio;
  canvas.height = view.height * devicePixelRatio;
  context.scale(devicePixelRatio, devicePixelRatio);
  context.translate(0, -view.top);
  context.font = `${labelSize}px ${style.fontFamily}`;
  context.textBaseline = 'middle';
  context.strokeStyle = 'white';
  context.lineWidth = glyphStroke;
  context.lineCap = 'round';
  context.lineJoin = 'round';

  const rowStep = labelStep(15, layout.pitch);
  const bottom = view.top + view.height;
  for (const block of blocksBetween(layout, view.top, bottom)) {
    const { x, y } = originOf(layout, block);
    const [firstRow, lastRow] = cellsBetween(layout.pitch, y, layout.rows, view.top, bottom);
    for (let row = firstRow; row <= lastRow; row++) paintRow(context, scene, colours, block, row);

    context.fillStyle = labelColour;
    paintHeadings(context, scene, block);
    if (!layout.down && layout.rows === 1) continue;
    context.textAlign = 'right';
    for (let row = Math.ceil(firstRow / rowStep) * rowStep; row <= lastRow; row += rowStep) {
      const label = labelOf(layout.down ?? layout.across, rowOf(layout, block, row).first);
      context.fillText(label, x - 6, y + (row + 0.5) * layout.pitch - gapAt(layout.pitch) / 2, layout.left - 6);
    }
  }
}
