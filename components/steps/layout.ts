/** Where the cards of steps and the arrows between them go: in columns, or on a phone one below the other. */
import { sum } from '@/server/model/lists';

export interface GraphNode {
  name: string;
  /** These come before it in the list of nodes. */
  after: readonly string[];
  isMerge: boolean;
}

interface Point {
  x: number;
  y: number;
}

export interface Box {
  left: number;
  top: number;
  width: number;
  height: number;
}

export interface Arrow {
  from: string;
  to: string;
  points: Point[];
}

interface GraphLayout {
  isStacked: boolean;
  width: number;
  height: number;
  boxes: Map<string, Box>;
  arrows: Arrow[];
}

const cardHeight = 66;
const mergeHeight = 46;
const minCardWidth = 148;
/** Beside an open panel. */
const squeezedCardWidth = 116;
const maxCardWidth = 300;
/** Of a card's width. */
const mergeShare = 0.7;
const columnGap = 28;
const lineGap = 20;
const minColumnsPerLine = 4;
const railPitch = 7;
const railInset = 14;
const rowGap = 8;
const maxCardsPerColumn = 6;

/** Waiting for a merge is waiting for its step too, which needs no second arrow. */
function withoutImplied(nodes: readonly GraphNode[]): GraphNode[] {
  const merged = (name: string) => nodes.find((node) => node.name === name && node.isMerge)?.after ?? [];
  return nodes.map((node) => {
    const implied = node.after.flatMap(merged);
    return { ...node, after: node.after.filter((name) => !implied.includes(name)) };
  });
}

/** A place in a column: for a card, or for an arrow that passes. */
interface Slot {
  node?: GraphNode;
  earlier: Slot[];
  column: number;
  height: number;
  /** Of its middle, from the middle of the graph. */
  y: number;
}

function slotsOf(nodes: readonly GraphNode[]): Slot[] {
  const slots: Slot[] = [];
  const passOn = (slot: Slot, column: number): Slot => {
    if (slot.column === column) return slot;
    const passage = { earlier: [slot], column: slot.column + 1, height: 4, y: 0 };
    slots.push(passage);
    return passOn(passage, column);
  };
  for (const node of nodes) {
    const inputs = slots.filter((slot) => slot.node && node.after.includes(slot.node.name));
    const column = Math.max(-1, ...inputs.map((slot) => slot.column)) + 1;
    const earlier = inputs.map((slot) => passOn(slot, column - 1));
    slots.push({ node, earlier, column, height: node.isMerge ? mergeHeight : cardHeight, y: 0 });
  }
  return slots;
}

/** Each slot lies as near as it can to level with what leads to it, so that few arrows cross. */
function stackColumn(slots: Slot[]): void {
  const wanted = ({ earlier }: Slot) => sum(earlier.map(({ y }) => y)) / (earlier.length || 1);
  let bottom = -Infinity;
  for (const slot of slots.toSorted((a, b) => wanted(a) - wanted(b))) {
    slot.y = Math.max(wanted(slot), bottom + rowGap + slot.height / 2);
    bottom = slot.y + slot.height / 2;
  }
  const drift = sum(slots.map((slot) => slot.y - wanted(slot))) / slots.length;
  for (const slot of slots) slot.y -= drift;
}

/** How far to the side the outermost of so many rails lies. */
const railsWidth = (rails: number) => (rails > 0 ? railInset + (rails - 1) * railPitch + 1 : 0);

/**
 * Columns that do not fit go on in a further line, which runs back and is upside down. Arrows then turn the corner
 * without crossing.
 */
function placeColumns(columns: Slot[][], perLine: number, width: number) {
  const lines = Array.from({ length: Math.ceil(columns.length / perLine) }, (_, i) =>
    columns.slice(i * perLine, (i + 1) * perLine),
  );
  const rails = lines.slice(0, -1).map((line) => line.at(-1)?.length ?? 0);
  const marginAt = (side: number) => railsWidth(Math.max(0, ...rails.filter((_, line) => line % 2 === side)));
  const margins = marginAt(0) + marginAt(1);
  const isNarrow = (column: Slot[]) => lines.length === 1 && column.every(({ node }) => node?.isMerge ?? true);
  const shares = columns.slice(0, perLine).map((column) => (isNarrow(column) ? mergeShare : 1));
  const fitting = Math.floor((width - margins - (perLine - 1) * columnGap) / sum(shares));
  const cardWidth = Math.max(squeezedCardWidth, Math.min(maxCardWidth, fitting));
  const leftOf = (place: number) => marginAt(1) + sum(shares.slice(0, place)) * cardWidth + place * columnGap;

  const boxes = new Map<Slot, Box>();
  let lineTop = 0;
  for (const [i, line] of lines.entries()) {
    const isBack = i % 2 === 1;
    const topOf = ({ y, height }: Slot) => (isBack ? -y : y) - height / 2;
    const slots = line.flat();
    const shift = lineTop - Math.min(...slots.map(topOf));
    for (const slot of slots) {
      const place = isBack ? perLine - 1 - (slot.column % perLine) : slot.column % perLine;
      const { height } = slot;
      boxes.set(slot, {
        left: leftOf(place),
        top: topOf(slot) + shift,
        width: (shares[place] ?? 1) * cardWidth,
        height,
      });
    }
    lineTop = Math.max(...slots.map((slot) => topOf(slot) + slot.height)) + shift + lineGap;
  }
  return { boxes, width: leftOf(perLine) - columnGap + marginAt(0), height: lineTop - lineGap };
}

function inColumns(nodes: readonly GraphNode[], width: number, room: number): GraphLayout | null {
  const slots = slotsOf(nodes);
  const count = Math.max(...slots.map(({ column }) => column)) + 1;
  const columns = Array.from({ length: count }, (_, i) => slots.filter(({ column }) => column === i));
  const most = Math.floor((room + columnGap) / (minCardWidth + columnGap));
  const isTall = columns.some((column) => column.filter(({ node }) => node).length > maxCardsPerColumn);
  if (isTall || most < Math.min(count, minColumnsPerLine)) return null;

  columns.forEach(stackColumn);
  const perLine = Math.ceil(count / Math.ceil(count / most));
  const { boxes, ...size } = placeColumns(columns, perLine, width);
  const boxOf = (slot: Slot) => boxes.get(slot) as Box;
  const directionOf = ({ column }: Slot) => (Math.floor(column / perLine) % 2 === 0 ? 1 : -1);
  const sideOf = (slot: Slot, side: -1 | 1): Point => {
    const { left, top, width, height } = boxOf(slot);
    return { x: side === directionOf(slot) ? left + width : left, y: top + height / 2 };
  };
  /** From the card where the arrow begins, through `earlier`, to where it enters `slot`. */
  const wayInto = (slot: Slot, earlier: Slot): Omit<Arrow, 'to'> => {
    const [before] = earlier.node ? [] : earlier.earlier;
    const { from, points } = before ? wayInto(earlier, before) : { from: earlier.node?.name ?? '', points: [] };
    const exit = sideOf(earlier, 1);
    const entry = sideOf(slot, -1);
    const inner = columns[earlier.column]?.filter((other) => boxOf(other).top > boxOf(earlier).top) ?? [];
    const rail = exit.x + directionOf(earlier) * (railsWidth(inner.length + 1) - 1);
    const turn = slot.column % perLine === 0 ? [exit, entry].map(({ y }) => ({ x: rail, y })) : [];
    return { from, points: [...points, exit, ...turn, entry] };
  };
  const cards = slots.flatMap((slot) => (slot.node ? { slot, name: slot.node.name } : []));
  return {
    isStacked: false,
    ...size,
    boxes: new Map(cards.map(({ slot, name }) => [name, boxOf(slot)])),
    arrows: cards.flatMap(({ slot, name }) => slot.earlier.map((earlier) => ({ ...wayInto(slot, earlier), to: name }))),
  };
}

const stackedHeight = 40;
const stackedMergeHeight = 30;
const stackedGap = 12;

/** An arrow to the next card goes straight down. The others run on rails to the left, one for each card that they leave. */
function stacked(nodes: readonly GraphNode[], width: number): GraphLayout {
  const rowOf = (name: string) => nodes.findIndex((node) => node.name === name);
  const lastRows: number[] = [];
  const rails = nodes.map(({ name }, row) => {
    const lastRow = nodes.findLastIndex(({ after }) => after.includes(name));
    if (lastRow <= row + 1) return 0;
    const free = lastRows.findIndex((last) => last <= row);
    const rail = free < 0 ? lastRows.length : free;
    lastRows[rail] = lastRow;
    return rail;
  });
  const left = railsWidth(lastRows.length);
  const heights = nodes.map(({ isMerge }) => (isMerge ? stackedMergeHeight : stackedHeight));
  const topOf = (row: number) => sum(heights.slice(0, row)) + row * stackedGap;
  const within = (row: number, share: number) => topOf(row) + Math.round(share * (heights[row] ?? 0));
  const wayBetween = (from: number, to: number): Point[] => {
    if (to === from + 1) return [within(from, 1), topOf(to)].map((y) => ({ x: left + 18, y }));
    const rail = left - railInset - (rails[from] ?? 0) * railPitch;
    const exit = within(from, 0.7);
    const entry = within(to, 0.3);
    return [
      { x: left, y: exit },
      { x: rail, y: exit },
      { x: rail, y: entry },
      { x: left, y: entry },
    ];
  };
  return {
    isStacked: true,
    width,
    height: topOf(nodes.length) - stackedGap,
    boxes: new Map(
      nodes.map(({ name }, row) => [name, { left, top: topOf(row), width: width - left, height: heights[row] ?? 0 }]),
    ),
    arrows: nodes.flatMap(({ name, after }, row) =>
      after.map((from) => ({ from, to: name, points: wayBetween(rowOf(from), row) })),
    ),
  };
}

/** `room` decides between the two forms. Where it is more than `width`, the columns may have to scroll. */
export function layOutGraph(all: readonly GraphNode[], width: number, room = width): GraphLayout {
  const nodes = withoutImplied(all);
  return inColumns(nodes, width, room) ?? stacked(nodes, width);
}
